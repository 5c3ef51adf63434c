package store

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A quota is what NATS lets the stream hold. Only a checkpoint frees any of it, and a
// checkpoint must first be written, so the store never uses the room that one needs.
// All sizes are those of one replica.
type quota struct {
	held     atomic.Int64
	counted  atomic.Uint64 // the last place that NATS counted in held
	stream   atomic.Int64  // the stream's own limit
	account  atomic.Int64  // what the account's other streams leave
	replicas atomic.Int64
}

const unlimited = math.MaxInt64

// limit keeps a sixteenth back, for deletions and for what the counts miss.
func (q *quota) limit() int64 { return min(q.stream.Load(), q.account.Load()) / 16 * 15 }

func (q *quota) note(info *jetstream.StreamInfo) {
	q.held.Store(int64(info.State.Bytes))
	q.counted.Store(info.State.LastSeq)
	q.replicas.Store(int64(max(info.Config.Replicas, 1)))
	if limit := info.Config.MaxBytes; limit > 0 {
		q.stream.Store(limit)
	} else {
		q.stream.Store(unlimited)
	}
}

// count takes a message as if it were not compressed, until NATS next says what it holds.
func (q *quota) count(place uint64, m message) {
	if place > q.counted.Load() {
		q.held.Add(int64(len(m.body)) + messageCost/2)
	}
}

// askAccount learns the account's limit, if the user may ask for it.
func (s *stream) askAccount(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	before, err := s.js.Stream(ctx, s.name)
	if err != nil {
		return err
	}
	info, err := s.js.AccountInfo(ctx)
	if err != nil {
		return err
	}
	after, err := s.js.Stream(ctx, s.name)
	if err != nil {
		return err
	}
	replicas := s.replicas.Load()
	used, limit := int64(info.Store)/replicas, info.Limits.MaxStore/replicas
	if tier, ok := info.Tiers[fmt.Sprint("R", replicas)]; ok {
		used, limit = int64(tier.Store)/replicas, tier.Limits.MaxStore // which counts one replica
	}
	// The account counts this stream at some moment in between. Taking its bytes for
	// another's would refuse agents that fit, so the count errs the other way.
	first, last := before.CachedInfo().State, after.CachedInfo().State
	own := int64(last.Bytes)
	if first.FirstSeq != last.FirstSeq { // a checkpoint has replaced the log
		own += int64(first.Bytes)
	}
	if limit > 0 {
		s.account.Store(limit - max(used-own, 0))
	} else {
		s.account.Store(unlimited)
	}
	return nil
}

// watchAccount follows the account's limit, and what other streams take of it.
func (s *stream) watchAccount(ctx context.Context) {
	for wait := heartbeat; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		if wait = 2 * heartbeat; s.askAccount(ctx) != nil || s.account.Load() == unlimited {
			wait = time.Minute
		}
	}
}

// checkpointBytes bounds the size of a checkpoint.
func (s *Store) checkpointBytes() int64 {
	stats := s.Stats()
	return stats.Bytes + 16*int64(stats.Keys) + messageCost*(stats.Bytes/int64(s.stream.room)+3)
}

func (s *Store) errQuota() error {
	return fmt.Errorf("%w: NATS allows %d bytes, and the agents may take a third; delete some, or raise the limit",
		ErrFull, min(s.stream.stream.Load(), s.stream.account.Load()))
}

// admit refuses a new key long before the keys that exist cannot be written: the stream
// must hold a checkpoint, a log worth replacing, and the next checkpoint.
func (s *Store) admit(value []byte) error {
	if 3*(s.checkpointBytes()+int64(len(value))) > s.stream.limit() {
		return s.errQuota()
	}
	return nil
}

// makeRoom sees that a checkpoint will still fit after a commit of this size.
func (s *Store) makeRoom(ctx context.Context, size int) error {
	fits := func(size int) bool { return s.stream.held.Load()+2*int64(size)+s.checkpointBytes() <= s.stream.limit() }
	if !s.shared() || fits(size) {
		return nil
	}
	if err := s.awaitCheckpoint(ctx); err != nil {
		return err
	}
	whole := min(s.stream.stream.Load(), s.stream.account.Load())
	if !fits(size) && s.backlog > 0 && s.stream.held.Load()+s.checkpointBytes() <= whole {
		s.beginCheckpoint(ctx)
		if err := s.awaitCheckpoint(ctx); err != nil {
			return err
		}
	}
	if !fits(size) {
		return s.errQuota()
	}
	return nil
}

// awaitCheckpoint returns when any server's checkpoint has freed what it can.
func (s *Store) awaitCheckpoint(ctx context.Context) error {
	s.compactions.Wait()
	for {
		if err := s.follow(ctx); err != nil {
			return err
		}
		if s.checkpoint > s.begun || time.Since(s.progressed) > timeout { // its server may have died
			break
		}
		time.Sleep(pollInterval)
	}
	info, err := s.stream.info(ctx)
	if err == nil && info.State.FirstSeq < s.base {
		err = s.stream.purge(ctx, s.base)
	}
	return err
}
