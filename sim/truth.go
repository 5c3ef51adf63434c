package sim

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
)

// A truth is one agent's limits as they are declared, beside what only the simulator
// knows of them.
type truth struct {
	limits safe.Limits // as declared
	matrix [][]float64 // nil if the limits have readings in its place
	offset []float64

	// The rest have been checked, and have an entry for each coordinate or sensor.
	baseline         []float64
	lower, upper     []float64
	noise, trueNoise []float64
	margin           []float64 // nil if none is declared
}

// newTruth checks limits on an action of a size. They have so many readings, or else a
// matrix, or neither for a member that has no sensor.
func newTruth(own OwnLimits, readings, size int) (t *truth, err error) {
	l, n, given := own.Limits, len(own.Matrix), "the matrix has %d rows"
	t = &truth{limits: l, matrix: own.Matrix, offset: own.Offset}
	if readings > 0 {
		n, given = readings, "there are %d readings"
	}
	switch {
	case readings > 0 && own.Matrix != nil:
		return nil, param.Errorf("readings", "give either readings or a matrix, not both")
	case own.Matrix == nil && own.Offset != nil:
		return nil, param.Errorf("offset", "goes with a matrix; remove it, and add it in the readings")
	case n == 0 && l.Sensors() > 0:
		return nil, param.Errorf("matrix", "missing; give the truth as a row for each limit, or as readings")
	case n > 0 && l.Sensors() == 0:
		return nil, param.Errorf("upper", "missing; give the bound of each limit, here or in lower")
	case l.BaselineReadings != nil:
		return nil, param.Errorf("baseline_readings", "in a simulation these follow from the truth; remove them")
	}
	for k, list := range [...][]float64{l.Upper, l.Lower, own.Offset} {
		if list != nil && len(list) != n {
			return nil, param.Errorf([...]string{"upper", "lower", "offset"}[k], "has %d entries, but "+given, len(list), n)
		}
	}
	if t.baseline, err = l.Baseline.Expand("baseline", size, param.Finite); err != nil || n == 0 {
		return t, err
	}
	t.bound(l)
	if t.noise, err = each("noise", l.Noise, l.Noises, n, param.NonNegative); err != nil {
		return nil, err
	}
	if t.trueNoise = t.noise; own.TrueNoise != nil || own.TrueNoises != nil {
		t.trueNoise, err = each("true_noise", *cmp.Or(own.TrueNoise, new(0.0)), own.TrueNoises, n, param.NonNegative)
	}
	if err == nil && (l.Margin != 0 || l.Margins != nil) {
		t.margin, err = each("margin", l.Margin, l.Margins, n, param.Positive)
	}
	return t, cmp.Or(err, param.Finite.Check("offset", own.Offset...))
}

// bound gives each reading both its limits, of which either may be infinite.
func (t *truth) bound(l safe.Limits) {
	t.lower, t.upper = slices.Repeat([]float64{math.Inf(-1)}, l.Sensors()), slices.Repeat([]float64{math.Inf(1)}, l.Sensors())
	copy(t.lower, l.Lower)
	copy(t.upper, l.Upper)
}

// each gives each of n sensors its entry of a setting.
func each(key string, all float64, list []float64, n int, bound param.Bound) ([]float64, error) {
	switch {
	case list == nil:
		return slices.Repeat([]float64{all}, n), bound.Check(key, all)
	case len(list) == 0:
		return param.Vector{}.Expand(key, n, bound)
	}
	return param.List(list...).Expand(key, n, bound)
}

func (t *truth) sensors() int { return len(t.upper) }

// slack returns the room that a value of reading k leaves. One that is undefined has none.
func (t *truth) slack(k int, y float64) float64 {
	if slack := min(t.upper[k]-y, y-t.lower[k]); !math.IsNaN(slack) {
		return slack
	}
	return math.Inf(-1)
}

// tellMatrix checks the declaration against the matrix, and returns it completed. Unless
// exact is false or it has a margin, that is with the baseline's readings.
func (t *truth) tellMatrix(exact bool) (safe.Limits, error) {
	l, readings := t.limits, make([]float64, t.sensors())
	copy(readings, t.offset)
	for k, row := range t.matrix {
		key := "matrix." + strconv.Itoa(k)
		if len(row) != len(t.baseline) {
			return l, param.Errorf(key, "row %d has %d entries, but size is %d", k, len(row), len(t.baseline))
		}
		if err := param.Finite.Check(key, row...); err != nil {
			return l, err
		}
		readings[k] += floats.Dot(row, t.baseline)
	}
	if err := t.boundRows(&l); err != nil {
		return l, err
	}
	return t.tell(l, exact, func(k int) tightest { return tightest{readings[k], -1} })
}

