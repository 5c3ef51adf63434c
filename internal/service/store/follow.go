package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tatonne/tatonne/internal/system/wire"
)

// A follower is the store's place in the log. One goroutine uses it.
type follower struct {
	applied     uint64              // the last message that the map reflects
	appliedID   uint64              // its id, by which to know the stream again
	parts       map[uint64]*partial // commits in mid-air, by id
	checkpoint  uint64              // the last kindEnd message
	base        uint64              // the place of that checkpoint
	progressed  time.Time           // when a checkpoint last began or grew
	backlog     int64               // what a new checkpoint would save, in bytes
	ownParts    sync.Map            // from places to the ids of kindState messages, if no other server writes
	compacting  atomic.Bool
	compactions sync.WaitGroup
}

type partial struct {
	count uint64
	body  []byte
}

// messageCost is what fetching a message costs beyond its bytes.
const messageCost = 512

// apply takes in the next message of the log. For a commit that is not void as
// a whole, it says which records won.
func (s *Store) apply(m message) (won []bool, err error) {
	place := s.applied + 1
	s.stream.count(place, m)
	switch m.kind {
	case kindBegin:
		clear(s.parts)
		s.begin(place)
		s.backlog, s.progressed = 0, time.Now()
	case kindState:
		s.progressed = time.Now()
	case kindEnd:
		s.checkpoint, s.base = place, m.base()
	case kindPart, kindCommit:
		if records, whole := s.assemble(m); whole {
			before := s.stats.Bytes
			if won, err = s.update(place, records, m.legacy); err != nil {
				return nil, fatalf("message %d of the store: %w", place, err)
			}
			s.backlog += int64(len(records)) + messageCost + max(before-s.stats.Bytes, 0)
		}
	}
	s.applied, s.appliedID = place, m.id
	return won, nil
}

func (f *follower) assemble(m message) (records []byte, whole bool) {
	if m.index == 0 && m.kind == kindCommit {
		return m.body, true
	}
	if m.index == 0 {
		f.parts[m.id] = &partial{}
	}
	p := f.parts[m.id]
	if p == nil || p.count != m.index {
		return nil, false
	}
	p.count, p.body = p.count+1, append(p.body, m.body...)
	if m.kind == kindCommit {
		delete(f.parts, m.id)
	}
	return p.body, m.kind == kindCommit
}

// append adds m to the log, and applies the log up to and including it.
func (s *Store) append(ctx context.Context, m message) ([]bool, error) {
	place, err := s.stream.publish(ctx, m, 0, s.guard)
	if err == nil {
		err = s.guard(ctx)
	}
	if err != nil {
		return nil, err
	}
	if place <= s.applied {
		return nil, s.errLost()
	}
	if err = s.catchUp(ctx, place-1); err != nil || s.applied != place-1 {
		// The message is in the log, but whether it won is not known.
		s.options.Log.Warn("the log cannot be read up to a write", "place", place, "read", s.applied, "error", err)
		return nil, cmp.Or(err, ErrUnavailable)
	}
	s.mark.set(place)
	return s.apply(m)
}

// errLost is for a stream that has lost messages it had acknowledged, as one that does
// not sync may. Going on would play rounds a second time.
func (s *Store) errLost() error {
	return fatalf("the stream %q has lost changes that it acknowledged, or was replaced; restore it from a backup, or start again to go on from what it holds", s.options.Name)
}

// follow applies what other servers have written, as far as the stream's leader knows.
func (s *Store) follow(ctx context.Context) error {
	if !s.shared() {
		return nil
	}
	info, err := s.stream.info(ctx)
	if err != nil {
		return err
	}
	if info.State.LastSeq < s.applied {
		return s.recognize(ctx)
	}
	return s.catchUp(ctx, info.State.LastSeq)
}

// recognize makes sure that the stream is the one that was left, after a break in which
// NATS may have lost it or its end, and other servers may have written it anew.
func (s *Store) recognize(ctx context.Context) error {
	info, err := s.stream.info(ctx)
	switch {
	case err != nil || s.applied == 0:
		return err
	case info.State.LastSeq < s.applied:
		// Only a write tells a stream that has gone back from a leader that was cut off.
		place, err := s.stream.publish(ctx, message{kind: kindCommit, id: newID()}, 0, nil)
		if err != nil {
			return err
		} else if place <= s.applied {
			return s.errLost()
		}
	case info.State.FirstSeq > s.applied:
		return s.load(ctx)
	}
	return s.compare(ctx)
}

// guard keeps a write that spans a reconnection out of a stream that is not the one it was made for.
func (s *Store) guard(ctx context.Context) error {
	reconnects := s.stream.reconnects()
	if !s.shared() || reconnects == s.reconnects || s.applied == 0 {
		return nil
	}
	err := s.compare(ctx)
	if err == nil {
		s.reconnects = reconnects
	}
	return err
}

// compare checks that the stream holds the last message applied.
func (s *Store) compare(ctx context.Context) error {
	return s.stream.read(ctx, s.applied, s.applied, func(m message) error {
		if m.id != s.appliedID {
			return s.errLost()
		}
		return nil
	})
}

// catchUp applies the log at least up to a place, leaping to the last
// checkpoint if the messages before it have been purged.
func (s *Store) catchUp(ctx context.Context, place uint64) error {
	for s.applied < place {
		id, own := s.ownParts.LoadAndDelete(s.applied + 1)
		if !own {
			break
		}
		_, _ = s.apply(message{kind: kindState, id: id.(uint64)}) // it changes no key, so it need not be fetched
	}
	for {
		err := s.stream.read(ctx, s.applied+1, place, func(m message) error {
			_, err := s.apply(m)
			return err
		})
		if !errors.Is(err, errMissing) {
			return err
		}
		missing := s.applied + 1
		info, err := s.stream.info(ctx)
		if err != nil {
			return err
		}
		if missing >= info.State.FirstSeq && info.State.NumDeleted == 0 {
			return fmt.Errorf("%w: the stream's leader lacks message %d", ErrUnavailable, missing) // as one that was cut off does
		}
		if err := s.restoreCheckpoint(ctx); err != nil {
			return err
		}
		if s.applied < missing {
			return fmt.Errorf("message %d of the store is missing: %w", missing, wire.ErrDamaged)
		}
	}
}

// load builds the map from nothing.
func (s *Store) load(ctx context.Context) error {
	if err := s.restoreCheckpoint(ctx); err != nil {
		return err
	}
	info, err := s.stream.info(ctx)
	if err != nil {
		return err
	}
	last := info.State.LastSeq
	// A checkpoint that began and never ended must not excuse the backlog.
	unread := int64(last - min(s.applied, last))
	err = s.catchUp(ctx, last)
	s.backlog = max(s.backlog, unread*messageCost)
	return err
}
