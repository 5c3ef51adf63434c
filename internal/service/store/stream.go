package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tatonne/tatonne/internal/service/broker"
	"github.com/tatonne/tatonne/internal/system/memory"
)

const (
	timeout      = 5 * time.Second // for one operation, with its retries
	tryTimeout   = time.Second     // a request is lost if its server dies
	pollInterval = 20 * time.Millisecond
	window       = 16 // messages fetched at once
)

var (
	errMissing   = errors.New("a message is missing")
	errOvertaken = errors.New("another server's checkpoint ended first")
)

// A stream is the log, as JetStream holds it.
type stream struct {
	js         jetstream.JetStream
	handle     jetstream.Stream
	name       string
	subject    string // of all messages but kindEnd
	endSubject string
	room       int // for a message's body
	embedded   Embedded
	quota
}

func openStream(ctx context.Context, conn *nats.Conn, options Options) (*stream, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	s := &stream{js: js, embedded: options.Embedded, name: options.Name, room: int(min(conn.MaxPayload()/2, maxBody))}
	s.subject, s.endSubject = subjects(options.Name)
	err = retryUnavailable(ctx, options.Log, func() error {
		return s.retry(ctx, func(ctx context.Context) (err error) {
			s.handle, err = broker.OpenStream(ctx, js, newConfig(options))
			return err
		})
	})
	if broker.NeedsMaxBytes(err) {
		err = fmt.Errorf("%w; give --max-bytes", err)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the JetStream stream %q: %w", s.name, err)
	}
	info := s.handle.CachedInfo()
	if size := int(info.Config.MaxMsgSize); size > 0 {
		s.room = min(s.room, size/2)
	}
	s.note(info)
	s.account.Store(unlimited)
	return s, checkConfig(info.Config)
}

func (s *stream) reconnects() uint64 { return s.js.Conn().Stats().Reconnects }

// publish appends m exactly once and returns its place. A kindEnd message is
// taken only if the last one is at previous. Each try must pass the guard, if there is one.
func (s *stream) publish(ctx context.Context, m message, previous uint64, guard func(context.Context) error) (place uint64, err error) {
	data := encodings.Get()
	defer encodings.Put(data) // the connection copies what it is given
	*data = m.encode(*data)
	msg := &nats.Msg{Subject: s.subject, Data: *data, Header: nats.Header{
		jetstream.MsgIDHeader: {strconv.FormatUint(m.id, 36) + "." + strconv.FormatUint(m.index, 36)},
	}}
	if m.kind == kindEnd {
		msg.Subject = s.endSubject
		msg.Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(previous, 10))
	}
	unanswered := false
	err = s.retry(ctx, func(ctx context.Context) error {
		if guard != nil {
			if err := guard(ctx); err != nil {
				return err
			}
		}
		ack, err := s.js.PublishMsg(ctx, msg, jetstream.WithRetryAttempts(0))
		if err == nil && ack.Sequence == 0 {
			err = errors.New("an earlier try is still being stored") // as NATS 2.10 puts it
		} else if err == nil {
			place = ack.Sequence
		}
		unanswered = unanswered || err != nil && !broker.Full(err)
		return err
	})
	if errors.Is(err, ErrFull) && unanswered && s.embedded == nil {
		return 0, ErrUnavailable // an earlier try may have been kept
	}
	return place, err
}

