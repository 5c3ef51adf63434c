package safe

import (
	"errors"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

const messageVersion = 1

var errMalformed = errors.New("the message is malformed")

// A Message is what a member tells its neighbours. The newest one from each is
// enough: whatever a neighbour still lacks is sent again.
type Message struct {
	from    int
	plan    uint64 // the fingerprint
	serial  int
	time    int // on the sender's clock
	retreat float64
	doubts  Doubts
	pace    pace
	point   []float64 // empty while there is none to mix

	// Of [Adaptive].
	held         float64 // the samples in the sender's pool
	branch, pool []float64

	// Of [OGD].
	attempt, iterate  int
	stamp             float64
	current, previous []float64
	agreed            []float64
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
	for k, part := range m.parts() {
		*part = append((*buffers[k])[:0], *part...)
	}
}

// fits reports whether the parts have the sizes that the plan gives them.
func (m *Message) fits(p *Plan) bool {
	sized := func(part []float64, size int) bool { return len(part) == 0 || len(part) == size }
	return sized(m.point, p.dim) && sized(m.branch, p.sumsLen()) && sized(m.pool, p.sumsLen()) &&
		sized(m.current, p.recordLen()) && sized(m.previous, p.recordLen()) && sized(m.agreed, p.agreedLen())
}

func (m *Message) state(c *codec) {
	c.version(messageVersion)
	c.word(&m.plan)
	c.ints(&m.from, &m.serial, &m.time, (*int)(&m.doubts), &m.attempt, &m.iterate)
	c.numbers(&m.retreat, &m.pace.largest, &m.pace.squares, &m.held, &m.stamp)
	for _, part := range m.parts() {
		c.list(part)
	}
}

// AppendBinary implements [encoding.BinaryAppender]. The format has a version and a checksum.
func (m *Message) AppendBinary(b []byte) ([]byte, error) {
	c := writer(b)
	m.state(&c)
	return c.seal(), nil
}

// UnmarshalBinary reads what AppendBinary wrote, reusing m's memory. After an error
// m is a message that no member accepts.
func (m *Message) UnmarshalBinary(data []byte) error {
	c := reader(data)
	m.state(&c)
	err := c.finish()
	if err == nil && !m.sane() {
		err = errMalformed
	}
	if err != nil {
		*m = Message{from: -1}
	}
	return err
}

func (m *Message) sane() bool {
	for _, part := range m.parts() {
		if !kernel.Finite(*part) {
			return false
		}
	}
	sum := m.pace.largest + m.pace.squares + m.held + m.stamp
	return sum-sum == 0 && min(m.retreat, m.pace.largest, m.pace.squares, m.held) >= 0 && m.retreat <= 1 &&
		min(m.time, m.attempt, m.iterate) >= 0 && m.doubts&^(Noisier|Steeper|Moved) == 0
}
