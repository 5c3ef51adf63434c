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
	if t := s.Tracking; t != nil {
		r.Set("regret", t.Regret)
		r.Set("mean_distance", t.Distance)
		r.Fact("distance", "%.3g from each round's equilibrium, on average", t.Distance)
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
	if r.Set("lost", t.Lost()); t.Lost() < 0 {
		r.Fact("lost", "nothing: play did better in total than each round's %s, by %.3g%% of its gain", best, -100*t.Lost())
	} else if t.Lost() >= 0 {
		r.Fact("lost", "%.3g%% of what each round's %s gains over the baseline", 100*t.Lost(), best)
	}
	r.Notes = append(r.Notes, t.Untrue...)
	if t.Unsolved > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("In %s the search for the %s did not settle, so what was lost is not exact.", Count(t.Unsolved, "round"), best))
	}
}
