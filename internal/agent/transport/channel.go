// Package transport carries simulated messages through the noise, delay, loss and
// duplication that a [feedback.Model] describes.
package transport

import (
	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Channel carries the messages of a block of players through a [feedback.Model], and
// delivers them one by one. In each round from 0 on, call Send and then Deliver.
type Channel struct {
	noiser  *Noiser
	transit *Transit
	mail    mailbox
}

// NewChannel returns the channel for a line's messages, whose sizes the layout
// gives, in a run of so many rounds.
func NewChannel(m feedback.Model, line Line, shape set.Layout, rounds int) *Channel {
	line.Players = shape.Players()
	c := &Channel{noiser: NewNoiser(m.Noise, line), transit: NewTransit(m, line)}
	c.mail.init(shape, rounds)
	return c
}

// Send adds noise to the values, in place, and posts each player's part of them.
func (c *Channel) Send(t int, values []float64, s *Scratch) {
	c.noiser.Add(values, s)
	delays, repeats := c.transit.Draw(t, s)
	c.mail.post(t, values, delays)
	c.mail.post(t, values, repeats)
}

// Deliver hands over the messages that arrive in round t, each with its player's
// place in the block and the round in which it was sent. The values last until
// receive returns.
func (c *Channel) Deliver(t int, receive func(player, sent int, values []float64)) {
	c.mail.advance(t)
	for words := c.mail.open(t); words != nil; words = c.mail.more() {
		for len(words) > 0 {
			player, delay := unpack(words[0])
			end := c.mail.recordSize(player)
			receive(player, t-delay, words[1:end])
			words = words[end:]
		}
	}
}

// Memory estimates the bytes that the messages in flight take at their peak,
// for players with so many numbers in all.
func Memory(m feedback.Model, players, numbers, rounds int) float64 {
	delays, kept := SampleDelays(m.Delay, rounds)
	inFlight := 1.0
	if len(delays) > 0 {
		// A message is in flight for as long as its delay. That gives the mean over
		// the run, which falls short of the peak where delays last much of it.
		mean := kernel.Sum(delays) / float64(len(delays))
		inFlight += mean * kept * (1 + 2*mean/float64(rounds)) * (1 - m.Loss) * (1 + m.Duplicate)
	}
	return 8 * inFlight * float64(numbers+2*players)
}
