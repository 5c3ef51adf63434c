package safe

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tatonne/tatonne/internal/agent/state"
)

// The first byte of a snapshot is its version.
const snapshotHeader = "\x02"

// AppendBinary appends a snapshot of all that the member remembers. Its layout
// seldom changes, so that successive snapshots differ little.
func (m *Member) AppendBinary(b []byte) ([]byte, error) {
	m.codec.Begin(b, snapshotHeader)
	m.identify(&m.codec)
	m.role.state(&m.codec)
	return m.codec.End(), nil
}

// UnmarshalBinary restores a snapshot of the same agent under the same plan. The
// member then acts exactly as the one that was saved. After an error it is unchanged.
func (m *Member) UnmarshalBinary(data []byte) error {
	restored := newMember(m.plan, m.id)
	if err := restored.restore(data); err != nil {
		return fmt.Errorf("snapshot: %w", err)
	}
	*m = *restored
	return nil
}

func (m *Member) restore(data []byte) error {
	body, err := state.Unseal(data)
	if err != nil {
		return err
	}
	var fields state.Fields
	alone, _ := m.role.(*controller)
	rest, current := bytes.CutPrefix(body, []byte(snapshotHeader))
	switch {
	case current:
		fields, err = state.Parse(rest)
	case bytes.HasPrefix(body, []byte{1}) && alone != nil:
		fields, err = alone.migrate(body, m.id)
	default:
		err = errors.New("it has a later format than this release reads; upgrade it")
	}
	if err != nil {
		return err
	}
	c := state.Reader(fields, !current)
	plan, id := m.identify(c)
	if c.Err() == nil && (plan != m.plan.fleet.Fingerprint || id != m.id) {
		return fmt.Errorf("it is of agent %d, or of other limits, another set, graph or learner", id)
	}
	if m.role.state(c); c.Loaded() && !current {
		alone.startTracker()
	}
	return c.Err()
}

// identify passes whose snapshot it is.
func (m *Member) identify(c *state.Codec) (plan uint64, id int) {
	plan, id = m.plan.fleet.Fingerprint, m.id
	c.Word("plan", &plan)
	c.Int("id", &id)
	return plan, id
}
