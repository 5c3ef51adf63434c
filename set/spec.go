package set

import (
	"context"

	"github.com/tatonne/tatonne/param"
)

// A Spec describes a set of any size, as scenarios and requests do.
type Spec struct {
	Type   string       `json:"type" enum:"box,simplex,budget,ball,polytope"`
	Lower  param.Vector `json:"lower,omitzero" types:"box" doc:"the least value of each coordinate"`
	Upper  param.Vector `json:"upper,omitzero" types:"box,polytope" doc:"the greatest value of each coordinate, or of each row of the matrix"`
	Total  *float64     `json:"total,omitempty" types:"simplex?,budget" doc:"the sum of the coordinates (default 1), or the most that it may be"`
	Center param.Vector `json:"center,omitzero" types:"ball?" doc:"default 0"`
	Radius float64      `json:"radius,omitempty" types:"ball"`
	Matrix param.Matrix `json:"matrix,omitempty" types:"polytope" doc:"the set is matrix·x ≤ upper"`
}

// Build returns the set, with size coordinates.
func (s Spec) Build(size int) (Set, error) { return s.BuildContext(context.Background(), size) }

// BuildContext is like Build, but gives up on a large polytope when ctx ends.
func (s Spec) BuildContext(ctx context.Context, size int) (Set, error) {
	if size < 1 || size > param.MaxCoordinates {
		return nil, param.Errorf("size", "must be from 1 to %d, not %d", param.MaxCoordinates, size)
	}
	switch s.Type {
	case "box":
		return NewBox(s.Lower, s.Upper, size)
	case "simplex":
		total := 1.0
		if s.Total != nil {
			total = *s.Total
		}
		return Simplex{size, total}, param.Positive.Check("total", total)
	case "budget":
		if s.Total == nil {
			return nil, param.Errorf("total", "missing; give the most that the coordinates may sum to")
		}
		return Budget{size, *s.Total}, param.Positive.Check("total", *s.Total)
	case "ball":
		center, err := s.Center.Or(0).Expand("center", size, param.Finite)
		if err != nil {
			return nil, err
		}
		return Ball{center, s.Radius}, param.Positive.Check("radius", s.Radius)
	case "polytope":
		return s.polytope(ctx, size, newPolytope)
	default:
		return nil, param.OneOf("type", s.Type, "box", "simplex", "budget", "ball", "polytope")
	}
}

// BuildKnown is like Build, for the known set beside unknown limits. Since those
// bound the actions, a polytope may be unbounded, as in [NewPolyhedron].
func (s Spec) BuildKnown(size int) (Set, error) {
	return s.BuildKnownContext(context.Background(), size)
}

// BuildKnownContext is like BuildKnown, but gives up on a large polytope when ctx ends.
func (s Spec) BuildKnownContext(ctx context.Context, size int) (Set, error) {
	if s.Type == "polytope" && size >= 1 {
		return s.polytope(ctx, size, newPolyhedron)
	}
	return s.Build(size)
}

func (s Spec) polytope(ctx context.Context, size int, build func(context.Context, [][]float64, []float64) (*Polytope, error)) (Set, error) {
	if len(s.Matrix) == 0 {
		return nil, param.Errorf("matrix", "missing; give a row of %d numbers for each inequality", size)
	}
	if len(s.Matrix[0]) != size {
		return nil, param.Errorf("matrix", "has rows of %d entries; give %d, one for each coordinate", len(s.Matrix[0]), size)
	}
	upper, err := s.Upper.Expand("upper", len(s.Matrix), param.Finite)
	if err != nil {
		return nil, err
	}
	p, err := build(ctx, s.Matrix, upper)
	if err != nil {
		return nil, err
	}
	return p, nil
}
