package game

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A Finite game gives each player a list of strategies to mix. A player's
// action is a point of the simplex, and its gradient holds the expected payoff
// of each of its strategies.
type Finite struct {
	shape   set.Layout
	payoffs [][]float64
	ranges  []float64 // each player's greatest payoff less its least
	names   []string
	labels  []string  // of the strategies, if they have any
	fields  sync.Pool // workspaces for Payoffs
}

// NewFinite returns the game in which player p has counts[p] strategies and is
// paid by payoffs[p]. That table has an entry for each choice of strategies,
// with the first player's varying fastest. Names may be nil.
func NewFinite(counts []int, payoffs [][]float64, names []string) (*Finite, error) {
	switch {
	case len(counts) == 0 || slices.Min(counts) < 1:
		return nil, param.Errorf("counts", "a game needs a player, and each player a strategy")
	case len(payoffs) != len(counts):
		return nil, param.Errorf("payoffs", "has %d tables for %d players", len(payoffs), len(counts))
	case names != nil && len(names) != len(counts):
		return nil, param.Errorf("names", "has %d entries for %d players", len(names), len(counts))
	}
	cells := 1.0
	for _, count := range counts {
		cells *= float64(count)
	}
	g := &Finite{names: slices.Clone(names)}
	for p, table := range payoffs {
		key := fmt.Sprint("payoffs.", p)
		if float64(len(table)) != cells {
			return nil, param.Errorf(key, "has %d entries; %v strategies need %.0f", len(table), counts, cells)
		}
		spread := slices.Max(table) - slices.Min(table)
		if math.IsNaN(spread) || math.IsInf(spread, 0) {
			return nil, param.Errorf(key, "the payoffs, and the differences between them, must be finite")
		}
		g.payoffs, g.ranges = append(g.payoffs, slices.Clone(table)), append(g.ranges, spread)
	}
	g.shape = set.Ragged(counts)
	return g, nil
}

// NewBimatrix returns the game of two players in which the first picks a row
// and the second a column, and each is paid that entry of its own matrix.
func NewBimatrix(first, second [][]float64) (*Finite, error) {
	if len(first) == 0 || len(first[0]) == 0 {
		return nil, param.Errorf("payoffs.0", "is empty; give a row for each strategy of the first player")
	}
	rows, columns := len(first), len(first[0])
	payoffs := make([][]float64, 2)
	for p, matrix := range [...][][]float64{first, second} {
		if len(matrix) != rows {
			return nil, param.Errorf("payoffs.1", "has %d rows, but the first matrix has %d; the first player picks the row in both", len(matrix), rows)
		}
		for r, row := range matrix {
			if len(row) != columns {
				return nil, param.Errorf(fmt.Sprint("payoffs.", p, ".", r), "has %d entries, but the first row of the first matrix has %d", len(row), columns)
			}
		}
		payoffs[p] = make([]float64, rows*columns)
		for r, row := range matrix {
			for c, payoff := range row {
				payoffs[p][c*rows+r] = payoff
			}
		}
	}
	return NewFinite([]int{rows, columns}, payoffs, nil)
}

// Sets implements [Game].
func (g *Finite) Sets() set.Product {
	return set.Product{set.Simplices{Shape: g.shape, Total: slices.Repeat([]float64{1}, len(g.payoffs))}}
}

// Names implements [Namer].
func (g *Finite) Names() []string { return g.names }

// WithStrategies returns the same game with a label for each coordinate of a profile.
func (g *Finite) WithStrategies(labels []string) (*Finite, error) {
	if len(labels) != g.shape.Size() {
		return nil, param.Errorf("strategies", "has %d labels for %d strategies", len(labels), g.shape.Size())
	}
	return &Finite{shape: g.shape, payoffs: g.payoffs, ranges: g.ranges, names: g.names, labels: slices.Clone(labels)}, nil
}

// Strategies returns the label of each coordinate, or nil if none were given.
func (g *Finite) Strategies() []string { return g.labels }

// Affine reports whether the gradients are affine in the profile.
func (g *Finite) Affine() bool { return len(g.payoffs) <= 2 }

// Gradient implements [Game].
func (g *Finite) Gradient(v, x []float64, t int) { Evaluator(g)(v, x, t) }

// Payoffs implements [Payer].
func (g *Finite) Payoffs(u, x []float64, t int) {
	f, ok := g.fields.Get().(*finiteField)
	if !ok {
		f = g.newField(nil)
	}
	defer g.fields.Put(f)
	f.Combine(x, t)
	for p := range u {
		u[p] = kernel.Dot(g.shape.Of(f.v, p), g.shape.Of(x, p))
	}
}

func (g *Finite) count(p int) int { return g.shape.Offset(p+1) - g.shape.Offset(p) }

// Split implements [Splitter].
func (g *Finite) Split(blocks []set.Block, _ Team) Field { return g.newField(blocks) }

func (g *Finite) newField(blocks []set.Block) *finiteField {
	half := len(g.payoffs[0]) / 2
	return &finiteField{
		Finite: g, blocks: blocks, v: make([]float64, g.shape.Size()),
		work: [2][]float64{make([]float64, half), make([]float64, half)},
	}
}

type finiteField struct {
	*Finite
	blocks []set.Block
	v      []float64
	work   [2][]float64
}

func (f *finiteField) Gather(int, []float64)          {}
func (f *finiteField) Gradient(b int, v, _ []float64) { copy(v, f.v[f.blocks[b].Lo:]) }

// Combine averages each player's table over the others' strategies, from the
// last player to the first. Every average at least halves the table.
func (f *finiteField) Combine(x []float64, _ int) {
	for p, table := range f.payoffs {
		for q := range slices.Backward(f.payoffs) {
			mix := f.shape.Of(x, q)
			if q == p || len(mix) == 1 {
				continue
			}
			mean, slabs := f.work[0][:len(table)/len(mix)], 1
			if q < p {
				slabs = f.count(p)
			}
			if width := len(mean) / slabs; width == 1 {
				kernel.MatVec(mean, table, mix)
			} else {
				for s := range slabs {
					kernel.VecMat(mean[s*width:][:width], mix, table[s*width*len(mix):])
				}
			}
			table, f.work[0], f.work[1] = mean, f.work[1], f.work[0]
		}
		copy(f.shape.Of(f.v, p), table)
	}
}
