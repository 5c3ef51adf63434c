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
	if s.backlog < max(s.Stats().Bytes, leastBacklog) || s.compacting.Load() {
		return
	}
	begin := message{kind: kindBegin, id: newID()}
	if _, err := s.append(ctx, begin); err != nil {
		return // the next commit meets the same trouble, and reports it
	}
	place, previous, entries := s.applied, s.checkpoint, s.clone()
	s.compacting.Store(true)
	s.tasks.Go(func() {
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
	left := len(entries)
	for key, entry := range entries {
		buffer, left = appendRecord(buffer, key, entry.Version, entry.Value), left-1
		rest := buffer
		for ; len(rest) >= s.stream.room || left == 0 && len(rest) > 0; m.index++ {
			size := min(len(rest), s.stream.room)
			m.body, rest = rest[:size], rest[size:]
			if _, err := s.stream.publish(ctx, m, 0); err != nil {
				return err
			}
		}
		if len(rest) < len(buffer) {
			buffer = append(buffer[:0], rest...)
		}
	}
	m.kind, m.body = kindEnd, binary.AppendUvarint(nil, place)
	if _, err := s.stream.publish(ctx, m, previous); err != nil {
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
		var place uint64
		var records []byte
		if at != 0 {
			place, records, err = s.readCheckpoint(ctx, end, at)
		}
		if errors.Is(err, errMissing) && at != tried {
			tried = at // a newer one may have purged it meanwhile
			continue
		}
		if err == nil {
			err = s.reset(records)
		}
		if err != nil {
			return fmt.Errorf("the store's checkpoint at message %d: %w", at, err)
		}
		s.applied, s.checkpoint, s.backlog, s.parts = place, at, 0, map[uint64]*partial{}
		return nil
	}
}

func (s *Store) readCheckpoint(ctx context.Context, end message, at uint64) (place uint64, records []byte, err error) {
	r := wire.NewReader(end.body)
	if place = r.Uvarint(); r.Close() != nil || place >= at {
		return 0, nil, wire.ErrDamaged
	}
	next := uint64(1)
	err = s.stream.read(ctx, place+1, at-1, func(m message) error {
		if m.kind == kindState && m.id == end.id && m.index == next {
			records, next = append(records, m.body...), next+1
		}
		return nil
	})
	if err == nil && next != end.index {
		err = wire.ErrDamaged
	}
	return place, records, err
}
