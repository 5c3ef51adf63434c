package solve

import (
	"math"
	"slices"
	"sync"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// An inequality is one round of a game as a variational inequality. Its points are
// a profile followed by the prices of the constraints, which act as one more player.
// It holds workspace, so it serves one goroutine.
type inequality struct {
	game       *problem.Problem
	round      int
	gradient   func(v, x []float64, t int)
	derivative func() problem.Derivative // made at its first use; see [inequality.exactJacobian]

	sets      set.Product // the players' and then the prices'
	blocks    []set.Block // one for each family of sets
	families  []set.Block // the blocks of the players alone
	diameters []float64   // of each player's set, once it has been sampled
	actions   int         // the length of a profile
	size      int         // the length of a point

	system *constraint.System        // the game's, unless they are left out
	rows   *constraint.Linearization // at the last point that it was moved to

	factoring

	// Effort is counted in passes over a point, not in time, so that results repeat.
	effort, maxEffort float64 // a maxEffort of 0 is no limit
}

// limitEffort holds a search that only measures to a few seconds, for up to a
// million coordinates. On a large game that is not concave it might not end.
func (p *inequality) limitEffort() { p.maxEffort = 1e4 + 1e10/float64(p.size) }

// exhausted reports whether the effort has passed its limit, or is known to be in vain.
func (p *inequality) exhausted() bool {
	return p.obstacle != nil || p.maxEffort > 0 && p.effort > p.maxEffort
}

// newUnconstrained returns the inequality of g without its constraints.
func newUnconstrained(g *problem.Problem, round int) *inequality {
	sets := g.Sets()
	blocks, none := sets.Blocks(math.MaxInt), new(constraint.System)
	p := &inequality{
		game: g, round: round, gradient: game.Evaluator(g), system: none, rows: none.Linearize(),
		sets: sets, blocks: blocks, families: blocks, actions: sets.Size(), size: sets.Size(),
	}
	p.derivative = sync.OnceValue(p.exactJacobian)
	return p
}

func newInequality(g *problem.Problem, round int) (*inequality, error) {
	system, err := g.Constraints()
	if err != nil {
		return nil, err
	}
	p := newUnconstrained(g, round)
	if m := system.Len(); m > 0 {
		prices := set.Box{Lower: make([]float64, m), Upper: slices.Repeat([]float64{math.Inf(1)}, m)}
		p.sets = append(slices.Clip(p.sets), set.Repeat(prices, 1))
		p.blocks, p.system, p.rows, p.size = p.sets.Blocks(math.MaxInt), system, system.Linearize(), p.actions+m
		p.factored = m > fewDirections && p.size > denseLimit
	}
	return p, nil
}

// prices returns the number of constraints.
func (p *inequality) prices() int { return p.size - p.actions }

// affine reports whether the field is affine in the whole point.
func (p *inequality) affine() bool { return p.game.Affine && p.rows.Exact() }

// vector returns a new slice as long as a point.
func (p *inequality) vector() []float64 { return make([]float64, p.size) }

// field writes to v the players' gradients net of prices, and then by how much
// each constraint is exceeded. It reports whether they are all finite.
func (p *inequality) field(v, x []float64) bool {
	p.net(v, x)
	p.rows.Excesses(v[p.actions:], x)
	return kernel.Finite(v)
}

// net writes the players' part of the field alone, and reports whether it is finite.
func (p *inequality) net(v, x []float64) bool {
	n := p.actions
	p.gradient(v[:n], x[:n], p.round)
	p.effort += 30
	p.rows.MoveTo(x)
	p.rows.Charge(v[:n], x[n:p.size])
	return kernel.Finite(v[:n])
}

// locates reports whether the game can locate the equilibria itself.
func (p *inequality) locates() bool { return p.game.Locate != nil && p.size == p.actions }

// violation returns the largest excess over a constraint at x, relative to the size
// of its terms.
func (p *inequality) violation(x []float64) float64 {
	worst, size := 0.0, dense.Norm(x[:p.actions])
	p.rows.MoveTo(x)
	for k, upper := range p.rows.Upper {
		worst = max(worst, ratio(p.rows.Excess(k, x), dense.Norm(p.rows.Vector(k).Values)*size+math.Abs(upper)))
	}
	return worst
}

// gap returns what the players could gain at x by following the field v as far
// as their sets allow.
func (p *inequality) gap(v, x []float64) float64 { return max(p.game.Sets().Gap(v, x), 0) }

// players yields the bounds of each player's coordinates in a profile.
func (p *inequality) players(yield func(lo, hi int) bool) {
	for _, b := range p.families {
		shape := b.Sets.Layout()
		for i := range shape.Players() {
			if !yield(b.Lo+shape.Offset(i), b.Lo+shape.Offset(i+1)) {
				return
			}
		}
	}
}

// middle returns the point in the middle of every set, at prices of 0.
func (p *inequality) middle() []float64 {
	x := p.vector()
	p.game.Sets().Middle(x)
	return x
}

// starts yields each family whose first actions the game names, with them.
func (p *inequality) starts(yield func(set.Block, []float64) bool) {
	for _, b := range p.families {
		if start := p.game.Start(b.Family); start != nil && !yield(b, start) {
			return
		}
	}
}

// owner returns the player who has coordinate j of a profile, the index of that
// player's first coordinate, and its set.
func (p *inequality) owner(j int) (player, lo int, s set.Set) {
	b := p.families[slices.IndexFunc(p.families, func(b set.Block) bool { return j < b.Hi })]
	shape := b.Sets.Layout()
	i := shape.Owner(j - b.Lo)
	return b.Player + i, b.Lo + shape.Offset(i), b.Sets.Member(i)
}
