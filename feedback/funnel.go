package feedback

import (
	"github.com/tatonne/tatonne/internal/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Funnel is a [Channel] for learners that need only the sum of each round's
// arrivals. It meets the same noise and delays, and is faster.
type Funnel struct {
	Channel
	shape set.Layout
	aged  bool
	ring  *ring // takes the short delays of a small block; else nil
	whole bool  // all players' messages travel together, as one
	tally Tally
}

// A Tally sums up the messages that reach a block of players in one round.
type Tally struct {
	Sum   []float64 // for each coordinate
	Count []float64 // for each player
	Age   []float64 // for each player, the rounds by which its messages are late; or nil
}

// Funnel returns the funnel for a line's messages, as [Model.Channel] does. Its
// tallies have ages if aged is set.
func (m Model) Funnel(line Line, shape set.Layout, rounds int, aged bool) *Funnel {
	f := &Funnel{shape: shape, aged: aged, ring: newRing(shape, aged)}
	if f.whole = f.ring == nil && m.Delay.Shared() && m.Loss == 0 && m.Duplicate == 0; f.whole {
		shape = set.Even(1, shape.Size())
	}
	f.Channel = *m.Channel(line, shape, rounds)
	return f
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
	players := f.shape.Players()
	f.tally.cut(s.tally.get(tallySize(f.shape, f.aged)), len(values), players)
	f.noiser.Add(values, s)
	delays, repeats := f.transit.Draw(t, s)
	if f.whole && delays[0] == 0 && f.mail.idle(t) {
		f.tally.Sum = values
		kernel.Fill(f.tally.Count, 1)
		clear(f.tally.Age)
		return &f.tally
	}

	// Collecting before posting frees chunks that are still in cache.
	clear(s.tally[:tallySize(f.shape, f.aged)])
	f.collect(t)
	f.mail.post(t, values, delays)
	f.mail.post(t, values, repeats)
	f.collect(t)
	if f.whole {
		kernel.Fill(f.tally.Count, f.tally.Count[0])
		if f.aged {
			kernel.Fill(f.tally.Age, f.tally.Age[0])
		}
	}
	return &f.tally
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

func tallySize(shape set.Layout, aged bool) int {
	if aged {
		return shape.Size() + 2*shape.Players()
	}
	return shape.Size() + shape.Players()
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
