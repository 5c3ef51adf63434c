package game

import (
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/root"
)

// Locate writes to z the equilibrium nearest to the profile x. Each firm's
// output is a function of the price, so the equilibrium is a root in that one
// number. It is unique unless a firm has several plants of the same constant cost.
func (g *Cournot) Locate(z, x []float64) error {
	var curve supplyCurve = plantCurve{g}
	if g.plants.Shape.Width() != 1 {
		curve = newFirmCurve(g)
	}
	price := root.Find(func(price float64) float64 {
		return g.intercept - price - g.slope*curve.supply(z, price)
	}, min(slices.Min(g.cost), g.intercept), g.intercept)

	// In a large market one ulp of the price is a visible amount of supply.
	more := make([]float64, len(z))
	curve.outputs(z, price.Lo)
	curve.outputs(more, price.Hi)
	kernel.Sub(more, more, z)
	kernel.Axpy(z, price.Share, more)
	if g.plants.Shape.Width() != 1 {
		for firm := range g.plants.Shape.Players() {
			g.shareTies(z, x, firm)
		}
	}
	g.plants.Project(z, z)
	if !kernel.Finite(z) {
		return errRange
	}
	return nil
}

var errRange = errors.New("the equilibrium lies beyond the range or precision of floating-point numbers")

// A supplyCurve gives the outputs at which no firm would move, were the price
// the one that they brought about.
type supplyCurve interface {
	// supply returns the total output. It may overwrite scratch, a profile.
	supply(scratch []float64, price float64) float64
	// outputs writes each plant's output to z.
	outputs(z []float64, price float64)
}

// plantCurve is the supply of firms that have one plant each.
type plantCurve struct{ *Cournot }

func (c plantCurve) supply(scratch []float64, price float64) float64 {
	const chunk = 2048 // stays in cache
	total := 0.0
	for lo := 0; lo < len(scratch); lo += chunk {
		z := scratch[:min(chunk, len(scratch)-lo)]
		c.from(lo, z, price)
		total += kernel.Sum(z)
	}
	return total
}

func (c plantCurve) outputs(z []float64, price float64) { c.from(0, z, price) }

// from writes the outputs (price − cost)/(slope + 2·quadratic) of the plants from lo on.
func (c plantCurve) from(lo int, z []float64, price float64) {
	kernel.Affine(z, -1, c.cost[lo:], price)
	var buffer [128]float64
	for k := 0; k < len(z); k += len(buffer) {
		curvature := buffer[:min(len(buffer), len(z)-k)]
		kernel.Affine(curvature, 2, c.quadratic[lo+k:], c.slope)
		kernel.Div(z[k:][:len(curvature)], z[k:], curvature)
	}
	kernel.Clip(z, z, c.plants.Lower[lo:], c.plants.Upper[lo:])
}

// firmCurve is the supply of firms with several plants. A firm runs them all up
// to one marginal cost, its level, and price = level + slope·output. So its
// outputs are linear in the price between knots: at and just above each level
// at which a plant starts or reaches its capacity.
type firmCurve struct {
	*Cournot
	response []float64   // each plant's output for a level that is 1 above its cost
	levels   [][]float64 // of each firm, in order
	totals   [][]float64 // each firm's output at each knot; NaN until it is needed
	scratch  []float64
}

func newFirmCurve(g *Cournot) *firmCurve {
	shape := g.plants.Shape
	c := &firmCurve{
		Cournot: g, response: make([]float64, shape.Size()),
		levels: make([][]float64, shape.Players()), totals: make([][]float64, shape.Players()),
	}
	store, most := make([]float64, 0, 2*shape.Size()), 0
	for firm := range c.levels {
		levels := store[len(store):]
		for k := shape.Offset(firm); k < shape.Offset(firm+1); k++ {
			levels, c.response[k] = append(levels, g.cost[k]), 1e300
			if q := g.quadratic[k]; q > 0 {
				levels, c.response[k] = append(levels, g.cost[k]+2*q*g.plants.Upper[k]), min(0.5/q, 1e300)
			}
		}
		most = max(most, len(levels))
		slices.Sort(levels)
		c.levels[firm] = slices.Compact(levels)
		store = store[:len(store)+len(c.levels[firm])]
	}
	totals := slices.Repeat([]float64{math.NaN()}, 2*len(store))
	for firm, levels := range c.levels {
		c.totals[firm], totals = totals[:2*len(levels)], totals[2*len(levels):]
	}
	c.scratch = make([]float64, most)
	return c
}

