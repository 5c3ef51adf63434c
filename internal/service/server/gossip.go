package server

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/internal/system/wire"
)

// gossip carries fleet members' messages over plain NATS, which stores nothing and
// never waits: members need only the newest message, and resend what is missed.
type gossip struct {
	conn *nats.Conn
	log  *slog.Logger
	// holds reports whether an agent is still the member that it was when its inbox opened.
	holds func(name string, member tatonne.Fleet) bool

	mu      sync.Mutex
	inboxes map[string]*inbox // by agent
}

// An inbox holds the newest message from each of a member's neighbours.
type inbox struct {
	subscription *nats.Subscription
	neighbours   []int

	mu       sync.Mutex
	arriving map[uint64]pieces
	newest   map[int][]byte
}

// pieces is the start of a message that is larger than NATS carries at once.
type pieces struct {
	next uint64
	data []byte
}

// subject returns where a member of a fleet gets its messages. A new format for
// pieces needs a new version here.
func subject(fleet string, id int) string {
	return fmt.Sprintf("tatonne.fleet.v1.%s.%d", base64.RawURLEncoding.EncodeToString([]byte(fleet)), id)
}

// inbox returns a member's inbox, which gets the messages sent from its first use on.
func (g *gossip) inbox(name string, l *live) (*inbox, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	address, neighbours := subject(l.fleet.Name, l.fleet.ID), l.agent.Neighbours()
	if in := g.inboxes[name]; in != nil && in.subscription.Subject == address && slices.Equal(in.neighbours, neighbours) {
		return in, nil
	}
	g.drop(name)
	in := &inbox{neighbours: neighbours, arriving: map[uint64]pieces{}, newest: map[int][]byte{}}
	member := *l.fleet
	var err error
	in.subscription, err = g.conn.Subscribe(address, func(m *nats.Msg) {
		if m.Reply == "" {
			in.receive(m)
		} else if g.holds(name, member) {
			_ = m.Respond([]byte(name)) // holder takes silence for a vacancy
		}
	})
	if err != nil {
		return nil, err
	}
	g.inboxes[name] = in
	return in, nil
}

// holder returns the agent, on any server, that listens as a member, or "" if none answers.
func (g *gossip) holder(member *tatonne.Fleet) string {
	reply, err := g.conn.Request(subject(member.Name, member.ID), nil, time.Second)
	if err != nil {
		return ""
	}
	return string(reply.Data)
}

// forget drops the inbox of an agent that this server has deleted.
func (g *gossip) forget(name string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.drop(name)
}

func (g *gossip) drop(name string) {
	if in := g.inboxes[name]; in != nil {
		_ = in.subscription.Unsubscribe() // it fails only when the connection has closed
		delete(g.inboxes, name)
	}
}

// sweep drops the inboxes of deleted agents, whichever server deleted them.
func (g *gossip) sweep(exists func(name string) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for name := range g.inboxes {
		if !exists(name) {
			g.drop(name)
		}
	}
}

// send publishes a message in pieces, each headed by the sender, its own index and
// the count of those to come.
func (g *gossip) send(fleet *tatonne.Fleet, neighbours []int, message []byte) {
	if !g.conn.IsConnected() {
		return // queued, it would only arrive stale
	}
	room := max(int(g.conn.MaxPayload())-3*binary.MaxVarintLen64, 1)
	var piece []byte
	for index := uint64(0); len(message) > 0; index++ {
		size := min(len(message), room)
		piece = binary.AppendUvarint(piece[:0], uint64(fleet.ID))
		piece = binary.AppendUvarint(binary.AppendUvarint(piece, index), uint64((len(message)-1)/room))
		piece, message = append(piece, message[:size]...), message[size:]
		for _, id := range neighbours {
			if err := g.conn.Publish(subject(fleet.Name, id), piece); err != nil {
				g.log.Debug("a fleet message was lost", "fleet", fleet.Name, "to", id, "error", err)
			}
		}
	}
}

// receive takes a piece. A message that is spliced from two fails its checksum later.
func (in *inbox) receive(m *nats.Msg) {
	r := wire.NewReader(m.Data)
	from, index, left, data := r.Uvarint(), r.Uvarint(), r.Uvarint(), r.Rest()
	if _, ok := slices.BinarySearch(in.neighbours, int(from)); !ok || r.Close() != nil {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	start := in.arriving[from]
	delete(in.arriving, from)
	if index > 0 {
		if index != start.next || len(start.data) > maxAgentBytes {
			return
		}
		data = append(start.data, data...)
	}
	if left > 0 {
		in.arriving[from] = pieces{index + 1, data}
	} else {
		in.newest[int(from)] = data
	}
}

// take empties the inbox, and returns its messages in the order of their senders.
func (in *inbox) take() (messages [][]byte) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, id := range in.neighbours {
		if message := in.newest[id]; message != nil {
			messages = append(messages, message)
		}
	}
	clear(in.newest)
	return messages
}
