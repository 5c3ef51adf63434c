package sim

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/cone"
	"github.com/tatonne/tatonne/set"
)

// cut returns the points of s with matrix·x ≤ upper, of which inside is one.
func cut(s set.Set, matrix [][]float64, upper, inside []float64) (set.Set, error) {
	n := s.Size()
	matrix, upper = slices.Clone(matrix), slices.Clone(upper)
	bound := func(k int, sign, most float64) { // k < 0 bounds the sum
		row := slices.Repeat([]float64{sign}, n)
		if k >= 0 {
			clear(row)
			row[k] = sign
		}
		matrix, upper = append(matrix, row), append(upper, sign*most)
	}
	spend := func(total float64) {
		bound(-1, 1, total)
		for k := range n {
			bound(k, -1, 0)
		}
	}
	switch s := s.(type) {
	case set.Box:
		for k := range n {
			bound(k, 1, s.Upper[k])
			bound(k, -1, s.Lower[k])
		}
	case set.Budget:
		spend(s.Total)
	case set.Simplex:
		spend(s.Total)
		bound(-1, -1, s.Total)
	case *set.Polytope:
		rows, bounds := s.Rows()
		matrix, upper = append(matrix, rows...), append(upper, bounds...)
	case set.Ball:
		return newCutBall(s, matrix, upper, inside)
	default:
		return nil, fmt.Errorf("a set of type %T cannot have limits", s)
	}
	return set.NewPolytope(matrix, upper)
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
