package safe

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/param"
)

// With returns the plan with the set, the bounds and margins of the limits, and the
// longest step of another configuration. It keeps its units and its place in a fleet,
// so its members can [Member.Adopt] what those of p have learned. The result does not
// depend on any calls of With that led to p.
func (p *Plan) With(c Config) (*Plan, error) {
	if err := checkSet(c.Set, p.size); err != nil {
		return nil, param.At("set", err)
	}
	if c.Limits.Sensors() != p.sensors() {
		return nil, param.Errorf("limits", "has %d readings; give %d, as before", c.Limits.Sensors(), p.sensors())
	} else if p.profile != nil {
		return NewPlan(c)
	}
	d, err := c.Limits.check(p.size)
	if err != nil {
		return nil, param.At("limits", err)
	}
	return p.with(c, d)
}

func (p *Plan) with(c Config, d declaration) (_ *Plan, err error) {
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
func (m *Member) Adopt(old *Member) error { return adopt(m.role, old.role) }

func adopt(m, old role) error {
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
	fields["steered"] = binary.LittleEndian.AppendUint64(nil, 1) // the point may lie outside the new sets
	reader := state.Reader(fields, true)
	m.state(reader)
	return reader.Err()
}

// Margins returns, for limits declared with a margin, the least slack that the baseline
// has to other bounds on each reading. It goes by that margin and, while the limits
// seem linear and constant, by what has been learned.
func (m *Member) Margins(upper, lower []float64) ([]float64, error) {
	p, next := m.plan, declaration{}
	if err := next.checkBounds(Limits{Upper: upper, Lower: lower}); err != nil {
		return nil, err
	} else if len(next.upper) != len(p.declared.margin) {
		return nil, param.Errorf("margin", "was declared for %d readings, not %d", len(p.declared.margin), len(next.upper))
	}
	margins := make([]float64, p.sensors())
	for k := range margins {
		margins[k] = math.MaxFloat64
		for sign, key := range map[float64]string{1: "upper.", -1: "lower."} {
			bound := next.bound(k, sign)
			if math.IsInf(bound, 1) {
				continue
			}
			slack := max(bound-p.declared.bound(k, sign)+p.declared.margin[k], m.role.learnedSlack(k, sign, bound))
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
