package safe

import (
	"bytes"
	"encoding/json"
	"math"

	"github.com/tatonne/tatonne/param"
)

// Limits is what agents know about quantities that must stay within bounds, and that
// they can only read, with noise, by playing an action. As JSON it is a [LimitsSpec].
type Limits struct {
	// Upper and Lower hold the bounds of each reading; an infinite one is none. Either
	// may be nil, and both are for a member of a shared plant that has no sensor.
	Upper, Lower []float64
	// Baseline is an action that is strictly safe in every round.
	Baseline param.Vector
	// Radius is how far from the baseline a safe action can be. A bounded set gives it.
	Radius float64
	// Risk is the chance that any action is ever unsafe, by default [DefaultRisk].
	Risk float64

	// Give the baseline's readings, if they are known exactly, or else a margin: a lower
	// bound on its slack.
	BaselineReadings []float64
	Margin           float64

	// RowNorm is the most that a reading changes as the action moves by 1. In its place,
	// Slopes bounds the size of each reading's slope in each coordinate.
	RowNorm float64
	Slopes  [][]float64

	// Noise is the sub-Gaussian level of a reading's noise, which for Gaussian noise is
	// the standard deviation.
	Noise float64

	// These give each reading its own Margin, RowNorm or Noise.
	Margins, RowNorms, Noises []float64

	// Drift is the most that a reading moves by itself in a round, and Curvature bounds
	// its second derivative. If they are left out, agents learn them. If both are 0,
	// agents take the limits to be linear and constant.
	Drift, Curvature param.Vector
}

// DefaultRisk is the risk of [Limits] that give none.
const DefaultRisk = 0.01

// Sensors returns the number of readings.
func (l Limits) Sensors() int { return max(len(l.Upper), len(l.Lower)) }

// A LimitsSpec describes [Limits], as scenarios and requests do.
type LimitsSpec struct {
	Upper            []*float64   `json:"upper,omitempty" doc:"the most that each reading may be; null for none"`
	Lower            []*float64   `json:"lower,omitempty" doc:"the least that each reading may be; null for none"`
	Baseline         param.Vector `json:"baseline" doc:"an action that is strictly safe in every round"`
	Radius           float64      `json:"radius,omitempty" doc:"how far from the baseline a safe action can be; follows from the set if left out"`
	RowNorm          param.Vector `json:"row_norm,omitzero" doc:"the most that a reading changes as the action moves by 1"`
	Slopes           param.Matrix `json:"slopes,omitempty" doc:"in place of row_norm: for each reading, a bound on the size of its slope in each coordinate"`
	Noise            param.Vector `json:"noise,omitzero" doc:"the standard deviation of a reading's noise"`
	Risk             float64      `json:"risk,omitempty" doc:"the chance that any action is ever unsafe; 0.01 by default"`
	BaselineReadings []float64    `json:"baseline_readings,omitempty" doc:"the baseline's readings, if they are known exactly"`
	Margin           param.Vector `json:"margin,omitzero" doc:"otherwise, a lower bound on the baseline's slack"`
	Drift            param.Vector `json:"drift,omitzero" doc:"the most that a reading moves by itself in a round; learned if left out"`
	Curvature        param.Vector `json:"curvature,omitzero" doc:"a bound on a reading's second derivative; learned if left out"`
}

// Build returns the limits. [NewPlan] checks them.
func (s LimitsSpec) Build() Limits {
	l := Limits{
		Upper: Unbounded(s.Upper, 1), Lower: Unbounded(s.Lower, -1), Baseline: s.Baseline, Radius: s.Radius, Risk: s.Risk,
		BaselineReadings: s.BaselineReadings, Slopes: s.Slopes, Drift: s.Drift, Curvature: s.Curvature,
	}
	if l.Sensors() > 0 && s.Noise.IsZero() {
		l.Noises = []float64{} // so that NewPlan asks for it
	} else {
		l.Noise, l.Noises = split(s.Noise, l.Sensors())
	}
	l.Margin, l.Margins = split(s.Margin, l.Sensors())
	l.RowNorm, l.RowNorms = split(s.RowNorm, l.Sensors())
	return l
}

// Unbounded returns bounds in which each nil has become infinite, with a sign.
func Unbounded(bounds []*float64, sign int) (values []float64) {
	for _, bound := range bounds {
		if values = append(values, math.Inf(sign)); bound != nil {
			values[len(values)-1] = *bound
		}
	}
	return values
}

// split returns a vector as one number for all n readings, or else as a list.
func split(v param.Vector, n int) (all float64, each []float64) {
	if v.IsZero() {
		return 0, nil
	}
	each = v.Entries(n)
	if v.Len() == 0 && len(each) > 0 && each[0] == each[len(each)-1] {
		return each[0], nil
	}
	return 0, each
}

// join undoes split.
func join(all float64, each []float64) param.Vector {
	switch {
	case each != nil:
		return param.List(each...)
	case all != 0:
		return param.All(all)
	}
	return param.Vector{}
}

func nullable(bounds []float64) (list []*float64) {
	for _, bound := range bounds {
		if list = append(list, &bound); math.IsInf(bound, 0) {
			list[len(list)-1] = nil
		}
	}
	return list
}

// MarshalJSON writes a [LimitsSpec].
func (l Limits) MarshalJSON() ([]byte, error) {
	s := LimitsSpec{
		Upper: nullable(l.Upper), Lower: nullable(l.Lower), Baseline: l.Baseline, Radius: l.Radius, Risk: l.Risk,
		BaselineReadings: l.BaselineReadings, Slopes: l.Slopes, Drift: l.Drift, Curvature: l.Curvature,
		Margin: join(l.Margin, l.Margins), RowNorm: join(l.RowNorm, l.RowNorms), Noise: join(l.Noise, l.Noises),
	}
	if l.Sensors() > 0 {
		s.Noise = s.Noise.Or(0)
	}
	return json.Marshal(s)
}

// UnmarshalJSON reads a [LimitsSpec], and refuses other keys.
func (l *Limits) UnmarshalJSON(data []byte) error {
	var s LimitsSpec
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&s); err != nil {
		return err
	}
	*l = s.Build()
	return nil
}
