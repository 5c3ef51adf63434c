package safe

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// ErrMismatch marks a message from a member with other limits, or another set,
// graph or method. What is safe for that member need not be safe for this one.
var ErrMismatch = errors.New("the members differ in their limits, set, graph or learner")

const (
	// silence is the rounds without a message after which a neighbour is missing.
	silence = 100
	never   = math.MinInt32
)

// A peer is what a member knows of a neighbour.
type peer struct {
	heard      int // the member's round when the newest message came
	serial     int // of that message
	mismatched bool

	fresh bool // the point has not been mixed yet
	point []float64
	pace  pace
}

// Send applies the feedback that has come, and returns what the member has to tell
// all its neighbours. The message lasts until the next call of Act, Send or
// UnmarshalBinary.
func (m *Member) Send() *Message {
	m.update()
	m.sent++
	m.out = Message{
		from: m.id, plan: m.plan.fingerprint, serial: m.sent, time: m.clock.now, retreat: m.retreat, doubts: m.doubts, pace: m.pace,
		point: append(m.out.point[:0], m.point...),
	}
	m.method.send(&m.out)
	return &m.out
}

// Receive takes a neighbour's message, and does not keep it. Messages may be late,
// lost, repeated or out of order. One that is malformed, or from a member with
// another plan ([ErrMismatch]), is an error and has no effect on play.
func (m *Member) Receive(in *Message) error {
	if in == nil {
		return errMalformed
	}
	k, ok := slices.BinarySearch(m.plan.graph.Neighbours(m.id), in.from)
	if in.plan != m.plan.fingerprint {
		if ok {
			m.peers[k].mismatched = true
		}
		return fmt.Errorf("agents %d and %d: %w", m.id, in.from, ErrMismatch)
	}
	if !ok {
		return fmt.Errorf("agent %d is no neighbour of agent %d", in.from, m.id)
	}
	if !in.fits(m.plan) {
		return fmt.Errorf("from agent %d: %w", in.from, errMalformed)
	}
	m.retreat, m.doubts = max(m.retreat, in.retreat), m.doubts|in.doubts
	m.clock.hear(in.time)
	peer := &m.peers[k]
	peer.mismatched = false
	// Low serials that keep coming are those of a neighbour that began anew.
	if in.serial > peer.serial || m.round-peer.heard > silence/2 {
		peer.heard, peer.serial, peer.pace, peer.fresh = m.round, in.serial, in.pace, len(in.point) > 0
		copy(peer.point, in.point)
	}
	m.method.receive(k, in)
	return nil
}

// mix averages the point with those that have come since the last round. The weight
// of a silent neighbour stays at home, so that a dead one does not anchor the rest.
func (m *Member) mix() {
	kept, squares := 1.0, 0.0
	clear(m.z)
	for k, weight := range m.plan.graph.Weights(m.id) {
		peer := &m.peers[k]
		m.pace.largest = max(m.pace.largest, peer.pace.largest)
		if peer.fresh {
			kernel.Axpy(m.z, weight, peer.point)
			kept, squares, peer.fresh = kept-weight, squares+weight*peer.pace.squares, false
		}
	}
	kernel.Axpy(m.z, kept, m.point)
	copy(m.point, m.z)
	m.pace.squares = kept*m.pace.squares + squares
}
