package safe

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/consensus"
	"github.com/tatonne/tatonne/internal/agent/dispatch"
	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/numeric/cone"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A profile is what a member of a shared plant tells the others of its settings.
type profile struct {
	Limits  Limits    `json:"limits"`
	MaxStep []float64 `json:"max_step,omitempty"`

	// Its set lies within a box, and perhaps within Rows·x ≤ Bounds.
	Lower  []float64   `json:"lower"`
	Upper  []float64   `json:"upper"`
	Rows   [][]float64 `json:"rows,omitempty"`
	Bounds []float64   `json:"bounds,omitempty"`
}

// newSharedPlan returns the plan of one member of a shared plant.
func newSharedPlan(c Config) (p *Plan, err error) {
	p = &Plan{size: c.Size, seed: c.Seed, learner: Learner{Method: Adaptive}}
	switch {
	case c.Learner != Learner{} && c.Learner != p.learner:
		return nil, param.Errorf("learner.method", "a shared plant learns by adaptive, which has no settings")
	case c.Limits.Slopes != nil:
		return nil, param.Errorf("limits.slopes", "on a shared plant give row_norm, over the coordinates of all members")
	}
	if p.declared, err = c.Limits.checkShared(c.Size); err != nil {
		return nil, param.At("limits", err)
	}
	if p.maxStep, err = bounds.Steps(c.MaxStep, c.Size); err != nil {
		return nil, err
	}
	if _, err := cone.Localize(c.Set, p.declared.baseline); err != nil {
		return nil, param.At("limits.baseline", err)
	}
	if err := p.span(c.Set); err != nil {
		return nil, param.At("limits", err)
	}
	own := profile{Limits: c.Limits, MaxStep: p.maxStep}
	if err := own.outline(c.Set, p.declared.baseline, p.radius); err != nil {
		return nil, param.At("set", err)
	}
	if p.profile, err = json.Marshal(own); err != nil {
		return nil, err
	}
	p.known, p.sensorOwners = c.Set, slices.Clone(c.Sensors)
	p.fleet = consensus.Fleet{Prior: new(limit.Prior), Graph: c.Graph}
	if k := slices.IndexFunc(c.Sensors, func(id int) bool { return id < 0 || id >= c.Graph.Agents() }); k >= 0 {
		return nil, param.Errorf("fleet.sensors", "there is no member %d; they are numbered from 0 to %d", c.Sensors[k], c.Graph.Agents()-1)
	}
	p.fleet.Fingerprint, err = fingerprint([]any{"shared", c.Sensors}, c.Graph)
	return p, err
}

// checkShared is check for a member of a shared plant, which may have no sensor.
func (l Limits) checkShared(size int) (d declaration, err error) {
	if l.Sensors() > 0 {
		if d, err = l.check(size); err == nil {
			_, err = d.limits(d.references(), slices.Repeat([]float64{1}, l.Sensors()))
		}
		return d, err
	}
	if l.Margin != 0 || l.RowNorm != 0 || l.Noise != 0 || len(l.Margins)+len(l.RowNorms)+len(l.Noises)+len(l.BaselineReadings) > 0 {
		return d, param.Errorf("upper", "missing; give the bound of each limit, or for a member with no sensor only the baseline")
	}
	d.radius, d.risk = l.Radius, 1
	d.baseline, err = l.Baseline.Expand("baseline", size, param.Finite)
	return d, cmp.Or(err, param.NonNegative.Check("radius", l.Radius))
}

// outline describes a set, within a radius of the baseline. A ball gets the tangents
// along its axes and between each two, and its member rounds off what they leave.
func (p *profile) outline(known set.Set, baseline []float64, radius float64) (err error) {
	n := len(baseline)
	p.Lower, p.Upper = make([]float64, n), make([]float64, n)
	kernel.Affine(p.Lower, 1, baseline, -radius)
	kernel.Affine(p.Upper, 1, baseline, radius)
	switch s := known.(type) {
	case nil:
	case set.Box:
		kernel.Clip(p.Lower, p.Lower, s.Lower, s.Upper)
		kernel.Clip(p.Upper, p.Upper, s.Lower, s.Upper)
	case set.Ball:
		for j, center := range s.Center {
			p.Lower[j], p.Upper[j] = max(p.Lower[j], center-s.Radius), min(p.Upper[j], center+s.Radius)
			for signs := range 4 * j {
				row := make([]float64, n)
				row[j], row[signs/4] = float64(1-signs&2), float64(1-signs&1*2)
				p.Rows, p.Bounds = append(p.Rows, row), append(p.Bounds, kernel.Dot(row, s.Center)+math.Sqrt2*s.Radius)
			}
		}
	default:
		p.Rows, p.Bounds, err = constraint.DenseOf(known)
	}
	return err
}

