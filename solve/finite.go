package solve

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/set"
)

// finiteEquilibrium returns an equilibrium of g, or the best profile found when
// the attempts or the context run out.
func finiteEquilibrium(ctx context.Context, g *game.Finite, tolerance float64) ([]float64, error) {
	rest, kept := g.Undominated()
	mixes := rest.PureEquilibrium()
	if mixes == nil {
		n := float64(len(kept) + g.Sets().Players())
		if err := memory.Check("solving this game", 8*8*n*n); err != nil {
			return nil, err
		}
		mixes = newMixedSearch(rest).trace(ctx, tolerance)
	}
	x := make([]float64, g.Sets().Size())
	for k, coordinate := range kept {
		x[coordinate] = mixes[k]
	}
	return x, nil
}

// A mixedSearch holds a finite game and the best mixed profile seen so far.
type mixedSearch struct {
	shape    set.Layout
	owner    []int                       // the player of each strategy
	gradient func(u, x []float64, t int) // of the normalized game
	rounding float64                     // a gap that rounding alone can cause
	best     []float64
	gap      float64
}

func newMixedSearch(g *game.Finite) *mixedSearch {
	s := &mixedSearch{shape: g.Sets()[0].Layout(), gradient: game.Evaluator(g.Normalized()), gap: math.Inf(1)}
	for p := range s.shape.Players() {
		s.owner = append(s.owner, slices.Repeat([]int{p}, s.shape.Offset(p+1)-s.shape.Offset(p))...)
	}
	s.rounding = 2e-16 * float64(s.shape.Players())
	return s
}

// trace follows one [logitPath] after another, and returns the best profile. For
// almost all weights the path is smooth and ends in an equilibrium, but a few
// wind for long or are lost to rounding. So each has a budget, which grows.
func (s *mixedSearch) trace(ctx context.Context, tolerance float64) []float64 {
	const attempts = 24
	random, weights := rand.New(rand.NewPCG(1, 1)), slices.Repeat([]float64{1}, len(s.owner))
	s.offer(weights)
	for attempt := 0; attempt < attempts && s.gap > tolerance && ctx.Err() == nil; attempt++ {
		for k := range weights {
			weights[k] = math.Exp(random.Float64() * float64(1+attempt%4*4))
		}
		s.normalize(weights)
		budget := float64(300+10*len(weights)) * math.Pow(1.3, float64(attempt))
		s.follow(ctx, newLogitPath(s, weights, int(budget)), min(tolerance, s.rounding))
	}
	return s.best
}

// follow walks a path until the gap is at most goal. At each tenfold fall in
// temperature it tries to jump to the end.
func (s *mixedSearch) follow(ctx context.Context, path *logitPath, goal float64) {
	for next := 1e-2; s.gap > goal && next > 1e-17 && ctx.Err() == nil && path.advance(); {
		if path.temperature() < next {
			x := path.profile()
			s.polish(x)
			s.offer(x)
			next = path.temperature() / 10
		}
	}
}

// normalize makes each player's part of x a probability vector.
func (s *mixedSearch) normalize(x []float64) {
	for k := range x {
		x[k] = max(x[k], 0)
	}
	for p := range s.shape.Players() {
		mix := s.shape.Of(x, p)
		total := floats.Sum(mix)
		for k := range mix {
			mix[k] /= total
		}
	}
}

// offer keeps x, normalized, if it is the best profile so far.
func (s *mixedSearch) offer(x []float64) {
	x = slices.Clone(x)
	s.normalize(x)
	u, gap := s.payoffs(x), 0.0
	for k, p := range s.owner {
		gap += x[k] * (slices.Max(s.shape.Of(u, p)) - u[k])
	}
	if gap < s.gap {
		s.best, s.gap = x, gap
	}
}

// payoffs returns the expected payoff of every strategy against x.
func (s *mixedSearch) payoffs(x []float64) []float64 {
	u := make([]float64, len(x))
	s.gradient(u, x, 0)
	return u
}

// linearize writes to the first rows and columns of j the Jacobian, in x and the
// players' values μ, of each strategy's payoff less its player's value, and then
// of each player's total probability. Payoffs are linear in each player's mix,
// so a column is the payoffs against one pure strategy.
func (s *mixedSearch) linearize(j *mat.Dense, x []float64) {
	j.Zero()
	n := len(x)
	pure, u := slices.Clone(x), make([]float64, n)
	for column, q := range s.owner {
		clear(s.shape.Of(pure, q))
		pure[column] = 1
		s.gradient(u, pure, 0)
		copy(s.shape.Of(pure, q), s.shape.Of(x, q))
		for row, p := range s.owner {
			if p != q {
				j.Set(row, column, u[row])
			}
		}
		j.Set(column, n+q, -1)
		j.Set(n+q, column, 1)
	}
}

// polish looks for an exact equilibrium near a point of the path. In one, each
// strategy is unused or tied for the best payoff, and in a degenerate game
// perhaps both. So it takes least-squares Newton steps on the conditions that
// the point suggests, and adds any other that a step breaks.
func (s *mixedSearch) polish(near []float64) {
	const steps = 8
	n, size := len(near), len(near)+s.shape.Players()
	z := append(slices.Clone(near), make([]float64, size-n)...)
	x, values, u := z[:n], z[n:], s.payoffs(near)
	unused, tied := make([]bool, n), make([]bool, n)
	for k, p := range s.owner {
		values[p] = slices.Max(s.shape.Of(u, p))
		unused[k] = x[k] < values[p]-u[k]
		tied[k] = !unused[k]
	}
	j, residual := mat.NewDense(size, size, nil), mat.NewVecDense(size, nil)
	for last, step := math.Inf(1), 0; step < steps && s.gap > s.rounding; step++ {
		for k := range x {
			if unused[k] = unused[k] || x[k] < s.rounding; unused[k] {
				x[k] = 0
			}
		}
		s.offer(x)
		s.linearize(j, x)
		u = s.payoffs(x)
		for k, p := range s.owner {
			residual.SetVec(k, u[k]-values[p])
			residual.SetVec(n+p, floats.Sum(s.shape.Of(x, p))-1)
			if tied[k] = tied[k] || u[k] > values[p]; !tied[k] {
				residual.SetVec(k, 0)
				clear(j.RawRowView(k))
			}
			if unused[k] {
				j.SetCol(k, make([]float64, size))
			}
		}
		var (
			svd  mat.SVD
			move mat.VecDense
		)
		miss := residual.Norm(math.Inf(1))
		if !(miss < 2*last) || !svd.Factorize(j, mat.SVDThin) {
			return
		}
		svd.SolveVecTo(&move, residual, svd.Rank(1e-14))
		floats.Sub(z, move.RawVector().Data)
		last = miss
	}
}
