package tatonne

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/system/wire"
	"github.com/tatonne/tatonne/safe"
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
	if s.codec.Bytes("config", &a.config); a.created != nil {
		s.codec.Bytes("created", &a.created)
	}
	if a.member != nil {
		s.member, _ = a.member.AppendBinary(s.member[:0]) // it never fails
		s.codec.Bytes("member", &s.member)
	}
	a.state(&s.codec)
	return s.codec.End()
}

// Restore returns the agent whose [Agent.Snapshot] this is, and is safe however far that
// agent went on before it crashed. It plays the actions that the saved agent would, with
// two precautions if it has limits. It numbers its rounds from far ahead, so that late
// feedback on those that the snapshot missed is ignored. And if its limits are known to
// move, it plays near its baseline until a fresh reading comes.
func Restore(snapshot []byte, options ...Option) (*Agent, error) {
	a, err := Resume(snapshot, options...)
	if err == nil && a.member != nil {
		// At random, since the same snapshot may be restored after a second crash.
		a.skipped += math.MaxInt>>31 + rand.IntN(math.MaxInt>>23)
		a.member.Interrupt()
	}
	return a, err
}

// Resume is [Restore] without its precautions, for a host that saves a snapshot before
// each action is applied, and so knows that none has been played since.
func Resume(snapshot []byte, options ...Option) (*Agent, error) {
	a, err := resume(snapshot, gather(options))
	if err != nil {
		return nil, fmt.Errorf("snapshot: %w", err)
	}
	return a, nil
}

func resume(snapshot []byte, o own) (*Agent, error) {
	fields, migrated, err := open(snapshot)
	if err != nil {
		return nil, err
	}
	c := state.Reader(fields, migrated)
	if !o.state(c) {
		return nil, errors.New("pass the options that New got: WithSet, WithMethod, both or neither")
	}
	s, err := readSettings(fields["config"], fields["created"], o)
	if err != nil {
		return nil, err
	}
	a, err := s.start()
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

// readSettings returns those of a stored description, given the first one if it was changed.
func readSettings(config, created []byte, o own) (*settings, error) {
	if s := shared(config, o); s != nil && created == nil {
		return s, nil
	}
	var c, first Config
	if err := json.Unmarshal(config, &c); err != nil {
		return nil, fmt.Errorf("field config: %w", err)
	}
	if created == nil {
		s, err := build(context.Background(), c, nil, o)
		if err != nil {
			return nil, err
		}
		return s.share(), nil
	}
	if err := json.Unmarshal(created, &first); err != nil || first.Size != c.Size || (first.Limits == nil) != (c.Limits == nil) {
		return nil, fmt.Errorf("field created: %w", cmp.Or(err, wire.ErrDamaged))
	}
	var earlier *safe.Plan
	if first.Limits != nil { // nothing else depends on the first set, which may be slow to build
		s, err := readSettings(created, nil, o)
		if err != nil {
			return nil, err
		}
		earlier = s.plan
	}
	s, err := build(context.Background(), c, earlier, o)
	if err == nil {
		s.created = bytes.Clone(created)
	}
	return s, err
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
	if err != nil || len(body) <= len(snapshotMagic) || rest[0] == 0 {
		return nil, false, wire.ErrDamaged
	}
	if body = body[len(snapshotMagic)+1:]; rest[0] == snapshotVersion {
		fields, err = state.Parse(body)
		return fields, false, err
	}
	fields, err = migrate(body)
	return fields, true, err
}

// state passes which options were given, and reports whether those read are the same.
func (o own) state(c *state.Codec) bool {
	set, method := o.set != nil, o.method != nil
	return c.Mark("own_set", set) == set && c.Mark("own_method", method) == method
}

func (a *Agent) state(c *state.Codec) {
	a.own.state(c)
	c.Int("round", &a.round)
	if c.Mark("restored", a.skipped != 0) {
		c.Int("skipped", &a.skipped)
	}
	c.Int("received", &a.received)
	c.Floats("action", a.action)
	a.stages.State(c, a.round)
	a.open.state(c, a.round+a.skipped, a.round) // last, because its size varies
	c.Check("received", min(a.received, a.skipped) >= 0 && a.received <= a.round-a.open.count())
}
