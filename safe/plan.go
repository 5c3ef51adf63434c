package safe

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"sync"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/consensus"
	"github.com/tatonne/tatonne/internal/agent/filter"
	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// The methods of a fleet.
const (
	// Adaptive keeps estimating the limits as it plays, and has no settings.
	Adaptive = "adaptive"
	// OGD is the safe distributed online gradient descent of Chang, Chaudhary,
	// Kalathil and Shahrampour (2023): explore, agree on an estimate, descend.
	OGD = "safe-ogd"
)

// A Learner describes a method and its settings.
type Learner struct {
	Method  string      `json:"method,omitempty" enum:"adaptive,safe-ogd" doc:"adaptive by default"`
	Explore int         `json:"explore,omitempty" doc:"for safe-ogd: the rounds of exploration; rounds^(2/3) by default"`
	Step    *learn.Step `json:"step,omitempty" doc:"for safe-ogd; by default scaled to the gradients and the rounds"`
}

// Config is what a fleet knows in advance.
type Config struct {
	Size    int     // the coordinates of an action
	Set     set.Set // what is known to hold besides the limits, or nil
	Limits  Limits
	Learner Learner
	Graph   *network.Graph // nil for a fleet of one
	Seed    uint64

	// Shared makes the plan that of one member of a shared plant. Each has its own size,
	// set, loss and limits, and every reading may depend on every member's action.
	// Sensors, if not nil, lists all members that have any, so that play can begin before
	// the others are heard from.
	Shared  bool
	Sensors []int

	// MaxStep, if given, is the most that each coordinate may move in a round.
	MaxStep param.Vector

	// Only [OGD] needs these, for its default settings.
	Rounds    int
	NonConvex bool
}

// A Plan is a checked [Config]. It never changes, so members may share it.
type Plan struct {
	size      int // of an action
	declared  declaration
	maxStep   []float64 // or nil
	radius    float64
	extent    set.Set // the known set, or the ball of the radius if that is smaller
	learner   Learner
	seed      uint64
	nonConvex bool

	// A model works with the points of the space, and with readings less their
	// references, over their units.
	space             *filter.Space
	references, units []float64
	prior             *limit.Prior
	fleet             consensus.Fleet

	// Of a member of a shared plant, which has none of those.
	profile      []byte
	known        set.Set
	sensorOwners []int

	center []float64 // of the first probes, each coordinate of which is unit from it
	unit   float64
}

// NewPlan checks a configuration. Its errors are [param.Error]s, with keys under
// size, set, limits, max_step, learner and rounds.
func NewPlan(c Config) (p *Plan, err error) {
	if c.Size < 1 || c.Size > param.MaxCoordinates {
		return nil, param.Errorf("size", "must be from 1 to %d, not %d", param.MaxCoordinates, c.Size)
	}
	if err := checkSet(c.Set, c.Size); err != nil {
		return nil, param.At("set", err)
	}
	if err := memory.Check("an estimate of the limits", MemberBytes(c.Size, c.Limits.Sensors(), 0)); err != nil {
		return nil, param.At("size", err)
	}
	if c.Graph == nil {
		if c.Graph, err = (network.Spec{}).Build(1); err != nil {
			return nil, err
		}
	}
	if c.Shared {
		return newSharedPlan(c)
	}
	d, err := c.Limits.check(c.Size)
	if err != nil {
		return nil, param.At("limits", err)
	}
	return newPlan(c, d, d.scale(c.Set))
}

// newPlan returns the plan of checked limits, whose points have the units of a scale.
func newPlan(c Config, d declaration, scale []float64) (p *Plan, err error) {
	p = &Plan{size: c.Size, seed: c.Seed, nonConvex: c.NonConvex}
	if p.maxStep, err = bounds.Steps(c.MaxStep, c.Size); err != nil {
		return nil, err
	}
	if p.space, err = filter.NewSpace(c.Set, d.baseline, scale); err != nil {
		return nil, param.At("limits.baseline", err)
	}
	single := param.Errorf("set", "holds a single point, which leaves nothing to learn")
	if p.space.Size() == 0 {
		return nil, single
	}
	if err := p.measure(d); err != nil {
		return nil, param.At("limits", err)
	} else if !(p.unit > 0) {
		return nil, single
	}
	if p.learner, err = c.Learner.withDefaults(c.Rounds, p.prior.Features); err != nil {
		return nil, err
	}
	if p.learner.Method == OGD {
		if p.prior.Drift != nil {
			return nil, param.Errorf("learner.method", "safe-ogd takes limits to be linear and constant; use adaptive with drift or curvature")
		}
		p.prior.Agreed, p.prior.Constant = true, true
	}
	p.prior.Agents = c.Graph.Agents()
	p.fleet = consensus.Fleet{Prior: p.prior, Graph: c.Graph, Center: p.center, Rounds: c.Rounds, Spectrum: sync.OnceValues(c.Graph.Spectrum)}
	p.fleet.Fingerprint, err = p.digest(c)
	return p, param.At("set", err)
}

