package consensus

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/wire"
)

const messageVersion = 2

var errMalformed = errors.New("the message is malformed")

// A Message is what a member tells its neighbours. The newest one from each is
// enough: whatever a neighbour still lacks is sent again.
type Message struct {
	from   int
	plan   uint64 // the fingerprint
	serial int
	time   int // on the sender's clock
	doubts limit.Doubts
	pace   Pace
	point  []float64 // empty while there is none to mix

	// Of a [Pool].
	held         float64 // the samples in the sender's pool
	branch, pool []float64

	// Of an [Agreement].
	attempt, iterate  int
	stamp             float64
	current, previous []float64
	agreed            []float64

	// Of a [Ledger].
	ledger []byte
}

// From returns the agent that sent the message.
func (m *Message) From() int { return m.from }

func (m *Message) parts() [6]*[]float64 {
	return [...]*[]float64{&m.point, &m.branch, &m.pool, &m.current, &m.previous, &m.agreed}
}

// CopyFrom makes m a lasting copy of another message, reusing m's memory.
func (m *Message) CopyFrom(other *Message) {
	old := *m
	*m = *other
	buffers := old.parts()
	m.ledger = append(old.ledger[:0], m.ledger...)
	for k, part := range m.parts() {
		*part = append((*buffers[k])[:0], *part...)
	}
}

// fits reports whether the parts have the sizes that the plan gives them.
func (m *Message) fits(p *Fleet) bool {
	sized := func(part []float64, size int) bool { return len(part) == 0 || len(part) == size }
	return sized(m.point, p.Dim) && sized(m.branch, p.SumsLen()) && sized(m.pool, p.SumsLen()) &&
		sized(m.current, recordLen(p)) && sized(m.previous, recordLen(p)) && sized(m.agreed, agreedLen(p))
}

func (m *Message) counts() [6]*int {
	return [...]*int{&m.from, &m.serial, &m.time, (*int)(&m.doubts), &m.attempt, &m.iterate}
}

func (m *Message) numbers() [4]*float64 {
	return [...]*float64{&m.pace.Largest, &m.pace.Squares, &m.held, &m.stamp}
}

// AppendBinary implements [encoding.BinaryAppender]. The format has a version and a checksum.
func (m *Message) AppendBinary(b []byte) ([]byte, error) {
	start := len(b)
	b = binary.LittleEndian.AppendUint64(append(b, messageVersion), m.plan)
	for _, count := range m.counts() {
		b = binary.AppendUvarint(b, uint64(*count))
	}
	for _, number := range m.numbers() {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(*number))
	}
	for _, part := range m.parts() {
		b = wire.AppendList(b, *part)
	}
	b = wire.AppendBytes(b, m.ledger)
	return binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b[start:])), nil
}

// UnmarshalBinary reads what AppendBinary wrote, reusing m's memory. After an error
// m is a message that no member accepts.
func (m *Message) UnmarshalBinary(data []byte) error {
	err := m.read(data)
	if err != nil {
		*m = Message{from: -1}
	}
	return err
}

func (m *Message) read(data []byte) error {
	data, err := state.Unseal(data)
	if err != nil {
		return err
	}
	r := wire.NewReader(data)
	if version := r.Uvarint(); version != messageVersion {
		return fmt.Errorf("the message has format %d, and this release reads %d; run one release on all members", version, messageVersion)
	}
	m.plan = r.Uint64()
	for _, count := range m.counts() {
		*count = int(r.Uvarint())
	}
	for _, number := range m.numbers() {
		*number = math.Float64frombits(r.Uint64())
	}
	for _, part := range m.parts() {
		*part = r.List(*part)
	}
	m.ledger = append(m.ledger[:0], r.Bytes()...)
	if err := r.Close(); err != nil || m.sane() {
		return err
	}
	return errMalformed
}

func (m *Message) sane() bool {
	for _, part := range m.parts() {
		if !kernel.Finite(*part) {
			return false
		}
	}
	sum := m.pace.Largest + m.pace.Squares + m.held + m.stamp
	return sum-sum == 0 && min(m.pace.Largest, m.pace.Squares, m.held) >= 0 &&
		min(m.time, m.attempt, m.iterate) >= 0 && m.doubts&^limit.AllDoubts == 0
}
