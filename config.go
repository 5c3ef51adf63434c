package tatonne

import (
	"cmp"
	"context"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// A Config describes an agent. Size, Set and Goal are enough.
type Config struct {
	Size     int          `json:"size" doc:"the coordinates of an action"`
	Set      set.Spec     `json:"set,omitzero" doc:"where actions must lie; optional with limits that have a radius"`
	Goal     Goal         `json:"goal" enum:"maximize,minimize"`
	Start    param.Vector `json:"start,omitzero" doc:"the first action; by default the learner picks one"`
	Learner  Learner      `json:"learner,omitzero"`
	Feedback Reports      `json:"feedback,omitzero"`
	Limits   *safe.Limits `json:"limits,omitempty" doc:"limits that are known only from readings, never to be crossed"`
	MaxStep  param.Vector `json:"max_step,omitzero" doc:"the most that each coordinate may move in a round"`
	Fleet    *Fleet       `json:"fleet,omitempty" doc:"makes the agent one of a fleet; needs limits"`

	// Rounds is how long the agent will play, which only safe-ogd needs to know.
	Rounds int `json:"rounds,omitempty" doc:"how long the agent will play; only safe-ogd needs it"`
	// Patience is the rounds after which an unanswered one is lost, by default 10,000.
	Patience int `json:"patience,omitempty" minimum:"1" doc:"the rounds after which an unanswered one is lost; 10,000 by default"`
	// Seed picks the probes. Agents that learn from payoffs must not probe in step
	// with each other, so for them 0 stands for a random seed.
	Seed uint64 `json:"seed,omitempty" doc:"picks the probes; agents that learn from each other's payoffs need different ones"`
}

// A Goal says which way an agent goes.
type Goal string

// The goals.
const (
	Maximize Goal = "maximize"
	Minimize Goal = "minimize"
)

// A Learner describes a method of package learn or, with limits, safe-ogd.
// The zero Learner is the adaptive one, which has no settings.
type Learner struct {
	Method      string            `json:"method,omitempty" enum:"adaptive,optimistic,omd,dmd,safe-ogd" doc:"adaptive by default"`
	Regularizer learn.Regularizer `json:"regularizer,omitempty" enum:"euclidean,entropic" doc:"for omd and dmd"`
	Step        *learn.Step       `json:"step,omitempty" doc:"for omd, dmd and safe-ogd; by default scaled to the set and the gradients"`
	Explore     int               `json:"explore,omitempty" doc:"for safe-ogd: the rounds of exploration"`
}

// Reports describes the [Feedback] that an agent will get.
type Reports struct {
	Kind feedback.Kind `json:"kind,omitempty" enum:"gradient,payoff" doc:"gradient by default"`
}

// A Fleet places an agent among others who optimise the sum of their objectives. All
// must have the same graph and, unless they share a plant, the same set, limits and learner.
type Fleet struct {
	Name   string       `json:"name" doc:"shared by the members, on whichever servers they live"`
	ID     int          `json:"id" doc:"which member this is, from 0"`
	Agents int          `json:"agents" doc:"the number of members"`
	Graph  network.Spec `json:"graph,omitzero" doc:"who talks to whom; a ring by default"`

	Plant   Plant `json:"plant,omitempty" enum:"shared" doc:"shared: each member has its own size, set and limits, and every reading may depend on every member's action"`
	Sensors []int `json:"sensors,omitzero" doc:"on a shared plant, all members that have limits of their own; play then begins without the others"`
}

// A Plant says whether the members of a fleet act on one plant. By default each has its own.
type Plant string

// Shared is one plant, of which each member owns some coordinates and some sensors, or none.
const Shared Plant = "shared"

const (
	defaultPatience = 10_000
	maxPatience     = 1_000_000
)

// complete fills in the defaults, so that a snapshot does not depend on those of
// a later release, and checks what no other package does.
func (c *Config) complete(o own) error {
	if o.method == nil {
		c.Learner.Method = cmp.Or(c.Learner.Method, "adaptive")
	}
	c.Feedback.Kind = cmp.Or(c.Feedback.Kind, feedback.Gradient)
	c.Patience = cmp.Or(c.Patience, defaultPatience)
	if c.Seed == 0 && c.Feedback.Kind == feedback.Payoff {
		c.Seed = rand.Uint64() | 1
	}
	switch {
	case c.Patience < 1 || c.Patience > maxPatience:
		return param.Errorf("patience", "must be from 1 to %d, not %d", maxPatience, c.Patience)
	case c.Rounds < 0:
		return param.Errorf("rounds", "must be 1 or more, not %d", c.Rounds)
	}
	return cmp.Or(
		c.checkOwn(o),
		param.OneOf("goal", c.Goal, Maximize, Minimize),
		param.OneOf("feedback.kind", c.Feedback.Kind, feedback.Gradient, feedback.Payoff),
	)
}

// buildSet returns the set, or nil if limits stand in for one.
func (c *Config) buildSet(ctx context.Context, own set.Set) (set.Set, error) {
	if c.Size < 1 || c.Size > param.MaxCoordinates {
		return nil, param.Errorf("size", "must be from 1 to %d, not %d", param.MaxCoordinates, c.Size)
	}
	if err := memory.Check("the agent", bytesPerCoordinate*float64(c.Size)); err != nil {
		return nil, param.At("size", err)
	}
	if own != nil {
		return own, param.At("set", set.Product{set.Repeat(own, 1)}.Check())
	}
	if reflect.ValueOf(c.Set).IsZero() {
		if c.Limits != nil {
			return nil, nil
		}
		return nil, param.Errorf("set", `missing; give one such as {"type": "box", "lower": 0, "upper": 1}`)
	}
	if err := checkKeys(c.Set); err != nil {
		return nil, err
	}
	if c.Limits != nil {
		s, err := c.Set.BuildKnownContext(ctx, c.Size) // which may be unbounded
		return s, param.At("set", err)
	}
	s, err := c.Set.BuildContext(ctx, c.Size)
	if err == nil && !(s.Diameter() <= largest) {
		return nil, param.Errorf("set", "may be up to %g across, not %g", largest, s.Diameter())
	}
	return s, param.At("set", err)
}

// checkKeys refuses a setting of another type of set: a bound that was ignored
// would be crossed.
func checkKeys(s set.Spec) error {
	for field, value := range reflect.ValueOf(s).Fields() {
		types := strings.Split(strings.ReplaceAll(field.Tag.Get("types"), "?", ""), ",")
		if types[0] != "" && !value.IsZero() && !slices.Contains(types, s.Type) {
			return param.Errorf("set."+strings.ToLower(field.Name), "belongs to type %s, not %q", strings.Join(types, " or "), s.Type)
		}
	}
	return nil
}

// bytesPerCoordinate covers the vectors of an agent, its set and its learner.
const bytesPerCoordinate = 24 * 8
