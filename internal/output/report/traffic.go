package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/game/traffic"
)

// Roads are the flows on a network, for a flow file or a map.
type Roads struct {
	*traffic.Network
	*traffic.Assignment
}

// Load returns link i's flow over its capacity, or 0 if the capacity plays no part
// in its cost.
func (r Roads) Load(i int) float64 {
	if l := r.Links()[i]; l.Time > 0 && l.B > 0 && l.Power > 0 {
		return r.Flows[i] / l.Capacity
	}
	return 0
}

// Traffic gives the verdict on link flows. The JSON has them all, and the text
// the busiest.
func (r *Result) Traffic(n *traffic.Network, a *traffic.Assignment, tolerance float64) {
	r.Roads = &Roads{n, a}
	links := n.Links()
	r.Fact("network", "%s, %s trips", Count(len(links), "link"), Number(n.Trips()))
	r.Judge(a.Gap, a.RelativeGap, tolerance)
	r.Fact("objective", "%.12g (Beckmann)", a.Objective)
	r.Fact("total cost", "%s, or %s a trip", Number(a.TotalCost), Number(a.TotalCost/n.Trips()))
	r.Set("objective", a.Objective)
	r.Set("total_cost", a.TotalCost)
	r.Set("link_flows", a.Flows)
	r.Set("link_costs", a.Costs)

	rows := make([]int, len(links))
	for i := range rows {
		rows[i] = i
	}
	if len(rows) > shownRows {
		slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(a.Flows[j], a.Flows[i]) })
		rows = rows[:shownRows]
		r.Fact("links", "the %d busiest are below; --flows FILE or --json lists all", shownRows)
	}
	r.Table.Header = []string{"link", "flow", "cost", "flow/capacity"}
	for _, i := range rows {
		load := "-"
		if r.Roads.Load(i) > 0 {
			load = fmt.Sprintf("%.3g", r.Roads.Load(i))
		}
		r.Table.Rows = append(r.Table.Rows, []string{fmt.Sprintf("%d → %d", links[i].From, links[i].To), Number(a.Flows[i]), Number(a.Costs[i]), load})
	}
}
