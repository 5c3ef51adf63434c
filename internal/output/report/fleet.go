package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

// Fleet gives the verdict on a fleet's run, with its score and each agent's end.
// Start is the mean loss at the baseline in the last round.
func (r *Result) Fleet(end *sim.FleetResult, start, tolerance float64) {
	agents := len(end.Members)
	actions := slices.Collect(slices.Chunk(end.Actions, len(end.Actions)/agents))
	status := worstStatus(end.Members)

	// The yardstick is the baseline's gap or, where the baseline is about as good as
	// the optimum, the mean gap of the run.
	gap, relative := max(slices.Max(end.Excess), 0), 0.0
	if end.Rounds == 0 {
		gap, relative = start-end.Optimum.Value, 1
	} else if gap > 0 {
		relative = gap / max(start-end.Optimum.Value, slices.Max(end.Regret)/float64(agents*end.Rounds), gap)
	}
	// A run is no surer of having arrived than the search is of where.
	relative = max(relative, end.Optimum.Relative)
	worst := relative
	if end.Tracking != nil {
		worst = max(worst, end.Tracking.Worst)
	}
	r.judgeStretch(gap, worst, relative, tolerance)
	r.Good = r.Good && end.Violations == 0 && status.Doubts == 0
	r.Verdict = safetyVerdict(end, status) + "\n" + r.Verdict
	r.Fact("regret", "%s", Spread(end.Regret))
	r.Fact("least slack", "%s", Number(end.MinSlack))
	r.Fact("optimum", "%s at %s", Number(end.Optimum.Value), Numbers(end.Optimum.Action))
	r.Fact("path length", "%s", Number(end.PathLength))

	r.Set("actions", actions)
	r.tabulateActions(Names{Shapes: []set.Layout{set.Even(agents, len(end.Actions)/agents)}}, end.Actions)
	r.Set("regret", end.Regret)
	r.Set("violations", end.Violations)
	r.Set("min_slack", end.MinSlack)
	r.Set("optimum", end.Optimum.Value)
	r.Set("path_length", end.PathLength)
	r.Set("disagreement", end.Disagreement)
	r.Set("phase", status.Phase)
	r.Set("contradicted", status.Doubts != 0)
	r.Set("retreat", status.Retreat)

	r.tracking(end.Tracking, "optimum")
	r.Notes = append(r.Notes, status.Warnings()...)
	if !end.Optimum.Settled(tolerance) {
		r.Notes = append(r.Notes, "The search for the optimum did not settle, so the gap and the regret may be too low.")
	}
	if end.Optimum.BestFound && end.Tracking != nil {
		r.Notes = append(r.Notes, localOptimum)
	} else if end.Optimum.BestFound {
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

// worstStatus returns a status with the worst of each member's.
func worstStatus(members []*safe.Member) safe.Status {
	worst := safe.Status{Phase: safe.Descending}
	for _, m := range members {
		s := m.Status()
		if s.Phase != safe.Descending && worst.Phase != safe.Exploring {
			worst.Phase = s.Phase
		}
		worst.Doubts |= s.Doubts
		worst.Spikes, worst.Moving = worst.Spikes+s.Spikes, worst.Moving || s.Moving
		worst.Silence, worst.Unordered, worst.Trouble = max(worst.Silence, s.Silence), max(worst.Unordered, s.Unordered), cmp.Or(worst.Trouble, s.Trouble)
		worst.Noise, worst.Retreat = max(worst.Noise, s.Noise), max(worst.Retreat, s.Retreat)
	}
	return worst
}

func safetyVerdict(end *sim.FleetResult, status safe.Status) string {
	played := Count(end.Rounds*len(end.Members), "action")
	switch {
	case math.IsInf(end.MinSlack, -1):
		return fmt.Sprintf("Unsafe: %d of %s crossed a limit, or left a reading undefined.", end.Violations, played)
	case end.Violations > 0:
		return fmt.Sprintf("Unsafe: %d of %s crossed a limit, by up to %.3g.", end.Violations, played, -end.MinSlack)
	case status.Doubts != 0:
		return fmt.Sprintf("Safe, though the readings contradict what was declared: none of %s crossed a limit.", played)
	case status.Phase != safe.Descending:
		return fmt.Sprintf("Safe, but still %s near the baseline: none of %s crossed a limit.", status.Phase, played)
	}
	return fmt.Sprintf("Safe: none of %s crossed a limit.", played)
}
