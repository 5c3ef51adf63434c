package safe

import "fmt"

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
type Doubts int

// The doubts.
const (
	Noisier Doubts = 1 << iota // the residuals are larger than the noise allows
	Steeper                    // a row is longer than RowNorm
	Moved                      // a limit bends, drifts or has jumped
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
		Round: m.round, Phase: m.method.phase(),
		Doubts: m.doubts, Spikes: m.watch.spikes, Noise: m.estimate.noise, Retreat: m.drawback(),
	}
	for k, j := range m.plan.graph.Neighbours(m.id) {
		if m.round-m.peers[k].heard > silence {
			s.Missing = append(s.Missing, j)
		}
		if m.peers[k].mismatched {
			s.Mismatched = append(s.Mismatched, j)
		}
	}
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
		list = append(list, fmt.Sprintf("Lone wild readings were set aside, %d in all; check the sensors. A second within %d readings would count as a change in the limits.", s.Spikes, probation))
	}
	return list
}
