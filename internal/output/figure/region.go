package figure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

// A trajectory follows the first agent of a fleet in two dimensions.
type trajectory struct {
	rounds       int
	path, optima chart.Series
	early, last  safe.Region
	earlyRounds  int
}

func (j *trajectory) add(f *sim.Frame) {
	j.path.Add(f.Actions[0], f.Actions[1])
	j.optima.Add(f.Fleet.Optimum.Action[0], f.Fleet.Optimum.Action[1])
	j.last = f.Fleet.Members[0].Region()
	if played := f.Round + 1; float64(played) <= math.Cbrt(float64(j.rounds)) && played < j.rounds {
		j.early, j.earlyRounds = j.last, played
	}
}

func (j *trajectory) figure(fleet *sim.Fleet) Figure {
	truth, err := fleet.Region()
	if err != nil {
		return Figure{}
	}
	f := plane(fleet, truth, j.rounds-1, "The true region, which the agents never see; what agent 0 learned to be safe; and its actions in a sample of the rounds.")
	learned := func(rounds int, region safe.Region, mark chart.Mark, color string) {
		s := outline(truth, region.Reach)
		s.Name, s.Mark, s.Color = "learned in "+report.Count(rounds, "round"), mark, color
		f.Series = append(f.Series, s)
	}
	if fleet.Readings != nil { // agents learn only the tangents of such limits, where they play
		f.Caption = "The true region of the last round, which the agents never see, and the actions of agent 0 in a sample of the rounds."
	} else if learned(j.rounds, j.last, chart.Shape, chart.Sky); j.earlyRounds > 0 {
		learned(j.earlyRounds, j.early, chart.Dashed, chart.Blue)
	}
	j.path.Name, j.path.Color, j.path.Width = "path", chart.Red, 0.7
	last := len(j.optima.X) - 1
	if slices.Min(j.optima.X) < slices.Max(j.optima.X) || slices.Min(j.optima.Y) < slices.Max(j.optima.Y) {
		j.optima.Name, j.optima.Mark, j.optima.Color = "optimum's path", chart.Dashed, chart.Ink
		f.Series = append(f.Series, j.optima)
	}
	f.Series = slices.Concat(f.Series, []chart.Series{j.path}, baselineAndOptimum(truth, j.optima.X[last], j.optima.Y[last]))
	return f
}

// plane returns a figure of the true region in a round.
func plane(fleet *sim.Fleet, truth solve.Region, round int, caption string) Figure {
	if fleet.Readings != nil {
		caption += " The region is that of the last round."
	}
	limits := func(direction []float64) float64 {
		if fleet.Readings != nil {
			return firstUnsafe(fleet, truth, direction, round)
		}
		reach := math.Inf(1)
		for k, row := range truth.Matrix {
			if slope := floats.Dot(row, direction); slope > 0 {
				reach = min(reach, (truth.Upper[k]-floats.Dot(row, truth.Inside))/slope)
			}
		}
		return reach
	}
	// The declared radius cuts the true region only if nothing else bounds it.
	loose := truth
	loose.Radius *= 100
	shape := outline(loose, limits)
	for i := range shape.X {
		if math.Hypot(shape.X[i]-truth.Inside[0], shape.Y[i]-truth.Inside[1]) > loose.Radius/2 {
			shape = outline(truth, limits)
			break
		}
	}
	shape.Name, shape.Color = "true region", chart.Gray
	return Figure{Name: "region", Caption: caption, Chart: chart.Chart{
		Title: "Safe region", X: chart.Axis{Label: "x[0]"}, Y: chart.Axis{Label: "x[1]"}, Layout: chart.Plane, Series: []chart.Series{shape},
	}}
}

// firstUnsafe returns how far from the baseline the readings first pass a limit, in a direction.
func firstUnsafe(fleet *sim.Fleet, truth solve.Region, direction []float64, round int) float64 {
	const strides, refinements = 16, 5
	x, reach, stride := make([]float64, 2), 0.0, truth.Radius
	for range refinements {
		stride /= strides
		for range strides {
			if slices.Min(fleet.Slack(floats.AddScaledTo(x, truth.Inside, reach+stride, direction), round)) < 0 || reach >= truth.Radius {
				break
			}
			reach += stride
		}
	}
	return reach
}

func baselineAndOptimum(truth solve.Region, x, y float64) []chart.Series {
	return []chart.Series{marker("baseline", chart.Green, 4, truth.Inside[0], truth.Inside[1]), marker("optimum", chart.Ink, 4, x, y)}
}

// outline draws a region round the baseline from its reach in each direction, as far
// as the known set and the declared radius allow.
func outline(truth solve.Region, reach func(direction []float64) float64) chart.Series {
	const rays, halvings = 720, 24
	s := chart.Series{Mark: chart.Shape}
	direction, x := make([]float64, 2), make([]float64, 2)
	known := func(length float64) bool {
		floats.AddScaledTo(x, truth.Inside, length, direction)
		return truth.Known == nil || set.Contains(truth.Known, x)
	}
	for ray := range rays + 1 {
		direction[1], direction[0] = math.Sincos(2 * math.Pi * float64(ray) / rays)
		if outside := min(reach(direction), truth.Radius); !known(outside) {
			inside := 0.0
			for range halvings {
				if middle := (inside + outside) / 2; known(middle) {
					inside = middle
				} else {
					outside = middle
				}
			}
			floats.AddScaledTo(x, truth.Inside, inside, direction)
		}
		s.Add(x[0], x[1])
	}
	return s
}
