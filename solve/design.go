package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/trust"
	"github.com/tatonne/tatonne/param"
)

// A DesignSpec asks for the params whose equilibrium is best.
type DesignSpec struct {
	Choose   map[string]Bounds `json:"choose" doc:"the params to choose, each with its bounds"`
	Maximize string            `json:"maximize,omitempty" doc:"a formula of the params, actions and outputs"`
	Minimize string            `json:"minimize,omitempty" doc:"likewise, in place of maximize"`
	Starts   int               `json:"starts,omitempty" doc:"how many starts to try; by default 16, or from 2 to 4 in a game of over 150 coordinates"`
}

// Bounds limit a param: by one number for all of its entries, or by one for each.
type Bounds struct {
	Lower param.Vector `json:"lower,omitzero" doc:"the least value"`
	Upper param.Vector `json:"upper,omitzero" doc:"the greatest value"`
}

// A Choice is the best value that [Design] found for some params.
type Choice struct {
	Params    []game.Quantity
	Objective float64
	Game      *game.Formula // at those params
	*Solution               // of that game

	// Converged is false if the search ended short of a local optimum.
	Converged bool
	// Local is true unless the objective's form shows that no choice can be better.
	Local bool
	// Ends has the objective at which each start ended, the best first.
	Ends []float64
	// Idle names the entries of params on which neither the equilibrium nor the objective depends here.
	Idle []string
	// Responds is false if no action moves with any of the params here.
	Responds bool
	// Solves counts the equilibria that were computed.
	Solves int
}

// Design chooses the params that g's spec named in Vary for the equilibrium that they cause:
// a mathematical program with equilibrium constraints. It descends by derivatives through the
// equilibrium, from g's own params and from other starts. If ctx ends, it returns the best
// so far. A fault in the spec is a [param.Error].
func Design(ctx context.Context, g *game.Formula, spec DesignSpec, o Options) (*Choice, error) {
	d, err := newDesigner(ctx, g, spec, o)
	if err != nil {
		return nil, err
	}
	starts, budget := cmp.Or(spec.Starts, 16), math.MaxInt
	if spec.Starts == 0 && d.large() {
		starts, budget = 4, 20 // solves, after which no third start is made
	}
	if d.large() && d.floor == 0 && len(d.free) > 1 {
		d.Rough = 1e-4 // of a misfit, which is far less than the noise in the data
	}
	for _, x := range d.starts(starts) {
		if d.descend(x); d.best != nil && d.best.unbeatable || ctx.Err() != nil || len(d.ends) > 1 && d.solves > budget {
			break
		}
	}
	if d.best == nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("no start had an equilibrium at which the objective is defined; at the first, %w", d.failure))
	}
	if len(d.best.idle) == len(d.free) && d.highest-d.lowest <= 1e-9*math.Abs(d.lowest) && ctx.Err() == nil && d.solves > 1 {
		return nil, param.Errorf("choose", "the objective is %.6g at every choice that was tried: the equilibrium does not respond to %s "+
			"between these bounds; does a payoff, a bound or a constraint use it?", d.sign*d.lowest+0, d.entry(d.free[0]))
	}
	return d.choice(), nil
}

// A designer searches the entries of the params that have room between their bounds.
type designer struct {
	trust.Problem[*candidate]
	*objective
	ctx     context.Context
	game    *game.Formula
	options Options
	params  []float64 // with the fixed entries in place
	free    []int

	best            *candidate
	ends            []*candidate
	lowest, highest float64 // of all values
	solves          int
	failure         error // the first
}

func newDesigner(ctx context.Context, g *game.Formula, spec DesignSpec, o Options) (*designer, error) {
	d := &designer{ctx: ctx, game: g, options: o, params: g.Params(), lowest: math.Inf(1), highest: math.Inf(-1)}
	d.Evaluate, d.Futile = d.evaluate, d.futile
	if spec.Starts < 0 || spec.Starts > 10_000 {
		return nil, param.Errorf("starts", "must be from 1 to 10,000, not %d", spec.Starts)
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Choose)) {
		if !slices.ContainsFunc(g.Varied(), func(p game.Quantity) bool { return p.Name == name }) {
			return nil, param.Errorf("choose."+name, "is not among the params that the game's spec names in Vary")
		}
	}
	first := 0
	for _, p := range g.Varied() {
		if bounds, chosen := spec.Choose[p.Name]; chosen {
			if err := d.bound(first, p, bounds); err != nil {
				return nil, param.At("choose."+p.Name, err)
			}
		}
		first += len(p.Values)
	}
	if d.free == nil {
		return nil, param.Errorf("choose", "leaves nothing to choose; give a param with room between its bounds, as in {tax: {lower: 0, upper: 30}}")
	}
	var err error
	d.objective, err = newObjective(g, spec)
	return d, err
}

