package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/sim"
)

// Roads are the flows on a network, for a flow file or a map.
type Roads struct {
	*traffic.Network
	*traffic.Assignment
	Before *traffic.Assignment // on the unchanged network; nil without changes
}

// Load returns link i's flow over its capacity, or 0 if the capacity plays no part
// in its cost.
func (r Roads) Load(i int) float64 {
	if l := r.Links()[i]; l.Time > 0 && l.B > 0 && l.Power > 0 && !l.Closed {
		return r.Flows[i] / l.Capacity
	}
	return 0
}

// LinkName returns link i's ends.
func (r Roads) LinkName(i int) string {
	l := r.Links()[i]
	return r.NodeName(l.From) + " → " + r.NodeName(l.To)
}

// classes returns the parts of the classes that were asked for.
func (r Roads) classes() []traffic.ClassAssignment {
	if parts := r.Assignment.Classes; len(parts) > 0 && parts[0].Name != "" {
		return parts
	}
	return nil
}

// Traffic gives the verdict on link flows. The JSON has them all, and the text
// the busiest.
func (r *Result) Traffic(n *traffic.Network, a *traffic.Assignment, tolerance float64) {
	r.traffic(n, a, a.RelativeGap, tolerance)
}

func (r *Result) traffic(n *traffic.Network, a *traffic.Assignment, worstGap, tolerance float64) {
	r.Roads = &Roads{Network: n, Assignment: a}
	r.Fact("network", "%s, %s trips", Count(len(n.Links()), "link"), Number(a.Trips))
	if pairs, trips := n.Unreachable(); pairs > 0 {
		r.Fact("unreachable", "%s with %s trips, left out", Count(pairs, "pair"), Number(trips))
		r.Set("unreachable", object{{"pairs", pairs}, {"trips", trips}})
	}
	r.judgeStretch(a.Gap, worstGap, a.RelativeGap, tolerance)
	if n.System() {
		r.Fact("objective", "%.12g (the system's total cost)", a.Objective)
	} else {
		r.Fact("objective", "%.12g (Beckmann)", a.Objective)
	}
	r.Fact("total cost", "%s", perTrip(a.TotalCost, a.Trips))
	if a.TotalTime != a.TotalCost {
		r.Fact("total time", "%s", perTrip(a.TotalTime, a.Trips))
	}
	if a.TotalDistance != 0 {
		r.Fact("distance", "%s", perTrip(a.TotalDistance, a.Trips))
	}
	if a.Revenue != 0 {
		r.Fact("revenue", "%s", Number(a.Revenue))
	}
	r.Set("objective", a.Objective)
	for _, f := range totals(a.Totals) {
		r.Set(f.key, f.value)
	}
	r.setOutputs(a.Outputs())
	r.tabulateLinks()
	r.Set("link_flows", a.Flows)
	r.Set("link_costs", a.Costs)
	r.Set("link_times", a.Times)
	if slices.ContainsFunc(n.Links(), func(l traffic.Link) bool { return l.ID != "" }) {
		ids := make([]string, len(a.Flows))
		for i := range ids {
			ids[i] = n.LinkID(i)
		}
		r.Set("link_ids", ids)
	}
	if a.Tolls != nil {
		r.Set("tolls", a.Tolls)
	}
	r.vehicleClasses()
	r.busiestLinks()
}

func perTrip(total, trips float64) string {
	if trips == 0 {
		return Number(total)
	}
	return fmt.Sprintf("%s, or %s a trip", Number(total), Number(total/trips))
}

func totals(t traffic.Totals) (o object) {
	for _, q := range t.Outputs() {
		o = append(o, field{q.Name, q.Values[0]})
	}
	return o
}

func (r *Result) vehicleClasses() {
	var flows, sums object
	for _, c := range r.Roads.classes() {
		r.Fact("class "+Name(c.Name), "%s trips; time %s", Number(c.Trips), perTrip(c.TotalTime, c.Trips))
		flows = append(flows, field{c.Name, c.Flows})
		sums = append(sums, field{c.Name, append(totals(c.Totals), field{"gap", c.Gap}, field{"relative_gap", c.RelativeGap})})
	}
	if flows != nil {
		r.Set("class_flows", flows)
		r.Set("classes", sums)
	}
}