// read visits the messages from one place to another, both included.
func (s *stream) read(ctx context.Context, from, to uint64, visit func(message) error) error {
	for unchecked := 0; from <= to; from += window {
		if unchecked > memory.Threshold {
			if err := memory.Check("going on loading the agents", 2*memory.Threshold); err != nil {
				return fatalError{err}
			}
			unchecked = 0
		}
		var (
			messages [window]message
			errs     [window]error
			fetches  sync.WaitGroup
		)
		count := min(to-from+1, window)
		for i := range count {
			place := from + i
			fetches.Go(func() {
				messages[i], _, errs[i] = s.fetch(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
					return s.handle.GetMsg(ctx, place)
				})
			})
		}
		fetches.Wait()
		for i := range count {
			if errs[i] != nil {
				return errs[i]
			}
			unchecked += len(messages[i].body)
			if err := visit(messages[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// lastCheckpoint returns the last kindEnd message and its place, which is 0 if
// there is none.
func (s *stream) lastCheckpoint(ctx context.Context) (message, uint64, error) {
	m, place, err := s.fetch(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.handle.GetLastMsgForSubject(ctx, s.endSubject)
	})
	if errors.Is(err, errMissing) {
		err = nil
	}
	return m, place, err
}

func (s *stream) fetch(ctx context.Context, get func(context.Context) (*jetstream.RawStreamMsg, error)) (message, uint64, error) {
	var raw *jetstream.RawStreamMsg
	err := s.retry(ctx, func(ctx context.Context) (err error) {
		raw, err = get(ctx)
		return err
	})
	if err != nil {
		return message{}, 0, err
	}
	if raw.Subject != s.subject && raw.Subject != s.endSubject {
		return message{kind: kindForeign}, raw.Sequence, nil
	}
	m, err := decode(raw.Data)
	return m, raw.Sequence, err
}

// info asks the stream's leader, which may have been cut off and not know it yet.
func (s *stream) info(ctx context.Context) (info *jetstream.StreamInfo, err error) {
	err = s.retry(ctx, func(ctx context.Context) error {
		fresh, err := s.js.Stream(ctx, s.name) // a handle's Info is not safe for concurrent use
		if err != nil {
			return err
		}
		if info = fresh.CachedInfo(); info.Cluster != nil && info.Config.Replicas > 1 && info.Cluster.Leader == "" {
			return errors.New("the stream has no leader")
		}
		return nil
	})
	if errors.Is(err, jetstream.ErrStreamNotFound) { // for as long as it was asked
		return nil, fatalf("NATS no longer has the stream %q; restore it from a backup, or start again to begin with no agents", s.name)
	} else if err != nil {
		return nil, err
	}
	s.note(info)
	return info, checkConfig(info.Config)
}

// purge drops the messages before a place.
func (s *stream) purge(ctx context.Context, before uint64) error {
	err := s.retry(ctx, func(ctx context.Context) error { return s.handle.Purge(ctx, jetstream.WithPurgeSequence(before)) })
	if err == nil && s.limit() < unlimited/2 {
		_, err = s.info(ctx)
	}
	return err
}

// confirm returns when a majority of the replicas has followed the leader, as for a
// write, but takes no room: it purges a subject that has no messages.
func (s *stream) confirm(ctx context.Context) error {
	return s.retry(ctx, func(ctx context.Context) error {
		return s.handle.Purge(ctx, jetstream.WithPurgeSubject(s.subject+".none"))
	})
}

// retry repeats an operation until it succeeds, is refused for good, or has
// taken too long.
func (s *stream) retry(ctx context.Context, operation func(context.Context) error) error {
	deadline := time.Now().Add(timeout)
	for allowed := tryTimeout; ; {
		try, cancel := context.WithTimeout(ctx, allowed)
		err := operation(try)
		cancel()
		if err == nil {
			return nil
		}
		if refusal := s.refusal(err); refusal != nil {
			return refusal
		}
		if errors.Is(err, context.DeadlineExceeded) {
			allowed *= 2
		} else {
			time.Sleep(pollInterval)
		}
		if allowed = min(allowed, max(time.Until(deadline), tryTimeout)); ctx.Err() != nil || time.Now().After(deadline) {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
	}
}

// refusal returns what err means if trying again would not help, and else nil.
func (s *stream) refusal(err error) error {
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return errMissing
	}
	if s.embedded != nil {
		if stopped := s.embedded.Err(); stopped != nil {
			return fmt.Errorf("%w: %w", ErrFull, stopped)
		}
	}
	switch {
	case broker.Full(err):
		return fmt.Errorf("%w: %w", ErrFull, err)
	case broker.Overtaken(err):
		return errOvertaken
	case broker.Permanent(err), isFatal(err):
		return err
	}
	return nil
}

// retryUnavailable repeats an operation for as long as the store is unavailable.
func retryUnavailable(ctx context.Context, log *slog.Logger, operation func() error) error {
	for {
		err := operation()
		if !errors.Is(err, ErrUnavailable) || ctx.Err() != nil {
			return err
		}
		log.Warn("waiting for JetStream, which must be enabled on enough servers for the stream's --replicas", "error", err)
	}
}
