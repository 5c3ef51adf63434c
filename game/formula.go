package game

import (
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A Formula game has payoffs that were written as text, and exact gradients. Its
// sets have a family for each of its description's Players, and then one of no
// players if there are constraints. Where a formula is undefined, its results
// are NaN or infinite.
type Formula struct {
	players []FormulaPlayer
	sets    set.Product
	starts  [][]float64
	names   func() []string

	model             *formula.Model
	params            []float64  // those that are varied
	varied            []Quantity // their names and shapes, with the values that they were given
	payoffs, gradient *formula.Program
	affine, varies    bool
	smooth, separable bool

	owners Owners
	shared *constraint.System
	matrix func() [][]float64
}

// NewFormula returns the game that the spec describes.
func NewFormula(s FormulaSpec) (*Formula, error) {
	if err := checkPlayers(s.Players); err != nil {
		return nil, err
	}
	g := &Formula{players: slices.Clone(s.Players), affine: true, smooth: true, separable: true}
	g.names = sync.OnceValue(g.listNames)
	if err := g.compile(s); err != nil {
		return nil, err
	}
	if err := g.applyParams(); err != nil {
		return nil, err
	}
	return g, nil
}

func playerKey(f int) string { return "players." + strconv.Itoa(f) }

// applyParams makes the sets, the starts and the constraints at the game's params.
func (g *Formula) applyParams() error {
	g.sets, g.starts = make(set.Product, len(g.players)), make([][]float64, len(g.players)+1)
	var err error
	for f, p := range g.players {
		if g.sets[f], err = p.sets(g.model.Sets[f], g.params); err != nil {
			return param.At(playerKey(f)+".set", err)
		}
		if g.starts[f], err = p.start(g.sets[f]); err != nil {
			return param.At(playerKey(f), err)
		}
	}
	if g.shared, err = g.model.System(g.params); err != nil {
		return err
	}
	g.shared.Name = g.RowName
	if g.matrix = sync.OnceValue(g.shared.Dense); g.shared.Len() > 0 {
		g.sets = append(g.sets, coupling{system: g.shared})
	}
	return nil
}

// Sets implements [Game].
func (g *Formula) Sets() set.Product { return g.sets }

// Gradient implements [Game].
func (g *Formula) Gradient(v, x []float64, t int) {
	g.gradient.Run(v, g.at(x, t))
}

// Payoffs implements [Payer]. That of a player who minimizes is minus its cost, and
// each row that has an owner gets the owner's. They are NaN unless [Formula.HasPayoffs].
func (g *Formula) Payoffs(u, x []float64, t int) {
	g.RowPayoffs(u, x, t)
	if g.owners.Of != nil {
		totals := g.owners.Totals(u)
		for i, owner := range g.owners.Of {
			if owner >= 0 {
				u[i] = totals[owner]
			}
		}
	}
}

// RowPayoffs is like Payoffs, but gives each row what its own formula comes to.
func (g *Formula) RowPayoffs(u, x []float64, t int) {
	if g.payoffs == nil {
		kernel.Fill(u, math.NaN())
		return
	}
	g.payoffs.Run(u, g.at(x, t))
}

// HasPayoffs reports whether no player gave a gradient in place of a payoff.
func (g *Formula) HasPayoffs() bool { return g.payoffs != nil }

// Start implements [Starter].
func (g *Formula) Start(f int) []float64 { return g.starts[f] }

// Affine reports whether the formulas show the gradients to be affine in the profile.
func (g *Formula) Affine() bool { return g.affine }

// Varies reports whether the gradients depend on the round.
func (g *Formula) Varies() bool { return g.varies }

// Smooth reports whether the payoffs are free of abs, min, max and steps.
func (g *Formula) Smooth() bool { return g.smooth }

// Separable reports whether each of those depends on at most one of the player's own coordinates.
func (g *Formula) Separable() bool { return g.separable }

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
