package reply

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/constraint"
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

// feasible returns a test of whether an action at some coordinates keeps the constraints,
// given the rivals', and the work in it. A row that is broken already may be broken no
// further. The test is nil if no row bears on them.
func (p *Profile) feasible(coordinates []int) (test func(y []float64) bool, cost float64) {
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
	allowed, change := map[int]float64{}, map[int]int{} // by row; the second gives its place in mine
	var mine []int
	for _, j := range coordinates {
		for _, t := range p.limits.columns[j] {
			if _, ok := change[t.row]; !ok {
				change[t.row], mine = len(mine), append(mine, t.row)
			}
			allowed[t.row] += 1e-13 * math.Abs(t.slope) * (p.sizes[j] + math.Abs(p.x[j]))
			cost += 3
		}
	}
	room := make([]float64, len(mine))
	for e, k := range mine {
		room[e] = max(p.room[k], 0)
	}
	switch {
	case mine == nil:
		return nil, 0
	case !rows.Affine():
		moved := slices.Clone(p.x)
		return func(y []float64) bool {
			defer p.place(moved, coordinates, y)()
			rows.MoveTo(moved)
			return !slices.ContainsFunc(mine, func(k int) bool { return !(rows.Excess(k, moved) <= max(-p.room[k], 0)) })
		}, 500 + 20*float64(len(rows.Index))
	}
	columns, used := make([][]term, len(coordinates)), make([]float64, len(mine))
	for k, j := range coordinates {
		for _, t := range p.limits.columns[j] {
			columns[k] = append(columns[k], term{change[t.row], t.slope})
		}
	}
	for e, k := range mine {
		room[e] += allowed[k]
	}
	return func(y []float64) bool {
		clear(used)
		for k, j := range coordinates {
			for _, t := range columns[k] {
				used[t.row] += t.slope * (y[k] - p.x[j])
			}
		}
		for e, use := range used {
			if use > room[e] {
				return false
			}
		}
		return true
	}, cost
}
