package tatonne

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/param"
)

// An Agent learns by acting. It is safe for concurrent use, and in the steady
// state Act and Observe allocate nothing. Make one with [New] or [Restore].
type Agent struct {
	config []byte // as JSON, with the defaults filled in
	payoff bool   // it is told payoffs, not gradients
	sign   float64

	mu       sync.Mutex
	player   player
	round    int // the next to be played
	received int
	action   []float64 // the last played
	open     unanswered

	gradient, readings []float64 // workspace
}

// A player adapts a learner of package learn, or a member of package safe.
type player interface {
	// act applies the feedback that has come, and writes the action of a round to x.
	act(x []float64, round int)
	// observe queues the feedback on a round, age rounds late, that was played as
	// action if the player asked to have that kept. It may change the gradient.
	observe(round, age int, action, gradient []float64, payoff float64, readings []float64) error
	describe(s *Status)
	// parts passes everything that the player remembers through p.
	parts(p *parts)
}

// Feedback is what became known about one round's action.
type Feedback struct {
	// Gradient is that of the objective at the action, with or without noise.
	Gradient []float64
	// Payoff is the objective's value, for an agent that is told no gradients.
	Payoff *float64
	// Readings are the limited quantities, for an agent with limits.
	Readings []float64
}

// New returns an agent that has not played yet. Its errors are [param.Error]s,
// which name the setting at fault.
func New(c Config) (*Agent, error) {
	if err := c.complete(); err != nil {
		return nil, err
	}
	s, err := c.buildSet()
	if err != nil {
		return nil, err
	}
	a := &Agent{payoff: c.Feedback.Kind == feedback.Payoff, sign: 1, open: unanswered{patience: c.Patience}}
	wants := Maximize
	if c.Limits == nil {
		a.player, err = c.climber(s)
	} else {
		a.player, err = c.member(s)
		wants, a.open.width, a.readings = Minimize, c.Size, make([]float64, len(c.Limits.Upper))
	}
	if err != nil {
		return nil, err
	}
	if c.Goal != wants {
		a.sign = -1
	}
	a.action, a.gradient = make([]float64, c.Size), make([]float64, c.Size)
	if a.config, err = json.Marshal(c); err != nil {
		return nil, err
	}
	return a, nil
}

// Config returns the agent's description, with the defaults filled in.
func (a *Agent) Config() Config {
	var c Config
	_ = json.Unmarshal(a.config, &c) // New wrote it
	return c
}

// Act applies the feedback that has come since the last call, and returns the
// next round, counted from 0, and the action to play in it. The action reuses the
// memory of buffer if that has room; pass nil to get a new slice.
func (a *Agent) Act(buffer []float64) (round int, action []float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	round = a.round
	a.player.act(a.action, round)
	a.open.add(round, a.action)
	a.round++
	return round, append(buffer[:0], a.action...)
}

var errUnwanted = errors.New("this agent takes none")

// Observe queues the feedback on a round, for the next Act to apply. Rounds may be
// answered in any order. It reports false, and ignores f, if the round was answered
// before or is older than the agent's patience. An error, which is a [param.Error],
// changes nothing. Observe keeps nothing of f.
func (a *Agent) Observe(round int, f Feedback) (applied bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if round < 0 || round >= a.round {
		return false, param.Errorf("round", "%d has not been played; the next round is %d", round, a.round)
	}
	payoff, err := a.take(f)
	if err != nil {
		return false, err
	}
	place, action, ok := a.open.find(round)
	if !ok {
		return false, nil
	}
	if err := a.player.observe(round, a.round-1-round, action, a.gradient, payoff, a.readings); err != nil {
		return false, err
	}
	a.open.remove(place)
	a.received++
	return true, nil
}

// take checks f and copies it to the workspace, with the sign that the player wants.
func (a *Agent) take(f Feedback) (payoff float64, err error) {
	switch {
	case a.payoff && f.Gradient != nil:
		err = param.Errorf("gradient", "%w; give a payoff", errUnwanted)
	case a.payoff && f.Payoff == nil:
		err = param.Errorf("payoff", "missing; give a number")
	case a.payoff:
		payoff, err = a.sign**f.Payoff, checkNumber("payoff", *f.Payoff)
	case f.Payoff != nil:
		err = param.Errorf("payoff", "%w; give a gradient, or create it with feedback.kind payoff", errUnwanted)
	default:
		err = takeVector("gradient", a.gradient, f.Gradient, a.sign)
	}
	if err == nil && a.readings == nil && len(f.Readings) > 0 {
		err = param.Errorf("readings", "%w, as it has no limits", errUnwanted)
	}
	return payoff, cmp.Or(err, takeVector("readings", a.readings, f.Readings, 1))
}

func takeVector(key string, to, from []float64, sign float64) error {
	switch {
	case from == nil && to != nil:
		return param.Errorf(key, "missing; give a list of %d", len(to))
	case len(from) != len(to):
		return param.Errorf(key, "has %d entries; give %d", len(from), len(to))
	}
	for k, x := range from {
		if !(math.Abs(x) <= largest) {
			return checkNumber(key+"."+strconv.Itoa(k), x)
		}
		to[k] = sign * x
	}
	return nil
}

// largest bounds feedback, steps and sets, so that their products and sums cannot overflow.
const largest = 1e90

func checkNumber(key string, x float64) error {
	if math.Abs(x) <= largest {
		return nil
	}
	return param.Errorf(key, "must be a finite number of at most %g in size, not %v", largest, x)
}

// A Status says how an agent is doing.
type Status struct {
	Round    int       `json:"round" doc:"the next to be played"`
	Action   []float64 `json:"action" doc:"the last played; null before the first"`
	Received int       `json:"received" doc:"the rounds that have been answered"`
	Pending  int       `json:"pending" doc:"the rounds that await an answer"`
	Lost     int       `json:"lost" doc:"the rounds that outlasted the agent's patience"`

	// Center is the point about which an agent probes, if it either learns from
	// payoffs or has limits.
	Center []float64 `json:"center,omitempty" doc:"the point about which the agent probes, if it does"`

	// Of an agent with limits.
	Phase    string   `json:"phase,omitempty" enum:"exploring,agreeing,descending"`
	Warnings []string `json:"warnings,omitempty" doc:"how readings or neighbours have contradicted the limits"`

	// Missing lists a fleet member's neighbours that have been silent for its last 100 rounds, or always.
	Missing []int `json:"missing,omitzero" doc:"the neighbours not heard from in the last 100 rounds, or ever"`
}

// Status returns how the agent is doing.
func (a *Agent) Status() Status {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := Status{Round: a.round, Received: a.received, Pending: a.open.count()}
	if s.Lost = s.Round - s.Received - s.Pending; a.round > 0 {
		s.Action = slices.Clone(a.action)
	}
	a.player.describe(&s)
	return s
}
