package traffic

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
)

// maxCost bounds what all trips can cost on one link, so that no sum overflows.
const maxCost = 1e290

// curves gives the links' times as drivers count them: base + scale·(flow·unit)^power.
// Toward a system optimum those are marginal times, whose scale is power + 1 times the true one.
type curves struct {
	base, scale, unit, power []float64
	quartic                  bool // every power is
}

// newCurves returns the curves of the links in the order listed, none of which
// will carry more than trips.
func newCurves(spec *Spec, listed []int32, trips float64) (curves, error) {
	n := len(listed)
	c := curves{make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n), true}
	for l, i := range listed {
		if c.power[l] = UsualPower; int(i) >= len(spec.Links) || spec.Links[i].Closed {
			continue
		}
		link := spec.Links[i]
		c.base[l] = link.Time
		if scale := link.Time * link.B; link.Power == 0 {
			c.base[l] += scale
		} else if scale > 0 {
			c.scale[l], c.unit[l], c.power[l] = scale, 1/link.Capacity, link.Power
		}
		if spec.System {
			c.scale[l] *= c.power[l] + 1
		}
		c.quartic = c.quartic && c.power[l] == UsualPower
		if cost, _ := c.at(int32(l), trips); !(max(trips, 1)*cost < maxCost) {
			return c, param.Errorf(entry("links", int(i)), "the cost of link %s→%s overflows under the %g trips; check its capacity and power",
				spec.NodeName(link.From), spec.NodeName(link.To), trips)
		}
	}
	return c, nil
}

// delay returns what the flow adds to link l's cost.
func (c *curves) delay(l int32, flow float64) float64 {
	load := flow * c.unit[l]
	if c.power[l] == UsualPower {
		return c.scale[l] * (load * load) * (load * load)
	}
	return c.scale[l] * math.Exp(c.power[l]*math.Log(load))
}

// at returns link l's cost and its slope. On a concave curve that is the chord's
// from 0, since a step down the tangent would overshoot.
func (c *curves) at(l int32, flow float64) (cost, slope float64) {
	if flow > 0 {
		delay := c.delay(l, flow)
		return c.base[l] + delay, max(c.power[l], 1) * delay / flow
	}
	if c.power[l] > 1 {
		return c.base[l], 0
	}
	// Below power 1 the slope at 0 is infinite, so take a short chord.
	const load = 1e-12
	return c.base[l], c.delay(l, load/c.unit[l]) * c.unit[l] / load
}

// costs writes every link's cost.
func (c *curves) costs(cost, flow []float64) {
	kernel.Mul(cost, flow, c.unit)
	if c.quartic {
		kernel.Mul(cost, cost, cost)
		kernel.Mul(cost, cost, cost)
	} else {
		kernel.Log(cost, cost)
		kernel.Mul(cost, cost, c.power)
		kernel.Exp(cost, cost)
	}
	kernel.Mul(cost, cost, c.scale)
	kernel.Add(cost, cost, c.base)
}

// beckmann returns the sum of the costs' integrals from 0 to the flows.
func (c *curves) beckmann(flow []float64) float64 {
	sum := 0.0
	for l, x := range flow {
		sum += x * (c.base[l] + c.delay(int32(l), x)/(c.power[l]+1))
	}
	return sum
}
