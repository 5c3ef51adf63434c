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

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/cone"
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

	// Only [OGD] needs these, for its default settings.
	Rounds    int
	NonConvex bool
}

// A Plan is a checked [Config]. It never changes, so members may share it.
type Plan struct {
	bounds
	learner     Learner
	graph       *network.Graph
	frame       *cone.Frame
	seed        uint64
	rounds      int
	nonConvex   bool
	fingerprint uint64
	spectrum    func() (least, greatest float64)

	size     int // of an action
	dim      int // of a point
	features int // dim, and one more for the intercept that a margin leaves unknown
	rows     int

	// Probes lie on the sphere of radius spread about center, which is inside both
	// the known set and the safe ball. Each coordinate of one is unit from center.
	center       []float64
	spread, unit float64
}

// NewPlan checks a configuration. Its errors are [param.Error]s, with keys under
// size, set, limits, learner and rounds.
func NewPlan(c Config) (*Plan, error) {
	if c.Size < 1 || c.Size > param.MaxCoordinates {
		return nil, param.Errorf("size", "must be from 1 to %d, not %d", param.MaxCoordinates, c.Size)
	}
	if err := checkSet(c.Set, c.Size); err != nil {
		return nil, param.At("set", err)
	}
	p := &Plan{graph: c.Graph, seed: c.Seed, rounds: c.Rounds, nonConvex: c.NonConvex, size: c.Size, rows: len(c.Limits.Upper)}
	err := memory.Check("an estimate of the limits", MemberBytes(p.size, p.rows, 0))
	if err != nil {
		return nil, param.At("size", err)
	}
	if p.bounds, err = c.Limits.check(c.Size, c.Set); err != nil {
		return nil, param.At("limits", err)
	}
	if p.frame, err = cone.NewFrame(c.Set, p.baseline); err != nil {
		return nil, param.At("limits.baseline", err)
	}
	p.dim = p.frame.Size()
	if p.placeProbes(); p.dim == 0 || !(p.unit > 0) {
		return nil, param.Errorf("set", "holds a single point, which leaves nothing to learn")
	}
	if p.features = p.dim; p.inexact {
		p.features++
	}
	if p.learner, err = c.Learner.withDefaults(c.Rounds, p.features); err != nil {
		return nil, err
	}
	if p.graph == nil {
		if p.graph, err = (network.Spec{}).Build(1); err != nil {
			return nil, err
		}
	}
	p.spectrum = sync.OnceValues(p.graph.Spectrum)
	p.fingerprint, err = p.digest(c)
	return p, param.At("set", err)
}

// checkSet refuses a known set that is malformed or of another size.
func checkSet(known set.Set, size int) error {
	if known != nil && known.Size() != size {
		return fmt.Errorf("has %d coordinates, but size is %d", known.Size(), size)
	}
	switch s := known.(type) {
	case nil, *set.Polytope:
		return nil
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
	return fmt.Errorf("must be a box, simplex, budget, ball or polytope, not a %T", known)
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
		l.Explore = max(int(math.Round(math.Pow(float64(rounds), 2.0/3))), 12*features, features+freedom)
	}
	if l.Step == nil {
		return l, nil
	}
	l.Step = new(*l.Step)
	return l, param.At("learner.step", l.Step.Check())
}

// placeProbes centres the probes on the baseline, unless that is so near the known
// set's edge that a centre further in gives twice the room.
func (p *Plan) placeProbes() {
	p.center = make([]float64, p.dim)
	p.spread = min(p.ball, p.frame.Room(p.center))
	if inner, room := p.frame.Inner(); p.spread < p.ball {
		if scale := min(1, p.ball/(floats.Norm(inner, 2)+room)); scale*room > 2*p.spread {
			floats.ScaleTo(p.center, scale, inner)
			p.spread = scale * room
		}
	}
	p.unit = p.spread / math.Sqrt(float64(p.dim))
}

// digest sums up what members must have in common. It takes the numbers as they
// were given, since computed ones may differ between processors.
func (p *Plan) digest(c Config) (uint64, error) {
	h, l, known := fnv.New64a(), c.Limits, any(c.Set)
	if polytope, ok := c.Set.(*set.Polytope); ok {
		matrix, upper := polytope.Rows()
		known = append(slices.Clip(matrix), upper)
	}
	shared := []any{
		fmt.Sprintf("%T", c.Set), known, p.learner.Method, c.Learner.Step,
		l.Upper, p.baseline, l.BaselineReadings, l.Margin, l.Radius, l.RowNorm, l.Noise, p.risk,
	}
	for i := range p.graph.Agents() {
		shared = append(shared, p.graph.Neighbours(i))
	}
	err := json.NewEncoder(h).Encode(shared)
	return h.Sum64(), err
}

// Learner returns the method, with its defaults filled in.
func (p *Plan) Learner() Learner { return p.learner }

// Radius returns how far from the baseline members go at most.
func (p *Plan) Radius() float64 { return p.radius }

// MemberBytes estimates the memory of a member with actions of a size, and so many
// limits and neighbours.
func MemberBytes(size, limits int, neighbours float64) float64 {
	d, n := float64(size+1), float64(limits)
	return 4096 + 8*(20*d*d+16*n*d+(3*windows+12)*n+neighbours*(d+12))
}

// Member returns a new member, which is agent id of the graph.
func (p *Plan) Member(id int) (*Member, error) {
	if id < 0 || id >= p.graph.Agents() {
		return nil, param.Errorf("id", "must be from 0 to %d, not %d", p.graph.Agents()-1, id)
	}
	return newMember(p, id), nil
}
