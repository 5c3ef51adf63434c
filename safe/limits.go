package safe

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/limit"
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

const (
	spare      = 1e-9 // the share of each slack that is left for rounding
	leastNoise = 1e-7 // as a share of the least slack; it keeps the ridge above 0
)

// declare checks the limits, and fills in what the plan takes from them alone.
func (p *Plan) declare(l Limits, known set.Set) (err error) {
	b := &limit.Prior{Rows: len(l.Upper), Radius: l.Radius, RowNorm: l.RowNorm, Risk: cmp.Or(l.Risk, DefaultRisk), Inexact: l.BaselineReadings == nil}
	if p.baseline, err = l.Baseline.Expand("baseline", p.size, param.Finite); err != nil {
		return err
	}
	if err := cmp.Or(
		param.Finite.Check("upper", l.Upper...), param.NonNegative.Check("radius", l.Radius),
		param.Positive.Check("row_norm", l.RowNorm), param.NonNegative.Check("noise", l.Noise),
	); err != nil {
		return err
	}
	switch {
	case len(l.Upper) == 0:
		return param.Errorf("upper", "missing; give a list with the bound of each limit")
	case !(b.Risk > 0 && b.Risk < 1):
		return param.Errorf("risk", "must be above 0 and below 1, not %v", l.Risk)
	case l.Radius == 0 && (known == nil || math.IsInf(known.Diameter(), 0)):
		return param.Errorf("radius", "missing; say how far from the baseline a safe action can be, or give a bounded set")
	case l.Radius == 0:
		b.Radius = known.Diameter()
	}
	if p.reference, err = l.reference(); err != nil {
		return err
	}
	p.prior = b
	return p.measure(l)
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
func (p *Plan) measure(l Limits) error {
	b := p.prior
	terms := b.RowNorm * floats.Norm(p.baseline, 2)
	b.Slack = make([]float64, len(l.Upper))
	for k, upper := range l.Upper {
		rounding := 8 * limit.ULP * (math.Abs(upper) + math.Abs(p.reference[k]) + terms)
		if b.Slack[k] = (upper-p.reference[k])*(1-spare) - rounding; b.Slack[k] > 0 {
			continue
		}
		if b.Inexact {
			return param.Errorf("margin", "%v is lost in rounding beside row %d's limit of %v; remove a limit that is out of reach, or give a larger margin", l.Margin, k, upper)
		}
		return param.Errorf("upper."+strconv.Itoa(k), "the baseline is not strictly safe: row %d reads %v there, and its limit is %v", k, p.reference[k], upper)
	}
	b.Ball = min(floats.Min(b.Slack)/b.RowNorm, b.Radius)
	b.Grain = 8 * limit.ULP * (terms + floats.Norm(p.reference, math.Inf(1)))
	b.Noise = max(l.Noise, leastNoise*b.Ball*b.RowNorm, b.Grain)
	if scales := []float64{b.Ball, b.RowNorm, b.Ball * b.RowNorm}; floats.Min(scales) < 1e-50 || max(floats.Max(scales), b.Noise) > 1e50 {
		return param.Errorf("row_norm", "the distance that is safe for certain (%.3g), row_norm, their product and the noise must lie between 1e-50 and 1e50; change the units, or give a smaller radius", b.Ball)
	}
	return nil
}
