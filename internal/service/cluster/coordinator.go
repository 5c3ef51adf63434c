package cluster

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tatonne/tatonne/internal/experiment"
)

// A Sweep is the side that wants runs done.
type Sweep struct {
	Job     *experiment.Job
	Work    float64 // of one run, as [experiment.Plan.Check] counts it
	Results *experiment.Results
	Record  func(experiment.Run) error // adds a run to the results
	Storage jetstream.StorageType
	Log     *slog.Logger

	id      string
	js      jetstream.JetStream
	jobs    jetstream.ObjectStore
	batches jetstream.Stream
	runs    jetstream.Stream
}

// Coordinate has workers do the runs that the results lack, and returns how many each did.
func (s *Sweep) Coordinate(ctx context.Context, conn *nats.Conn) (map[string]int, error) {
	var err error
	if s.js, err = jetstream.New(conn); err != nil {
		return nil, err
	}
	s.id = s.Job.ID()
	if err := s.declare(ctx); err != nil {
		return nil, fmt.Errorf("setting up JetStream: %w", err)
	}
	defer s.cleanUp(context.WithoutCancel(ctx))

	workers, left := map[string]int{}, len(s.Results.Missing())
	for left > 0 {
		done, err := s.collect(ctx, workers, left)
		if left -= done; errors.Is(err, errUnreachable) {
			s.Log.Warn("trying again", "error", err)
			pause(ctx, time.Second)
			_ = s.declare(ctx) // the servers may have come back empty; if not back, collect fails again
		} else if err != nil {
			return workers, err
		}
		if ctx.Err() != nil {
			return workers, context.Cause(ctx)
		}
	}
	return workers, nil
}

var errUnreachable = errors.New("JetStream did not answer")

func (s *Sweep) declare(ctx context.Context) error {
	stream := func(name, subject string, retention jetstream.RetentionPolicy) (jetstream.Stream, error) {
		if found, err := s.js.Stream(ctx, name); !errors.Is(err, jetstream.ErrStreamNotFound) {
			return found, err // as its operator may have tuned it
		}
		return s.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: name, Subjects: []string{subject + "*"}, Retention: retention, Storage: s.Storage, MaxAge: retentionTime,
		})
	}
	jobs, err := s.js.ObjectStore(ctx, jobBucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		jobs, err = s.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: jobBucket, Storage: s.Storage, TTL: retentionTime})
	}
	runs, noRuns := stream(runStream, runSubject, jetstream.LimitsPolicy)
	batches, noBatches := stream(batchStream, batchSubject, jetstream.WorkQueuePolicy)
	if err := errors.Join(err, noRuns, noBatches); err != nil {
		return err
	}
	s.jobs, s.runs, s.batches = jobs, runs, batches
	_, err = batches.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: workerQueue, AckPolicy: jetstream.AckExplicitPolicy, AckWait: lease, MaxAckPending: -1, MaxWaiting: 1 << 16,
	})
	return err
}

// cleanUp removes the job from NATS. What it cannot reach expires by itself.
func (s *Sweep) cleanUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_ = s.batches.Purge(ctx, jetstream.WithPurgeSubject(batchSubject+s.id))
	_ = s.runs.Purge(ctx, jetstream.WithPurgeSubject(runSubject+s.id))
	_ = s.jobs.Delete(ctx, s.id)
}

// collect records up to want new runs, beginning with any that came while no sweep
// was there to take them. Whenever all is quiet, it sees that workers have work.
func (s *Sweep) collect(ctx context.Context, workers map[string]int, want int) (done int, err error) {
	const quiet = 500 * time.Millisecond
	reader, err := s.runs.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{FilterSubjects: []string{runSubject + s.id}})
	if err != nil {
		return 0, errors.Join(errUnreachable, err)
	}
	messages, err := reader.Messages()
	if err != nil {
		return 0, errors.Join(errUnreachable, err)
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()

	var read uint64
	for idle := true; done < want && ctx.Err() == nil; {
		if idle {
			if err := s.enqueue(ctx, read); err != nil {
				return done, errors.Join(errUnreachable, err)
			}
		}
		message, err := messages.Next(jetstream.NextMaxWait(quiet))
		if idle = err != nil; idle {
			if ctx.Err() == nil && !errors.Is(err, nats.ErrTimeout) {
				return done, errors.Join(errUnreachable, err)
			}
			continue
		}
		if about, err := message.Metadata(); err == nil {
			read = about.Sequence.Stream
		}
		fresh, err := s.take(message.Data(), workers)
		if done += fresh; err != nil {
			return done, err
		}
	}
	return done, nil
}

func (s *Sweep) take(data []byte, workers map[string]int) (fresh int, err error) {
	var d delivery
	if err := json.Unmarshal(data, &d); err != nil {
		s.Log.Warn("ignoring a message that holds no runs", "error", err)
	}
	for _, run := range d.Runs {
		if !s.Results.Wants(run.Index) {
			continue
		}
		if err := s.Record(run); err != nil {
			return fresh, err
		}
		workers[d.Worker]++
		fresh++
	}
	return fresh, nil
}

// enqueue queues missing runs, unless some of this job's batches are still out, or
// deliveries wait beyond the last one read.
func (s *Sweep) enqueue(ctx context.Context, read uint64) error {
	const (
		window    = 4096 // batches at a time
		batchWork = 1e7  // of work in a batch: about a tenth of a second, so that messages cost little
		most      = 256  // runs in a batch, so that they fit a message
		workers   = 8    // a guess; more workers only finish less evenly
	)
	info, err := s.batches.Info(ctx, jetstream.WithSubjectFilter(batchSubject+s.id))
	if err != nil || len(info.State.Subjects) > 0 {
		return err
	}
	last, err := s.runs.GetLastMsgForSubject(ctx, runSubject+s.id)
	if !errors.Is(err, jetstream.ErrMsgNotFound) && (err != nil || last.Sequence > read) {
		return err
	}
	if _, err = s.jobs.GetInfo(ctx, s.id); errors.Is(err, jetstream.ErrObjectNotFound) {
		var job bytes.Buffer
		if err = gob.NewEncoder(&job).Encode(s.Job); err == nil {
			_, err = s.jobs.Put(ctx, jetstream.ObjectMeta{Name: s.id}, &job)
		}
	}
	missing := s.Results.Missing()
	for queued := 0; err == nil && len(missing) > 0 && queued < window; queued++ {
		n := experiment.BatchSize(missing, int(min(batchWork/s.Work, most)), workers)
		data, _ := json.Marshal(batch{s.id, missing[0], missing[0] + n}) // it cannot fail
		_, err = s.js.Publish(ctx, batchSubject+s.id, data)
		missing = missing[n:]
	}
	return err
}
