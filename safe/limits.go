package safe

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// Limits is what agents know about the limits A·x + offset ≤ Upper, whose left
// side they can only read, with noise, by playing x.
type Limits struct {
	Upper    []float64    `json:"upper" doc:"the most that each reading may be"`
	Baseline param.Vector `json:"baseline" doc:"an action that is strictly safe"`
	Radius   float64      `json:"radius,omitempty" doc:"how far from the baseline a safe action can be; follows from the set if left out"`
	RowNorm  float64      `json:"row_norm" doc:"the most that a reading changes as the action moves by 1"`
	Noise    float64      `json:"noise" doc:"the standard deviation of a reading's noise"`
	Risk     float64      `json:"risk,omitempty" doc:"the chance that any action is ever unsafe; 0.01 by default"`

	// Give one of these two.
	BaselineReadings []float64 `json:"baseline_readings,omitempty" doc:"the baseline's readings, if they are known exactly"`
	Margin           float64   `json:"margin,omitempty" doc:"otherwise, a lower bound on the baseline's slack to every limit"`
}

// DefaultRisk is the risk of [Limits] that give none.
const DefaultRisk = 0.01

// ulp is the relative spacing of float64.
const ulp = 0x1p-52

const (
	spare      = 1e-9 // the share of each slack that is left for rounding
	leastNoise = 1e-7 // as a share of the least slack; it keeps the ridge above 0
)

// bounds are [Limits] checked, with their defaults and with room for rounding.
type bounds struct {
	baseline  []float64
	reference []float64 // the baseline's readings, or with a margin the most they can be
	slack     []float64 // from the reference to the limit
	inexact   bool      // the reference comes from a margin

	radius, rowNorm, noise, risk float64
	ball                         float64 // the radius within which every action is safe
	grain                        float64 // the most that rounding adds to a reading near the baseline
}

func (l Limits) check(size int, known set.Set) (b bounds, err error) {
	b = bounds{radius: l.Radius, rowNorm: l.RowNorm, risk: cmp.Or(l.Risk, DefaultRisk), inexact: l.BaselineReadings == nil}
	if b.baseline, err = l.Baseline.Expand("baseline", size, param.Finite); err != nil {
		return b, err
	}
	if err := cmp.Or(
		param.Finite.Check("upper", l.Upper...), param.NonNegative.Check("radius", l.Radius),
		param.Positive.Check("row_norm", l.RowNorm), param.NonNegative.Check("noise", l.Noise),
	); err != nil {
		return b, err
	}
	switch {
	case len(l.Upper) == 0:
		return b, param.Errorf("upper", "missing; give a list with the bound of each limit")
	case !(b.risk > 0 && b.risk < 1):
		return b, param.Errorf("risk", "must be above 0 and below 1, not %v", l.Risk)
	case l.Radius == 0 && (known == nil || math.IsInf(known.Diameter(), 0)):
		return b, param.Errorf("radius", "missing; say how far from the baseline a safe action can be, or give a bounded set")
	case l.Radius == 0:
		b.radius = known.Diameter()
	}
	if b.reference, err = l.reference(); err != nil {
		return b, err
	}
	return b, b.measure(l)
}

func (l Limits) reference() ([]float64, error) {
	switch {
	case l.BaselineReadings == nil && l.Margin == 0:
		return nil, param.Errorf("margin", "missing; give baseline_readings if they are known exactly, or else a margin: the least slack that the baseline has")
	case l.BaselineReadings == nil:
		reference := slices.Clone(l.Upper)
		floats.AddConst(-l.Margin, reference)
		return reference, param.Positive.Check("margin", l.Margin)
	case l.Margin != 0:
		return nil, param.Errorf("margin", "give either baseline_readings or a margin, not both")
	case len(l.BaselineReadings) != len(l.Upper):
		return nil, param.Errorf("baseline_readings", "has %d entries, but upper has %d", len(l.BaselineReadings), len(l.Upper))
	}
	return slices.Clone(l.BaselineReadings), param.Finite.Check("baseline_readings", l.BaselineReadings...)
}

// measure finds the slacks, less what rounding can add to a reading.
func (b *bounds) measure(l Limits) error {
	terms := b.rowNorm * floats.Norm(b.baseline, 2)
	b.slack = make([]float64, len(l.Upper))
	for k, upper := range l.Upper {
		rounding := 8 * ulp * (math.Abs(upper) + math.Abs(b.reference[k]) + terms)
		if b.slack[k] = (upper-b.reference[k])*(1-spare) - rounding; b.slack[k] > 0 {
			continue
		}
		if b.inexact {
			return param.Errorf("margin", "%v is lost in rounding beside row %d's limit of %v; remove a limit that is out of reach, or give a larger margin", l.Margin, k, upper)
		}
		return param.Errorf("upper."+strconv.Itoa(k), "the baseline is not strictly safe: row %d reads %v there, and its limit is %v", k, b.reference[k], upper)
	}
	b.ball = min(floats.Min(b.slack)/b.rowNorm, b.radius)
	b.grain = 8 * ulp * (terms + floats.Norm(b.reference, math.Inf(1)))
	b.noise = max(l.Noise, leastNoise*b.ball*b.rowNorm, b.grain)
	if scales := []float64{b.ball, b.rowNorm, b.ball * b.rowNorm}; floats.Min(scales) < 1e-50 || max(floats.Max(scales), b.noise) > 1e50 {
		return param.Errorf("row_norm", "the distance that is safe for certain (%.3g), row_norm, their product and the noise must lie between 1e-50 and 1e50; change the units, or give a smaller radius", b.ball)
	}
	return nil
}
