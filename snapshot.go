package tatonne

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/system/wire"
)

// A snapshot is the magic, a version, named fields, and a CRC-32 of all that. A later
// release may add fields without a new version, since a reader skips those that it
// does not know.
const (
	snapshotMagic   = "tatonne agent\n"
	snapshotVersion = 2
)

// A saver is the workspace of a snapshot. A server holds many agents, and saves few at once.
type saver struct {
	codec  state.Codec
	member []byte
}

var savers = sync.Pool{New: func() any { return new(saver) }}

// Snapshot returns all that the agent remembers, its description included, in the
// memory of buffer if that has room. [Restore] reads it, in this release and later ones.
func (a *Agent) Snapshot(buffer []byte) []byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := savers.Get().(*saver)
	defer savers.Put(s)
	s.codec.Begin(buffer[:0], snapshotMagic+string(rune(snapshotVersion)))
	s.codec.Bytes("config", &a.config)
	if a.member != nil {
		s.member, _ = a.member.AppendBinary(s.member[:0]) // it never fails
		s.codec.Bytes("member", &s.member)
	}
	a.state(&s.codec)
	return s.codec.End()
}

// Restore returns an agent that acts exactly as the one whose [Agent.Snapshot] this is.
func Restore(snapshot []byte, options ...Option) (*Agent, error) {
	a, err := restore(snapshot, options)
	if err != nil {
		return nil, fmt.Errorf("snapshot: %w", err)
	}
	return a, nil
}

func restore(snapshot []byte, options []Option) (*Agent, error) {
	fields, migrated, err := open(snapshot)
	if err != nil {
		return nil, err
	}
	var config Config
	if err := json.Unmarshal(fields["config"], &config); err != nil {
		return nil, fmt.Errorf("field config: %w", err)
	}
	c := state.Reader(fields, migrated)
	var saved Agent
	saved.ownState(c)
	var given own
	for _, option := range options {
		option(&given)
	}
	if saved.ownSet != (given.set != nil) || saved.ownMethod != (given.method != nil) {
		return nil, errors.New("pass Restore the options that New got: WithSet, WithMethod, both or neither")
	}
	a, err := New(config, options...)
	if err != nil {
		return nil, err
	}
	if a.member != nil {
		if err := a.member.UnmarshalBinary(fields["member"]); err != nil {
			return nil, fmt.Errorf("field member: %w", err)
		}
	}
	a.state(c)
	return a, c.Err()
}

// open returns a snapshot's fields, and whether it had to migrate them.
func open(snapshot []byte) (fields state.Fields, migrated bool, err error) {
	rest, ok := bytes.CutPrefix(snapshot, []byte(snapshotMagic))
	if !ok {
		return nil, false, errors.New("this is not the snapshot of an agent")
	}
	if len(rest) > 0 && rest[0] > snapshotVersion {
		return nil, false, fmt.Errorf("it has format %d, and this release reads up to %d; upgrade it", rest[0], snapshotVersion)
	}
	body, err := state.Unseal(snapshot)
	if err != nil || len(body) <= len(snapshotMagic) {
		return nil, false, wire.ErrDamaged
	}
	if body = body[len(snapshotMagic)+1:]; rest[0] == snapshotVersion {
		fields, err = state.Parse(body)
		return fields, false, err
	}
	fields, err = migrate(body)
	return fields, true, err
}

func (a *Agent) ownState(c *state.Codec) {
	c.Bool("own_set", &a.ownSet)
	c.Bool("own_method", &a.ownMethod)
}

func (a *Agent) state(c *state.Codec) {
	a.ownState(c)
	c.Int("round", &a.round)
	c.Int("received", &a.received)
	c.Floats("action", a.action)
	a.stages.State(c, a.round)
	a.open.state(c, a.round) // last, because its size varies
	c.Check("received", a.received >= 0 && a.received <= a.round-a.open.count())
}
