package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
)

// busiest returns the few links with the most flow.
func busiest(flows []float64, few int) []int {
	return topIndices(len(flows), few, func(i, j int) int { return cmp.Compare(flows[j], flows[i]) })
}

func roadFigures(roads *report.Roads) []Figure {
	var congestible []int
	var loads []float64
	for i := range roads.Links() {
		if load := roads.Load(i); load > 0 {
			congestible, loads = append(congestible, i), append(loads, load)
		}
	}
	name := func(k int) string { return roads.LinkName(congestible[k]) }
	f := amounts("loads", "Loads", "load", "links", loads, name)
	f.Caption += " A load is a flow over its link's capacity. Links with no flow or no capacity are left out."
	return []Figure{loadMap(roads), differenceMap(roads), f}
}

// A band is a color of a map, for the values below its bound.
type band struct {
	below        float64
	name, color  string
	relativeSize float64
}

// loadBands darken as they rise, and so survive being printed in gray.
var loadBands = []band{
	{math.SmallestNonzeroFloat64, "none", "#d5d9e0", 0.6},
	{0.5, "< 0.5", "#8ecae6", 0.8},
	{0.8, "0.5–0.8", "#f2b134", 1},
	{1, "0.8–1", "#ee7326", 1.15},
	{1.5, "1–1.5", "#c9252c", 1.3},
	{math.Inf(1), "≥ 1.5", "#5c0a3c", 1.5},
}

func loadMap(roads *report.Roads) Figure {
	f := Figure{Name: "map", Caption: "Links colored by flow over capacity, with traffic on the right.", Chart: chart.Chart{Title: "Map"}}
	return drawMap(f, roads, loadBands, roads.Flows, roads.Load)
}

// differenceMap shows what the changes do to each link's flow: on a map if the nodes have
// positions, and otherwise for the links that gain or lose the most.
func differenceMap(roads *report.Roads) Figure {
	if roads.Before == nil {
		return Figure{}
	}
	change := func(i int) float64 { return roads.Flows[i] - roads.Before.Flows[i] }
	sizes := make([]float64, len(roads.Flows))
	for i := range sizes {
		sizes[i] = math.Abs(change(i))
	}
	if len(roads.Nodes()) == 0 {
		const shown = 16
		links := busiest(sizes, shown)
		changes := make([]float64, len(links))
		for k, i := range links {
			changes[k] = change(i)
		}
		f := amounts("difference", "Difference in flow", "after less before", "links", changes, func(k int) string { return roads.LinkName(links[k]) })
		f.Caption = "The links whose flows the changes move the most. For a map, give the nodes' positions."
		return f
	}
	// Bounds of one digit, well above what rounding leaves.
	largest := max(slices.Max(sizes), 1e-6*slices.Max(roads.Before.Flows), math.SmallestNonzeroFloat32)
	unit := math.Pow(10, math.Floor(math.Log10(largest/3)))
	much := unit * math.Floor(largest/3/unit)
	some, high := report.Number(much/10), report.Number(much)
	bands := []band{
		{-much, "−" + high + " or more", "#14508c", 1.5},
		{-much / 10, "−" + some, "#8ecae6", 1},
		{much / 10, "about the same", "#d5d9e0", 0.6},
		{much, "+" + some, "#f2b134", 1},
		{math.Inf(1), "+" + high + " or more", "#c9252c", 1.5},
	}
	f := Figure{Name: "difference", Caption: "Flow after the changes, less that at the equilibrium without them.", Chart: chart.Chart{Title: "Difference in flow"}}
	return drawMap(f, roads, bands, sizes, change)
}

// drawMap draws the links whose nodes have positions, in the bands of their values. If
// there are too many, it takes those of the highest rank.
func drawMap(f Figure, roads *report.Roads, bands []band, rank []float64, value func(link int) float64) Figure {
	const mostLinks, mostLabels = 40_000, 40
	nodes, links := roads.Nodes(), roads.Links()
	if len(nodes) == 0 {
		return Figure{}
	}
	places := make(map[int]traffic.Node, len(nodes))
	dots := chart.Series{Mark: chart.Dots, Color: chart.Ink, Width: 8.5}
	for _, n := range nodes {
		places[n.ID] = n
		dots.Add(n.X, n.Y)
		dots.Labels = append(dots.Labels, roads.NodeName(n.ID))
	}
	// Each link is drawn on its own right-hand side, so that both directions show.
	stroke := min(max(44/math.Sqrt(float64(len(links))), 0.35), 2.8)
	side := stroke / 480 * max(slices.Max(dots.X)-slices.Min(dots.X), slices.Max(dots.Y)-slices.Min(dots.Y))

	f.Layout = chart.Map
	for _, b := range bands {
		f.Series = append(f.Series, chart.Series{Name: b.name, Color: b.color, Width: stroke * b.relativeSize})
	}
	closed := chart.Series{Name: "closed", Mark: chart.Dashed, Color: chart.Ink, Width: stroke}
	drawn := 0
	for _, i := range busiest(rank, mostLinks) {
		from, hasFrom := places[links[i].From]
		to, hasTo := places[links[i].To]
		if !hasFrom || !hasTo {
			continue
		}
		series := &closed
		if !links[i].Closed {
			series = &f.Series[slices.IndexFunc(bands, func(b band) bool { return value(i) < b.below })]
		}
		sin, cos := math.Sincos(math.Atan2(to.Y-from.Y, to.X-from.X))
		addSegment(series, from.X+side*sin, from.Y-side*cos, to.X+side*sin, to.Y-side*cos)
		drawn++
	}
	if len(closed.X) > 0 {
		f.Series = append(f.Series, closed)
	}
	if len(nodes) <= mostLabels {
		f.Series = append(f.Series, dots)
	}
	if drawn < len(links) {
		f.Caption += fmt.Sprintf(" It shows %d of %s: the foremost of those whose nodes have positions.", drawn, report.Count(len(links), "link"))
	}
	for i := range links {
		f.Numbers = append(f.Numbers, chart.Series{Name: roads.LinkName(i), X: roads.Flows[i : i+1], Y: []float64{value(i)}})
	}
	return f
}
