package minimize

import (
	"cmp"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// How hard a search looks for the least of several local minima.
const (
	firstStarts = 64 // starts in the first run
	restEvery   = 16 // later runs for each new start
	mostTracked = 6  // local minima that are followed from run to run
)

// A Search follows the least minimum of a function that changes between runs.
type Search struct {
	solver *Solver
	convex bool
	runs   int
	starts [][]float64 // drawn when first needed
	minima []*Point    // in separate valleys, the least first
	spare  []*Point
	bundle *bundle // made when Newton's method first stalls
	kinked bool    // whether the last run needed it
}

// NewSearch returns a search that uses the solver. Unless the function is convex,
// it also tries starts all over the domain.
func NewSearch(s *Solver, convex bool) *Search {
	return &Search{solver: s, convex: convex, minima: []*Point{NewPoint(make([]float64, len(s.move)))}}
}

// Run returns the best point found, which lasts until the next run.
func (s *Search) Run() *Point {
	for _, p := range s.minima {
		if s.kinked && s.convex && s.runs%restEvery != 0 {
			s.solver.Evaluate(p)
		} else {
			s.solver.Descend(p)
		}
	}
	s.rank()
	switch lost := math.IsInf(s.minima[0].Value, 1); {
	case lost || !s.convex && s.runs == 0:
		for i := range firstStarts {
			s.start(i)
		}
	case !s.convex && s.runs%restEvery == 0:
		s.start(s.runs / restEvery % firstStarts)
	}
	s.runs++
	best := s.minima[0]
	if s.kinked = best.Relative > 100*accurate && !math.IsInf(best.Value, 1); s.kinked {
		if s.bundle == nil {
			s.bundle = newBundle(s.solver, s.convex)
		}
		s.bundle.descend(best)
	}
	return best
}

// start descends from the i-th start.
func (s *Search) start(i int) {
	if s.starts == nil {
		s.starts = s.solver.domain.Samples(firstStarts)
	}
	if len(s.spare) == 0 {
		s.spare = append(s.spare, NewPoint(s.starts[i]))
	}
	p := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	copy(p.U, s.starts[i])
	s.solver.curvedAt = nil
	s.solver.Descend(p)
	s.minima = append(s.minima, p)
	s.rank()
}

// rank puts the least minimum first, and keeps the best of each basin.
func (s *Search) rank() {
	// A point gives way only to one that is clearly better, so that the answer does
	// not hop between equal minima.
	slices.SortStableFunc(s.minima, func(a, b *Point) int {
		if level(a, b) && (a.Relative <= 100*accurate) == (b.Relative <= 100*accurate) {
			return 0
		} else if level(a, b) {
			return cmp.Compare(a.Relative, b.Relative)
		}
		return cmp.Compare(a.Value, b.Value)
	})
	kept := s.minima[:1]
	for _, p := range s.minima[1:] {
		if s.convex || len(kept) == mostTracked || math.IsInf(p.Value, 1) ||
			slices.ContainsFunc(kept, func(better *Point) bool { return s.joined(better, p) }) {
			s.spare = append(s.spare, p)
		} else {
			kept = append(kept, p)
		}
	}
	s.minima = kept
}

// level reports whether two values differ by no more than their accuracy.
func level(a, b *Point) bool {
	return math.Abs(a.Value-b.Value) <= 4*min(a.noise, b.noise)
}

// joined reports whether no ridge shows between p and a better point.
func (s *Search) joined(better, p *Point) bool {
	between := s.solver.move
	for _, share := range [...]float64{0.382, 0.05} {
		kernel.Affine(between, share, better.X, 0)
		kernel.Axpy(between, 1-share, p.X)
		if !(s.solver.f(nil, between) <= max(p.Value, better.Value)+4*p.noise) {
			return false
		}
	}
	return true
}
