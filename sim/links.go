package sim

import (
	"container/heap"

	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/safe"
)

// links carries the messages that are addressed to a block.
type links struct {
	graph   *network.Graph
	first   int
	rounds  int
	transit *transport.Transit

	late   lateMessages
	posted int
	spare  []*lateMessage
}

// A lateMessage is a copy of a message that is late.
type lateMessage struct {
	due, serial, to int
	message         safe.Message
}

// newLinks returns the links to so many members, from the line's first on.
func newLinks(graph *network.Graph, model Links, line transport.Line, count, rounds int) links {
	for i := range count {
		line.Players += len(neighbours(graph, line.First+i))
	}
	return links{graph: graph, first: line.First, rounds: rounds, transit: transport.NewTransit(model.model(), line)}
}

// neighbours returns those of agent i in a graph, which is nil for a lone agent.
func neighbours(graph *network.Graph, i int) []int {
	if graph == nil {
		return nil
	}
	return graph.Neighbours(i)
}

// carry posts what was sent in round t, and delivers what is due then.
func (l *links) carry(t int, sent []*safe.Message, members []*safe.Member, scratch *transport.Scratch) error {
	if len(members) == 1 {
		return nil
	}
	for len(l.late) > 0 && l.late[0].due == t {
		late := l.late[0]
		heap.Pop(&l.late)
		l.spare = append(l.spare, late)
		if err := members[late.to].Receive(&late.message); err != nil {
			return err
		}
	}
	delays, repeats := l.transit.Draw(t, scratch)
	for _, delays := range [...][]float64{delays, repeats} {
		for to := l.first; len(delays) > 0; to++ {
			neighbours := l.graph.Neighbours(to)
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
		l.spare = append(l.spare, new(lateMessage))
	}
	late := l.spare[len(l.spare)-1]
	l.spare = l.spare[:len(l.spare)-1]
	l.posted++
	late.due, late.serial, late.to = due, l.posted, to
	late.message.CopyFrom(message)
	heap.Push(&l.late, late)
}

// lateMessages is a heap, by due round and then in the order of posting.
type lateMessages []*lateMessage

func (h lateMessages) Len() int      { return len(h) }
func (h lateMessages) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h lateMessages) Less(i, j int) bool {
	return h[i].due < h[j].due || h[i].due == h[j].due && h[i].serial < h[j].serial
}
func (h *lateMessages) Push(x any) { *h = append(*h, x.(*lateMessage)) }
func (h *lateMessages) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
