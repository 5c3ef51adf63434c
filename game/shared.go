package game

import (
	"errors"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Constrained game ties its players by the shared constraints Ax ≤ b. Its
// sets and gradients leave out the prices of those constraints.
type Constrained interface {
	Game
	// Shared returns the rows of A, each as long as a profile, and b.
	Shared() (matrix [][]float64, upper []float64)
}

// tiny stands in for a divisor of 0.
const tiny = 1e-150

// middle returns the profile in the middle of every set.
func middle(sets set.Product) []float64 {
	x := make([]float64, sets.Size())
	for _, b := range sets.Blocks(math.MaxInt) {
		set.Middle(x[b.Lo:b.Hi], b.Sets)
	}
	return x
}

// nearFeasible moves from the middle of the sets to a profile that meets the
// constraints, or nearly does, by averaging projections onto those that it breaks.
// It fails if what is left broken proves that no profile meets them.
func nearFeasible(g Constrained) ([]float64, error) {
	const sweeps = 200
	sets := g.Sets()
	matrix, upper := g.Shared()
	x, pull := middle(sets), make([]float64, sets.Size())
	broken := map[int]bool{}
	// A weighted sum of the broken constraints, ⟨−pull, x⟩ ≤ bound, is broken by excess.
	var excess, bound float64
	for sweep := 0; ; sweep++ {
		clear(pull)
		excess, bound = 0, 0
		for k, row := range matrix {
			if over := kernel.Dot(row, x) - upper[k]; over > 1e-9*math.Abs(upper[k]) {
				weight := over / max(kernel.Dot(row, row), tiny)
				kernel.Axpy(pull, -weight, row)
				excess, bound, broken[k] = excess+weight*over, bound+weight*math.Abs(upper[k]), true
			}
		}
		if excess == 0 {
			return x, nil
		} else if sweep == sweeps {
			break
		}
		kernel.Axpy(x, 1/float64(len(broken)), pull)
		sets.Project(x, x)
	}
	for lo, s := range sets.Members() {
		pull, x := pull[lo:lo+s.Size()], x[lo:lo+s.Size()]
		excess -= s.Gap(pull, x)
		for k := range x {
			bound += math.Abs(pull[k] * x[k])
		}
	}
	if excess > 1e-9*bound {
		return nil, errors.New("no actions within the players' sets meet these constraints")
	}
	return x, nil
}

// A survey measures a game around a profile that meets its constraints.
type survey struct {
	sets     set.Product
	gradient func(v, x []float64, t int)
	x, v     []float64
	reach    float64 // the size of the actions
}

func newSurvey(g Game, x []float64) *survey {
	s := &survey{sets: g.Sets(), gradient: Evaluator(g), x: x, v: make([]float64, len(x)), reach: kernel.Norm(x)}
	if s.reach == 0 {
		for _, member := range s.sets.Members() {
			s.reach = math.Hypot(s.reach, member.Diameter()/2)
		}
	}
	// Payoffs are often undefined or very steep on the edge of a set.
	inward := middle(s.sets)
	kernel.Sub(inward, inward, x)
	kernel.Axpy(x, min(1, 0.01*s.reach/max(kernel.Norm(inward), tiny)), inward)
	s.gradient(s.v, x, 0)
	return s
}

// price returns the unit of a constraint's price, from how sharply the gradients
// answer to a move across it, and a generous estimate of the price.
func (s *survey) price(row []float64) (unit, worth float64) {
	length, nudge := kernel.Norm(row), 1e-4*s.reach
	moved, change := slices.Clone(s.x), make([]float64, len(s.x))
	kernel.Axpy(moved, nudge/length, row)
	s.gradient(change, moved, 0)
	kernel.Sub(change, change, s.v)
	push := 0.0
	for k, slope := range row {
		if slope != 0 {
			push, worth = math.Hypot(push, s.v[k]), max(worth, math.Abs(s.v[k]/slope))
		}
	}
	stiffness := max(kernel.Norm(change)/nudge, push/s.reach/4)
	unit = stiffness / length
	if worth += unit * s.reach; !(worth > 0 && worth < 1/tiny) {
		return 1, 1 // the gradients vanish here, or are undefined: no unit is better than another
	}
	return unit, worth
}
