package safe

import "fmt"

const snapshotVersion = 1

// AppendBinary appends a snapshot of all that the member remembers. Its length and
// layout stay the same from round to round.
func (m *Member) AppendBinary(b []byte) ([]byte, error) {
	m.codec = writer(b)
	m.state(&m.codec)
	b, m.codec = m.codec.seal(), codec{}
	return b, nil
}

// UnmarshalBinary restores a snapshot of the same agent under the same plan. The
// member then acts exactly as the one that was saved. After an error it is unchanged.
func (m *Member) UnmarshalBinary(data []byte) error {
	// The method points back at its member, so a trial copy cannot be moved into m.
	for _, target := range []*Member{newMember(m.plan, m.id), m} {
		c := reader(data)
		target.state(&c)
		if err := c.finish(); err != nil {
			return fmt.Errorf("snapshot: %w", err)
		}
	}
	return nil
}

func (m *Member) state(c *codec) {
	c.version(snapshotVersion)
	plan, id := m.plan.fingerprint, m.id
	c.word(&plan)
	if c.ints(&id); plan != m.plan.fingerprint || id != m.id {
		c.fail(fmt.Errorf("it is of agent %d, or of other limits, another set, graph or learner", id))
	}
	e := &m.estimate
	c.flags(&m.steered)
	c.ints(&m.round, &m.clock.now, &m.clock.owed, &m.sent, (*int)(&m.doubts), (*int)(&e.doubts))
	c.numbers(&m.pace.largest, &m.pace.squares, &m.arrivals, &m.ages, &m.nerve, &m.retreat, &e.count, &e.beta, &e.noise, &e.rowNorm)
	c.vectors(m.point, m.gradient, m.recent, m.own, e.rows, e.whiten)
	m.watch.state(c)
	for k := range m.peers {
		peer := &m.peers[k]
		c.ints(&peer.heard, &peer.serial)
		c.flags(&peer.mismatched, &peer.fresh)
		c.numbers(&peer.pace.largest, &peer.pace.squares)
		c.vectors(peer.point)
	}
	m.method.state(c)
}
