package store

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/tatonne/tatonne/internal/system/wire"
)

// A follower is the store's place in the log. One goroutine uses it.
type follower struct {
	applied    uint64              // the last message that the map reflects
	parts      map[uint64]*partial // commits in mid-air, by id
	checkpoint uint64              // the last kindEnd message
	backlog    int64               // what replaying the log since then would cost, in bytes
	compacting atomic.Bool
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
	switch m.kind {
	case kindBegin:
		clear(s.parts)
		s.backlog = 0
	case kindEnd:
		s.checkpoint = place
	case kindPart, kindCommit:
		if records, whole := s.assemble(m); whole {
			if won, err = s.update(place, records); err != nil {
				return nil, fmt.Errorf("message %d of the store: %w", place, err)
			}
			s.backlog += int64(len(records)) + messageCost
		}
	}
	s.applied = place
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
	place, err := s.stream.publish(ctx, m, 0)
	if err != nil {
		return nil, err
	}
	if place <= s.applied {
		err = s.rewind(ctx, place)
	} else {
		err = s.catchUp(ctx, place-1)
	}
	if err != nil || s.applied != place-1 {
		// The message is in the log, but whether it won is not known.
		s.options.Log.Warn("the log cannot be read up to a write", "place", place, "read", s.applied, "error", err)
		return nil, ErrUnavailable
	}
	return s.apply(m)
}

// follow applies what other servers have written.
func (s *Store) follow(ctx context.Context) error {
	if !s.shared() {
		return nil
	}
	last, err := s.stream.last(ctx)
	if err != nil {
		return err
	}
	if last < s.applied {
		return s.rewind(ctx, last)
	}
	return s.catchUp(ctx, last)
}

// rewind starts over from a stream that has lost messages it had acknowledged,
// as one that does not sync may, or that was restored from a backup.
func (s *Store) rewind(ctx context.Context, last uint64) error {
	s.options.Log.Error("the stream has gone back; loading it again", "from", s.applied, "to", last)
	return s.load(ctx)
}

// catchUp applies the log at least up to a place, leaping to the last
// checkpoint if the messages before it have been purged.
func (s *Store) catchUp(ctx context.Context, place uint64) error {
	for {
		err := s.stream.read(ctx, s.applied+1, place, func(m message) error {
			_, err := s.apply(m)
			return err
		})
		if !errors.Is(err, errMissing) {
			return err
		}
		missing := s.applied + 1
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
	last, err := s.stream.last(ctx)
	if err != nil {
		return err
	}
	// A checkpoint that began and never ended must not excuse the backlog.
	unread := int64(last - min(s.applied, last))
	err = s.catchUp(ctx, last)
	s.backlog = max(s.backlog, unread*messageCost)
	return err
}
