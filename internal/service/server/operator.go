package server

import (
	"cmp"
	"context"
	"math"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// Change holds new settings for a live agent. Those that are left out stay.
type Change struct {
	Set     set.Spec     `json:"set,omitzero" doc:"where actions must lie"`
	Limits  LimitsChange `json:"limits,omitzero"`
	MaxStep param.Vector `json:"max_step,omitzero" doc:"the most that each coordinate may move in a round"`
}

// LimitsChange holds new bounds on an agent's readings.
type LimitsChange struct {
	Upper  []*float64   `json:"upper,omitempty" minItems:"1" doc:"the most that each reading may be; null for none"`
	Lower  []*float64   `json:"lower,omitempty" minItems:"1" doc:"the least that each reading may be; null for none"`
	Margin param.Vector `json:"margin,omitzero" doc:"the baseline's least slack to the new limits; by default it follows from the old margin"`
}

type changeRequest struct {
	Named
	Body Change
}

func (s *Server) change(ctx context.Context, in *changeRequest) (*reply[State], error) {
	limits := in.Body.Limits
	change := tatonne.Change{
		Set: in.Body.Set, MaxStep: in.Body.MaxStep,
		Upper: safe.Unbounded(limits.Upper, 1), Lower: safe.Unbounded(limits.Lower, -1), Margin: limits.Margin,
	}
	out := &reply[State]{State{Name: in.Name}}
	return out, s.with(in.Name, func(l *live) error {
		config := l.agent.Config()
		config.Set = change.Set
		if err := cmp.Or(ctx.Err(), checkLimits(&config)); err != nil { // a client that gave up may have sent a newer change
			return err
		}
		err := l.agent.ChangeContext(ctx, change)
		l.bytes = 0 // to be measured again
		out.Body.Status = l.agent.Status()
		return err
	})
}

// Outcome is what became known about an action.
type Outcome struct {
	Gradient []float64  `json:"gradient,omitempty" doc:"of the objective, at the action"`
	Payoff   *float64   `json:"payoff,omitempty" doc:"the objective's value, instead, if feedback.kind is payoff"`
	Readings []*float64 `json:"readings,omitempty" doc:"one for each limit, if the agent has limits; null for a sensor that did not answer"`
}

func (o Outcome) feedback(action []float64) tatonne.Feedback {
	f := tatonne.Feedback{Gradient: o.Gradient, Payoff: o.Payoff, Action: action}
	for _, reading := range o.Readings {
		if f.Readings = append(f.Readings, math.NaN()); reading != nil {
			f.Readings[len(f.Readings)-1] = *reading
		}
	}
	return f
}

// Sample is one line of a log.
type Sample struct {
	Action []float64 `json:"action" nullable:"false"`
	Outcome
}

// History is a log, in order of time.
type History struct {
	Samples []Sample `json:"samples" nullable:"false"`
}

type historyRequest struct {
	Named
	Body History
}

func (s *Server) history(_ context.Context, in *historyRequest) (*reply[State], error) {
	samples := make([]tatonne.Feedback, len(in.Body.Samples))
	for i, sample := range in.Body.Samples {
		samples[i] = sample.feedback(sample.Action)
	}
	out := &reply[State]{State{Name: in.Name}}
	return out, s.with(in.Name, func(l *live) error {
		err := l.agent.History(samples)
		out.Body.Status = l.agent.Status()
		return err
	})
}
