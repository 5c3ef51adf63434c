package solve

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/bimatrix"
	"github.com/tatonne/tatonne/internal/numeric/dense"
)

// Equilibria are those that [All] found.
type Equilibria struct {
	// Solutions are settled, and in falling order of their actions.
	Solutions []*Solution
	// Complete is true only if no equilibrium can have been missed.
	Complete bool
	// Continuum says that the solutions are all the extreme equilibria of a two-player finite
	// game, and that some are the corners of a set of equilibria.
	Continuum bool
	// Sampled says that so many starts ended apart that the solutions probably sample a continuum.
	Sampled bool
	// Starts is how many were tried, or 0 if no search was needed.
	Starts int
}

// All seeks every equilibrium of g. It enumerates those of a two-player finite game, unless
// that is too large. In other games, unless it can prove that there is only one, it runs Newton's
// method from many starts. If ctx ends, it returns those found so far.
func All(ctx context.Context, g game.Game, o Options) (*Equilibria, error) {
	j, err := NewJudge(g)
	if err != nil {
		return nil, err
	}
	c := &collector{Judge: j, tolerance: cmp.Or(o.Tolerance, DefaultTolerance), round: o.Round}
	if enumerated, err := c.enumerate(ctx); err != nil {
		return nil, err
	} else if !enumerated {
		first, err := Equilibrium(ctx, g, o)
		if err != nil {
			return nil, err
		}
		c.keep(first)
		if c.Complete = c.Solutions != nil && c.unique(ctx); !c.Complete && j.game.Observed == nil {
			if err := c.search(ctx); err != nil {
				return nil, err
			}
		}
	}
	slices.SortFunc(c.Solutions, func(a, b *Solution) int {
		return slices.CompareFunc(b.Actions, a.Actions, func(x, y float64) int {
			if math.Abs(x-y) <= 1e-9*dense.Norm(a.Actions) {
				return 0
			}
			return cmp.Compare(x, y)
		})
	})
	return &c.Equilibria, nil
}

type collector struct {
	*Judge
	Equilibria
	tolerance float64
	round     int
	visited   [][]float64 // the profiles that were judged, whatever came of it
}

// enumerate reports whether the game is one whose equilibria it could list.
func (c *collector) enumerate(ctx context.Context) (bool, error) {
	g := c.game.Finite
	if g == nil || g.Sets().Players() != 2 {
		return false, nil
	}
	const work = 1e8 // entries of tableaux, which is about half a minute
	rows := g.Sets()[0].Layout().Offset(1)
	columns := g.Sets().Size() - rows
	if min(rows, columns) > 20 { // no polytope of that many dimensions has few enough vertices
		return false, nil
	}
	all, isolated, ok := bimatrix.Equilibria(ctx, rows, columns, g.Table(0), g.Table(1), work/(rows*columns))
	c.Complete, c.Continuum = ok && isolated, ok && !isolated
	for _, x := range all {
		found, err := c.certified(context.WithoutCancel(ctx), Point{Actions: x, Round: c.round})
		if err != nil {
			return false, err
		}
		c.Solutions = append(c.Solutions, found)
	}
	return ok, nil
}

// unique reports whether the stability test proves that there is one equilibrium. Players' own
// constraints on their rivals can give even a stable game many.
func (c *collector) unique(ctx context.Context) bool {
	system, err := c.game.Constraints()
	if err != nil || c.game.Finite != nil || system.Owners != nil || system.Nonlinear != nil {
		return false
	}
	switch g := c.game.Game.(type) {
	case *game.Cournot: // an owner may not care which of two like plants runs
		return g.Sets().Size() == g.Sets().Players()
	case *game.Kelly:
		return g.Lipschitz()
	}
	v, err := stability(ctx, c.game)
	return err == nil && v.Stability == Proved && v.strict && (system.Len() == 0 || slices.Min(v.Weights) == slices.Max(v.Weights))
}

// fresh reports whether a profile differs from all that were judged, and adds it to them.
func (c *collector) fresh(x []float64) bool {
	if slices.ContainsFunc(c.visited, func(z []float64) bool {
		return separation(x, z) <= max(1e-6, 10*c.tolerance)*max(dense.Norm(x), dense.Norm(z))
	}) {
		return false
	}
	c.visited = append(c.visited, slices.Clone(x))
	return true
}

func (c *collector) keep(s *Solution) {
	if s.Settled(c.tolerance) && c.fresh(s.Actions) {
		c.Solutions = append(c.Solutions, s)
	}
}

// search tries starts until the last half of them have found nothing new.
func (c *collector) search(ctx context.Context) error {
	e, err := c.examine(c.round)
	if err != nil {
		return err
	}
	least, most := 256, 2048
	if e.size > denseLimit {
		least, most = 8, 32
	}
	c.pure(ctx)
	random, prices := newRandom(), c.ownPrices()
	for found := 0; c.Starts < min(max(least, 2*found), most) && ctx.Err() == nil; c.Starts++ {
		if c.Sampled = c.Starts >= least && len(c.Solutions) > c.Starts/3; c.Sampled {
			break
		}
		x, v := e.vector(), e.vector()
		// Most samples spread over the sets, and every eighth allows for loose bounds.
		if e.sample(x, random, c.Starts%8/7); c.Starts%2 == 0 {
			e.toEdges(x, random)
		}
		for k, price := range prices {
			x[e.actions+k] = 3 * price * random.Float64()
		}
		e.reweigh(x)
		if !e.field(v, x) || !e.settle(ctx, x, v, []float64{weakDamping, weakDamping, 1}[c.Starts%3], c.tolerance) || !c.fresh(x[:e.profile]) {
			continue
		}
		if s, err := c.certified(ctx, e.pointOf(x)); err == nil && s.Settled(c.tolerance) {
			c.Solutions, found = append(c.Solutions, s), c.Starts
		} else if err == nil && s.Deviation == nil { // a later start may come closer
			c.visited = c.visited[:len(c.visited)-1]
		}
	}
	return nil
}

// ownPrices returns a size for each price, if players have constraints of their own. Those
// whose constraints meet can share the burden in many ways, and each is an equilibrium.
func (c *collector) ownPrices() []float64 {
	system, err := c.game.Constraints()
	if err != nil || system.Owners == nil || c.Solutions == nil {
		return nil
	}
	return c.Solutions[0].Prices
}

// pure adds a finite game's equilibria in pure strategies, up to a thousand.
func (c *collector) pure(ctx context.Context) {
	if c.game.Finite == nil {
		return
	}
	for x := range c.game.Finite.PureEquilibria {
		if s, err := c.certified(ctx, Point{Actions: x, Round: c.round}); err == nil {
			c.keep(s)
		}
		if len(c.Solutions) >= 1000 || ctx.Err() != nil {
			return
		}
	}
}

// toEdges puts about half of the players on the edges of their sets, where the equilibria
// lie that leave some strategy or market unused.
func (p *inequality) toEdges(x []float64, random *rand.Rand) {
	for lo, s := range p.game.Sets().Members() {
		if x, diameter := x[lo:lo+s.Size()], s.Diameter(); random.IntN(2) == 0 && !math.IsInf(diameter, 1) {
			for k := range x {
				x[k] += diameter * random.NormFloat64() / 2
			}
			s.Project(x, x)
		}
	}
}
