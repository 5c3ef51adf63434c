package reply

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// limits are a game's constraints, listed by the coordinates that must keep them.
type limits struct {
	rows    *constraint.Linearization
	columns [][]term
}

// A term is the slope of one row in one coordinate.
type term struct {
	row   int
	slope float64
}

func newLimits(system *constraint.System) *limits {
	l := &limits{system.Linearize(), make([][]term, system.Jacobian.Columns)}
	for k := range system.Len() {
		owner := l.rows.Owner(k)
		index, slopes := system.Jacobian.Row(k)
		for e, j := range index {
			paid := owner.Lo <= int(j) && int(j) < owner.Hi || system.Players != nil && system.Players[j] == system.Players[owner.Lo]
			if paid && (slopes[e] != 0 || !l.rows.Exact()) {
				l.columns[j] = append(l.columns[j], term{k, slopes[e]})
			}
		}
	}
	return l
}

// A region is what the constraints leave one player, while its rivals stand still. A row
// that is broken already may be broken no further.
type region struct {
	// excesses writes by how much an action exceeds each row.
	excesses func(dst, y []float64)
	// slopes returns those of a row at the action that excesses last saw.
	slopes func(row int) sparse.Vector
	curved bool
	excess []float64
	margin []float64 // for rounding
}

// holds reports whether an action keeps every row.
func (r *region) holds(y []float64) bool {
	r.excesses(r.excess, y)
	for row, excess := range r.excess {
		if !(excess <= r.margin[row]) {
			return false
		}
	}
	return true
}

// region returns that of the action at some coordinates, and the work in testing a point.
// It is nil if no row bears on them.
func (p *Profile) region(coordinates []int) (r *region, cost float64) {
	if p.limits == nil {
		return nil, 0
	}
	rows := p.limits.rows
	if p.room == nil {
		rows.MoveTo(p.x)
		for k := range rows.Upper {
			p.room = append(p.room, -rows.Excess(k, p.x))
		}
	}
	var mine []int          // the rows that bear on it
	var own []sparse.Vector // their slopes in the action
	places := map[int]int{}
	r = &region{curved: !rows.Affine(), slopes: func(e int) sparse.Vector { return own[e] }}
	for k, j := range coordinates {
		for _, t := range p.limits.columns[j] {
			e, ok := places[t.row]
			if !ok {
				e, places[t.row] = len(mine), len(mine)
				mine, own, r.margin = append(mine, t.row), append(own, sparse.Vector{}), append(r.margin, 0)
			}
			own[e].Index, own[e].Values = append(own[e].Index, int32(k)), append(own[e].Values, t.slope)
			r.margin[e] += 1e-13 * math.Abs(t.slope) * (p.sizes[j] + math.Abs(p.x[j]))
			cost += 3
		}
	}
	if mine == nil {
		return nil, 0
	}
	if r.excess = make([]float64, len(mine)); r.curved {
		moved := slices.Clone(p.x)
		r.excesses = func(dst, y []float64) {
			defer p.place(moved, coordinates, y)()
			rows.MoveTo(moved)
			for e, k := range mine {
				dst[e] = rows.Excess(k, moved) - max(-p.room[k], 0)
			}
		}
		r.slopes = func(e int) sparse.Vector {
			index, slopes := rows.Row(mine[e])
			for n, k := range own[e].Index {
				at, _ := slices.BinarySearch(index, int32(coordinates[k]))
				own[e].Values[n] = slopes[at]
			}
			return own[e]
		}
		return r, 500 + 20*float64(len(rows.Index))
	}
	move := make([]float64, len(coordinates))
	r.excesses = func(dst, y []float64) {
		for k, j := range coordinates {
			move[k] = y[k] - p.x[j]
		}
		for e, k := range mine {
			dst[e] = own[e].Dot(move, 0) - max(p.room[k], 0)
		}
	}
	return r, cost
}
