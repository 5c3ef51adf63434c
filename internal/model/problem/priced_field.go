package problem

import (
	"sort"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/set"
)

type pricedField struct {
	*Priced
	field  game.Field
	blocks []set.Block // of the original players
	rows   *constraint.Linearization

	terms            [][]term    // for each block, one for each row that reaches it
	uses             [][]float64 // for each row, one for each block that it reaches
	prices, pressure []float64   // pressure is the last player's gradient
}

// A term is the part of a constraint's row that lies in one block.
type term struct {
	row          int
	slopes, paid sparse.Vector
	use          *float64
}

// Split implements [game.Splitter].
func (p *Priced) Split(blocks []set.Block, team game.Team) game.Field {
	blocks, m := blocks[:len(blocks)-1], len(p.units)
	f := &pricedField{
		Priced: p, field: p.inner.Split(blocks, team), blocks: blocks, rows: p.system.Linearize(),
		terms: make([][]term, len(blocks)), uses: make([][]float64, m), prices: make([]float64, m), pressure: make([]float64, m),
	}
	var reached []int
	for k := range m {
		row, paid := f.rows.Vector(k), f.rows.Paid(k)
		reached = reached[:0]
		for e := 0; e < len(row.Index); {
			b := sort.Search(len(blocks), func(b int) bool { return blocks[b].Hi > int(row.Index[e]) })
			slopes := row.Within(blocks[b].Lo, blocks[b].Hi)
			f.terms[b] = append(f.terms[b], term{row: k, slopes: slopes, paid: paid.Within(blocks[b].Lo, blocks[b].Hi)})
			reached, e = append(reached, b), e+len(slopes.Index)
		}
		f.uses[k] = make([]float64, len(reached))
		for n, b := range reached {
			f.terms[b][len(f.terms[b])-1].use = &f.uses[k][n]
		}
	}
	return f
}

func (f *pricedField) Gather(b int, x []float64) {
	if b == len(f.blocks) {
		return
	}
	f.field.Gather(b, x)
	if f.rows.Exact() { // other rows wait for the whole profile
		f.gatherUses(b, x)
	}
}

func (f *pricedField) gatherUses(b int, x []float64) {
	terms, first := f.terms[b], f.blocks[b].Lo
	for n := range terms {
		*terms[n].use = terms[n].slopes.Dot(x, first)
	}
}

func (f *pricedField) Combine(x []float64, t int) {
	n := len(x) - len(f.units)
	f.field.Combine(x[:n], t)
	if !f.rows.Exact() {
		f.rows.MoveTo(x)
		for b, block := range f.blocks {
			f.gatherUses(b, x[block.Lo:block.Hi])
		}
	}
	for k, unit := range f.units {
		level := f.level(k, x[n+k], kernel.Sum(f.uses[k])-f.rows.Upper[k])
		f.prices[k], f.pressure[k] = unit*level, unit*f.lengths[k]*(level-x[n+k])
	}
}

func (f *pricedField) Gradient(b int, v, x []float64) {
	if b == len(f.blocks) {
		copy(v, f.pressure)
		return
	}
	f.field.Gradient(b, v, x)
	terms, first := f.terms[b], f.blocks[b].Lo
	for n := range terms {
		terms[n].paid.AddTo(v, first, -f.prices[terms[n].row])
	}
}
