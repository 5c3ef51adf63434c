package transport

import (
	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Funnel is a [Channel] for learners that need only the sum of each round's
// arrivals. It meets the same noise and delays, and is faster.
type Funnel struct {
	noiser  *Noiser
	transit *Transit
	mail    mailbox
	shape   set.Layout
	parcel  parcel
	aged    bool
	ring    *ring // takes the short delays of a small block; else nil
	tally   Tally
}

// A parcel is what travels as one record in the mailbox.
type parcel int

const (
	perPlayer parcel = iota
	// Where all players meet the same delay, the whole block's messages go together.
	perBlock
	// Short messages are faster in pieces, since a loop over a few numbers costs
	// more to enter and leave than to run.
	perNumber
)

// A Tally sums up the messages that reach a block of players in one round.
type Tally struct {
	Sum   []float64 // for each coordinate
	Count []float64 // for each player
	Age   []float64 // for each player, the rounds by which its messages are late; or nil
}

// NewFunnel returns the funnel for a line's messages, as [NewChannel] does. Its
// tallies have ages if aged is set.
func NewFunnel(m feedback.Model, line Line, shape set.Layout, rounds int, aged bool) *Funnel {
	f := &Funnel{noiser: NewNoiser(m.Noise, line), shape: shape, aged: aged, ring: newRing(shape, aged)}
	line.Players = shape.Players()
	switch {
	case f.ring != nil:
		f.parcel = perPlayer
	case together(m):
		f.parcel, line.Players, shape = perBlock, 1, set.Even(1, shape.Size())
	case shape.Width() != 1 && 2*shape.Size() <= 7*shape.Players():
		f.parcel, shape = perNumber, set.Even(shape.Size(), 1)
	}
	f.transit = NewTransit(m, line)
	f.mail.init(shape, rounds)
	return f
}

// together reports whether all messages of a round arrive together.
func together(m feedback.Model) bool {
	return m.Delay.Shared() && m.Loss == 0 && m.Duplicate == 0
}

// Pass sends round t's values, adding noise in place, and returns what arrives in
// that round. Call it for each round from 0 on. The tally lasts until the next
// use of the funnel, the values or the scratch.
func (f *Funnel) Pass(t int, values []float64, s *Scratch) *Tally {
	f.mail.advance(t)
	if f.ring != nil {
		f.passSmall(t, values, s)
		return &f.tally
	}
	f.mail.prefetch(t)
	f.noiser.Add(values, s)
	delays, repeats := f.transit.Draw(t, s)
	size, players := len(values), f.shape.Players()
	senders := max(players, f.mail.shape.Players())
	words := s.tally.get(tallySize(size, senders, f.aged))
	f.tally.cut(words, size, senders)
	if f.parcel == perBlock && delays[0] == 0 && f.mail.idle(t) {
		f.tally.Sum = values
		kernel.Fill(f.tally.Count, 1)
		clear(f.tally.Age)
		return &f.tally
	}

	// Collecting before posting frees chunks that are still in cache.
	clear(words)
	f.collect(t)
	f.post(t, values, delays, s)
	f.post(t, values, repeats, s)
	f.collect(t)
	f.tally.Count, f.tally.Age = f.byPlayer(f.tally.Count), f.byPlayer(f.tally.Age)
	return &f.tally
}

func (f *Funnel) post(t int, values, delays []float64, s *Scratch) {
	if f.parcel == perNumber && delays != nil {
		spread := s.noise.get(len(values))
		kernel.RowsOf(f.shape).Spread(spread, delays)
		delays = spread
	}
	f.mail.post(t, values, delays)
}

// byPlayer turns a number for each parcel into one for each player, in place.
func (f *Funnel) byPlayer(x []float64) []float64 {
	switch {
	case x == nil:
	case f.parcel == perBlock:
		kernel.Fill(x, x[0])
	case f.parcel == perNumber:
		shape := f.shape
		for i := range shape.Players() {
			x[i] = x[shape.Offset(i)]
		}
		return x[:shape.Players()]
	}
	return x
}

func (f *Funnel) passSmall(t int, values []float64, s *Scratch) {
	clear(f.ring.slot(t - 1))
	f.noiser.Add(values, s)
	delays, repeats := f.transit.Draw(t, s)
	if f.ring.add(t, values, delays) {
		f.mail.post(t, values, delays)
	}
	if repeats != nil && f.ring.add(t, values, repeats) {
		f.mail.post(t, values, repeats)
	}
	f.tally.cut(f.ring.slot(t), len(values), len(delays))
	if !f.mail.idle(t) {
		f.collect(t)
	}
}

func tallySize(size, players int, aged bool) int {
	if aged {
		return size + 2*players
	}
	return size + players
}

// cut lays the tally over words, which hold the sums, the counts and any ages.
func (y *Tally) cut(words []float64, size, players int) {
	y.Sum, y.Count, y.Age = words[:size], words[size:size+players], nil
	if len(words) > size+players {
		y.Age = words[size+players:]
	}
}

// collect adds the messages that wait for round t to the tally.
func (f *Funnel) collect(t int) {
	shape, y := &f.mail.shape, &f.tally
	for words := f.mail.open(t); words != nil; words = f.mail.more() {
		if shape.Width() == 1 {
			y.addNumbers(words)
			continue
		}
		for len(words) > 0 {
			player, delay := unpack(words[0])
			into := shape.Of(y.Sum, player)
			kernel.Add(into, into, words[1:])
			y.Count[player]++
			if y.Age != nil {
				y.Age[player] += float64(delay)
			}
			words = words[1+len(into):]
		}
	}
}

// addNumbers is the hot loop of collect, for messages of one number.
func (y *Tally) addNumbers(words []float64) {
	sum, count, age := y.Sum, y.Count[:len(y.Sum)], y.Age
	for k := 1; k < len(words); k += 2 {
		player, delay := unpack(words[k-1])
		sum[player] += words[k]
		count[player]++
		if player < len(age) {
			age[player] += float64(delay)
		}
	}
}
