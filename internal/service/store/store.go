// Package store keeps a map of byte strings in memory and, durably, in a
// JetStream stream that any number of servers may share.
//
// The stream is a log of conditional writes: each names the version that it
// replaces, and is void if another got there first. Every server applies the
// same log by that one rule, so all agree on who won, with no leases, clocks or
// owners. Writes that wait together are committed as one message, and hold only
// the bytes that changed. When the log outgrows the map, a checkpoint of the
// map replaces it.
//
// A leader of the stream that has been cut off goes on answering questions for many
// seconds, but cannot commit. So where there are replicas, a read writes an empty commit.
package store

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// The ways in which a write fails.
var (
	ErrConflict    = errors.New("the key was changed by another write")
	ErrFull        = errors.New("the store cannot be written, because its disk is full or it has reached a quota")
	ErrUnavailable = errors.New("the store did not answer, and the change may or may not have been kept")
)

var patches, commits, encodings memory.Buffers

// Options describe a store.
type Options struct {
	Name     string   // of the stream
	Replicas int      // of a new stream; by default 3 in a cluster, else 1
	MaxBytes int64    // of a new stream; by default no limit
	Folder   string   // of an embedded server, for [CheckFolder]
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

// An Entry is a key's value, which nobody may change. That of an absent key is nil.
type Entry struct {
	Value   []byte
	Version uint64 // the place in the log of the write that made it, or at which it was absent
}

// A Store is a durable map. It is safe for concurrent use.
type Store struct {
	table
	options Options
	stream  *stream
	mark    mark

	mu      sync.Mutex
	waiting [lanes]*group
	err     error

	wake    chan struct{}
	stopped chan struct{}
	stop    context.CancelFunc
	tasks   sync.WaitGroup

	follower
	tried      time.Time // when a write was last tried
	reconnects uint64    // of the connection, when the stream was last recognized
}

// Deletions wait apart, since they may use room that is kept from other writes.
const (
	deletions = iota
	others
	lanes
)

// Open loads the store, creating its stream if need be. It waits for JetStream
// to become available until ctx ends.
func Open(ctx context.Context, conn *nats.Conn, options Options) (*Store, error) {
	s := &Store{options: options, waiting: [lanes]*group{newGroup(), newGroup()}, wake: make(chan struct{}, 1), stopped: make(chan struct{})}
	if err := s.open(ctx, conn); err != nil {
		s.mark.close()
		return nil, err
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.tasks.Go(func() { s.run(ctx) })
	if s.shared() {
		s.tasks.Go(func() { s.stream.watchAccount(ctx) })
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, conn *nats.Conn) (err error) {
	if s.options.Folder != "" {
		if s.mark, err = openMark(s.options.Folder, s.options.Name); err != nil {
			s.options.Log.Warn("if the end of the log is lost, the next start may not notice", "error", err)
		}
	}
	s.reconnects = conn.Stats().Reconnects
	if s.stream, err = openStream(ctx, conn, s.options); err != nil {
		return err
	}
	if err := retryUnavailable(ctx, s.options.Log, func() error { return s.load(ctx) }); err != nil {
		return err
	}
	if !s.shared() {
		// A process that was killed may have written a commit and not yet synced it.
		_, err := s.write(ctx, nil)
		s.report(err)
	} else if err := s.stream.askAccount(ctx); err != nil {
		s.options.Log.Warn("the account's quota is not known, so no room is kept under it; allow $JS.API.INFO", "error", err)
	}
	return nil
}

// Close stops the store. Writes that are still waiting fail.
func (s *Store) Close() {
	s.stop()
	s.tasks.Wait()
	s.compactions.Wait()
	s.mark.close()
}

// Stopped is closed when the store has met a fault that no retry mends, which
// [Store.Err] then gives, or has been closed.
func (s *Store) Stopped() <-chan struct{} { return s.stopped }

// Swap replaces old, which Get returned for key, by value. It returns once the write is
// durable, or with [ErrConflict] if old is out of date. An unchanged value makes that check alone.
func (s *Store) Swap(key string, old Entry, value []byte) error {
	if bytes.Equal(old.Value, value) {
		return s.check(key, old)
	}
	if old.Value == nil {
		if err := s.admit(value); err != nil {
			return err
		}
	}
	return s.submit(others, key, old, value)
}

// Delete removes a key, and reports whether it was there. Either way, no write that
// began earlier can bring the key back. It may fail as [Store.Swap] does.
func (s *Store) Delete(key string) (existed bool, err error) {
	old := s.Get(key)
	if old.Value != nil {
		return true, s.submit(deletions, key, old, nil)
	}
	if s.shared() {
		if err := s.submit(others, key, old, nil); !errors.Is(err, ErrFull) {
			return false, err
		}
	}
	return false, s.check(key, old)
}

func (s *Store) check(key string, old Entry) error {
	if err := s.Sync(); err != nil {
		return err
	}
	if now := s.Get(key); now.Version != old.Version && (now.Value != nil || old.Value != nil) {
		return ErrConflict
	}
	return nil
}

func (s *Store) submit(lane int, key string, old Entry, value []byte) error {
	patch := patches.Get()
	defer patches.Put(patch)
	*patch = appendPatch(*patch, old.Value, value)
	g, i := s.join(lane, key, old.Version, *patch)
	if g.err == nil && (g.won == nil || !g.won[i]) {
		return ErrConflict
	}
	return g.err
}

// Sync returns when the map holds all that other servers had written before the call.
func (s *Store) Sync() error {
	if !s.shared() {
		return nil
	}
	g, _ := s.join(others, "", 0, nil)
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
