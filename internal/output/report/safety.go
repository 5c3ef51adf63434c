package report

import (
	"fmt"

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
	r.Notes = append(r.Notes, status.Warnings()...)
	if s.Violations > 0 {
		r.Good, r.Verdict = false, fmt.Sprintf("Unsafe: %s crossed a limit. %s", Count(s.Violations, "action"), r.Verdict)
	}
}
