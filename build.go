package tatonne

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"reflect"
	"slices"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/pipeline"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// An Option gives an agent code of your own, which a [Config] cannot describe and a
// snapshot cannot hold. Pass [Restore] the options that [New] got.
type Option func(*own)

type own struct {
	set    set.Set
	method learn.Method
}

func (o own) given() bool { return o.set != nil || o.method != nil }

// WithSet makes an agent act within s, in place of [Config.Set].
func WithSet(s set.Set) Option { return func(o *own) { o.set = s } }

// WithMethod makes an agent learn by m, in place of [Config.Learner]. Its learner
// always climbs: the agent negates the feedback of an objective to minimise. Unless
// that learner is [learn.Stateful], a restored agent starts a new one at its last point.
func WithMethod(m learn.Method) Option { return func(o *own) { o.method = m } }

// New returns an agent that has not played yet. Its errors are [param.Error]s,
// which name the setting at fault.
func New(c Config, options ...Option) (*Agent, error) {
	return NewContext(context.Background(), c, options...)
}

// NewContext is like [New], but gives up on a large polytope when ctx ends.
func NewContext(ctx context.Context, c Config, options ...Option) (*Agent, error) {
	s, err := build(ctx, c, nil, gather(options))
	if err != nil {
		return nil, err
	}
	return s.share().start()
}

func gather(options []Option) (o own) {
	for _, option := range options {
		option(&o)
	}
	return o
}

// build checks a description. If the agent has had an earlier plan, it goes on learning
// its limits in the units of that.
func build(ctx context.Context, c Config, earlier *safe.Plan, o own) (s *settings, err error) {
	if err := c.complete(o); err != nil {
		return nil, err
	}
	s = &settings{own: o, size: c.Size, patience: c.Patience}
	if s.known, err = c.buildSet(ctx, o.set); err != nil {
		return nil, err
	}
	stages, moves := &s.pipeline, s.known
	*stages = pipeline.Config{Method: o.method, Minimize: c.Goal == Minimize, Payoff: c.Feedback.Kind == feedback.Payoff, Seed: c.Seed}
	if c.Limits == nil {
		stages.Sets = set.Repeat(s.known, 1)
		if stages.Start, err = c.start(s.known); err == nil {
			stages.MaxStep, err = bounds.Steps(c.MaxStep, c.Size)
		}
	} else if err = s.join(&c, earlier); err == nil {
		moves = s.plan.Extent()
	}
	if err == nil && o.method == nil && c.Learner.Method != safe.OGD {
		stages.Method, err = c.Learner.method(moves)
	}
	if err == nil {
		s.config, err = json.Marshal(c)
	}
	return s, err
}

// start checks the settings of an agent without limits, and returns its first action
// if it has one.
func (c *Config) start(s set.Set) ([]float64, error) {
	switch {
	case c.Fleet != nil:
		return nil, param.Errorf("limits", "missing; the members of a fleet need them")
	case c.Learner.Method == safe.OGD:
		return nil, param.Errorf("limits", "missing; safe-ogd needs them")
	case c.Start.IsZero():
		return nil, nil
	}
	start, err := c.Start.Expand("start", c.Size, param.Finite)
	if err != nil {
		return nil, err
	}
	if !set.Contains(s, start) {
		return nil, param.Errorf("start", "lies outside the set")
	}
	s.Project(start, start) // Contains allows for rounding
	return start, nil
}

// method builds a method of package learn, for play within s.
func (l Learner) method(s set.Set) (learn.Method, error) {
	if l.Explore != 0 {
		return nil, param.Errorf("learner.explore", "only safe-ogd explores; remove this")
	} else if l.Step != nil && l.Step.Scale > largest {
		return nil, checkNumber("learner.step.scale", l.Step.Scale)
	}
	unscaled := l.Step == nil && (l.Method == "omd" || l.Method == "dmd")
	if unscaled {
		// With gradients of length 1 at most, the first step goes about halfway across the set.
		l.Step = &learn.Step{Scale: cmp.Or(s.Diameter()/2, 1), Power: learn.DefaultPower}
		if l.Regularizer == learn.Entropic {
			l.Step.Scale = math.Sqrt(float64(s.Size()))
		}
	}
	method, err := learn.Spec{Method: l.Method, Regularizer: l.Regularizer, Step: l.Step}.Build()
	if unscaled {
		method = pipeline.Normalized{Method: method}
	}
	return method, param.At("learner", err)
}

// join plans an agent with limits as the member of a fleet, which may have no others.
func (s *settings) join(c *Config, earlier *safe.Plan) (err error) {
	ogd := c.Learner.Method == safe.OGD
	switch {
	case !c.Start.IsZero():
		return param.Errorf("start", "an agent with limits starts at limits.baseline; remove this")
	case ogd && c.Learner.Regularizer != "":
		return param.Errorf("learner.regularizer", "safe-ogd has none; remove this")
	case s.pipeline.Payoff && (c.Fleet != nil || ogd):
		return param.Errorf("feedback.kind", "neither safe-ogd nor a fleet can learn from payoffs; give gradients")
	case c.Fleet != nil && !ogd && c.Learner.Method != safe.Adaptive:
		return param.Errorf("learner.method", "a fleet learns by adaptive or safe-ogd")
	}
	config := safe.Config{Size: c.Size, Set: s.known, Limits: *c.Limits, MaxStep: c.MaxStep, Seed: c.Seed, Rounds: c.Rounds}
	if ogd {
		config.Learner = safe.Learner{Method: safe.OGD, Explore: c.Learner.Explore, Step: c.Learner.Step}
	}
	if c.Fleet != nil {
		if c.Fleet.Agents < 1 {
			return param.Errorf("fleet.agents", "must be 1 or more, not %d", c.Fleet.Agents)
		}
		if config.Graph, err = c.Fleet.Graph.Build(c.Fleet.Agents); err != nil {
			return param.At("fleet.graph", err)
		}
		if c.Fleet.Plant != "" && c.Fleet.Plant != Shared {
			return param.OneOf("fleet.plant", c.Fleet.Plant, Shared)
		}
		s.id, config.Shared, config.Sensors = c.Fleet.ID, c.Fleet.Plant == Shared, c.Fleet.Sensors
		if config.Sensors != nil && (!config.Shared || slices.Contains(config.Sensors, s.id) != (c.Limits.Sensors() > 0)) {
			return param.Errorf("fleet.sensors", "must list just those members of a shared plant that have limits.upper or limits.lower")
		}
	}
	if earlier == nil {
		s.plan, err = safe.NewPlan(config)
	} else {
		s.plan, err = earlier.With(config)
	}
	if c.Fleet != nil && s.id >= 0 && s.id < c.Fleet.Agents { // Plan.Member refuses any other
		s.neighbours = append([]int{}, config.Graph.Neighbours(s.id)...)
	}
	s.sensors = c.Limits.Sensors()
	return err
}

// checkOwn refuses settings that code of the user's own would replace.
func (c *Config) checkOwn(o own) error {
	switch {
	case o.method != nil && c.Learner != (Learner{}):
		return param.Errorf("learner", "WithMethod replaces it; remove one of the two")
	case o.set == nil:
	case !reflect.ValueOf(c.Set).IsZero():
		return param.Errorf("set", "WithSet replaces it; remove one of the two")
	case o.set.Size() != c.Size:
		return param.Errorf("size", "is %d, but the set has %d coordinates", c.Size, o.set.Size())
	}
	return nil
}
