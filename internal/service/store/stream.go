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
)

const (
	timeout    = 5 * time.Second // for one operation, with its retries
	tryTimeout = time.Second     // a request is lost if its server dies
	window     = 16              // messages fetched at once
)

var (
	errMissing   = errors.New("a message is missing")
	errOvertaken = errors.New("another server's checkpoint ended first")
)

// A stream is the log, as JetStream holds it.
type stream struct {
	js       jetstream.JetStream
	handle   jetstream.Stream
	subject  string // of all messages but kindEnd
	room     int    // for a message's body
	embedded Embedded
}

func openStream(ctx context.Context, conn *nats.Conn, options Options) (*stream, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	s := &stream{js: js, embedded: options.Embedded, subject: "tatonne.store." + options.Name, room: int(min(conn.MaxPayload()/2, maxBody))}
	config := jetstream.StreamConfig{
		Name:        options.Name,
		Description: "The state of Tatonne's live agents",
		Subjects:    []string{s.subject, s.endSubject()},
		Discard:     jetstream.DiscardNew,
		Duplicates:  3 * timeout,
		Replicas:    options.Replicas,
		DenyDelete:  true,
	}
	if config.Replicas == 0 && conn.ConnectedClusterName() != "" {
		config.Replicas = 3
	}
	err = retryUnavailable(ctx, options.Log, func() error {
		return s.retry(ctx, func(ctx context.Context) (err error) {
			if s.handle, err = js.Stream(ctx, config.Name); errors.Is(err, jetstream.ErrStreamNotFound) {
				s.handle, err = js.CreateStream(ctx, config)
			}
			return err
		})
	})
	if err != nil {
		return nil, fmt.Errorf("opening the JetStream stream %q: %w", config.Name, err)
	}
	if c := s.handle.CachedInfo().Config; c.Storage != jetstream.FileStorage || c.Retention != jetstream.LimitsPolicy ||
		c.MaxAge > 0 || c.MaxMsgsPerSubject > 0 || c.AllowDirect || (c.MaxBytes > 0 || c.MaxMsgs > 0) && c.Discard != jetstream.DiscardNew {
		return nil, fmt.Errorf("the stream %q could lose agents: it needs file storage, limits retention, discard new, no direct gets, and no limit by age or subject", c.Name)
	}
	return s, nil
}

func (s *stream) endSubject() string { return s.subject + ".checkpoint" }

// publish appends m exactly once and returns its place. A kindEnd message is
// taken only if the last one is at previous.
func (s *stream) publish(ctx context.Context, m message, previous uint64) (place uint64, err error) {
	msg := &nats.Msg{Subject: s.subject, Data: m.encode(), Header: nats.Header{
		jetstream.MsgIDHeader: {strconv.FormatUint(m.id, 36) + "." + strconv.FormatUint(m.index, 36)},
	}}
	if m.kind == kindEnd {
		msg.Subject = s.endSubject()
		msg.Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(previous, 10))
	}
	err = s.retry(ctx, func(ctx context.Context) error {
		ack, err := s.js.PublishMsg(ctx, msg, jetstream.WithRetryAttempts(0))
		if err == nil {
			place = ack.Sequence
		}
		return err
	})
	return place, err
}

// read visits the messages from one place to another, both included.
func (s *stream) read(ctx context.Context, from, to uint64, visit func(message) error) error {
	for ; from <= to; from += window {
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
		return s.handle.GetLastMsgForSubject(ctx, s.endSubject())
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
	m, err := decode(raw.Data)
	return m, raw.Sequence, err
}

// last returns the place of the last message.
func (s *stream) last(ctx context.Context) (place uint64, err error) {
	err = s.retry(ctx, func(ctx context.Context) error {
		info, err := s.handle.Info(ctx)
		if err != nil {
			return err
		}
		if c := info.Cluster; c != nil && info.Config.Replicas > 1 && c.Leader == "" {
			return errors.New("the stream has no leader") // so this answer may be stale
		}
		place = info.State.LastSeq
		return nil
	})
	return place, err
}

// purge drops the messages before a place.
func (s *stream) purge(ctx context.Context, before uint64) error {
	return s.retry(ctx, func(ctx context.Context) error { return s.handle.Purge(ctx, jetstream.WithPurgeSequence(before)) })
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
			time.Sleep(20 * time.Millisecond)
		}
		if allowed = min(allowed, max(time.Until(deadline), tryTimeout)); ctx.Err() != nil || time.Now().After(deadline) {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
	}
}

// JetStream's error codes, where its client has no names for them.
const (
	codeAccountFull  = 10002
	codeServerFull   = 10023
	codeStorageFull  = 10047
	codeStoreFailed  = 10077
	codeWrongLastSeq = 10164
)

// refusal returns what err means if trying again would not help, and else nil.
func (s *stream) refusal(err error) error {
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return errMissing
	}
	if errors.Is(err, jetstream.ErrInvalidStreamName) {
		return err
	}
	if s.embedded != nil {
		if stopped := s.embedded.Err(); stopped != nil {
			return fmt.Errorf("%w: %w", ErrFull, stopped)
		}
	}
	api, ok := errors.AsType[*jetstream.APIError](err)
	if !ok {
		return nil
	}
	switch api.ErrorCode {
	case codeAccountFull, codeServerFull, codeStorageFull, codeStoreFailed:
		return fmt.Errorf("%w: %s", ErrFull, api.Description)
	case jetstream.JSErrCodeStreamWrongLastSequence, codeWrongLastSeq:
		return errOvertaken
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
		log.Warn("waiting for JetStream, which must be enabled on enough servers for the stream's replicas", "error", err)
	}
}
