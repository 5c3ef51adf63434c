package feedback

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/param"
)

// A Delay describes by how many rounds messages are late. The zero Delay is on
// time. With U uniform on (0, 1) and t the round, the types are:
//
//	fixed      Value
//	uniform    from Min to Max, both included
//	geometric  from 0, with the given Mean
//	pareto     ⌊Scale·(U^(−1/Shape) − 1)⌋
//	growing    ⌊Scale·t^Power⌋, or with Log ⌊Scale·t^Power·ln(t + 1)⌋
//	replay     for player i, row i of Values at entry t, both wrapping around
type Delay struct {
	Type        string      `json:"type" enum:"fixed,uniform,geometric,pareto,growing,replay"`
	Value       float64     `json:"value,omitempty" types:"fixed"`
	Min         float64     `json:"min,omitempty" types:"uniform?"`
	Max         float64     `json:"max,omitempty" types:"uniform"`
	Mean        float64     `json:"mean,omitempty" types:"geometric"`
	Shape       float64     `json:"shape,omitempty" types:"pareto"`
	Scale       float64     `json:"scale,omitempty" types:"pareto,growing"`
	Power       float64     `json:"power,omitempty" types:"growing"`
	Log         bool        `json:"log,omitempty" types:"growing?" doc:"multiply by ln(t + 1)"`
	Values      [][]float64 `json:"values,omitempty" types:"replay?" doc:"a row of delays for each player"`
	Synchronous bool        `json:"synchronous,omitempty" doc:"all players draw the same random delay"`
}

func (d Delay) check() error {
	switch d.Type {
	case "":
		if d.Value+d.Max+d.Mean+d.Scale == 0 && d.Values == nil {
			return nil
		}
	case "fixed":
		return wholeRounds("value", d.Value)
	case "uniform":
		if d.Max < d.Min {
			return param.Errorf("max", "must be at least min (%v), not %v", d.Min, d.Max)
		}
		return cmp.Or(wholeRounds("min", d.Min), wholeRounds("max", d.Max))
	case "geometric":
		return param.NonNegative.Check("mean", d.Mean)
	case "pareto":
		return cmp.Or(param.Positive.Check("shape", d.Shape), param.Positive.Check("scale", d.Scale))
	case "growing":
		return cmp.Or(param.NonNegative.Check("scale", d.Scale), param.NonNegative.Check("power", d.Power))
	case "replay":
		return d.checkReplay()
	}
	return param.OneOf("type", d.Type, "fixed", "uniform", "geometric", "pareto", "growing", "replay")
}

func (d Delay) checkReplay() error {
	if len(d.Values) == 0 {
		return param.Errorf("values", "missing; give at least one row of delays")
	}
	if d.Synchronous && len(d.Values) > 1 {
		return param.Errorf("synchronous", "players cannot share a delay and replay %d rows; give one row", len(d.Values))
	}
	for i, row := range d.Values {
		if len(row) == 0 {
			return param.Errorf(fmt.Sprint("values.", i), "is empty; give at least one delay")
		}
		if k := slices.IndexFunc(row, func(x float64) bool { return !whole(x) }); k >= 0 {
			return wholeRounds(fmt.Sprintf("values.%d.%d", i, k), row[k])
		}
	}
	return nil
}

func whole(x float64) bool { return x >= 0 && x <= math.MaxFloat64 && x == math.Floor(x) }

func wholeRounds(key string, x float64) error {
	if whole(x) {
		return nil
	}
	return param.Errorf(key, "must be a whole number of rounds, 0 or more, not %v", x)
}

// Random reports whether the delays are drawn at random.
func (d Delay) Random() bool {
	return d.Type == "uniform" || d.Type == "geometric" || d.Type == "pareto"
}

// Shared reports whether all players meet the same delay in every round.
func (d Delay) Shared() bool {
	switch {
	case d.Type == "replay":
		return !slices.ContainsFunc(d.Values, func(row []float64) bool { return !slices.Equal(row, d.Values[0]) })
	case d.Type == "uniform" && d.Min == d.Max:
		return true
	default:
		return d.Synchronous || !d.Random()
	}
}
