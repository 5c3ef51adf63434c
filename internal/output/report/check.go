package report

import (
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/solve"
)

// Check gives the verdict on stability, the guarantee or "", and the remarks that
// explain or limit it.
func (r *Result) Check(v *solve.Verdict, guarantee string, remarks []string) {
	r.Verdict = map[solve.Finding]string{
		solve.Proved:  "Stability is proved.",
		solve.Likely:  "Stability is likely.",
		solve.Neutral: "Stability is neutral.",
		solve.Refuted: "Stability is refuted.",
		solve.Unknown: "Stability is unknown.",
	}[v.Stability]
	reasons := slices.Concat(v.Reasons, remarks)
	r.Set("stability", v.Stability)
	r.Set("weights", nil)
	r.Set("guarantee", nil)
	r.Set("reasons", reasons)

	if v.Weights != nil {
		r.Set("weights", v.Weights)
		r.Fact("weights", "%s", Numbers(v.Weights))
	}
	if w := v.Witness; w != nil {
		r.Set("witness", w)
		for k, equilibrium := range w.Equilibria {
			r.Fact(fmt.Sprint("equilibrium ", k+1), "%s", Numbers(equilibrium))
		}
		r.Fact("profile", "%s", Numbers(w.Profile))
	}
	if r.Good = guarantee != ""; r.Good {
		r.Set("guarantee", guarantee)
		r.Verdict += " A guarantee covers this scenario."
		r.prose = slices.Concat(v.Reasons, []string{guarantee}, remarks)
		return
	}
	r.Verdict += " No guarantee covers this scenario."
	r.prose = reasons
}
