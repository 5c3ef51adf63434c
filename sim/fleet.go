package sim

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// A Fleet is agents who minimise the sum of their losses under the limits
// Matrix·x + Offset ≤ Limits.Upper. It holds both what they know and the truth.
type Fleet struct {
	Loss  loss.Loss
	Graph *network.Graph // nil for a lone agent
	Links Links
	Set   set.Set // what the agents know to hold besides the limits, or nil

	// Limits is what the agents are told. Unless it has a Margin, they are told the
	// baseline's true readings too.
	Limits safe.Limits

	// The truth, which only the simulator sees.
	Matrix    [][]float64
	Offset    []float64 // nil for zeros
	TrueNoise *float64  // nil for the declared noise
	// Distort, if not nil, changes the true readings of the action x in round t, to
	// try out limits that bend, drift or are steeper than declared. It is called
	// concurrently. Violations then count against the distorted readings, and regret
	// still against the optimum under Matrix.
	Distort func(readings, x []float64, t int)
}

// Links says what happens to the messages between neighbours, on each edge and in
// each direction independently. The zero Links delivers all of them on time.
type Links struct {
	Delay     feedback.Delay `json:"delay,omitzero" doc:"by how many rounds messages are late"`
	Loss      float64        `json:"loss,omitempty" doc:"the chance that a message never arrives"`
	Duplicate float64        `json:"duplicate,omitempty" doc:"the chance that a message arrives twice"`
}

func (l Links) model() feedback.Model {
	return feedback.Model{Delay: l.Delay, Loss: l.Loss, Duplicate: l.Duplicate}
}

// Plan checks the fleet, and returns what its members know. Errors are
// [param.Error]s whose keys are those of a scenario.
func (f *Fleet) Plan(learner safe.Learner, cfg Config) (*safe.Plan, error) {
	if err := cfg.Check(); err != nil {
		return nil, err
	}
	if cfg.Feedback.Kind == feedback.Payoff {
		return nil, param.Errorf("feedback.kind", "a fleet learns from gradients; remove this")
	}
	limits, err := f.told()
	if err != nil {
		return nil, param.At("fleet", err)
	}
	plan, err := safe.NewPlan(safe.Config{
		Size: f.Loss.Size(), Set: f.Set, Limits: limits, Learner: learner, Graph: f.Graph,
		Seed: cfg.Seed, Rounds: cfg.Rounds, NonConvex: !loss.Convex(f.Loss),
	})
	if e, ok := errors.AsType[*param.Error](err); ok && !strings.HasPrefix(e.Key, "learner") && e.Key != "rounds" {
		err = param.At("fleet", err)
	}
	return plan, err
}

// told checks the declaration against the truth, and completes it.
func (f *Fleet) told() (safe.Limits, error) {
	if f == nil || f.Loss == nil {
		return safe.Limits{}, param.Errorf("loss", "missing")
	}
	agents := 1
	if f.Graph != nil {
		agents = f.Graph.Agents()
	}
	if agents != f.Loss.Agents() {
		return f.Limits, param.Errorf("agents", "the graph has %d agents, but the loss has %d", agents, f.Loss.Agents())
	}
	if f.Loss.Size() < 1 {
		return f.Limits, param.Errorf("size", "must be 1 or more, not %d", f.Loss.Size())
	}
	if err := f.Links.model().Check(); err != nil {
		return f.Limits, param.At("links", err)
	}
	limits, err := f.toldLimits(f.Loss.Size())
	return limits, param.At("limits", err)
}

func (f *Fleet) toldLimits(size int) (safe.Limits, error) {
	l, rows := f.Limits, len(f.Matrix)
	baseline, err := l.Baseline.Expand("baseline", size, param.Finite)
	switch {
	case err != nil:
		return l, err
	case len(l.Upper) != rows:
		return l, param.Errorf("upper", "has %d entries, but the matrix has %d rows", len(l.Upper), rows)
	case f.Offset != nil && len(f.Offset) != rows:
		return l, param.Errorf("offset", "has %d entries, but the matrix has %d rows", len(f.Offset), rows)
	case l.BaselineReadings != nil:
		return l, param.Errorf("baseline_readings", "in a simulation these follow from the matrix; remove them")
	}
	if err := cmp.Or(
		param.Finite.Check("offset", f.Offset...), param.Positive.Check("row_norm", l.RowNorm),
		param.NonNegative.Check("noise", l.Noise), param.NonNegative.Check("true_noise", f.noise()),
	); err != nil {
		return l, err
	}
	readings, longest := make([]float64, rows), l.RowNorm
	copy(readings, f.Offset)
	for k, row := range f.Matrix {
		key := "matrix." + strconv.Itoa(k)
		if len(row) != size {
			return l, param.Errorf(key, "row %d has %d entries, but size is %d", k, len(row), size)
		}
		if err := param.Finite.Check(key, row...); err != nil {
			return l, err
		}
		// A row that is too long only by the rounding of its digits raises row_norm.
		length := floats.Norm(row, 2)
		if longest = max(longest, length); length > l.RowNorm*(1+1e-6) {
			return l, param.Errorf(key, "row %d has length %.7g, above the row_norm of %v; raise row_norm", k, length, l.RowNorm)
		}
		readings[k] += floats.Dot(row, baseline)
		if slack := l.Upper[k] - readings[k]; l.Margin > 0 && slack < l.Margin*(1-1e-12) {
			return l, param.Errorf("margin", "the baseline's slack in row %d is only %v", k, slack)
		}
	}
	l.RowNorm = longest
	if l.Margin == 0 {
		l.BaselineReadings = readings
	}
	return l, nil
}

func (f *Fleet) noise() float64 {
	if f.TrueNoise != nil {
		return *f.TrueNoise
	}
	return f.Limits.Noise
}

// Region returns the true safe set, for [solve.NewOptimizer].
func (f *Fleet) Region() (solve.Region, error) {
	limits, err := f.told()
	if err != nil {
		return solve.Region{}, param.At("fleet", err)
	}
	r := solve.Region{Matrix: f.Matrix, Upper: slices.Clone(limits.Upper), Known: f.Set, Radius: limits.Radius}
	if f.Offset != nil {
		floats.Sub(r.Upper, f.Offset)
	}
	if r.Radius == 0 && f.Set != nil {
		r.Radius = f.Set.Diameter()
	}
	r.Inside, err = limits.Baseline.Expand("baseline", f.Loss.Size(), param.Finite)
	return r, err
}
