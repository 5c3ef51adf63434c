package vi

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// Finding a Jacobian's pattern takes a gradient for each coordinate.
const mostProbed, mostDifferences = 10_000, 1 << 20

// differences estimates the Jacobian of a game that gives none. Columns that share no
// row are differenced together (Curtis, Powell and Reid).
type differences struct {
	*Program
	columns sparse.Matrix // the Jacobian's transpose
	groups  [][]int
	result  sparse.Aggregated

	point, base, moved []float64
}

// newDifferences finds the pattern at a random point near x, where no slope is 0 by chance.
func newDifferences(ctx context.Context, p *Program, x, unit []float64) (*differences, error) {
	n := p.actions
	if n > mostProbed {
		return nil, ErrNoDerivative
	}
	d := &differences{Program: p, columns: sparse.Matrix{Columns: n}, point: make([]float64, n), base: make([]float64, n), moved: make([]float64, n)}
	random, near := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for j := range near {
		near[j] = x[j] + p.inward(j, x[j], (1+random.Float64())*unit[j]/1e3)
	}
	copy(d.point, near)
	p.gradient(d.base, near, p.round)
	var rows []int32
	for j := range n {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		d.point[j] += p.inward(j, near[j], unit[j]/1e3)
		p.gradient(d.moved, d.point, p.round)
		d.point[j], rows = near[j], rows[:0]
		for i, v := range d.moved {
			if v != d.base[i] || i == j {
				rows = append(rows, int32(i))
			}
		}
		if d.columns.Append(rows, d.moved[:len(rows)]); len(d.columns.Index) > mostDifferences {
			return nil, ErrNoDerivative
		}
	}
	d.group()
	return d, nil
}

// inward returns a step from x in coordinate j, of about the given length, that stays
// within its bounds.
func (p *Program) inward(j int, x, length float64) float64 {
	if up, down := p.upper[j]-x, x-p.lower[j]; up < down {
		return -min(length, down/2)
	}
	return min(length, (p.upper[j]-x)/2)
}

// group puts each column in the first group that has none of its rows.
func (d *differences) group() {
	used := make([][]uint64, d.actions) // for each row, a bit for each group that has it
	var taken []uint64
	for j := range d.actions {
		rows, _ := d.columns.Row(j)
		taken = append(taken[:0], make([]uint64, len(d.groups)/64+1)...)
		for _, i := range rows {
			for w, word := range used[i] {
				taken[w] |= word
			}
		}
		g := 0
		for taken[g/64]>>(g%64)&1 == 1 {
			g++
		}
		if g == len(d.groups) {
			d.groups = append(d.groups, nil)
		}
		d.groups[g] = append(d.groups[g], j)
		for _, i := range rows {
			used[i] = append(used[i], make([]uint64, max(g/64+1-len(used[i]), 0))...)
			used[i][g/64] |= 1 << (g % 64)
		}
	}
}

// at returns the Jacobian at x. If ctx ends, it is of no use.
func (d *differences) at(ctx context.Context, x, unit []float64) *sparse.Aggregated {
	step := 1e-7
	if d.game.Affine {
		step = 1
	}
	copy(d.point, x)
	d.gradient(d.base, d.point, d.round)
	for _, group := range d.groups {
		if ctx.Err() != nil {
			break
		}
		for _, j := range group {
			d.point[j] += d.inward(j, x[j], step*max(math.Abs(x[j]), unit[j]/10))
		}
		d.gradient(d.moved, d.point, d.round)
		for _, j := range group {
			rows, slopes := d.columns.Row(j)
			clear(slopes)
			for e := 0; e < len(rows) && d.point[j] != x[j]; e++ {
				slopes[e] = (d.moved[rows[e]] - d.base[rows[e]]) / (d.point[j] - x[j])
			}
			d.point[j] = x[j]
		}
	}
	d.columns.Transpose(&d.result.Direct)
	return &d.result
}
