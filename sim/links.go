package sim

import (
	"container/heap"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/safe"
)

// links carries the messages that are addressed to a squad.
type links struct {
	fleet   *Fleet
	first   int
	rounds  int
	transit *feedback.Transit

	late   letters
	posted int
	spare  []*letter
}

// A letter is a copy of a message that is late.
type letter struct {
	due, serial, to int
	message         safe.Message
}

func newLinks(f *Fleet, first, count int, cfg Config) links {
	line := f.line(cfg, first, 2)
	for i := range count {
		line.Players += len(f.neighbours(first + i))
	}
	return links{fleet: f, first: first, rounds: cfg.Rounds, transit: f.Links.model().Transit(line)}
}

// carry posts what was sent in round t, and delivers what is due then.
func (l *links) carry(t int, sent []*safe.Message, members []*safe.Member, scratch *feedback.Scratch) error {
	if len(members) == 1 {
		return nil
	}
	for len(l.late) > 0 && l.late[0].due == t {
		letter := l.late[0]
		heap.Pop(&l.late)
		l.spare = append(l.spare, letter)
		if err := members[letter.to].Receive(&letter.message); err != nil {
			return err
		}
	}
	delays, repeats := l.transit.Draw(t, scratch)
	for _, delays := range [...][]float64{delays, repeats} {
		for to := l.first; len(delays) > 0; to++ {
			neighbours := l.fleet.neighbours(to)
			for k, from := range neighbours {
				if delay := delays[k]; delay == 0 {
					if err := members[to].Receive(sent[from]); err != nil {
						return err
					}
				} else if delay < float64(l.rounds-t) {
					l.post(t+int(delay), to, sent[from])
				}
			}
			delays = delays[len(neighbours):]
		}
	}
	return nil
}

func (l *links) post(due, to int, message *safe.Message) {
	if len(l.spare) == 0 {
		l.spare = append(l.spare, new(letter))
	}
	letter := l.spare[len(l.spare)-1]
	l.spare = l.spare[:len(l.spare)-1]
	l.posted++
	letter.due, letter.serial, letter.to = due, l.posted, to
	letter.message.CopyFrom(message)
	heap.Push(&l.late, letter)
}

// letters is a heap, by due round and then in the order of posting.
type letters []*letter

func (h letters) Len() int      { return len(h) }
func (h letters) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h letters) Less(i, j int) bool {
	return h[i].due < h[j].due || h[i].due == h[j].due && h[i].serial < h[j].serial
}
func (h *letters) Push(x any) { *h = append(*h, x.(*letter)) }
func (h *letters) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
