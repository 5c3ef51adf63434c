package consensus

import (
	"encoding/binary"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/system/wire"
)

// A Ledger floods bulletins through a fleet. It holds the newest that it has seen from
// each member and passes all of them on, so whatever is lost is made up for by the next
// message that gets through, along any path.
type Ledger struct {
	id        int
	versions  []int // 0 for a member not heard from
	bulletins [][]byte
	fresh     []bool // it has come since the last call of News
	out       []byte
}

// NewLedger returns the ledger of member id, among so many.
func NewLedger(agents, id int) *Ledger {
	return &Ledger{id: id, versions: make([]int, agents), bulletins: make([][]byte, agents), fresh: make([]bool, agents)}
}

// Post replaces the member's own bulletin.
func (l *Ledger) Post(bulletin []byte) {
	l.versions[l.id]++
	l.bulletins[l.id], l.fresh[l.id] = append(l.bulletins[l.id][:0], bulletin...), true
}

// News yields each member whose bulletin has changed since the last call, with that
// bulletin, which lasts until the ledger changes.
func (l *Ledger) News(yield func(id int, bulletin []byte) bool) {
	for id, fresh := range l.fresh {
		if l.fresh[id] = false; fresh && !yield(id, l.bulletins[id]) {
			return
		}
	}
}

// Bulletin returns a member's newest, which is empty if there is none.
func (l *Ledger) Bulletin(id int) []byte { return l.bulletins[id] }

// Send adds all bulletins to a message, until the next call, and stamps it with a round.
func (l *Ledger) Send(out *Message, round int) {
	l.out, out.time = l.out[:0], round
	for id, version := range l.versions {
		l.out = wire.AppendBytes(binary.AppendUvarint(l.out, uint64(version)), l.bulletins[id])
	}
	out.ledger = l.out
}

// Check returns an error unless a message holds a bulletin for each member that is
// empty or, if it would be taken, valid.
func (l *Ledger) Check(in *Message, valid func(bulletin []byte) bool) error {
	r := wire.NewReader(in.ledger)
	for _, held := range l.versions {
		if version, bulletin := r.Uvarint(), r.Bytes(); version > 1<<53 || int(version) > held && !valid(bulletin) {
			r.Fail()
		}
	}
	return r.Close()
}

// Receive takes the newer bulletins from a message that has passed [Ledger.Check], and
// returns its round.
func (l *Ledger) Receive(in *Message) (round int) {
	r := wire.NewReader(in.ledger)
	for id, held := range l.versions {
		version, bulletin := int(r.Uvarint()), r.Bytes()
		if version <= held {
			continue
		}
		// A member that lost its state must outnumber what it posted before.
		if l.versions[id] = version; id != l.id {
			l.bulletins[id], l.fresh[id] = append(l.bulletins[id][:0], bulletin...), true
		}
	}
	return min(in.time, 1<<52)
}

// State passes all that the ledger remembers through c.
func (l *Ledger) State(c *state.Codec, valid func(bulletin []byte) bool) {
	for id := range l.versions {
		mark, bulletin := c.EnterItem("ledger", id), l.bulletins[id]
		c.Int("version", &l.versions[id])
		c.Bool("fresh", &l.fresh[id])
		if c.Bytes("bulletin", &bulletin); c.Loaded() {
			c.Check("bulletin", len(bulletin) == 0 && !l.fresh[id] || valid(bulletin))
			l.bulletins[id] = append([]byte{}, bulletin...)
		}
		c.Leave(mark)
	}
}