// bound adds the param p, which begins at first among all.
func (d *designer) bound(first int, p game.Quantity, b Bounds) error {
	if b.Lower.IsZero() || b.Upper.IsZero() {
		return errors.New("needs both bounds, as in {lower: 0, upper: 30}, since the starts are spread between them")
	}
	lower, err := b.Lower.Expand("lower", len(p.Values), param.Finite)
	if err != nil {
		return err
	}
	upper, err := b.Upper.Expand("upper", len(p.Values), param.Finite)
	if err != nil {
		return err
	}
	for k, lo := range lower {
		if lo > upper[k] {
			return param.Errorf("upper", "is %v for %s, below the lower bound of %v", upper[k], p.Entry(k), lo)
		}
		if d.params[first+k] = min(max(p.Values[k], lo), upper[k]); lo < upper[k] {
			d.free, d.Lower, d.Upper = append(d.free, first+k), append(d.Lower, lo), append(d.Upper, upper[k])
		}
	}
	return nil
}

// starts returns the game's own params, and then a Latin hypercube.
func (d *designer) starts(count int) [][]float64 {
	random, starts := newRandom(), make([][]float64, count)
	for k, entry := range d.free {
		starts[0] = append(starts[0], d.params[entry])
		for s, stratum := range random.Perm(count - 1) {
			starts[s+1] = append(starts[s+1], d.Lower[k]+(d.Upper[k]-d.Lower[k])*(float64(stratum)+0.5)/float64(count-1))
		}
	}
	return starts
}

// descend goes from a start to a local optimum.
func (d *designer) descend(x []float64) {
	c, ok := d.evaluate(x, d.best)
	if !ok {
		return
	}
	c, converged := d.Descend(d.ctx, c)
	c.Model() // which finds its idle entries
	if k := slices.IndexFunc(d.ends, c.same); k >= 0 {
		c = d.ends[k]
	} else {
		c.converged = converged
	}
	if d.ends = append(d.ends, c); d.best == nil || c.value < d.best.value-1e-11*math.Abs(c.value) {
		d.best = c
	}
}

// large reports a game whose solves are worth saving.
func (d *designer) large() bool { return d.game.Sets().Size() > denseLimit }

// futile reports a descent that is arriving at an earlier one's end, or cannot catch up with the best.
func (d *designer) futile(c *candidate, promised float64) bool {
	return slices.ContainsFunc(d.ends, c.same) || c.unbeatable ||
		d.large() && d.best != nil && c.value-20*promised > d.best.value+1e-9*math.Abs(d.best.value)
}

// entry names one of all the params' numbers.
func (d *designer) entry(k int) string {
	params := d.game.Varied()
	for ; k >= len(params[0].Values); params = params[1:] {
		k -= len(params[0].Values)
	}
	return params[0].Entry(k)
}

func (d *designer) choice() *Choice {
	c := &Choice{
		Params: d.best.game.Varied(), Objective: d.sign*d.best.value + 0, Game: d.best.game, Solution: d.best.solution,
		Converged: d.best.unbeatable || d.best.converged && d.ctx.Err() == nil, Local: !d.best.unbeatable, Solves: d.solves,
	}
	for _, end := range slices.SortedFunc(slices.Values(d.ends), func(a, b *candidate) int { return cmp.Compare(a.value, b.value) }) {
		c.Ends = append(c.Ends, d.sign*end.value+0)
	}
	c.Responds = d.best.statics == nil || Sensitivity{Actions: d.best.statics.moves}.Responds()
	for _, k := range d.best.idle {
		c.Idle = append(c.Idle, d.entry(d.free[k]))
	}
	return c
}
