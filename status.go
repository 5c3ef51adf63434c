package tatonne

import (
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/safe"
)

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
	Phase    string        `json:"phase,omitempty" enum:"exploring,agreeing,descending"`
	Warnings []string      `json:"warnings,omitempty" doc:"what an operator should look into"`
	Limits   []safe.Belief `json:"limits,omitempty" doc:"what the agent believes of each reading, once it has had one"`
	Retreat  *float64      `json:"retreat,omitempty" doc:"the share of the way to the baseline by which it drew its last action back"`

	// Missing lists a fleet member's neighbours that have been silent for its last 100 rounds, or always.
	Missing []int `json:"missing,omitzero" doc:"the neighbours not heard from in the last 100 rounds, or ever"`
}

// Status returns how the agent is doing.
func (a *Agent) Status() Status {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := Status{Round: a.round + a.skipped, Received: a.received, Pending: a.open.count()}
	if s.Lost = a.round - s.Received - s.Pending; a.round > 0 {
		s.Action = slices.Clone(a.action)
	}
	// With both payoffs and limits, the learner's point may not be safe.
	if limited := a.member != nil; a.pipeline.Payoff != limited && (limited || a.round > 0) {
		s.Center = make([]float64, len(a.action))
		a.stages.Center(s.Center)
	}
	if a.member == nil {
		return s
	}
	status := a.member.Status()
	s.Phase, s.Warnings, s.Limits, s.Retreat = string(status.Phase), status.Warnings(), status.Limits, &status.Retreat
	if a.neighbours != nil {
		s.Missing = append([]int{}, status.Missing...)
	}
	for _, id := range status.Mismatched {
		s.Warnings = append(s.Warnings, fmt.Sprintf("Member %d is ignored: %v.", id, safe.ErrMismatch))
	}
	return s
}
