package sim

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// A Fleet is agents who minimise the sum of their losses while their readings stay
// within Limits.Lower and Limits.Upper. It holds both what they know and the truth.
type Fleet struct {
	Loss  loss.Loss
	Graph *network.Graph // nil for a lone agent
	Links Links
	Set   set.Set // what the agents know to hold besides the limits, or nil

	// Limits is what the agents are told. Unless it has a margin, they are told the
	// baseline's true readings too or, if those drift, its least slack in the run.
	Limits  safe.Limits
	MaxStep param.Vector // if given, the most that each coordinate may move in a round

	// The truth, which only the simulator sees. The readings of an action x are
	// Matrix·x + Offset, or else those of Readings.
	Matrix     [][]float64
	Offset     []float64 // nil for zeros
	Readings   *Readings
	TrueNoise  *float64  // nil for the declared noise
	TrueNoises []float64 // in its place, one for each reading
	// Distort, if not nil, changes the true readings of the action x in round t, as a
	// fault would. It is called concurrently. Violations then count against the
	// distorted readings, and regret still against the optimum without it.
	Distort func(readings, x []float64, t int)
}

// Links says what happens to the messages between neighbours, on each edge and in
// each direction independently. The zero Links delivers all of them on time.
type Links struct {
	Delay     feedback.Delay `json:"delay,omitzero" doc:"by how many rounds messages are late"`
	Loss      float64        `json:"loss,omitempty" doc:"the chance that a message never arrives"`
	Duplicate float64        `json:"duplicate,omitempty" doc:"the chance that a message arrives twice"`
}

// IsZero reports whether nothing is said of the links.
func (l Links) IsZero() bool { return l.Delay.Type == "" && l.Loss == 0 && l.Duplicate == 0 }

func (l Links) model() feedback.Model {
	return feedback.Model{Delay: l.Delay, Loss: l.Loss, Duplicate: l.Duplicate}
}

// Plan checks the fleet, and returns what its members know. Errors are
// [param.Error]s whose keys are those of a scenario.
func (f *Fleet) Plan(learner safe.Learner, cfg Config) (*safe.Plan, error) {
	_, plan, err := f.plan(learner, cfg)
	return plan, err
}

func (f *Fleet) plan(learner safe.Learner, cfg Config) (*fleetTruth, *safe.Plan, error) {
	if err := cfg.Check(); err != nil {
		return nil, nil, err
	}
	if cfg.Feedback.Kind == feedback.Payoff {
		return nil, nil, param.Errorf("feedback.kind", "a fleet learns from gradients; remove this")
	}
	t, err := f.truth(cfg.Rounds)
	if err != nil {
		return nil, nil, param.At("fleet", err)
	}
	plan, err := safe.NewPlan(safe.Config{
		Size: f.Loss.Size(), Set: f.Set, Limits: t.told, MaxStep: f.MaxStep, Learner: learner, Graph: f.Graph,
		Seed: cfg.Seed, Rounds: cfg.Rounds, NonConvex: !loss.Convex(f.Loss),
	})
	if e, ok := errors.AsType[*param.Error](err); ok && !strings.HasPrefix(e.Key, "learner") && e.Key != "rounds" {
		err = param.At("fleet", err)
	}
	return t, plan, err
}

// A fleetTruth is a fleet that has been checked.
type fleetTruth struct {
	*truth
	fleet  *Fleet
	told   safe.Limits
	gauges *gauges // nil for a matrix
}

// truth checks the declaration against the truth of so many rounds, and completes it.
func (f *Fleet) truth(rounds int) (*fleetTruth, error) {
	if f == nil || f.Loss == nil {
		return nil, param.Errorf("loss", "missing")
	}
	agents := 1
	if f.Graph != nil {
		agents = f.Graph.Agents()
	}
	if agents != f.Loss.Agents() {
		return nil, param.Errorf("agents", "the graph has %d agents, but the loss has %d", agents, f.Loss.Agents())
	}
	if f.Loss.Size() < 1 {
		return nil, param.Errorf("size", "must be 1 or more, not %d", f.Loss.Size())
	}
	if err := f.Links.model().Check(); err != nil {
		return nil, param.At("links", err)
	}
	t := &fleetTruth{fleet: f}
	return t, param.At("limits", t.checkLimits(rounds))
}

func (t *fleetTruth) checkLimits(rounds int) (err error) {
	f, readings := t.fleet, 0
	size, r := f.Loss.Size(), f.Readings
	switch {
	case r == nil && len(f.Matrix) == 0:
		return param.Errorf("matrix", "missing; give the truth as a row for each limit, or as readings")
	case r == nil:
	case r.read == nil:
		return param.Errorf("readings", "has no function; make it with ReadingsOf or ParseReadings")
	case r.forms != nil && r.size != size:
		return param.Errorf("readings", "are of an action of size %d, but size is %d", r.size, size)
	default:
		readings = cmp.Or(r.Len(), f.Limits.Sensors(), 1)
	}
	own := OwnLimits{Limits: f.Limits, Matrix: f.Matrix, Offset: f.Offset, TrueNoise: f.TrueNoise, TrueNoises: f.TrueNoises}
	if t.truth, err = newTruth(own, readings, size); err != nil {
		return err
	}
	if r == nil {
		t.told, err = t.tellMatrix(true)
		return err
	}
	if r.forms == nil {
		r = r.differenced(readings, size, t.region().Radius)
	}
	list := make([]gauge, readings)
	for k := range list {
		list[k] = gauge{truth: t.truth, k: k, form: k, key: "limits"}
	}
	t.gauges = newGauges(r, list, t.baseline, rounds)
	found := t.gauges.tightest()
	t.told, err = t.tell(f.Limits, !r.varies, func(k int) tightest { return found[k] })
	return err
}

// Region returns the true safe set, for [solve.NewOptimizer]. Limits that have readings are
// no part of it; see [Fleet.Slack] and [Fleet.Optimum].
func (f *Fleet) Region() (solve.Region, error) {
	t, err := f.truth(1)
	if err != nil {
		return solve.Region{}, param.At("fleet", err)
	}
	return t.region(), nil
}

func (t *fleetTruth) region() solve.Region {
	r := solve.Region{Known: t.fleet.Set, Inside: t.baseline, Radius: t.limits.Radius}
	if r.Matrix, r.Upper = t.halfspaces(); r.Radius == 0 && r.Known != nil {
		r.Radius = r.Known.Diameter()
	}
	return r
}

// Slack returns the room that the action x leaves to the limits on each reading in a round.
// The fleet must be one that has a [Fleet.Plan].
func (f *Fleet) Slack(x []float64, round int) []float64 {
	slack := make([]float64, f.Limits.Sensors())
	if f.Readings != nil {
		f.Readings.read(slack, x, round)
	} else {
		linear(slices.Concat(f.Matrix...), f.Offset)(slack, x, 0, round)
	}
	var t truth
	t.bound(f.Limits)
	for k, y := range slack {
		slack[k] = t.slack(k, y)
	}
	return slack
}

// sensor returns the true readings of the fleet's agents.
func (t *fleetTruth) sensor() sensor {
	f, read := t.fleet, linear(slices.Concat(t.matrix...), t.offset)
	if f.Readings != nil {
		read = func(y, x []float64, _, round int) { f.Readings.read(y, x, round) }
	}
	if f.Distort == nil {
		return read
	}
	return func(y, x []float64, agent, round int) {
		read(y, x, agent, round)
		f.Distort(y, x, round)
	}
}
