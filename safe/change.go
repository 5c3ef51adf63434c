package safe

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
)

// With returns the plan with the set, the bounds and margins of the limits, and the
// longest step of another configuration. It keeps its units and its place in a fleet,
// so its members can [Member.Adopt] what those of p have learned.
func (p *Plan) With(c Config) (*Plan, error) {
	if err := checkSet(c.Set, p.size); err != nil {
		return nil, param.At("set", err)
	}
	if c.Limits.Sensors() != len(p.units) {
		return nil, param.Errorf("limits", "has %d readings; give %d, as before", c.Limits.Sensors(), len(p.units))
	}
	d, err := c.Limits.check(p.size)
	if err != nil {
		return nil, param.At("limits", err)
	}
	q := *p
	q.prior = new(*p.prior)
	if q.maxStep, err = bounds.Steps(c.MaxStep, p.size); err != nil {
		return nil, err
	}
	if q.space, err = p.space.Within(c.Set); err != nil {
		return nil, param.Errorf("set", "for limits.baseline: %w", err)
	}
	q.fleet.Prior = q.prior
	return &q, param.At("limits", q.bound(d))
}

// Adopt makes a new member carry on from another, whose plan is one that its own came
// from by [Plan.With].
func (m *Member) Adopt(old *Member) error {
	var c state.Codec
	old.state(&c)
	fields, err := c.Fields()
	if err != nil {
		return err
	}
	for name := range fields {
		if strings.HasSuffix(name, "projection") { // which starts from rows that have changed
			delete(fields, name)
		}
	}
	reader := state.Reader(fields, true)
	m.state(reader)
	m.steered = true
	return reader.Err()
}

// Margins returns, for limits declared with a margin, the least slack that the baseline
// has to other bounds on each reading. It goes by that margin and, while the limits
// seem linear and constant, by what has been learned.
func (m *Member) Margins(upper, lower []float64) ([]float64, error) {
	p, next := m.plan, declaration{}
	if err := next.checkBounds(Limits{Upper: upper, Lower: lower}); err != nil {
		return nil, err
	}
	margins := make([]float64, len(p.units))
	for k, unit := range p.units {
		margins[k] = math.MaxFloat64
		for sign, key := range map[float64]string{1: "upper.", -1: "lower."} {
			bound := next.bound(k, sign)
			if math.IsInf(bound, 1) {
				continue
			}
			slack := bound - p.declared.bound(k, sign) + p.declared.margin[k]
			if e := &m.model.Linear.Estimate; m.model.Holds() && e.Trusted() {
				l := limit.Limit{Sensor: k, Sign: sign, Bound: (bound - sign*p.references[k]) / unit}
				slack = max(slack, unit*p.prior.Slack(l, e.Rows, e.BaseWidth(p.prior))/2) // half, for drift yet unseen
			}
			if !(slack > 0) {
				return nil, param.Errorf(key+strconv.Itoa(k), "the baseline is not known to keep a limit of %v; give a margin too, if it does", sign*bound)
			}
			margins[k] = min(margins[k], slack)
		}
		if margins[k] == math.MaxFloat64 {
			margins[k] = p.declared.margin[k]
		}
	}
	return margins, nil
}

// Recall learns from a log of actions and their readings, in order of time, as many
// of each. The log may be old, so the member waits for a fresh reading before it acts
// on it. After an error the member is unchanged.
func (m *Member) Recall(actions, readings [][]float64) error {
	for i, action := range actions {
		if err := cmp.Or(checkVector("action", action, m.plan.size), checkReadings(readings[i], m.plan.prior.Rows)); err != nil {
			return fmt.Errorf("sample %d: %w", i, err)
		}
	}
	m.model.Expire(m.gossip.Round())
	for i, action := range actions {
		m.sample(action, readings[i])
		m.model.Recall(m.gossip.Round(), m.z, m.y)
		m.method.digest()
		m.gossip.Pace.Largest = max(m.gossip.Pace.Largest, min(kernel.Norm(m.z), m.plan.prior.Radius))
	}
	m.model.Expire(m.gossip.Round())
	return nil
}

// Interrupt tells the member that the plant has gone on without it, for it knows not
// how long. If its limits are known to move, it returns to its baseline until a fresh
// reading says where they now stand.
func (m *Member) Interrupt() {
	if !m.model.Holds() {
		m.model.Expire(m.gossip.Round())
	}
}
