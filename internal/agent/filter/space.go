package filter

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/cone"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Space turns actions into points and back: x = Baseline + Scale·Bz, where B spans
// the known set. It never changes, so members can share one.
type Space struct {
	*cone.Frame // the known set, in z

	Known           set.Set // or nil
	Baseline, Scale []float64
}

// NewSpace returns the space of a known set about a baseline, which must lie in it.
// A nil scale is 1 for every coordinate, and a ball can have no other.
func NewSpace(known set.Set, baseline, scale []float64) (s *Space, err error) {
	s = &Space{Known: known, Baseline: baseline, Scale: scale}
	if scale == nil {
		s.Scale = slices.Repeat([]float64{1}, len(baseline))
	}
	scaled, err := s.scaled(known)
	if err != nil {
		return nil, err
	}
	origin := make([]float64, len(baseline))
	kernel.Div(origin, baseline, s.Scale)
	s.Frame, err = cone.NewFrame(scaled, origin)
	return s, err
}

// Within returns the space with the same points and another known set.
func (s *Space) Within(known set.Set) (*Space, error) {
	scaled, err := s.scaled(known)
	if err != nil {
		return nil, err
	}
	frame, err := s.Frame.Within(scaled)
	return &Space{frame, known, s.Baseline, s.Scale}, err
}

// scaled returns a set in units of the scale.
func (s *Space) scaled(known set.Set) (set.Set, error) {
	if known == nil || slices.Min(s.Scale) == 1 && slices.Max(s.Scale) == 1 {
		return known, nil
	}
	if box, ok := known.(set.Box); ok { // which needs no linear program
		box = set.Box{Lower: slices.Clone(box.Lower), Upper: slices.Clone(box.Upper)}
		kernel.Div(box.Lower, box.Lower, s.Scale)
		kernel.Div(box.Upper, box.Upper, s.Scale)
		return box, nil
	}
	matrix, upper, err := constraint.DenseOf(known)
	if err != nil {
		return nil, err
	}
	for _, row := range matrix {
		kernel.Mul(row, row, s.Scale)
	}
	return set.NewPolyhedron(matrix, upper)
}

// Diameter bounds the distance between two points of the known set.
func (s *Space) Diameter() float64 {
	if scaled, err := s.scaled(s.Known); err == nil && scaled != nil {
		return scaled.Diameter()
	}
	return math.Inf(1)
}

// Locate writes to z the point of the action x. Work is as long as x.
func (s *Space) Locate(z, x, work []float64) {
	kernel.Sub(work, x, s.Baseline)
	kernel.Div(work, work, s.Scale)
	s.Reduce(z, work)
}

// Pull writes to z a gradient in the action, as one in the point.
func (s *Space) Pull(z, gradient, work []float64) {
	kernel.Mul(work, gradient, s.Scale)
	s.Reduce(z, work)
}

// Push writes to gradient one in the point, as one in the action.
func (s *Space) Push(gradient, z []float64) {
	s.Expand(gradient, z)
	kernel.Div(gradient, gradient, s.Scale)
}

// Place writes to x the action of the point z, clear of any rounding that would put
// it outside the known set.
func (s *Space) Place(x, z []float64) {
	s.Expand(x, z)
	if kernel.MulAdd(x, x, s.Scale, s.Baseline); s.Known != nil {
		s.Known.Project(x, x)
	}
}