// rounding is the share by which a row may pass its bound through the rounding of its
// digits. That raises the bound.
const rounding = 1e-6

// boundRows refuses a row of the matrix that is steeper than l declares. It leaves bounds
// that are malformed to the plan.
func (t *truth) boundRows(l *safe.Limits) error {
	l.RowNorms, l.Slopes = slices.Clone(l.RowNorms), slices.Clone(l.Slopes)
	longest := l.RowNorm
	for k, row := range t.matrix {
		key := "matrix." + strconv.Itoa(k)
		if k < len(l.Slopes) && len(l.Slopes[k]) == len(row) {
			l.Slopes[k] = slices.Clone(l.Slopes[k])
			for j, bound := range l.Slopes[k] {
				if bound >= 0 && math.Abs(row[j]) > bound*(1+rounding) {
					return param.Errorf(key, "row %d has the slope %v in coordinate %d, above its bound of %v; raise that in slopes", k, row[j], j, bound)
				} else if bound > 0 {
					l.Slopes[k][j] = max(bound, math.Abs(row[j]))
				}
			}
		}
		bound, raised, length := l.RowNorm, &longest, floats.Norm(row, 2)
		if len(l.RowNorms) == len(t.matrix) {
			bound, raised = l.RowNorms[k], &l.RowNorms[k]
		}
		if bound > 0 && length > bound*(1+rounding) {
			return param.Errorf(key, "row %d has length %.7g, above the row_norm of %v; raise row_norm", k, length, bound)
		} else if bound > 0 {
			*raised = max(*raised, length)
		}
	}
	l.RowNorm = longest
	return nil
}

// A tightest is the baseline's reading where it has the least slack.
type tightest struct {
	reading float64
	round   int // −1 if it is the same in all
}

// tell completes l from the baseline's tightest readings: with those, if they are exact,
// or else with their slack as the margin. It refuses a declared margin that is untrue.
func (t *truth) tell(l safe.Limits, exact bool, at func(k int) tightest) (safe.Limits, error) {
	readings, slacks := make([]float64, t.sensors()), make([]float64, t.sensors())
	for k := range readings {
		worst, when := at(k), ""
		if worst.round >= 0 {
			when = " in round " + strconv.Itoa(worst.round)
		}
		readings[k], slacks[k] = worst.reading, t.slack(k, worst.reading)
		switch row := strconv.Itoa(k); {
		case !(t.lower[k] < t.upper[k]): // the plan says why
			slacks[k] = 1
		case math.IsNaN(worst.reading - worst.reading):
			return l, param.Errorf("readings."+row, "is %v at the baseline%s", worst.reading, when)
		case worst.reading >= t.upper[k]:
			return l, param.Errorf("upper."+row, unsafeBaseline, k, worst.reading, when, t.upper[k])
		case worst.reading <= t.lower[k]:
			return l, param.Errorf("lower."+row, unsafeBaseline, k, worst.reading, when, t.lower[k])
		case t.margin != nil && slacks[k] < t.margin[k]*(1-1e-12):
			return l, param.Errorf("margin", "the baseline's slack in row %d is only %v%s; give no more than that", k, slacks[k], when)
		case math.IsInf(slacks[k], 1): // a reading with no limit
			slacks[k] = 1
		}
	}
	switch {
	case t.margin != nil || t.sensors() == 0:
	case exact:
		l.BaselineReadings = readings
	default:
		l.Margins = slacks
	}
	return l, nil
}

const unsafeBaseline = "the baseline is not strictly safe: row %d reads %v there%s, and its limit is %v"

// halfspaces returns the matrix's limits as rows·x ≤ upper.
func (t *truth) halfspaces() (rows [][]float64, upper []float64) {
	for k, row := range t.matrix {
		offset := 0.0
		if t.offset != nil {
			offset = t.offset[k]
		}
		if !math.IsInf(t.upper[k], 1) {
			rows, upper = append(rows, row), append(upper, t.upper[k]-offset)
		}
		if !math.IsInf(t.lower[k], -1) {
			rows, upper = append(rows, floats.ScaleTo(make([]float64, len(row)), -1, row)), append(upper, offset-t.lower[k])
		}
	}
	return rows, upper
}
