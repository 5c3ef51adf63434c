package safe

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

const (
	spare      = 1e-9 // the share of each slack that is left for rounding
	leastNoise = 1e-7 // as a share of the least slack; it keeps the ridge above 0
	looseBound = 10   // a range so many times what could use up a slack says nothing of units
)

// A declaration is [Limits] checked, with an entry for each sensor.
type declaration struct {
	baseline         []float64
	upper, lower     []float64
	exact, margin    []float64 // one of them is nil
	noise, rowNorm   []float64 // rowNorm is nil if there are slopes
	slopes           [][]float64
	drift, curvature []float64 // nil if left out
	radius, risk     float64
	mixed            bool // sensors may have units of their own
}

// check checks the limits of an agent with actions of a size.
func (l Limits) check(size int) (d declaration, err error) {
	n := l.Sensors()
	d = declaration{radius: l.Radius, risk: cmp.Or(l.Risk, DefaultRisk), mixed: l.Noises != nil || l.RowNorms != nil || l.Slopes != nil}
	if d.baseline, err = l.Baseline.Expand("baseline", size, param.Finite); err != nil {
		return d, err
	}
	if !(d.risk > 0 && d.risk < 1) {
		return d, param.Errorf("risk", "must be above 0 and below 1, not %v", l.Risk)
	}
	err = cmp.Or(
		param.NonNegative.Check("radius", l.Radius), d.checkBounds(l), d.checkBaseline(l), d.checkSlopes(l),
		each(&d.noise, "noise", l.Noise, l.Noises, n, param.NonNegative),
	)
	if err == nil && !l.Drift.IsZero() {
		d.drift, err = l.Drift.Expand("drift", n, param.NonNegative)
	}
	if err == nil && !l.Curvature.IsZero() {
		d.curvature, err = l.Curvature.Expand("curvature", n, param.NonNegative)
	}
	return d, err
}

// each gives every sensor its entry of a setting.
func each(to *[]float64, key string, all float64, list []float64, n int, bound param.Bound) (err error) {
	switch {
	case list == nil:
		*to, err = slices.Repeat([]float64{all}, n), bound.Check(key, all)
	case len(list) == 0:
		*to, err = param.Vector{}.Expand(key, n, bound)
	case all != 0:
		err = param.Errorf(key, "give one number or a list, not both")
	default:
		*to, err = param.List(list...).Expand(key, n, bound)
	}
	return err
}

func (d *declaration) checkBounds(l Limits) error {
	n := l.Sensors()
	d.upper, d.lower = slices.Repeat([]float64{math.Inf(1)}, n), slices.Repeat([]float64{math.Inf(-1)}, n)
	copy(d.upper, l.Upper)
	copy(d.lower, l.Lower)
	switch {
	case n == 0:
		return param.Errorf("upper", "missing; give a list with the bound of each limit")
	case len(l.Upper) > 0 && len(l.Lower) > 0 && len(l.Lower) != len(l.Upper):
		return param.Errorf("lower", "has %d entries, but upper has %d; write null where there is no limit", len(l.Lower), len(l.Upper))
	}
	for k := range n {
		if upper := d.upper[k]; !(upper > math.Inf(-1)) {
			return param.Finite.Check("upper."+strconv.Itoa(k), upper)
		} else if !(d.lower[k] < upper) {
			return param.Errorf("lower."+strconv.Itoa(k), "must be below the upper limit of %v, not %v", upper, d.lower[k])
		}
	}
	if math.IsInf(slices.Min(d.upper), 1) && math.IsInf(slices.Max(d.lower), -1) {
		return param.Errorf("upper", "no reading has a limit; give at least one")
	}
	return nil
}

func (d *declaration) checkBaseline(l Limits) error {
	margin := l.Margin != 0 || l.Margins != nil
	switch {
	case l.BaselineReadings == nil && !margin:
		return param.Errorf("margin", "missing; give baseline_readings if they are known exactly, or else a margin: the least slack that the baseline has")
	case l.BaselineReadings == nil:
		return each(&d.margin, "margin", l.Margin, l.Margins, l.Sensors(), param.Positive)
	case margin:
		return param.Errorf("margin", "give either baseline_readings or a margin, not both")
	case len(l.BaselineReadings) != l.Sensors():
		return param.Errorf("baseline_readings", "has %d entries, but upper has %d", len(l.BaselineReadings), l.Sensors())
	}
	d.exact = slices.Clone(l.BaselineReadings)
	return param.Finite.Check("baseline_readings", d.exact...)
}

func (d *declaration) checkSlopes(l Limits) error {
	switch {
	case l.Slopes == nil:
		return each(&d.rowNorm, "row_norm", l.RowNorm, l.RowNorms, l.Sensors(), param.Positive)
	case l.RowNorm != 0 || l.RowNorms != nil:
		return param.Errorf("slopes", "give either slopes or row_norm, not both")
	case len(l.Slopes) != l.Sensors():
		return param.Errorf("slopes", "has %d rows; give %d, one for each reading", len(l.Slopes), l.Sensors())
	}
	for k, row := range l.Slopes {
		key := "slopes." + strconv.Itoa(k)
		if len(row) != len(d.baseline) {
			return param.Errorf(key, "has %d entries; give %d, one for each coordinate", len(row), len(d.baseline))
		} else if err := param.NonNegative.Check(key, row...); err != nil {
			return err
		} else if slices.Max(row) == 0 {
			return param.Errorf(key, "is all 0, so no action could change this reading; remove the limit")
		}
		d.slopes = append(d.slopes, slices.Clone(row))
	}
	return nil
}