// checkSet refuses a known set that is malformed or of another size.
func checkSet(known set.Set, size int) error {
	if known != nil && known.Size() != size {
		return fmt.Errorf("has %d coordinates, but size is %d", known.Size(), size)
	}
	switch s := known.(type) {
	case set.Box:
		// Unwrapped, since the error of a product names the family.
		return errors.Unwrap(set.Product{set.Boxes{Shape: set.Even(1, size), Lower: s.Lower, Upper: s.Upper}}.Check())
	case set.Ball:
		return cmp.Or(param.Finite.Check("center", s.Center...), param.Positive.Check("radius", s.Radius))
	case set.Simplex:
		return param.Positive.Check("total", s.Total)
	case set.Budget:
		return param.Positive.Check("total", s.Total)
	}
	return nil
}

func (l Learner) withDefaults(rounds, features int) (Learner, error) {
	l.Method = cmp.Or(l.Method, Adaptive)
	if err := param.OneOf("learner.method", l.Method, Adaptive, OGD); err != nil {
		return l, err
	}
	const untuned = "adaptive takes no settings; remove this, or use method: safe-ogd"
	switch {
	case l.Method == Adaptive && l.Step != nil:
		return l, param.Errorf("learner.step", untuned)
	case l.Method == Adaptive && l.Explore != 0:
		return l, param.Errorf("learner.explore", untuned)
	case l.Method == Adaptive:
		return l, nil
	case rounds < 1:
		return l, param.Errorf("rounds", "safe-ogd needs the number of rounds, 1 or more")
	case l.Explore < 0:
		return l, param.Errorf("learner.explore", "must be 1 or more, not %d", l.Explore)
	case l.Explore == 0:
		// With 12 probes for each feature, the least eigenvalue of a member's Gram
		// matrix reaches the half of its mean that the margin counts on.
		l.Explore = max(int(math.Round(math.Pow(float64(rounds), 2.0/3))), 12*features, features+limit.Freedom)
	}
	if l.Step == nil {
		return l, nil
	}
	l.Step = new(*l.Step)
	return l, param.At("learner.step", l.Step.Check())
}

// digest sums up what members must have in common. It takes the numbers as they
// were given, since computed ones may differ between processors.
func (p *Plan) digest(c Config) (uint64, error) {
	l, known := c.Limits, any(c.Set)
	if polytope, ok := c.Set.(*set.Polytope); ok {
		matrix, upper := polytope.Rows()
		known = append(slices.Clip(matrix), upper)
	}
	shared := []any{
		fmt.Sprintf("%T", c.Set), known, p.learner.Method, c.Learner.Step,
		nullable(l.Upper), p.declared.baseline, l.BaselineReadings, l.Margin, l.Radius, l.RowNorm, l.Noise, p.prior.Risk,
	}
	// These count only if given, so that other members keep their fingerprints.
	if p.declared.mixed || len(l.Lower) > 0 || l.Margins != nil || !l.Drift.IsZero() || !l.Curvature.IsZero() {
		shared = append(shared, l)
	}
	return fingerprint(shared, c.Graph)
}

func fingerprint(shared []any, graph *network.Graph) (uint64, error) {
	for i := range graph.Agents() {
		shared = append(shared, graph.Neighbours(i))
	}
	h := fnv.New64a()
	err := json.NewEncoder(h).Encode(shared)
	return h.Sum64(), err
}

func (p *Plan) sensors() int { return len(p.declared.upper) }

// Learner returns the method, with its defaults filled in.
func (p *Plan) Learner() Learner { return p.learner }

// Radius returns how far from the baseline members go at most.
func (p *Plan) Radius() float64 { return p.radius }

// Extent returns the known set, or the ball of that radius if it is smaller.
func (p *Plan) Extent() set.Set { return p.extent }

// MemberBytes estimates the memory of a member with actions of a size, and so many
// limits and neighbours.
func MemberBytes(size, limits int, neighbours float64) float64 {
	d, n := float64(size+1), float64(limits)
	return 4096 + limit.TrackerBytes(size, limits) + 8*(22*d*d+20*n*d+40*n+neighbours*(d+12))
}

// Member returns a new member, which is agent id of the graph.
func (p *Plan) Member(id int) (*Member, error) {
	if id < 0 || id >= p.fleet.Graph.Agents() {
		return nil, param.Errorf("id", "must be from 0 to %d, not %d", p.fleet.Graph.Agents()-1, id)
	}
	return newMember(p, id), nil
}
