package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tatonne/tatonne/internal/experiment"
	"github.com/tatonne/tatonne/internal/service/broker"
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
	batches jetstream.Stream
	runs    jetstream.Stream
	queue   jetstream.Consumer
	stall   *stall

	workers map[string]int // the runs that each has done
	next    int            // the runs before it have been queued
}

// Coordinate has workers do the runs that the results lack, and returns how many each did.
func (s *Sweep) Coordinate(ctx context.Context, conn *nats.Conn) (map[string]int, error) {
	var err error
	if s.js, err = jetstream.New(conn, jetstream.WithDefaultTimeout(requestTimeout)); err != nil {
		return nil, err
	}
	s.id, s.workers, s.stall = s.Job.ID(), map[string]int{}, newStall(s.Log)
	job := s.Job.Encode()
	questions, err := conn.QueueSubscribe(questionSubject+s.id, "sweeps", func(m *nats.Msg) { s.answer(m, job) })
	if err != nil {
		return nil, err
	}
	defer func() {
		_ = questions.Unsubscribe() // it ends with the connection anyway
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), quiet)
		defer cancel()
		_ = discard(ctx, s.js, s.id) // or else the next worker or sweep does
	}()

	for s.Results.Left() > 0 && ctx.Err() == nil {
		err := s.collect(ctx)
		fault, ok := errors.AsType[natsError](err)
		if !ok {
			return s.workers, err
		}
		if cause := broker.Explain(conn, fault.error); broker.Permanent(cause) && !s.stall.hasProgressed() {
			return s.workers, fmt.Errorf("NATS refuses the sweep: %w", cause)
		} else if ctx.Err() == nil {
			s.stall.complain("NATS", cause.Error())
		}
		pause(ctx, quiet)
	}
	return s.workers, context.Cause(ctx)
}

// A natsError may pass, as when the servers restart.
type natsError struct{ error }

func (s *Sweep) answer(m *nats.Msg, job []byte) {
	var q question
	if json.Unmarshal(m.Data, &q) != nil {
		return
	}
	if q.Problem != "" {
		s.stall.complain("worker "+q.Worker, q.Problem)
	}
	rest := job[min(max(q.Offset, 0), len(job)):]
	_ = m.Respond(rest[:min(max(q.Length, 0), len(rest), room(s.js.Conn()))]) // the worker asks again
}

// quiet is the time between looks at the streams.
const quiet = 250 * time.Millisecond

// collect records runs until none is left, or NATS fails.
func (s *Sweep) collect(ctx context.Context) error {
	if err := s.declare(ctx); err != nil {
		return natsError{err}
	}
	messages, stop, err := s.deliveries(ctx)
	if err != nil {
		return natsError{err}
	}
	defer stop()
	defer context.AfterFunc(ctx, messages.Stop)()

	var (
		read   uint64 // the last delivery
		due    time.Time
		unread int // looks in a row that found deliveries which do not come
	)
	for s.Results.Left() > 0 {
		if time.Now().After(due) {
			waiting, err := s.tend(ctx, read)
			if unread++; !waiting {
				unread = 0
			} else if unread > int(lease/quiet) {
				err = errors.New("the runs that it holds do not arrive")
			}
			if err != nil {
				return natsError{err}
			}
			due = time.Now().Add(quiet)
		}
		message, err := messages.Next(jetstream.NextMaxWait(quiet))
		if errors.Is(err, nats.ErrTimeout) {
			continue
		} else if err != nil {
			return natsError{err}
		}
		if about, err := message.Metadata(); err == nil {
			read, unread = about.Sequence.Stream, 0
		}
		if err := s.take(message.Data()); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sweep) take(data []byte) error {
	var d delivery[experiment.Run]
	if err := json.Unmarshal(data, &d); err != nil {
		s.Log.Warn("ignoring a message that holds no runs", "error", err)
	}
	for _, run := range d.Runs {
		if !s.Results.Wants(run.Index) {
			continue
		}
		if err := s.Record(run); err != nil {
			return err
		}
		s.workers[d.Worker]++
		s.stall.progress()
	}
	if d.More {
		return nil
	}
	if data := s.nextBatch(); data != nil { // one in, one out
		_ = s.js.Conn().Publish(batchSubject+s.id, data) // tend finds out if it was lost
	}
	return nil
}

// tend drops the deliveries that have been read, and sees that every worker has a batch
// and another waiting. It reports whether deliveries wait to be read.
func (s *Sweep) tend(ctx context.Context, read uint64) (waiting bool, err error) {
	if read > 0 {
		if err := purge(ctx, s.js, runStream, runSubject+s.id, read+1); err != nil {
			return false, err
		}
	}
	// A worker delivers before it acknowledges, so in this order no batch slips between the counts.
	out, err := count(ctx, s.batches, batchSubject+s.id)
	if err != nil {
		return false, err
	}
	delivered, err := count(ctx, s.runs, runSubject+s.id)
	if err != nil {
		return false, err
	}
	queue, err := s.queue.Info(ctx)
	if err != nil {
		return false, err
	}
	s.stall.explain(queue)
	if out+delivered == 0 {
		s.next = 0 // whatever is still missing was lost
	}
	for out += delivered; out < 8+2*(queue.NumWaiting+queue.NumAckPending); out++ {
		from, data := s.next, s.nextBatch()
		if data == nil {
			break
		}
		if _, err := s.js.Publish(ctx, batchSubject+s.id, data); err != nil {
			if s.next = from; out == 0 || !broker.Full(err) {
				return false, err
			}
			break
		}
	}
	return delivered > 0, nil
}

func count(ctx context.Context, stream jetstream.Stream, subject string) (int, error) {
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(subject))
	if err != nil {
		return 0, err
	}
	return int(info.State.Subjects[subject]), nil
}

// nextBatch returns nil when every missing run has been queued.
func (s *Sweep) nextBatch() []byte {
	const (
		batchWork = 1e7 // of work in a batch: about a tenth of a second, so that messages cost little
		most      = 256 // runs in a batch
		workers   = 8   // a guess; more workers only finish less evenly
	)
	from, to := s.Results.NextBatch(s.next, int(min(batchWork/s.Work, most)), workers)
	if s.next = to; from == to {
		return nil
	}
	data, _ := json.Marshal(batch{s.id, from, to}) // it cannot fail
	return data
}