// level returns a firm's level at a knot.
func (c *firmCurve) level(firm, knot int) float64 {
	level := c.levels[firm][knot/2]
	if knot%2 == 1 {
		level += max(0x1p-52*math.Abs(level), 1e-150)
	}
	return level
}

// at returns what a firm's plants make at a knot, until the next call.
func (c *firmCurve) at(firm, knot int) []float64 {
	lo := c.plants.Shape.Offset(firm)
	z := c.scratch[:c.plants.Shape.Offset(firm+1)-lo]
	kernel.Affine(z, -1, c.cost[lo:], c.level(firm, knot))
	kernel.Mul(z, z, c.response[lo:])
	kernel.Clip(z, z, c.plants.Lower[lo:], c.plants.Upper[lo:])
	return z
}

func (c *firmCurve) total(firm, knot int) float64 {
	total := &c.totals[firm][knot]
	if math.IsNaN(*total) {
		*total = kernel.Sum(c.at(firm, knot))
	}
	return *total
}

// between returns the knots on either side of a firm's answer to the price, and
// how far it lies from the first to the second.
func (c *firmCurve) between(firm int, price float64) (lo, hi int, share float64) {
	margin := func(knot int) float64 { return price - c.level(firm, knot) - c.slope*c.total(firm, knot) }
	knots := len(c.totals[firm])
	hi = sort.Search(knots, func(knot int) bool { return margin(knot) < 0 })
	if hi == 0 || hi == knots {
		hi = min(hi, knots-1)
		return hi, hi, 0
	}
	above := margin(hi - 1)
	return hi - 1, hi, above / (above - margin(hi))
}

func (c *firmCurve) supply(_ []float64, price float64) float64 {
	sum := 0.0
	for firm := range c.levels {
		lo, hi, share := c.between(firm, price)
		sum += blend(c.total(firm, lo), c.total(firm, hi), share)
	}
	return sum
}

func (c *firmCurve) outputs(z []float64, price float64) {
	for firm := range c.levels {
		lo, hi, share := c.between(firm, price)
		z := c.plants.Shape.Of(z, firm)
		copy(z, c.at(firm, lo))
		for k, more := range c.at(firm, hi) {
			z[k] = blend(z[k], more, share)
		}
	}
}

func blend(a, b, share float64) float64 { return a + share*(b-a) }

// shareTies finds a firm's marginal plants in z. If they have a constant cost it
// does not care which of them runs, so they divide their output as nearly as
// they can like x.
func (g *Cournot) shareTies(z, x []float64, firm int) {
	var tied []int
	total, reach := 0.0, 0.0
	for k := g.plants.Shape.Offset(firm); k < g.plants.Shape.Offset(firm+1); k++ {
		if g.quadratic[k] == 0 && 0 < z[k] && z[k] < g.plants.Upper[k] && (tied == nil || g.cost[k] == g.cost[tied[0]]) {
			tied, total, reach = append(tied, k), total+z[k], max(reach, math.Abs(x[k]))
		}
	}
	if len(tied) < 2 {
		return
	}
	shifted := func(k int, shift float64) float64 { return min(max(x[k]+shift, 0), g.plants.Upper[k]) }
	shift := root.Find(func(shift float64) float64 {
		missing := total
		for _, k := range tied {
			missing -= shifted(k, shift)
		}
		return missing
	}, -reach, total+reach)
	for _, k := range tied {
		z[k] = blend(shifted(k, shift.Lo), shifted(k, shift.Hi), shift.Share)
	}
}
