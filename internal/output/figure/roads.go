package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
)

func linkName(l traffic.Link) string { return fmt.Sprintf("%d → %d", l.From, l.To) }

// busiest returns the few links with the most flow.
func busiest(flows []float64, few int) []int {
	return topIndices(len(flows), few, func(i, j int) int { return cmp.Compare(flows[j], flows[i]) })
}

// linkFlows follows all links, since only the end shows which were the busiest.
type linkFlows struct {
	game   *traffic.Game
	played []float64
	flows  [][]float64
}

func (l *linkFlows) add(played int, flows []float64) {
	l.played, l.flows = append(l.played, float64(played)), append(l.flows, flows)
}

func (l *linkFlows) figure() Figure {
	var series []chart.Series
	for _, i := range busiest(l.flows[len(l.flows)-1], chart.Colors) {
		s := chart.Series{Name: linkName(l.game.Network().Links()[i])}
		for k, played := range l.played {
			s.Add(played, l.flows[k][i])
		}
		series = append(series, s)
	}
	return overTime("flows", "Link flows", "On the links that were the busiest at the end.", chart.Axis{Label: "flow"}, series...)
}

func roadFigures(roads *report.Roads) []Figure {
	var congestible []int
	var loads []float64
	for i := range roads.Links() {
		if load := roads.Load(i); load > 0 {
			congestible, loads = append(congestible, i), append(loads, load)
		}
	}
	name := func(k int) string { return linkName(roads.Links()[congestible[k]]) }
	f := amounts("loads", "Loads", "load", "links", loads, name)
	f.Caption += " A load is a flow over its link's capacity. Links with no flow or no capacity are left out."
	return []Figure{roadMap(roads), f}
}

// loadClasses are the map's colors, each for the loads below its bound. They darken
// as they rise, and so survive being printed in gray.
var loadClasses = [...]struct {
	below        float64
	name, color  string
	relativeSize float64
}{
	{math.SmallestNonzeroFloat64, "none", "#d5d9e0", 0.6},
	{0.5, "< 0.5", "#8ecae6", 0.8},
	{0.8, "0.5–0.8", "#f2b134", 1},
	{1, "0.8–1", "#ee7326", 1.15},
	{1.5, "1–1.5", "#c9252c", 1.3},
	{math.MaxFloat64, "≥ 1.5", "#5c0a3c", 1.5},
}

// roadMap draws the links whose nodes have positions.
func roadMap(roads *report.Roads) Figure {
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
		dots.Labels = append(dots.Labels, strconv.Itoa(n.ID))
	}
	// Each link is drawn on its own right-hand side, so that both directions show.
	stroke := min(max(44/math.Sqrt(float64(len(links))), 0.35), 2.8)
	side := stroke / 480 * max(slices.Max(dots.X)-slices.Min(dots.X), slices.Max(dots.Y)-slices.Min(dots.Y))

	f := Figure{Name: "map", Chart: chart.Chart{Title: "Map", Layout: chart.Map}}
	for _, class := range loadClasses {
		f.Series = append(f.Series, chart.Series{Name: class.name, Color: class.color, Width: stroke * class.relativeSize})
	}
	drawn := 0
	for _, i := range busiest(roads.Flows, mostLinks) {
		from, hasFrom := places[links[i].From]
		to, hasTo := places[links[i].To]
		if !hasFrom || !hasTo {
			continue
		}
		class := 0
		for class < len(loadClasses)-1 && roads.Load(i) >= loadClasses[class].below {
			class++
		}
		sin, cos := math.Sincos(math.Atan2(to.Y-from.Y, to.X-from.X))
		addSegment(&f.Series[class], from.X+side*sin, from.Y-side*cos, to.X+side*sin, to.Y-side*cos)
		drawn++
	}
	if len(nodes) <= mostLabels {
		f.Series = append(f.Series, dots)
	}
	f.Caption = "Links colored by flow over capacity, with traffic on the right."
	if drawn < len(links) {
		f.Caption += fmt.Sprintf(" It shows %d of %s: the busiest of those whose nodes have positions.", drawn, report.Count(len(links), "link"))
	}
	for i, l := range links {
		f.Numbers = append(f.Numbers, chart.Series{Name: linkName(l), X: roads.Flows[i : i+1], Y: []float64{roads.Load(i)}})
	}
	return f
}
