package safe

import (
	"fmt"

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

// Doubts is a set of ways in which readings have contradicted the [Limits]. A doubt
// reaches the whole fleet, and lasts.
type Doubts = limit.Doubts

// The doubts.
const (
	Noisier = limit.Noisier // the residuals are larger than the noise allows
	Steeper = limit.Steeper // a row is longer than RowNorm
	Moved   = limit.Moved   // a limit bends, drifts or has jumped
)

// A Status says how a member is doing.
type Status struct {
	Round int // the next to be played
	Phase Phase

	Missing    []int // the neighbours not heard from in the last 100 rounds, or ever
	Mismatched []int // the neighbours whose last message came from another plan

	Doubts  Doubts
	Spikes  int     // the lone wild readings that the member has set aside
	Noise   float64 // the level of noise that the member reckons with
	Retreat float64 // the share of the way to the baseline by which it draws actions back
}

// Status returns how the member is doing.
func (m *Member) Status() Status {
	s := Status{
		Round: m.gossip.Round(), Phase: m.method.phase(),
		Doubts: m.model.Doubts, Spikes: m.model.Spikes(), Noise: m.model.Estimate.Noise, Retreat: m.model.Drawback(),
	}
	s.Missing, s.Mismatched = m.gossip.Trouble()
	return s
}

// Warnings returns a sentence for each doubt, or else for the spikes.
func (s Status) Warnings() []string {
	var list []string
	if s.Doubts&Noisier != 0 {
		list = append(list, fmt.Sprintf("The readings show more noise than was declared, so the agents widened their margins to allow for a level of %.3g.", s.Noise))
	}
	if s.Doubts&Steeper != 0 {
		list = append(list, fmt.Sprintf("The readings show a row longer than row_norm, so the agents widened their margins, and retreated %.0f%% of the way to the baseline.", 100*s.Retreat))
	}
	if s.Doubts&Moved != 0 {
		list = append(list, fmt.Sprintf("The readings contradict limits that are linear and constant, so the agents retreated %.0f%% of the way to the baseline.", 100*s.Retreat))
	}
	if list == nil && s.Spikes > 0 {
		list = append(list, fmt.Sprintf("Lone wild readings were set aside, %d in all; check the sensors.", s.Spikes))
	}
	return list
}
