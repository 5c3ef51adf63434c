package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tatonne/tatonne/internal/service/broker"
)

// declare creates what is absent of the streams and the queue, and frees them of
// sweeps that have gone.
func (s *Sweep) declare(ctx context.Context) (err error) {
	if s.runs, err = s.openStream(ctx, runStream, runSubject, jetstream.LimitsPolicy); err != nil {
		return err
	}
	if s.batches, err = s.openStream(ctx, batchStream, batchSubject, jetstream.WorkQueuePolicy); err != nil {
		return err
	}
	s.queue, err = s.batches.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: workerQueue, AckPolicy: jetstream.AckExplicitPolicy, AckWait: lease, MaxAckPending: -1, MaxWaiting: 1 << 16,
	})
	if err != nil {
		return err
	}
	return errors.Join(s.dropLeftovers(ctx, s.batches, batchSubject), s.dropLeftovers(ctx, s.runs, runSubject))
}

func (s *Sweep) openStream(ctx context.Context, name, subject string, retention jetstream.RetentionPolicy) (jetstream.Stream, error) {
	config := jetstream.StreamConfig{
		Name: name, Subjects: []string{subject + "*"}, Retention: retention, Storage: s.Storage, MaxAge: retentionTime, Discard: jetstream.DiscardNew,
	}
	stream, err := broker.OpenStream(ctx, s.js, config)
	if broker.NeedsMaxBytes(err) {
		// The stream holds only what is on its way, so a small one will do.
		for config.MaxBytes = 16 << 20; config.MaxBytes >= 64<<10; config.MaxBytes /= 4 {
			if stream, err = broker.OpenStream(ctx, s.js, config); err == nil {
				break
			}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the stream %s: %w", name, err)
	}
	return stream, nil
}

func (s *Sweep) dropLeftovers(ctx context.Context, stream jetstream.Stream, prefix string) error {
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(prefix+"*"))
	if err != nil {
		return err
	}
	for subject := range info.State.Subjects {
		job := strings.TrimPrefix(subject, prefix)
		if _, err := ask(ctx, s.js.Conn(), job, question{}); errors.Is(err, errGone) && job != s.id {
			if err := discard(ctx, s.js, job); err != nil {
				return err
			}
		}
	}
	return nil
}

// deliveries reads the job's runs, beginning with any that came while no sweep was there.
func (s *Sweep) deliveries(ctx context.Context) (messages jetstream.MessagesContext, stop func(), err error) {
	reader, err := s.runs.CreateConsumer(ctx, jetstream.ConsumerConfig{
		FilterSubject: runSubject + s.id, AckPolicy: jetstream.AckNonePolicy, InactiveThreshold: lease, MemoryStorage: true, Replicas: 1,
	})
	if err != nil {
		return nil, nil, err
	}
	most, info := 64, reader.CachedInfo()
	if limit := info.Config.MaxRequestBatch; limit > 0 { // which the server sets to its own
		most = min(most, limit)
	}
	if messages, err = reader.Messages(jetstream.PullMaxMessages(most), jetstream.PullExpiry(requestTimeout)); err != nil {
		return nil, nil, err
	}
	return messages, func() {
		messages.Stop()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), quiet)
		defer cancel()
		_ = s.runs.DeleteConsumer(ctx, info.Name) // or else it expires
	}, nil
}
