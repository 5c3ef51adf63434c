package reply

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/activeset"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// cuts are half-spaces that hold a player's feasible moves. Its bounds are among them
// from the start, and each other row once it has been broken.
type cuts struct {
	activeset.Projector
	ready        bool
	edge         *edge // of a drop, if moves are to stay within one
	target, move []float64
}

// repair moves y to about the nearest action that the set and the constraints allow, by
// cutting planes. It reports false if a few of them do not reach one.
func (p *player) repair(y []float64) bool {
	const planes = 20
	if p.spend(1); p.region == nil && p.cuts.edge == nil {
		if p.project != nil {
			p.project(y)
		}
		kernel.Clip(y, y, p.lower, p.upper)
		return true
	}
	c := &p.cuts
	if !c.ready {
		p.resetCuts()
	}
	kernel.Sub(c.target, y, p.action)
	for plane := range planes {
		if p.spend(1 + len(y)/4); c.Project(c.move, c.target) >= 0 {
			break
		}
		for k, move := range c.move {
			y[k] = p.action[k] + move
			for _, bound := range [...]float64{p.lower[k], p.upper[k]} {
				if math.Abs(y[k]-bound) < 1e-15*p.far() { // where a payoff may jump
					y[k] = bound
				}
			}
		}
		if p.cutSet(y); p.region == nil || p.region.holds(y) {
			return true
		}
		p.cutRegion(y, math.Ldexp(1, 2*(plane+1-planes)/3))
	}
	c.ready = false
	return false
}

func (p *player) resetCuts() {
	c, n := &p.cuts, len(p.action)
	c.Reset(n)
	c.ready, c.target, c.move = true, make([]float64, n), make([]float64, n)
	for k, x := range p.action {
		c.Add(sparse.Vector{Index: []int32{int32(k)}, Values: []float64{1}}, p.upper[k]-x)
		c.Add(sparse.Vector{Index: []int32{int32(k)}, Values: []float64{-1}}, x-p.lower[k])
	}
	if e := c.edge; e != nil {
		var row sparse.Matrix
		row.AppendDense(e.normal)
		c.Add(sparse.Vector{Index: row.Index, Values: row.Values}, e.upper-kernel.Dot(e.normal, p.action))
	}
}

// cutSet moves y into the set, and cuts off where it was.
func (p *player) cutSet(y []float64) {
	copy(p.trial, y)
	p.confine(y)
	var normal sparse.Vector
	upper := 0.0
	for k, outside := range p.trial {
		if way := outside - y[k]; math.Abs(way) > 1e-9*p.size[k] {
			normal.Index, normal.Values = append(normal.Index, int32(k)), append(normal.Values, way)
			upper += way * (y[k] - p.action[k])
		}
	}
	if normal.Index != nil {
		p.cuts.Add(normal, upper)
		p.cuts.ready = false // such cuts would pile up
	}
}

// cutRegion adds the tangent of each row that y has just been seen to break. Those of curved
// rows would close in from outside and never arrive, so they cut deeper by a share of the excess.
func (p *player) cutRegion(y []float64, deeper float64) {
	r, c := p.region, &p.cuts
	kernel.Sub(c.move, y, p.action)
	for row, excess := range r.excess {
		if r.curved {
			excess, c.ready = (1+deeper)*excess, false
		}
		if excess > r.margin[row] && !math.IsInf(excess, 1) {
			slopes := r.slopes(row)
			c.Add(slopes, slopes.Dot(c.move, 0)-excess)
		}
	}
}
