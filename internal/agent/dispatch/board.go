package dispatch

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/wire"
)

const (
	patience = 2 * window // the rounds for which a board waits for a member
	mostLead = 1000       // the furthest ahead that orders are given
	mostRows = 4096       // the most rounds that await their answers
)

// A Seat is a member's place on a [Board].
type Seat struct {
	Lo, Hi      int // its coordinates among the plant's
	First, Last int // its sensors, from First to before Last

	// Away is set from when the member falls silent until its answers count again. In
	// between it may be anywhere from its last known action to its baseline.
	Away bool
	// Skewed is set if it may count rounds behind the others.
	Skewed bool

	heard, advanced int // the rounds in which its last bulletin came, and its last new answer
	answered        int // the last round that it has answered
	back            int // the first that it answered after being away
	latency         float64
}

// A Board is where a coordinator joins the members' bulletins into samples.
type Board struct {
	Seats    []Seat
	Applied  []float64 // each member's last known action
	Gradient []float64 // and its latest gradient

	bounds bounds.Box // each member's latest
	first  int        // the round of the first row
	lead   int        // of the last orders
	next   int        // and of the first that has not been sampled
	// A row for each round up to the last ordered: the orders, the actions and the readings.
	rows          []float64
	size, sensors int
}

// NewBoard returns the board of members with these seats, who are at the baseline in a round.
func NewBoard(seats []Seat, baseline []float64, now int) *Board {
	b := &Board{Seats: seats, Applied: append([]float64{}, baseline...), Gradient: make([]float64, len(baseline)), size: len(baseline)}
	b.bounds.Open(b.size)
	for i := range seats {
		seats[i].heard, seats[i].advanced, seats[i].answered, b.sensors = now, now, -1, seats[i].Last
	}
	return b
}

func (b *Board) width() int { return 2*b.size + b.sensors }

// Skewed reports whether some member may count rounds behind the others.
func (b *Board) Skewed() bool {
	return slices.ContainsFunc(b.Seats, func(s Seat) bool { return s.Skewed })
}

// End returns the first round that has no orders yet.
func (b *Board) End() int { return b.first + len(b.rows)/b.width() }

func (b *Board) row(round int) (ordered, applied, readings []float64) {
	row := dense.Row(b.rows, round-b.first, b.width())
	return row[:b.size], row[b.size : 2*b.size], row[2*b.size:]
}

// Take takes a member's bulletin, which has come before a round.
func (b *Board) Take(id int, in *Bulletin, now int) {
	s := &b.Seats[id]
	if in.Size != s.Hi-s.Lo || in.Sensors != s.Last-s.First {
		return
	}
	s.heard, s.latency, s.Skewed = now, in.Latency, in.Skewed
	copy(b.Gradient[s.Lo:], in.Gradient)
	kernel.Fill(b.bounds.Lower[s.Lo:s.Hi], math.Inf(-1))
	kernel.Fill(b.bounds.Upper[s.Lo:s.Hi], math.Inf(1))
	copy(b.bounds.Lower[s.Lo:], in.Bounds.Lower)
	copy(b.bounds.Upper[s.Lo:], in.Bounds.Upper)
	for i := 0; i < len(in.Log); i += in.width() {
		round, action := int(in.Log[i]), in.Log[i+1:][:in.Size]
		if round >= b.End() || !kernel.Finite(action) {
			continue
		} else if round > s.answered {
			s.answered, s.advanced = round, now
		}
		if round < b.next {
			continue
		}
		_, applied, readings := b.row(round)
		copy(applied[s.Lo:], action)
		copy(readings[s.First:s.Last], in.Log[i+1+in.Size:])
		if s.Away && (s.back == 0 || round < s.back) {
			s.back = round
		}
	}
}

// A Sample is what the whole plant did in a round. An action that a member did not
// report is taken to be the one ordered, and a reading is then NaN.
type Sample struct {
	Round                      int
	Ordered, Applied, Readings []float64
	Rejoined                   bool // a member that was away counts again
}

