package sim

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/cone"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/set"
)

// cut returns the points of s with matrix·x ≤ upper, of which inside is one.
func cut(s set.Set, matrix [][]float64, upper, inside []float64) (set.Set, error) {
	if ball, ok := s.(set.Ball); ok {
		return newCutBall(ball, matrix, upper, inside)
	}
	rows, bounds, err := constraint.DenseOf(s)
	if err != nil {
		return nil, err
	}
	return set.NewPolytope(slices.Concat(matrix, rows), slices.Concat(upper, bounds))
}

// A cutBall is a ball cut by linear limits.
type cutBall struct {
	set.Ball
	inside []float64
	frame  *cone.Frame

	rows, slack []float64
}

func newCutBall(b set.Ball, matrix [][]float64, upper, inside []float64) (set.Set, error) {
	frame, err := cone.NewFrame(b, inside)
	c := &cutBall{Ball: b, inside: inside, frame: frame, rows: slices.Concat(matrix...)}
	for k, row := range matrix {
		c.slack = append(c.slack, upper[k]-floats.Dot(row, inside))
	}
	return c, err
}

func (c *cutBall) Middle(x []float64) { copy(x, c.inside) }

// Project starts cold, so that its result depends on y alone.
func (c *cutBall) Project(x, y []float64) {
	p, z := cone.New(c.frame, len(c.slack)), floats.SubTo(make([]float64, len(y)), y, c.inside)
	p.AimRound(c.rows, 0, c.slack)
	p.Project(z, z)
	c.frame.Action(x, z)
}

// Gap projects a point so far along v that the nearest point of the set is the
// best, to within 1e-8 of |v| times the radius.
func (c *cutBall) Gap(v, x []float64) float64 {
	length := floats.Norm(v, 2)
	if length == 0 {
		return 0
	}
	best := floats.AddScaledTo(make([]float64, len(x)), x, 1e8*c.Radius/length, v)
	c.Project(best, best)
	floats.Sub(best, x)
	return max(floats.Dot(v, best), 0)
}