// A roster holds each member's profile, which is empty if it has not been heard from.
type roster [][]byte

// A plant is the members of a roster as one agent.
type plant struct {
	config   Config
	declared declaration
	scale    []float64
	seats    []dispatch.Seat
}

var errProfile = errors.New("its settings cannot be read")

// join returns the plant of a roster.
func (r roster) join(seed uint64) (*plant, error) {
	p, d := new(plant), declaration{risk: 1, mixed: true}
	var profiles []profile
	var box set.Box
	var steps []float64
	for id, data := range r {
		var member profile
		seat := dispatch.Seat{Lo: len(d.baseline), First: len(d.upper)}
		if len(data) > 0 {
			if json.Unmarshal(data, &member) != nil || !member.fits() {
				return nil, fmt.Errorf("member %d: %w", id, errProfile)
			}
			own, err := member.Limits.checkShared(len(member.Lower))
			if err != nil {
				return nil, fmt.Errorf("member %d: %w", id, err)
			}
			d.extend(own)
			box.Lower, box.Upper = append(box.Lower, member.Lower...), append(box.Upper, member.Upper...)
			steps = append(steps, fill(member.MaxStep, len(member.Lower), math.MaxFloat64)...)
		}
		seat.Hi, seat.Last = len(d.baseline), len(d.upper)
		p.seats, profiles = append(p.seats, seat), append(profiles, member)
	}
	size := len(d.baseline)
	if err := memory.Check("the model of the plant", MemberBytes(size, len(d.upper), 0)); err != nil {
		return nil, err
	}
	p.declared, p.scale = d, ranges(slices.Repeat([]float64{math.Inf(1)}, size), box, 0)
	p.config = Config{Size: size, Set: box, Seed: seed, MaxStep: param.List(steps...)}
	var err error
	if p.config.Graph, err = (network.Spec{}).Build(1); err == nil && slices.ContainsFunc(profiles, func(p profile) bool { return p.Rows != nil }) {
		p.config.Set, err = p.product(box, profiles)
	}
	return p, err
}

func (p *profile) fits() bool {
	n := len(p.Lower)
	return n > 0 && len(p.Upper) == n && (p.MaxStep == nil || len(p.MaxStep) == n) && len(p.Rows) == len(p.Bounds) &&
		!slices.ContainsFunc(p.Rows, func(row []float64) bool { return len(row) != n })
}

// product returns the set of the whole plant, where some member's is not a box.
func (p *plant) product(box set.Box, profiles []profile) (set.Set, error) {
	matrix, upper, err := constraint.DenseOf(box)
	if err != nil {
		return nil, err
	}
	for id, member := range profiles {
		for _, row := range member.Rows {
			matrix = append(matrix, make([]float64, box.Size()))
			copy(matrix[len(matrix)-1][p.seats[id].Lo:], row)
		}
		upper = append(upper, member.Bounds...)
	}
	return set.NewPolytope(matrix, upper)
}

// extend adds a member's coordinates and sensors to a plant's. Exact readings of the
// baseline become margins. A plant always tracks its limits, since members that drop
// out look like drift, so bounds of 0 declare nothing.
func (d *declaration) extend(own declaration) {
	n := len(own.upper)
	d.baseline, d.risk = append(d.baseline, own.baseline...), min(d.risk, own.risk)
	d.upper, d.lower = append(d.upper, own.upper...), append(d.lower, own.lower...)
	d.noise, d.rowNorm = append(d.noise, own.noise...), append(d.rowNorm, own.rowNorm...)
	for k := range n {
		d.margin = append(d.margin, min(own.slack(k, 1), own.slack(k, -1), math.MaxFloat64))
	}
	if d.drift != nil || moves(own.drift) || moves(own.curvature) {
		before := len(d.upper) - n
		d.drift = slices.Concat(fill(d.drift, before, 0), fill(own.drift, n, 0))
		d.curvature = slices.Concat(fill(d.curvature, before, math.MaxFloat64), fill(own.curvature, n, math.MaxFloat64))
	}
}

// fill returns a list, or if that is nil so many times a value.
func fill(list []float64, n int, value float64) []float64 {
	if list == nil {
		return slices.Repeat([]float64{value}, n)
	}
	return list
}

// alike reports whether what was learned of one plant holds for another, which it does
// if they differ only in what [Plan.With] changes.
func (p *plant) alike(q *plant) bool {
	a, b := &p.declared, &q.declared
	return slices.Equal(p.seats, q.seats) && slices.Equal(a.baseline, b.baseline) && slices.Equal(a.noise, b.noise) &&
		slices.Equal(a.rowNorm, b.rowNorm) && slices.Equal(a.drift, b.drift) && slices.Equal(a.curvature, b.curvature)
}
