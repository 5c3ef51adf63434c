// Package store keeps a map of byte strings in memory and, durably, in a
// JetStream stream that any number of servers may share.
//
// The stream is a log of conditional writes: each names the version that it
// replaces, and is void if another got there first. Every server applies the
// same log by that one rule, so all agree on who won, with no leases, clocks or
// owners. Writes that wait together are committed as one message, and hold only
// the bytes that changed. When the log outgrows the map, a checkpoint of the
// map replaces it.
package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// The ways in which a write fails.
var (
	ErrConflict    = errors.New("the key was changed by another write")
	ErrFull        = errors.New("the store cannot be written, most likely because its disk is full")
	ErrUnavailable = errors.New("the store did not answer, and the change may or may not have been kept")
)

// Options describe a store.
type Options struct {
	Name     string   // of the stream
	Replicas int      // of a new stream; by default 3 in a cluster, else 1
	Embedded Embedded // nil for a cluster, which other servers may share
	Log      *slog.Logger
}

// Embedded is a NATS server that has no other client.
type Embedded interface {
	// Err returns why it has stopped storing messages, or nil.
	Err() error
	// Restart clears Err, if the cause has gone.
	Restart() error
}

// An Entry is a key's value, which nobody may change. The zero Entry is that of
// an absent key.
type Entry struct {
	Value   []byte
	Version uint64 // the place in the log of the write that made it
}

// A Store is a durable map. It is safe for concurrent use.
type Store struct {
	table
	options Options
	stream  *stream

	mu      sync.Mutex
	waiting *group
	err     error

	wake  chan struct{}
	stop  context.CancelFunc
	tasks sync.WaitGroup

	follower
	refused time.Time // when a write last met ErrFull
}

// A group is the requests that one commit answers.
type group struct {
	records []byte
	writes  int
	done    chan struct{}
	won     []bool // for each write, unless all are void
	err     error
}

// Open loads the store, creating its stream if need be. It waits for JetStream
// to become available until ctx ends.
func Open(ctx context.Context, conn *nats.Conn, options Options) (*Store, error) {
	stream, err := openStream(ctx, conn, options)
	if err != nil {
		return nil, err
	}
	s := &Store{options: options, stream: stream, waiting: newGroup(0), wake: make(chan struct{}, 1)}
	if err := retryUnavailable(ctx, options.Log, func() error { return s.load(ctx) }); err != nil {
		return nil, err
	}
	if !s.shared() {
		// A process that was killed may have written a commit and not yet synced it.
		_, err := s.write(ctx, nil)
		s.report(err)
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.tasks.Go(func() { s.run(ctx) })
	return s, nil
}

func newGroup(room int) *group {
	return &group{records: make([]byte, 0, min(room, 64<<10)), done: make(chan struct{})}
}

// Close stops the store. Writes that are still waiting fail.
func (s *Store) Close() {
	s.stop()
	s.tasks.Wait()
}

// Swap replaces old, which Get returned for key, by value, or deletes the key if
// value is empty. It returns once the write is durable, or with [ErrConflict] if
// old is out of date. An unchanged value makes that check alone.
func (s *Store) Swap(key string, old Entry, value []byte) error {
	if bytes.Equal(old.Value, value) {
		err := s.Sync()
		if err == nil && s.Get(key).Version != old.Version {
			return ErrConflict
		}
		return err
	}
	var patch, record [512]byte
	g, i := s.join(appendRecord(record[:0], key, old.Version, appendPatch(patch[:0], old.Value, value)))
	if g.err == nil && (g.won == nil || !g.won[i]) {
		return ErrConflict
	}
	return g.err
}

// Delete removes a key, as [Store.Swap] does, and reports whether it was there.
func (s *Store) Delete(key string) (existed bool, err error) {
	old := s.Get(key)
	return old.Value != nil, s.Swap(key, old, nil)
}

// Sync returns when the map holds all that other servers had written before the call.
func (s *Store) Sync() error {
	if !s.shared() {
		return nil
	}
	g, _ := s.join(nil)
	if errors.Is(g.err, ErrFull) {
		return nil // the group read the log all the same
	}
	return g.err
}

// Err returns why the store is failing, or nil if it works.
func (s *Store) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

func (s *Store) shared() bool { return s.options.Embedded == nil }

// join adds a record, if any, to the next commit and waits for that.
func (s *Store) join(record []byte) (g *group, index int) {
	s.mu.Lock()
	g, index = s.waiting, s.waiting.writes
	if record != nil {
		g.records, g.writes = append(g.records, record...), g.writes+1
	}
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
	<-g.done
	return g, index
}

// heartbeat is how often an idle store follows other servers' writes, and a
// failing one tries again.
const heartbeat = time.Second

func (s *Store) run(ctx context.Context) {
	tick := time.NewTicker(heartbeat)
	defer tick.Stop()
	for {
		select {
		case <-s.wake:
		case <-tick.C:
		case <-ctx.Done():
			s.mu.Lock()
			defer s.mu.Unlock()
			s.waiting.err = ErrUnavailable // for those who join later too
			close(s.waiting.done)
			return
		}
		g := s.gather()
		g.won, g.err = s.commit(ctx, g.records)
		s.report(g.err)
		close(g.done)
		if g.err == nil {
			s.compact(ctx)
		}
	}
}

// gather takes the waiting group, after letting in the writers that are ready to
// run. A commit costs the same for many as for one, and an idle store loses no time.
func (s *Store) gather() *group {
	for writes, turns := -1, 0; ; turns++ {
		s.mu.Lock()
		g := s.waiting
		if g.writes == writes || turns == 8 {
			s.waiting = newGroup(2 * len(g.records))
			s.mu.Unlock()
			return g
		}
		writes = g.writes
		s.mu.Unlock()
		runtime.Gosched()
	}
}

func (s *Store) report(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && s.err == nil {
		s.options.Log.Error("the store is failing", "error", err)
	} else if err == nil && s.err != nil {
		s.options.Log.Info("the store works again")
	}
	s.err = err
}

// commit makes the records durable, and brings the map up to date either way.
// With no records, it finds out whether a failing store works again.
func (s *Store) commit(ctx context.Context, records []byte) (won []bool, err error) {
	err = s.Err()
	if err == nil && len(records) == 0 {
		return nil, s.follow(ctx)
	}
	if time.Since(s.refused) > heartbeat/2 {
		if err = s.restartServer(err); err == nil {
			won, err = s.write(ctx, records)
		}
		if errors.Is(err, ErrFull) {
			s.refused = time.Now()
		}
	}
	if errors.Is(err, ErrFull) {
		return nil, cmp.Or(s.follow(ctx), err)
	}
	return won, err
}

// restartServer restarts an embedded server that the last commit found stopped.
func (s *Store) restartServer(last error) error {
	if last == nil || s.shared() || s.options.Embedded.Err() == nil {
		return nil
	}
	if err := s.options.Embedded.Restart(); err != nil {
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	return nil
}

// write appends one commit, in as many messages as it takes, and applies it.
func (s *Store) write(ctx context.Context, records []byte) (won []bool, err error) {
	for m := (message{id: newID()}); err == nil && m.kind != kindCommit; m.index++ {
		size := min(len(records), s.stream.room)
		m.kind, m.body, records = kindPart, records[:size], records[size:]
		if len(records) == 0 {
			m.kind = kindCommit
		}
		won, err = s.append(ctx, m)
	}
	return won, err
}
