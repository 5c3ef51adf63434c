// Package consensus is what the members of a fleet tell each other: their points,
// which they average, and their samples of the limits, which they pool or agree on.
package consensus

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/network"
)

// ErrMismatch marks a message from a member with other limits, or another set,
// graph or method. What is safe for that member need not be safe for this one.
var ErrMismatch = errors.New("the members differ in their limits, set, graph or learner")

const (
	// Silence is the rounds without a message after which a neighbour is missing.
	Silence = 100
	never   = math.MinInt32
)

// A Fleet is what all members know in advance. It never changes.
type Fleet struct {
	*limit.Prior
	Graph       *network.Graph
	Fingerprint uint64 // of all that members must have in common

	// Only an [Agreement] needs these.
	Center   []float64 // of the probes
	Rounds   int
	Spectrum func() (least, greatest float64) // of the graph's weights
}

// Pace is what a step size depends on. Members that stepped at different rates
// would minimise a weighted sum of their losses, so they mix this as well.
type Pace struct {
	Largest float64 // mixed by taking the largest
	Squares float64 // mixed like the points
}

// A Gossip holds a member's point, and averages it with its neighbours'.
type Gossip struct {
	Point []float64
	Pace  Pace

	fleet  *Fleet
	doubts *limit.Doubts // which travel too
	id     int
	round  int // how often it has mixed
	clock  clock
	sent   int
	peers  []peer

	out Message
	sum []float64 // workspace
}

// A peer is what a member knows of a neighbour.
type peer struct {
	heard      int // the member's round when the newest message came
	serial     int // of that message
	mismatched bool

	fresh bool // the point has not been mixed yet
	point []float64
	pace  Pace
}

// NewGossip returns the side of member id.
func NewGossip(f *Fleet, id int, doubts *limit.Doubts) *Gossip {
	g := &Gossip{fleet: f, doubts: doubts, id: id, peers: make([]peer, len(f.Graph.Neighbours(id)))}
	parts := []dense.Part{dense.Of(&g.Point, f.Dim), dense.Of(&g.out.point, f.Dim), dense.Of(&g.sum, f.Dim)}
	for k := range g.peers {
		g.peers[k].heard = never
		parts = append(parts, dense.Of(&g.peers[k].point, f.Dim))
	}
	dense.Allocate(parts...)
	return g
}

// Send starts a message, which lasts until the next call.
func (g *Gossip) Send() *Message {
	g.sent++
	g.out = Message{
		from: g.id, plan: g.fleet.Fingerprint, serial: g.sent, time: g.clock.now, pace: g.Pace,
		doubts: *g.doubts, point: append(g.out.point[:0], g.Point...),
	}
	return &g.out
}

// Expects reports whether a message comes from a member with the same plan.
func (g *Gossip) Expects(in *Message) bool { return in.plan == g.fleet.Fingerprint }

// Receive checks a message and takes its point. It returns the sender's place among
// the neighbours.
func (g *Gossip) Receive(in *Message) (k int, err error) {
	if in == nil {
		return 0, errMalformed
	}
	k, ok := slices.BinarySearch(g.fleet.Graph.Neighbours(g.id), in.from)
	if !g.Expects(in) {
		if ok {
			g.peers[k].mismatched = true
		}
		return 0, fmt.Errorf("agents %d and %d: %w", g.id, in.from, ErrMismatch)
	}
	if !ok {
		return 0, fmt.Errorf("agent %d is no neighbour of agent %d", in.from, g.id)
	}
	if !in.fits(g.fleet) {
		return 0, fmt.Errorf("from agent %d: %w", in.from, errMalformed)
	}
	*g.doubts |= in.doubts
	g.clock.hear(in.time)
	peer := &g.peers[k]
	peer.mismatched = false
	// Low serials that keep coming are those of a neighbour that began anew.
	if in.serial > peer.serial || g.round-peer.heard > Silence/2 {
		peer.heard, peer.serial, peer.pace, peer.fresh = g.round, in.serial, in.pace, len(in.point) > 0
		copy(peer.point, in.point)
	}
	return k, nil
}

// Mix averages the point with those that have come since the last round. The weight
// of a silent neighbour stays at home, so that a dead one does not anchor the rest.
func (g *Gossip) Mix() {
	kept, squares := 1.0, 0.0
	clear(g.sum)
	for k, weight := range g.fleet.Graph.Weights(g.id) {
		peer := &g.peers[k]
		g.Pace.Largest = max(g.Pace.Largest, peer.pace.Largest)
		if peer.fresh {
			kernel.Axpy(g.sum, weight, peer.point)
			kept, squares, peer.fresh = kept-weight, squares+weight*peer.pace.Squares, false
		}
	}
	kernel.Axpy(g.sum, kept, g.Point)
	copy(g.Point, g.sum)
	g.Pace.Squares = kept*g.Pace.Squares + squares
}

// Tick ends one of the member's rounds.
func (g *Gossip) Tick() { g.round, g.clock.now = g.round+1, g.clock.now+1 }

// Skip passes over so many rounds.
func (g *Gossip) Skip(rounds int) { g.round, g.clock.now = g.round+rounds, g.clock.now+rounds }

// Round returns the member's next round.
func (g *Gossip) Round() int { return g.round }

// Time returns the round of the fleet's fastest member.
func (g *Gossip) Time() int { return g.clock.now }

// Spend returns how many of the fleet's rounds the member's next step stands for.
func (g *Gossip) Spend() float64 { return g.clock.spend() }

// Neighbours writes to sum the points of the neighbours that are not missing, each
// times its weight. It returns the sum of those weights, and of each times the age
// of its point.
func (g *Gossip) Neighbours(sum []float64) (weights, waits float64) {
	clear(sum)
	for k, weight := range g.fleet.Graph.Weights(g.id) {
		if age := g.round - g.peers[k].heard; age <= Silence {
			kernel.Axpy(sum, weight, g.peers[k].point)
			weights, waits = weights+weight, waits+weight*float64(max(age, 1))
		}
	}
	return weights, waits
}

// Trouble returns the neighbours that are missing, and those whose last message came
// from another plan.
func (g *Gossip) Trouble() (missing, mismatched []int) {
	for k, j := range g.fleet.Graph.Neighbours(g.id) {
		if g.round-g.peers[k].heard > Silence {
			missing = append(missing, j)
		}
		if g.peers[k].mismatched {
			mismatched = append(mismatched, j)
		}
	}
	return missing, mismatched
}

// State passes all that the gossip remembers through c.
func (g *Gossip) State(c *state.Codec) {
	defer c.Leave(c.Enter("gossip"))
	c.Int("round", &g.round)
	c.Int("time", &g.clock.now)
	c.Int("owed", &g.clock.owed)
	c.Int("sent", &g.sent)
	c.Floats("point", g.Point)
	g.Pace.state(c)
	for k := range g.peers {
		mark, peer := c.EnterItem("peer", k), &g.peers[k]
		c.Int("heard", &peer.heard)
		c.Int("serial", &peer.serial)
		c.Bool("mismatched", &peer.mismatched)
		c.Bool("fresh", &peer.fresh)
		c.Floats("point", peer.point)
		peer.pace.state(c)
		c.Leave(mark)
	}
}

func (p *Pace) state(c *state.Codec) {
	c.Float("largest", &p.Largest)
	c.Float("squares", &p.Squares)
}
