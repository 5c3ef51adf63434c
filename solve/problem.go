package solve

import (
	"math"
	"slices"
	"sort"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A problem is one round of a game as a variational inequality. Its points are
// a profile followed by the prices of the shared constraints, which act as one
// more player. It holds workspace, so it serves one goroutine.
type problem struct {
	game     game.Game
	round    int
	gradient func(v, x []float64, t int)

	sets     set.Product // the players' and then the prices'
	blocks   []set.Block // one for each family of sets
	families []set.Block // the blocks of the players alone
	actions  int         // the length of a profile
	size     int         // the length of a point

	matrix [][]float64
	upper  []float64

	// Effort is counted in passes over a point, not in time, so that results repeat.
	effort, allowance float64 // an allowance of 0 is no limit
}

// ration limits the effort of a search that only measures, to a few seconds for up
// to a million coordinates. On a large game that is not concave it might not end.
func (p *problem) ration() { p.allowance = 1e4 + 1e10/float64(p.size) }

// spent reports whether the effort has passed its allowance.
func (p *problem) spent() bool { return p.allowance > 0 && p.effort > p.allowance }

// newFreeProblem returns the problem of g without its shared constraints.
func newFreeProblem(g game.Game, round int) *problem {
	sets := g.Sets()
	blocks := sets.Blocks(math.MaxInt)
	return &problem{
		game: g, round: round, gradient: game.Evaluator(g),
		sets: sets, blocks: blocks, families: blocks, actions: sets.Size(), size: sets.Size(),
	}
}

func newProblem(g game.Game, round int) *problem {
	p := newFreeProblem(g, round)
	if c, ok := g.(game.Constrained); ok {
		p.matrix, p.upper = c.Shared()
	}
	if m := len(p.upper); m > 0 {
		prices := set.Box{Lower: make([]float64, m), Upper: slices.Repeat([]float64{math.Inf(1)}, m)}
		p.sets = append(slices.Clip(p.sets), set.Repeat(prices, 1))
		p.blocks = p.sets.Blocks(math.MaxInt)
	}
	p.size = p.actions + len(p.upper)
	return p
}

// vector returns a new slice as long as a point.
func (p *problem) vector() []float64 { return make([]float64, p.size) }

// field writes to v the players' gradients net of prices, and then by how much
// each constraint is exceeded. It reports whether they are all finite.
func (p *problem) field(v, x []float64) bool {
	n := p.actions
	p.gradient(v[:n], x[:n], p.round)
	p.effort += 30
	for k, row := range p.matrix {
		kernel.Axpy(v[:n], -x[n+k], row)
		v[n+k] = kernel.Dot(row, x) - p.upper[k]
	}
	return kernel.Finite(v)
}

// locator returns the game if it can locate the problem's equilibria.
func (p *problem) locator() (Locator, bool) {
	own, ok := p.game.(Locator)
	return own, ok && p.size == p.actions
}

// violation returns the largest excess over a shared constraint at x, relative to
// the size of its terms.
func (p *problem) violation(x []float64) float64 {
	worst, size := 0.0, dense.Norm(x[:p.actions])
	for k, row := range p.matrix {
		worst = max(worst, ratio(kernel.Dot(row, x)-p.upper[k], dense.Norm(row)*size+math.Abs(p.upper[k])))
	}
	return worst
}

// gap returns what the players could gain at x by following the field v as far
// as their sets allow.
func (p *problem) gap(v, x []float64) float64 {
	gap := 0.0
	for _, b := range p.families {
		v, x := v[b.Lo:b.Hi], x[b.Lo:b.Hi]
		if boxes, ok := b.Sets.(set.Boxes); ok {
			gap += set.Box{Lower: boxes.Lower, Upper: boxes.Upper}.Gap(v, x)
			continue
		}
		shape := b.Sets.Layout()
		for i := range shape.Players() {
			gap += b.Sets.Member(i).Gap(shape.Of(v, i), shape.Of(x, i))
		}
	}
	return max(gap, 0)
}

// players yields the bounds of each player's coordinates in a profile.
func (p *problem) players(yield func(lo, hi int) bool) {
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
func (p *problem) middle() []float64 {
	x := p.vector()
	for _, b := range p.families {
		set.Middle(x[b.Lo:b.Hi], b.Sets)
	}
	return x
}

// starts yields each family whose first actions the game names, with them.
func (p *problem) starts(yield func(set.Block, []float64) bool) {
	starter, ok := p.game.(game.Starter)
	if !ok {
		return
	}
	for _, b := range p.families {
		if start := starter.Start(b.Family); start != nil && !yield(b, start) {
			return
		}
	}
}

// owner returns the player who has coordinate j of a profile, the index of that
// player's first coordinate, and its set.
func (p *problem) owner(j int) (player, lo int, s set.Set) {
	b := p.families[slices.IndexFunc(p.families, func(b set.Block) bool { return j < b.Hi })]
	shape := b.Sets.Layout()
	i := sort.Search(shape.Players(), func(i int) bool { return j-b.Lo < shape.Offset(i+1) })
	return b.Player + i, b.Lo + shape.Offset(i), b.Sets.Member(i)
}
