package store

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tatonne/tatonne/internal/system/wire"
)

// leastBacklog keeps a small map from being written out too often.
const leastBacklog = 1 << 20

// compact starts a checkpoint if the log has outgrown the map, which bounds
// both the stream's size and the bytes written at a multiple of what is needed.
func (s *Store) compact(ctx context.Context) {
	if s.backlog >= max(s.Stats().Bytes, leastBacklog) && !s.compacting.Load() && s.stream.held.Load()+s.checkpointBytes() <= s.stream.limit() {
		s.beginCheckpoint(ctx)
	}
}

func (s *Store) beginCheckpoint(ctx context.Context) {
	begin := message{kind: kindBegin, id: newID()}
	if _, err := s.append(ctx, begin); err != nil {
		return // the next commit meets the same trouble, and reports it
	}
	place, previous, entries := s.applied, s.checkpoint, s.clone()
	s.ownParts.Clear()
	s.compacting.Store(true)
	s.compactions.Go(func() {
		defer s.compacting.Store(false)
		err := s.writeCheckpoint(ctx, begin.id, place, previous, entries)
		if err != nil && ctx.Err() == nil && !errors.Is(err, errOvertaken) {
			s.options.Log.Warn("a checkpoint failed, and the log stays until the next", "error", err)
		}
	})
}

// writeCheckpoint writes the map as it was at a place in the log, while commits
// go on, and then drops the log up to there.
func (s *Store) writeCheckpoint(ctx context.Context, id, place, previous uint64, entries map[string]Entry) error {
	m := message{kind: kindState, id: id, index: 1}
	var buffer []byte
	for key, entry := range entries {
		buffer = appendRecord(buffer, key, entry.Version, entry.Value)
		delete(entries, key) // which frees a value that has since been replaced
		rest := buffer
		for ; len(rest) >= s.stream.room || len(entries) == 0 && len(rest) > 0; m.index++ {
			size := min(len(rest), s.stream.room)
			m.body, rest = rest[:size], rest[size:]
			at, err := s.stream.publish(ctx, m, 0, nil)
			if err != nil {
				return err
			} else if !s.shared() {
				s.ownParts.Store(at, id)
			}
		}
		if len(rest) < len(buffer) {
			buffer = append(buffer[:0], rest...)
		}
	}
	m.kind, m.body = kindEnd, binary.AppendUvarint(nil, place)
	if _, err := s.stream.publish(ctx, m, previous, nil); err != nil {
		return err
	}
	return s.stream.purge(ctx, place)
}

// restoreCheckpoint moves the map to the place of the last checkpoint, or to the start of
// the log if there is none.
func (s *Store) restoreCheckpoint(ctx context.Context) error {
	for tried := uint64(0); ; {
		end, at, err := s.stream.lastCheckpoint(ctx)
		if err != nil {
			return err
		}
		fresh := &table{entries: map[string]Entry{}}
		if at != 0 {
			err = s.readCheckpoint(ctx, end, at, fresh)
		}
		if errors.Is(err, errMissing) && at != tried {
			tried = at // a newer one may have purged it meanwhile
			continue
		}
		if err != nil {
			return fmt.Errorf("the store's checkpoint at message %d: %w", at, err)
		}
		s.reset(end.base(), fresh)
		s.applied, s.appliedID, s.base, s.checkpoint, s.backlog, s.parts = end.base(), end.id, end.base(), at, 0, map[uint64]*partial{}
		return nil
	}
}

func (s *Store) readCheckpoint(ctx context.Context, end message, at uint64, into *table) error {
	if end.base() == 0 || end.base() >= at {
		return wire.ErrDamaged
	}
	var records []byte
	next := uint64(1)
	err := s.stream.read(ctx, end.base()+1, at-1, func(m message) error {
		if m.kind == kindState && m.id == end.id && m.index == next {
			records, next = into.take(append(records, m.body...)), next+1
		}
		return nil
	})
	if err == nil && (next != end.index || len(records) > 0) {
		return wire.ErrDamaged
	}
	return err
}