// Sample returns the next round that all members have answered, but for those who have
// answered none of late. It lasts until the board changes.
func (b *Board) Sample(now int) (s Sample, ok bool) {
	for i := range b.Seats {
		if seat := &b.Seats[i]; now-seat.advanced <= patience && seat.answered < b.next {
			return s, false
		} else if seat.answered >= b.next {
			ok = true
		}
	}
	if !ok {
		return s, false
	}
	s.Round = b.next
	s.Ordered, s.Applied, s.Readings = b.row(b.next)
	for i := range b.Seats {
		seat := &b.Seats[i]
		if seat.Away && seat.back > 0 && seat.back <= b.next {
			seat.Away, s.Rejoined = false, true
		} else if seat.Away || seat.answered < b.next && now-seat.heard > patience {
			copy(s.Applied[seat.Lo:seat.Hi], b.Applied[seat.Lo:])
		}
	}
	copy(b.Applied, s.Applied)
	b.next++
	return s, true
}

// Prepare notes who has fallen silent before a round. It returns by how many rounds
// orders must lead to reach the others, and writes the bounds within which to give them.
func (b *Board) Prepare(within *bounds.Box, now int) (lead int) {
	within.Set(b.bounds)
	for i := range b.Seats {
		s := &b.Seats[i]
		if now-s.heard > patience {
			s.Away, s.back = true, 0
		}
		if !s.Away {
			lead = max(lead, int(math.Ceil(min(s.latency, mostLead))))
			continue
		}
		copy(within.Lower[s.Lo:s.Hi], b.Applied[s.Lo:])
		copy(within.Upper[s.Lo:s.Hi], b.Applied[s.Lo:])
	}
	b.lead = lead
	return lead
}

// Order adds the action of a round, which is the board's End unless rounds were skipped.
func (b *Board) Order(round int, action []float64) {
	if round != b.End() {
		b.first, b.next, b.rows = round, round, b.rows[:0]
	}
	b.next = max(b.next, round-mostRows)
	if old := min(b.next, round-2*window) - b.first; old > window {
		b.first, b.rows = b.first+old, b.rows[:copy(b.rows, b.rows[old*b.width():])]
	}
	b.rows = append(append(b.rows, action...), action...)
	for range b.sensors {
		b.rows = append(b.rows, math.NaN())
	}
}

// AppendOrders appends the latest orders, given before a round, with a report for each member.
func (b *Board) AppendOrders(out []byte, now int, report func(Seat) []float64) []byte {
	from := max(b.End()-window-max(b.End()-1-now-b.lead, 0), b.first)
	out = appendOrders(out, b.End()-1, b.lead)
	for _, s := range b.Seats {
		from := from
		if s.Away { // it is to stay at its baseline until the board knows where it is
			from = b.End()
		}
		out = binary.AppendUvarint(out, uint64((b.End()-from)*(s.Hi-s.Lo)))
		for round := from; round < b.End(); round++ {
			ordered, _, _ := b.row(round)
			out = wire.AppendFloats(out, ordered[s.Lo:s.Hi])
		}
		out = wire.AppendList(out, report(s))
	}
	return out
}

// State passes all that the board remembers through c.
func (b *Board) State(c *state.Codec) {
	defer c.Leave(c.Enter("board"))
	c.Floats("applied", b.Applied)
	c.Floats("gradient", b.Gradient)
	c.Floats("lower", b.bounds.Lower)
	c.Floats("upper", b.bounds.Upper)
	c.Int("first", &b.first)
	c.Int("next", &b.next)
	c.List("rows", &b.rows, b.width())
	c.Check("next", b.first >= 0 && b.next >= b.first && b.next <= b.End())
	for i := range b.Seats {
		mark, s := c.EnterItem("seat", i), &b.Seats[i]
		c.Bool("skewed", &s.Skewed)
		c.Bool("away", &s.Away)
		c.Int("heard", &s.heard)
		c.Int("advanced", &s.advanced)
		c.Int("answered", &s.answered)
		c.Int("back", &s.back)
		c.Float("latency", &s.latency)
		c.Check("answered", s.answered < b.End())
		c.Leave(mark)
	}
}
