package report

import (
	"fmt"
	"math"

	"github.com/tatonne/tatonne/sim"
)

// Safety adds how a game's players kept to limits of their own, if they have any.
// It follows the verdict, which an unsafe action overrules.
func (r *Result) Safety(s *sim.Safety) {
	if s == nil {
		return
	}
	status := worstStatus(s.Members)
	r.Set("violations", s.Violations)
	r.Set("min_slack", s.MinSlack)
	r.Set("contradicted", status.Doubts != 0)
	r.Fact("limits", "%s crossed one; the least slack was %s", Count(s.Violations, "action"), Number(s.MinSlack))
	if t := s.Tracking; t != nil && !math.IsNaN(t.Regret) {
		r.Set("regret", t.Regret)
	}
	r.tracking(s.Tracking, "equilibrium")
	r.Notes = append(r.Notes, status.Warnings()...)
	if s.Violations > 0 {
		r.Good, r.Verdict = false, fmt.Sprintf("Unsafe: %s crossed a limit. %s", Count(s.Violations, "action"), r.Verdict)
	} else if s.Tracking != nil {
		r.Verdict = "Safe: no action crossed a limit.\n" + r.Verdict
	}
}

// tracking adds how play compared with each round's best, if the limits have readings.
func (r *Result) tracking(t *sim.Tracking, best string) {
	if t == nil {
		return
	}
	if r.Set("lost", t.Lost()); !math.IsNaN(t.Lost()) {
		r.Fact("lost", "%.3g%% of what each round's %s gains over the baseline", 100*t.Lost(), best)
	}
	r.Notes = append(r.Notes, t.Untrue...)
	if t.Unsolved > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("In %s the search for the %s did not settle, so what was lost is not exact.", Count(t.Unsolved, "round"), best))
	}
}
