package problem

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/activeset"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A keptSet is a declared set, cut by a player's own constraints. Its Gap and Diameter
// are the declared set's, and so are upper bounds. Each projection starts from the last,
// so unlike other sets it serves one goroutine, and one run.
type keptSet struct {
	set.Set
	linear  constraint.System           // the player's own rows, and then the declared set's
	curved  []*constraint.Linearization // likewise
	rows    []int                       // the game's number for each own row of linear
	bent    []int                       // and of curved
	alone   []*constraint.System        // the own rows of curved
	nearest activeset.Projector

	middle, last []float64 // points of the set
}

// addDeclared adds the rows of a declared set that lies at the offset in s's coordinates.
func (s *keptSet) addDeclared(declared set.Set, offset int) error {
	system, err := constraint.Of(declared)
	if err != nil {
		return err
	}
	if system.Nonlinear != nil {
		s.curved = append(s.curved, system.Shifted(offset).Linearize())
		return nil
	}
	for k, upper := range system.Upper {
		index, values := system.Jacobian.Row(k)
		s.addRow(index, values, upper, func(j int32) int32 { return j + int32(offset) })
	}
	return nil
}

// addCurved adds some of the player's own nonlinear rows.
func (s *keptSet) addCurved(system *constraint.System) {
	s.alone, s.curved = append(s.alone, system), append(s.curved, system.Linearize())
}

// addRow adds a linear row, whose columns place turns into s's coordinates.
func (s *keptSet) addRow(index []int32, values []float64, upper float64, place func(int32) int32) {
	m := &s.linear.Jacobian
	for e, a := range values {
		if a != 0 {
			m.Index, m.Values = append(m.Index, place(index[e])), append(m.Values, a)
		}
	}
	m.Append(nil, nil)
	s.linear.Upper = append(s.linear.Upper, upper)
}

// open finds a first point of the set. If it cannot, it returns the game's number for
// a row at fault, and otherwise −1.
func (s *keptSet) open() (conflict int) {
	s.middle, s.last = make([]float64, s.Size()), make([]float64, s.Size())
	s.Set.Middle(s.middle)
	s.restart()
	if k := s.nearest.Project(s.last, s.middle); k >= 0 {
		return s.blame(k)
	}
	if s.curved != nil {
		// A row that is not convex may be flat in the middle, and say nothing of where to go.
		const tries = 24
		random, from := rand.New(rand.NewPCG(1, 1)), slices.Clone(s.last)
		for try := 0; !s.projectCurved(s.middle, s.last); try++ {
			if try == tries {
				return slices.Concat(s.bent, s.rows)[0]
			}
			for j, x := range from {
				s.last[j] = x + math.Ldexp(random.NormFloat64()*(1+math.Abs(x)), try/2)
			}
			s.Set.Project(s.last, s.last)
		}
		copy(s.last, s.middle)
	}
	s.Set.Project(s.last, s.last)
	copy(s.middle, s.last)
	return -1
}

// blame returns an own row that takes part in a conflict which row k has revealed.
func (s *keptSet) blame(k int) int {
	if k >= len(s.rows) {
		multipliers := make([]float64, len(s.rows))
		s.nearest.Multipliers(multipliers, slices.Clone(s.middle))
		k = slices.Index(multipliers, slices.Max(multipliers))
	}
	return s.rows[k]
}

// restart leaves the projector with the linear rows alone.
func (s *keptSet) restart() {
	s.nearest.Reset(s.Size())
	for k, upper := range s.linear.Upper {
		s.nearest.Add(s.linear.Jacobian.Vector(k), upper)
	}
}

// Middle implements [set.Set] with the point nearest to the declared set's middle.
func (s *keptSet) Middle(x []float64) { copy(x, s.middle) }

// Project implements [set.Set]. Should the search fail, the result is the last one.
func (s *keptSet) Project(x, y []float64) {
	switch {
	case !kernel.Finite(y):
		kernel.Fill(x, math.NaN())
		return
	case s.curved != nil && !s.projectCurved(x, slices.Clone(y)), s.curved == nil && s.nearest.Project(x, y) >= 0:
		copy(x, s.last)
	}
	s.Set.Project(x, x) // bounds hold exactly
	copy(s.last, x)
}

// addTangents adds those of the curved rows at x. It returns the distance by which x
// breaks the worst, which is NaN if one is undefined.
func (s *keptSet) addTangents(x []float64) (distance float64) {
	for _, rows := range s.curved {
		rows.MoveTo(x)
		for k, upper := range rows.Upper {
			row := rows.Vector(k)
			distance = max(distance, rows.Excess(k, x)/max(dense.Norm(row.Values), tiny))
			s.nearest.Add(row, upper)
		}
	}
	return distance
}

// projectCurved projects y on the tangents at one point after another, and reports
// whether x came to lie in the set. Steps toward y shorten as the rows bend (Barzilai
// and Borwein). Where that does not settle, as at a kink, it keeps the old tangents too.
func (s *keptSet) projectCurved(x, y []float64) bool {
	const smoothSteps, steps = 24, 200
	var next, pull, moved, before []float64
	n := len(x)
	dense.Allocate(dense.Of(&next, n), dense.Of(&pull, n), dense.Of(&moved, n), dense.Of(&before, n))
	copy(x, s.last)
	share := 1.0
	for step := range steps {
		if step <= smoothSteps {
			s.restart()
		}
		distance, size := s.addTangents(x), dense.Norm(x)
		if math.IsNaN(distance) { // go half of the way back
			if dense.Scale(moved, 0.5); step == 0 {
				return false
			}
			kernel.Sub(x, x, moved)
			s.restart()
			continue
		}
		feasible := distance <= 1e-12*size
		if step >= smoothSteps {
			share = 1
		}
		kernel.Affine(next, 1-share, x, 0)
		kernel.Axpy(next, share, y)
		if s.nearest.Project(next, next) >= 0 {
			return feasible
		}
		kernel.Sub(pull, next, x)
		dense.Scale(pull, 1/share)
		if feasible && dense.Norm(pull) <= 1e-11*(size+dense.Norm(y)) {
			return true
		}
		kernel.Sub(before, before, pull)
		if bend := kernel.Dot(moved, before); bend > 0 {
			share = min(max(kernel.Dot(moved, moved)/bend, 1e-6), 1)
		}
		kernel.Sub(moved, next, x)
		copy(before, pull)
		copy(x, next)
	}
	return s.addTangents(x) <= 1e-9*dense.Norm(x)
}

// price writes to prices those of the own rows that best explain the gradient v at x.
func (s *keptSet) price(prices, v, x []float64) {
	if s.curved != nil {
		s.restart()
		s.addTangents(x)
	}
	// A long step finds the rows that would stop the player, even if x is not quite on them.
	reach := s.Diameter()
	if math.IsInf(reach, 1) {
		reach = 1 + dense.Norm(x)
	}
	step := reach / dense.Norm(v)
	y, multipliers := slices.Clone(x), make([]float64, s.linear.Len()+len(s.bent))
	if kernel.Axpy(y, step, v); !kernel.Finite(y) || step == 0 {
		return
	}
	s.nearest.Multipliers(multipliers, y)
	for n, k := range s.rows {
		prices[k] = multipliers[n] / step
	}
	for n, k := range s.bent {
		prices[k] = multipliers[s.linear.Len()+n] / step
	}
}
