package safe

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/filter"
	"github.com/tatonne/tatonne/internal/agent/limit"
)

// A Phase says what a member is doing.
type Phase string

// The phases, in order. An [Adaptive] member goes from Exploring to Descending.
const (
	Exploring  Phase = "exploring"  // within the ball that is safe whatever the limits are
	Agreeing   Phase = "agreeing"   // still there, and agreeing with its neighbours on an estimate
	Descending Phase = "descending" // within its estimate of the limits
)

// Doubts is a set of ways in which readings contradict the [Limits].
type Doubts = limit.Doubts

// The doubts.
const (
	Noisier = limit.Noisier // the residuals are larger than the noise allows
	Steeper = limit.Steeper // a row is longer than RowNorm
	Moved   = limit.Moved   // a limit that was declared linear and constant is not
)

// A Status says how a member is doing.
type Status struct {
	Round int // the next to be played
	Phase Phase

	Missing    []int // the neighbours not heard from in the last 100 rounds, or ever
	Mismatched []int // the neighbours whose last message came from another plan

	Limits  []Belief // for each reading; nil before the first
	Doubts  Doubts
	Moving  bool    // the limits have been seen or declared to drift or bend
	Spikes  int     // the lone wild readings that the member has set aside
	Noise   float64 // the level of noise that the member reckons with, in the noisiest reading
	Silence int     // the rounds for which its quietest sensor has not answered
	Retreat float64 // the share of the way to the baseline by which it drew its last action back
	Forced  bool    // the bounds of the last round left no action that is known to be safe

	// Of a member of a shared plant.
	Awaited   []int // the members that it must hear from before play can begin
	Unordered int   // the rounds for which it has had no new order
	Trouble   error // why it cannot coordinate, though it should
}

// A Belief is what a member makes of one reading, at the action about which it probes.
type Belief struct {
	Reading float64   `json:"reading" doc:"without its noise"`
	Slack   *float64  `json:"slack" doc:"from there to the nearer limit; null if it has none"`
	Slopes  []float64 `json:"slopes" nullable:"false" doc:"in each of the agent's coordinates"`
}

// Status returns how the member is doing.
func (m *Member) Status() Status { return m.role.status() }

func (m *controller) status() Status {
	linear, round := m.model.Linear, m.gossip.Round()
	s := Status{
		Round: round, Phase: m.method.phase(), Limits: m.beliefs(), Doubts: linear.Doubts, Moving: !m.model.Holds(),
		Spikes: linear.Spikes(), Noise: linear.Estimate.Noise, Silence: int(m.model.Silence(round)),
		Retreat: m.filter.Retreat, Forced: m.filter.Forced,
	}
	s.Missing, s.Mismatched = m.gossip.Trouble()
	// Drift passes for noise or for slope in a linear model, so the tracker must agree.
	if t := m.model.Tracker; !m.model.Fits() && !m.model.Constant {
		if s.Doubts &= Steeper; !t.Steeper() {
			s.Doubts = 0
		}
	} else if !m.model.Constant && !linear.Listened() {
		s.Doubts = 0
	}
	return s
}

func (m *controller) beliefs() (list []Belief) {
	p := m.plan
	gradient := make([]float64, p.prior.Dim)
	for k, unit := range p.units {
		y, ok := m.model.Believe(gradient, k, m.filter.Center)
		if !ok {
			return nil
		}
		slopes := make([]float64, p.size)
		p.space.Push(slopes, gradient)
		floats.Scale(unit, slopes)
		list = append(list, p.declared.believe(k, p.references[k]+unit*y, slopes))
	}
	return list
}

// believe returns the belief in a reading of sensor k.
func (d *declaration) believe(k int, reading float64, slopes []float64) Belief {
	b := Belief{Reading: reading, Slopes: slopes}
	if slack := min(d.upper[k]-reading, reading-d.lower[k]); !math.IsInf(slack, 0) {
		b.Slack = &slack
	}
	return b
}

// Warnings returns a sentence for each thing that an operator should look into.
func (s Status) Warnings() (list []string) {
	warn := func(applies bool, format string, args ...any) {
		if applies {
			list = append(list, fmt.Sprintf(format, args...))
		}
	}
	warn(s.Doubts&Noisier != 0, "The readings show more noise than was declared, at a level of about %.3g, so the agents widened their margins. Declare that level: what may be drift needs far wider ones than noise.", s.Noise)
	warn(s.Doubts&Steeper != 0, "The readings show a slope steeper than row_norm or slopes allows, so the agents go by what they measure. Raise that bound.")
	warn(s.Doubts&Moved != 0, "The readings contradict limits that are linear and constant, so the agents now track them. Leave out drift and curvature, or raise them.")
	warn(list == nil && s.Spikes > 0 && !s.Moving, "Lone wild readings were set aside, %d in all; check the sensors.", s.Spikes)
	warn(s.Silence > filter.Patience, "A sensor has not answered for %d rounds, so the agent has backed %.0f%% of the way to the baseline.", s.Silence, 100*s.Retreat)
	warn(s.Unordered > filter.Patience && s.Awaited != nil, "Members %v have never been heard from and may have sensors, so the agent stays at its baseline. Start them, or list those with sensors in fleet.sensors.", s.Awaited)
	warn(s.Unordered > filter.Patience && s.Awaited == nil, "No news of the plant has come from a member with a sensor for %d rounds, so the agent has backed to its baseline.", s.Unordered)
	warn(s.Trouble != nil, "The members' settings do not make a plant, so all stay at their baselines: %v.", s.Trouble)
	warn(s.Forced, "The round's bounds or max_step left no action that is known to be safe, so the agent played the nearest that they allow.")
	return list
}
