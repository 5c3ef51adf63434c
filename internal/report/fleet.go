package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/sim"
)

// Fleet gives the verdict on a fleet's run, with its score and each agent's end.
// Start is the mean loss at the baseline in the last round.
func (r *Result) Fleet(end *sim.FleetResult, start float64) {
	agents := len(end.Members)
	actions := slices.Collect(slices.Chunk(end.Actions, len(end.Actions)/agents))
	status := laggard(end.Members)
	excess := slices.Max(end.Excess)

	r.Good = end.Violations == 0 && status.Phase == safe.Descending && status.Doubts == 0
	r.Verdict = fleetVerdict(end, status)
	r.Fact("regret", "%s", Spread(end.Regret))
	r.Fact("least slack", "%s", Number(end.MinSlack))
	r.Fact("optimum", "%s at %s", Number(end.Optimum.Value), Numbers(end.Optimum.Action))
	r.Fact("last round", "the mean loss is at most %.3g above the optimum; at the baseline, %.3g", excess, start-end.Optimum.Value)
	r.Fact("path length", "%s", Number(end.PathLength))

	r.Set("actions", actions)
	r.Set("regret", end.Regret)
	r.Set("violations", end.Violations)
	r.Set("min_slack", end.MinSlack)
	r.Set("optimum", end.Optimum.Value)
	r.Set("path_length", end.PathLength)
	r.Set("excess", end.Excess)
	r.Set("disagreement", end.Disagreement)
	r.Set("phase", status.Phase)
	r.Set("contradicted", status.Doubts != 0)
	r.Set("retreat", status.Retreat)

	r.Notes = append(r.Notes, status.Warnings()...)
	if end.Optimum.BestFound {
		r.Notes = append(r.Notes, "The loss is not known to be convex, so the optimum is only the best found, and regret is measured against that.")
	}

	r.Table.Header = []string{"agent", "action", "regret"}
	for _, i := range shown(agents) {
		row := []string{"…", "…", "…"}
		if i >= 0 {
			row = []string{strconv.Itoa(i), Numbers(actions[i]), Number(end.Regret[i])}
		}
		r.Table.Rows = append(r.Table.Rows, row)
	}
}

// laggard returns a status with the worst of each member's.
func laggard(members []*safe.Member) safe.Status {
	worst := safe.Status{Phase: safe.Descending}
	for _, m := range members {
		s := m.Status()
		if s.Phase != safe.Descending && worst.Phase != safe.Exploring {
			worst.Phase = s.Phase
		}
		worst.Doubts |= s.Doubts
		worst.Noise, worst.Retreat = max(worst.Noise, s.Noise), max(worst.Retreat, s.Retreat)
	}
	return worst
}

func fleetVerdict(end *sim.FleetResult, status safe.Status) string {
	played := Count(end.Rounds*len(end.Members), "action")
	switch {
	case end.Violations > 0:
		return fmt.Sprintf("Unsafe: %d of %s crossed a limit, by up to %.3g.", end.Violations, played, -end.MinSlack)
	case status.Phase != safe.Descending:
		return fmt.Sprintf("Safe, but still %s: none of %s crossed a limit, and agents have yet to leave the baseline's surroundings.", status.Phase, played)
	case status.Doubts != 0:
		return fmt.Sprintf("Safe, but the readings contradict the declared limits: none of %s crossed one.", played)
	}
	return fmt.Sprintf("Safe: none of %s crossed a limit.", played)
}