// bound returns sensor k's limit on one side, times the sign of that side.
func (d *declaration) bound(k int, sign float64) float64 {
	if sign > 0 {
		return d.upper[k]
	}
	return -d.lower[k]
}

// slack returns the least that the baseline has to sensor k's limit on one side.
func (d *declaration) slack(k int, sign float64) float64 {
	if bound := d.bound(k, sign); d.exact != nil {
		return bound - sign*d.exact[k]
	} else if math.IsInf(bound, 1) {
		return bound
	}
	return d.margin[k]
}

// references returns the baseline's readings or, with a margin, a bound on each.
func (d *declaration) references() []float64 {
	references := slices.Clone(d.exact)
	for k, margin := range d.margin {
		switch {
		case !math.IsInf(d.upper[k], 1):
			references = append(references, d.upper[k]-margin)
		case !math.IsInf(d.lower[k], -1):
			references = append(references, d.lower[k]+margin)
		default:
			references = append(references, 0)
		}
	}
	return references
}

// scale returns the unit of each coordinate: its range, unless that is loose. Without
// slopes, row_norm has declared the coordinates to be of one unit, and scale is nil.
func (d *declaration) scale(known set.Set) []float64 {
	if _, round := known.(set.Ball); d.slopes == nil || round {
		return nil
	}
	scale := slices.Repeat([]float64{math.Inf(1)}, len(d.baseline))
	for k, row := range d.slopes {
		for j, slope := range row {
			scale[j] = min(scale[j], looseBound*min(d.slack(k, 1), d.slack(k, -1))/slope)
		}
	}
	return ranges(scale, known, d.radius)
}

// ranges lowers each unit to the range of its coordinate, where there is one.
func ranges(scale []float64, known set.Set, radius float64) []float64 {
	for j := range scale {
		width := cmp.Or(2*radius, math.Inf(1))
		if box, ok := known.(set.Box); ok {
			width = min(width, box.Upper[j]-box.Lower[j])
		} else if known != nil {
			width = min(width, known.Diameter())
		}
		if scale[j] = min(scale[j], width); !(scale[j] > 0 && scale[j] <= math.MaxFloat64) {
			scale[j] = 1
		}
	}
	return scale
}

// norms returns the most that each reading changes as a point moves by 1, in the
// units of a scale.
func (d *declaration) norms(scale []float64) []float64 {
	norms, row := slices.Clone(d.rowNorm), make([]float64, len(scale))
	floats.Scale(slices.Max(scale), norms)
	for _, slopes := range d.slopes {
		kernel.Mul(row, slopes, scale)
		norms = append(norms, floats.Norm(row, 2))
	}
	return norms
}

// terms bounds the terms that add up to sensor k's reading at the baseline.
func (d *declaration) terms(k int) (sum float64) {
	if d.slopes == nil {
		return d.rowNorm[k] * floats.Norm(d.baseline, 2)
	}
	for j, slope := range d.slopes[k] {
		sum += slope * math.Abs(d.baseline[j])
	}
	return sum
}

// limits returns the limits in a plan's units, less what rounding can add to a reading.
func (d *declaration) limits(references, units []float64) (list []limit.Limit, err error) {
	for k, reference := range references {
		for _, sign := range [...]float64{1, -1} {
			bound, slack := d.bound(k, sign), d.slack(k, sign)
			if math.IsInf(bound, 1) {
				continue
			}
			kept := slack*(1-spare) - 8*limit.ULP*(math.Abs(bound)+math.Abs(bound-slack)+d.terms(k))
			if !(kept > 0) {
				return nil, d.unsafe(k, sign)
			}
			list = append(list, limit.Limit{Sensor: k, Sign: sign, Bound: (bound - sign*reference - slack + kept) / units[k], Slack: kept / units[k]})
		}
		if d.margin != nil && 2*d.margin[k] > (d.upper[k]-d.lower[k])*(1+spare) {
			return nil, param.Errorf("margin", "no reading is %v from both %v and %v; give half their distance at most", d.margin[k], d.lower[k], d.upper[k])
		}
	}
	return list, nil
}

// unsafe returns the error for a limit to which the baseline has no slack.
func (d *declaration) unsafe(k int, sign float64) error {
	bound, key := sign*d.bound(k, sign), "upper."
	if sign < 0 {
		key = "lower."
	}
	if d.exact == nil {
		return param.Errorf("margin", "%v is lost in rounding beside row %d's limit of %v; remove a limit that is out of reach, or give a larger margin", d.margin[k], k, bound)
	}
	return param.Errorf(key+strconv.Itoa(k), "the baseline is not strictly safe: row %d reads %v there, and its limit is %v", k, d.exact[k], bound)
}
