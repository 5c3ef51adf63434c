package figure

import (
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/set"
)

// orbitRounds is how many of the first rounds are all watched, and joined into an
// orbit. Rounds that are far apart may be anywhere on a circle.
const orbitRounds = 1000

// actions follows a few coordinates of a game's profile.
type actions struct {
	sets        set.Product
	coordinates []int
	series      []chart.Series
}

func newActions(g game.Game) *actions {
	a := &actions{sets: g.Sets(), coordinates: spread(g.Sets().Size(), chart.Colors)}
	names := report.NamesOf(g)
	for _, j := range a.coordinates {
		a.series = append(a.series, chart.Series{Name: names.Coordinate(j), Width: 1.3})
	}
	return a
}

func (a *actions) add(played int, x []float64) {
	for k, j := range a.coordinates {
		a.series[k].Add(float64(played), x[j])
	}
}

// figure draws the actions against an equilibrium, which may be nil.
func (a *actions) figure(equilibrium []float64) Figure {
	caption := "What was played, in a sample of the rounds."
	if size := a.sets.Size(); size > len(a.coordinates) {
		caption += fmt.Sprintf(" These are %d of %s, evenly spaced.", len(a.coordinates), report.Count(size, "coordinate"))
	}
	f := overTime("actions", "Actions", caption, chart.Axis{Label: "action"}, a.series...)
	if equilibrium != nil {
		levels := chart.Series{Name: "equilibrium", Mark: chart.Dashed, Color: chart.Gray, Width: 0.9}
		rounds := a.series[0].X
		for _, j := range a.coordinates {
			addSegment(&levels, 0, equilibrium[j], rounds[len(rounds)-1], equilibrium[j])
		}
		f.Series = append(slices.Clip(f.Series), levels)
	}
	return f
}

// orbit draws two players against each other, and is empty if there are more.
func (a *actions) orbit(equilibrium []float64) Figure {
	if a.sets.Players() != 2 || a.sets.Size() > len(a.coordinates) {
		return Figure{}
	}
	second := len(a.series) - 1 // in a symmetric game the two first coordinates are equal
	across, up := a.series[0], a.series[second]
	joined, last := min(len(across.Y), orbitRounds+1), len(across.Y)-1
	series := []chart.Series{{Name: "play", X: across.Y[:joined], Y: up.Y[:joined], Color: chart.Blue, Width: 1.1}}
	if joined <= last {
		series = append(series, chart.Series{Name: "later rounds", X: across.Y[joined:], Y: up.Y[joined:], Mark: chart.Dots, Color: chart.Sky, Width: 1.3})
	}
	if equilibrium != nil {
		series = append(series, marker("equilibrium", chart.Ink, 4.5, equilibrium[0], equilibrium[second]))
	}
	series = append(series, marker("start", chart.Green, 3, across.Y[0], up.Y[0]), marker("end", chart.Red, 3, across.Y[last], up.Y[last]))
	return Figure{
		Name: "orbit", Caption: "One player's first coordinate against the other's last. Play that settles closes in on a point.",
		Chart: chart.Chart{Title: "Orbit", X: chart.Axis{Label: across.Name}, Y: chart.Axis{Label: up.Name}, Series: series},
	}
}