// tabulateLinks gives each class's flow on each link as the actions.
func (r *Result) tabulateLinks() {
	roads := r.Roads
	link := func(b []byte, i int) []byte {
		if id := roads.Links()[i].ID; id != "" {
			return appendCells(b, id)
		}
		return appendCells(b, roads.LinkName(i))
	}
	classes := roads.classes()
	if classes == nil {
		classes = []traffic.ClassAssignment{{Name: "all", Flows: roads.Flows}}
	}
	for _, c := range classes {
		r.tabulate("actions", block{lead: appendCells(nil, c.Name), cells: link, values: c.Flows})
	}
}

func (r *Result) busiestLinks() {
	roads := r.Roads
	rows := make([]int, len(roads.Flows))
	for i := range rows {
		rows[i] = i
	}
	if len(rows) > shownRows {
		slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(roads.Flows[j], roads.Flows[i]) })
		rows = rows[:shownRows]
		r.Fact("links", "the %d busiest are below; --flows FILE or --json lists all", shownRows)
	}
	if r.Table.Header = []string{"link", "flow", "cost", "flow/capacity"}; roads.Tolls != nil {
		r.Table.Header = append(r.Table.Header, "marginal toll")
	}
	for _, i := range rows {
		row := []string{roads.LinkName(i), Number(roads.Flows[i]), Number(roads.Costs[i]), "-"}
		if roads.Links()[i].Closed {
			row[2] = "closed"
		}
		if roads.Load(i) > 0 {
			row[3] = fmt.Sprintf("%.3g", roads.Load(i))
		}
		if roads.Tolls != nil {
			row = append(row, Number(roads.Tolls[i]))
		}
		r.Table.Rows = append(r.Table.Rows, row)
	}
}

// factBeforeLinks adds a line to the text, above the one that introduces the table.
func (r *Result) factBeforeLinks(label, format string, args ...any) {
	r.Fact(label, format, args...)
	if last := len(r.Facts) - 1; r.Facts[last-1].Label == "links" {
		r.Facts[last-1], r.Facts[last] = r.Facts[last], r.Facts[last-1]
	}
}

// Before follows Traffic, and compares its flows with the equilibrium of the unchanged network.
func (r *Result) Before(before *traffic.Assignment) {
	r.Roads.Before = before
	change := r.Roads.TotalTime - before.TotalTime
	text := fmt.Sprintf("a total time of %s, which the changes move by %+.6g", Number(before.TotalTime), change)
	if before.TotalTime > 0 {
		text += fmt.Sprintf(" (%+.3g%%)", 100*change/before.TotalTime)
	}
	if r.factBeforeLinks("before", "%s", text); math.Abs(before.Trips-r.Roads.Assignment.Trips) > 1e-9*before.Trips {
		r.factBeforeLinks("trips before", "%s", Number(before.Trips))
	}
	r.Set("before", append(totals(before.Totals), field{"objective", before.Objective}, field{"relative_gap", before.RelativeGap}, field{"link_flows", before.Flows}))
}

// Anarchy follows Traffic toward a system optimum, and adds the price of anarchy.
func (r *Result) Anarchy(price float64) {
	r.factBeforeLinks("anarchy", "drivers who choose for themselves cost %.6g times as much", price)
	r.Set("price_of_anarchy", price)
	r.setOutputs([]game.Quantity{{Name: "price_of_anarchy", Values: []float64{price}}})
}

// Days is Traffic after play. It judges by the last stretch, and says what the way there cost.
func (r *Result) Days(d *sim.Days, tolerance float64) {
	r.traffic(d.Network, d.Assignment, d.Worst(), tolerance)
	if r.Set("settled_since", nil); r.Good {
		since, _ := d.SettledSince(tolerance)
		r.Set("settled_since", since)
		r.factBeforeLinks("settled", "since round %d", since)
	}
	if r.Set("time_lost", d.TimeLost); !math.IsNaN(d.TimeLost) {
		r.factBeforeLinks("time lost", "%s in all rounds, over that of their equilibria", Number(d.TimeLost))
	}
	r.Set("routes", d.Routes)
	r.factBeforeLinks("in play", "%s; the gap counts all others too", Count(d.Routes, "route"))
}
