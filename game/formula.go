package game

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A Formula game has payoffs that were written as text, and exact gradients. Its
// sets have a family for each of its description's Players, and then one of no
// players if there are shared constraints. Where a formula is undefined, its results
// are NaN or infinite.
type Formula struct {
	players []FormulaPlayer
	sets    set.Product
	starts  [][]float64
	names   func() []string

	model             *formula.Model
	params            []float64 // those that are varied
	payoffs, gradient *formula.Program
	affine, varies    bool
	smooth, separable bool

	shared    *constraint.System
	equations []bool // whether each constraint, as written, is an equation
	matrix    func() [][]float64
}

// NewFormula returns the game that the spec describes.
func NewFormula(s FormulaSpec) (*Formula, error) {
	if err := checkPlayers(s.Players); err != nil {
		return nil, err
	}
	scope, err := formula.NewScope(s.Params, s.Vary...)
	if err != nil {
		return nil, param.At("params", err)
	}
	g := &Formula{players: slices.Clone(s.Players), affine: true, smooth: true, separable: true}
	g.names, g.params = sync.OnceValue(g.listNames), scope.Params()
	for f, p := range s.Players {
		if err := g.addFamily(scope, p); err != nil {
			return nil, param.At(fmt.Sprint("players.", f), err)
		}
	}
	if err := g.compile(scope, s.Shared); err != nil {
		return nil, err
	}
	if err := g.constrain(); err != nil {
		return nil, err
	}
	return g, nil
}

// addFamily adds a family, and gives the formulas its name.
func (g *Formula) addFamily(scope *formula.Scope, p FormulaPlayer) error {
	if err := scope.Family(p.Name, p.Count, p.shape().Width()); err != nil {
		return param.At("name", err)
	}
	sets, err := p.sets()
	if err != nil {
		return param.At("set", err)
	}
	start, err := p.start(sets)
	g.sets, g.starts = append(g.sets, sets), append(g.starts, start)
	return err
}

func (g *Formula) compile(scope *formula.Scope, shared []string) (err error) {
	payoffs, gradients := make([]formula.Expr, len(g.players)), make([]formula.Expr, len(g.players))
	for f, p := range g.players {
		key := fmt.Sprint("players.", f, ".maximize")
		if p.Minimize != "" {
			key = fmt.Sprint("players.", f, ".minimize")
		}
		if payoffs[f], err = scope.Payoff(p.Maximize+p.Minimize, f); err != nil {
			return param.At(key, err)
		}
		if p.Minimize != "" {
			payoffs[f] = payoffs[f].Negated()
		}
		if gradients[f], err = payoffs[f].Gradient(); err != nil {
			return param.At(key, err)
		}
		g.affine = g.affine && gradients[f].Affine() && payoffs[f].Smooth()
		g.smooth, g.separable = g.smooth && payoffs[f].Smooth(), g.separable && payoffs[f].Separable()
		g.varies = g.varies || gradients[f].Varies()
	}
	constraints, err := scope.Constraints(shared)
	if err != nil {
		return param.At("shared", err)
	}
	g.model = formula.NewModel(scope, payoffs, gradients, constraints)
	if g.payoffs, err = g.model.Payoffs.Program(); err == nil {
		g.gradient, err = g.model.Field.Program()
	}
	return param.At("players", err)
}

// constrain writes out the shared constraints at the game's params.
func (g *Formula) constrain() error {
	rows, err := g.model.Linear(g.params)
	if err != nil {
		return param.At("shared", err)
	}
	shared := &constraint.System{Jacobian: sparse.Matrix{Columns: rows.Slopes.Columns}}
	add := func(sign float64, k int) {
		shared.Jacobian.AppendScaled(sign, rows.Slopes.Vector(k))
		shared.Upper = append(shared.Upper, sign*rows.Upper[k])
	}
	for k, equation := range rows.Equation {
		if add(1, k); equation {
			add(-1, k)
		}
	}
	g.shared, g.equations, g.matrix = shared, rows.Equation, sync.OnceValue(shared.Jacobian.Dense)
	if shared.Len() == 0 {
		return nil
	}
	n := len(g.players)
	_, err = shared.NearFeasible(g.sets[:n])
	g.sets, g.starts = append(g.sets[:n:n], coupling{system: shared}), append(g.starts[:n:n], nil)
	return param.At("shared", err)
}

// Sets implements [Game].
func (g *Formula) Sets() set.Product { return g.sets }

// Gradient implements [Game].
func (g *Formula) Gradient(v, x []float64, t int) {
	g.gradient.Run(v, g.at(x, t))
}

// Payoffs implements [Payer]. That of a player who minimizes is minus its cost.
func (g *Formula) Payoffs(u, x []float64, t int) {
	g.payoffs.Run(u, g.at(x, t))
}

// Start implements [Starter].
func (g *Formula) Start(f int) []float64 { return g.starts[f] }

// Names implements [Namer]: y for a single player, and q[0], q[1] for a family.
func (g *Formula) Names() []string { return g.names() }

func (g *Formula) listNames() []string {
	names := make([]string, 0, g.sets.Players())
	var name []byte
	for _, p := range g.players {
		for i := range p.shape().Players() {
			name = p.appendName(name[:0], i)
			names = append(names, string(name))
		}
	}
	return names
}

func (p FormulaPlayer) appendName(b []byte, i int) []byte {
	if b = append(b, p.Name...); p.Count == 0 {
		return b
	}
	return append(strconv.AppendInt(append(b, '['), int64(i), 10), ']')
}

// Affine reports whether the formulas show the gradients to be affine in the profile.
func (g *Formula) Affine() bool { return g.affine }

// Varies reports whether the gradients depend on the round.
func (g *Formula) Varies() bool { return g.varies }

// Smooth reports whether the payoffs are free of abs, min, max and steps.
func (g *Formula) Smooth() bool { return g.smooth }

// Separable reports whether each of those depends on at most one of the player's own coordinates.
func (g *Formula) Separable() bool { return g.separable }

// Shared implements [Constrained]. An equation is two rows, the second minus the first.
func (g *Formula) Shared() (matrix [][]float64, upper []float64) { return g.matrix(), g.shared.Upper }

// NetPrices turns the prices of the rows of [Formula.Shared] into those of the
// constraints as they were written: an equation has one, of either sign.
func (g *Formula) NetPrices(prices []float64) []float64 {
	net := make([]float64, len(g.equations))
	for k, equation := range g.equations {
		if net[k], prices = prices[0], prices[1:]; equation {
			net[k], prices = net[k]-prices[0], prices[1:]
		}
	}
	return net
}

// Split implements [Splitter].
func (g *Formula) Split(blocks []set.Block, team Team) Field {
	f := &formulaField{game: g, machine: g.gradient.NewMachine(team), blocks: blocks, firsts: make([]int, len(blocks))}
	for b := 1; b < len(blocks); b++ {
		if blocks[b].Family == blocks[b-1].Family {
			f.firsts[b] = f.firsts[b-1] + blocks[b].Player - blocks[b-1].Player
		}
	}
	return f
}

type formulaField struct {
	game    *Formula
	machine *formula.Machine
	blocks  []set.Block
	firsts  []int // the index of each block's first player within its family
}

func (f *formulaField) Gather(int, []float64) {}

func (f *formulaField) Combine(x []float64, t int) {
	f.machine.Prepare(f.game.at(x, t))
}

func (f *formulaField) Gradient(b int, v, x []float64) {
	f.machine.Block(f.blocks[b].Family, v, x, f.firsts[b])
}
