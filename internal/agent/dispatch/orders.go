package dispatch

import (
	"encoding/binary"
	"math"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/wire"
)

// Orders are the last round that they cover, the rounds by which that lay ahead when
// they were given, and for each member its actions up to then and a report.
func appendOrders(out []byte, last, lead int) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(out, uint64(last)), uint64(lead))
}

const (
	// A member holds its last order for a window of rounds, and then takes so many to
	// reach its baseline: slowly enough for the others to follow it as drift.
	descent = 50

	// Latency rises by this much with each order that is later, and falls by a share of
	// that with each other. So that share of orders come late.
	latencyStep = 0.25
	late        = 0.05
)

// A Schedule holds the orders that one member has had.
type Schedule struct {
	Latency float64
	Report  []float64 // what the coordinator last told it of the plant

	queue   []float64 // for each round to come, the round and its action
	current []float64 // the last order that fell due: its round and its action
	newest  int       // the last round ever ordered
	actions []float64 // workspace
}

// NewSchedule returns that of a member who stays at its baseline.
func NewSchedule(baseline []float64) *Schedule {
	return &Schedule{current: append([]float64{0}, baseline...)}
}

// Take takes the part of member id from orders that have come before a round.
func (s *Schedule) Take(orders []byte, id, now int) {
	r, size := wire.NewReader(orders), len(s.current)-1
	last, lead := int(min(r.Uvarint(), 1<<53)), int(min(r.Uvarint(), 1<<53))
	for range 2 * id {
		r.Next(8 * r.Uvarint())
	}
	s.actions, s.Report = r.List(s.actions), r.List(s.Report)
	if len(s.actions)%size != 0 || !kernel.Finite(s.actions) {
		return // they are for a member that this one has replaced
	}
	first := last + 1 - len(s.actions)/size
	for round := max(first, s.newest+1); round <= last; round++ {
		switch latency := float64(now - (round - lead)); {
		case s.newest == 0:
			s.Latency = float64(max(now-(last-lead), 0))
		case latency > s.Latency:
			s.Latency = min(s.Latency+latencyStep, latency)
		case latency < s.Latency:
			s.Latency = max(s.Latency-late*latencyStep, latency, 0)
		}
		s.queue = append(append(s.queue, float64(round)), s.actions[(round-first)*size:][:size]...)
	}
	if first <= last {
		s.newest = max(s.newest, last)
	}
}

// Due writes the action of a round to x. It returns the share of the way to the
// baseline by which that is drawn back, for want of a newer order.
func (s *Schedule) Due(x, baseline []float64, now int) (retreat float64) {
	due := 0
	for ; due < len(s.queue) && s.queue[due] <= float64(now); due += len(s.current) {
		copy(s.current, s.queue[due:])
	}
	s.queue = s.queue[:copy(s.queue, s.queue[due:])]
	retreat = min(max(float64(now)-s.current[0]-window, 0)/descent, 1)
	for j, ordered := range s.current[1:] {
		x[j] = retreat*baseline[j] + (1-retreat)*ordered
	}
	return retreat
}

// Waiting returns for how many rounds there has been no new order.
func (s *Schedule) Waiting(now int) int { return max(now-s.newest, 0) }

// Cancel forgets all orders, so that the member is at its baseline until new ones come.
func (s *Schedule) Cancel() { s.queue, s.current[0] = s.queue[:0], -math.MaxInt32 }

// State passes all that the schedule remembers through c.
func (s *Schedule) State(c *state.Codec) {
	defer c.Leave(c.Enter("schedule"))
	c.Float("latency", &s.Latency)
	c.Int("newest", &s.newest)
	c.Floats("current", s.current)
	c.List("report", &s.Report, 1)
	c.List("queue", &s.queue, len(s.current))
}
