package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tatonne/tatonne/internal/experiment"
	"github.com/tatonne/tatonne/internal/service/broker"
)

// A Worker does runs for any sweep on its cluster, each on one thread.
type Worker struct {
	Name    string
	Threads int
	Log     *slog.Logger

	js        jetstream.JetStream
	stall     *stall
	succeeded atomic.Int64 // when it last finished a batch, in nanoseconds
	mu        sync.Mutex
	jobs      []*job // the latest few
}

// Work serves sweeps until the context ends.
func (w *Worker) Work(ctx context.Context, conn *nats.Conn) (err error) {
	if w.js, err = jetstream.New(conn, jetstream.WithDefaultTimeout(requestTimeout)); err != nil {
		return err
	}
	w.stall = newStall(w.Log)
	var threads sync.WaitGroup
	for range w.Threads {
		threads.Go(func() {
			for ; ctx.Err() == nil; pause(ctx, 20*time.Millisecond) {
				err := w.serve(ctx)
				if early := errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrConsumerNotFound); ctx.Err() == nil && !early {
					w.stall.complain("NATS", broker.Explain(conn, err).Error())
				}
			}
		})
	}
	threads.Wait()
	return nil
}

// serve does batch after batch until NATS fails.
func (w *Worker) serve(ctx context.Context) error {
	queue, err := w.js.Consumer(ctx, batchStream, workerQueue)
	for err == nil {
		var message jetstream.Msg
		// Take one batch at a time: any that waited here could be done elsewhere.
		// The wait cannot be interrupted, so it is short.
		if message, err = queue.Next(jetstream.FetchMaxWait(quiet)); err == nil {
			err = w.handle(ctx, message)
		} else if errors.Is(err, nats.ErrTimeout) {
			err = ctx.Err()
		}
	}
	return err
}

func (w *Worker) handle(ctx context.Context, message jetstream.Msg) error {
	var b batch
	if err := json.Unmarshal(message.Data(), &b); err != nil || message.Subject() != batchSubject+b.Job {
		return errors.Join(errors.New("dropped a message that holds no batch"), message.Term())
	}
	leased, release := context.WithCancelCause(ctx)
	go w.hold(leased, message, b.Job, release)
	err := w.do(leased, b)
	release(err)
	switch {
	case err == nil:
		w.succeeded.Store(time.Now().UnixNano())
		return message.Ack()
	case ctx.Err() != nil:
		return errors.Join(ctx.Err(), message.Nak())
	case errors.Is(context.Cause(leased), errGone):
		return errors.Join(message.Term(), purge(ctx, w.js, batchStream, message.Subject(), 0))
	}
	w.complain(ctx, b.Job, err)
	return w.handBack(ctx, message)
}

// handBack leaves a batch to other machines. It goes to the end of the queue: at its
// head, one that no worker can do would hold up all sweeps.
func (w *Worker) handBack(ctx context.Context, message jetstream.Msg) error {
	settle := message.Ack
	if _, err := w.js.Publish(ctx, message.Subject(), message.Data()); err != nil {
		settle = message.Nak
	}
	err := settle()
	if time.Since(time.Unix(0, w.succeeded.Load())) > lease { // it has nothing better to do
		pause(ctx, quiet)
	}
	return err
}

// hold renews a batch's lease, and gives the work up if its sweep stays away for as long.
func (w *Worker) hold(ctx context.Context, message jetstream.Msg, job string, giveUp func(error)) {
	const renewals = 4
	go func() {
		for pause(ctx, lease/renewals); ctx.Err() == nil; pause(ctx, lease/renewals) {
			_ = message.InProgress() // at worst the batch is done twice
		}
	}()
	for heard := time.Now(); ctx.Err() == nil; {
		pause(ctx, lease/renewals)
		if _, err := ask(ctx, w.js.Conn(), job, question{}); !errors.Is(err, errGone) {
			heard = time.Now()
		} else if time.Since(heard) > lease/2 {
			giveUp(errGone)
		}
	}
}

func (w *Worker) complain(ctx context.Context, job string, problem error) {
	w.stall.complain("this worker", problem.Error())
	_, _ = ask(ctx, w.js.Conn(), job, question{Worker: w.Name, Problem: problem.Error()}) // it is in the log anyway
}

func (w *Worker) do(ctx context.Context, b batch) error {
	job, err := w.join(ctx, b.Job)
	if err != nil {
		return err
	}
	if b.From < 0 || b.To > job.runs {
		return fmt.Errorf("the job has no runs %d to %d", b.From, b.To)
	}
	d, size := delivery[json.RawMessage]{Worker: w.Name, More: true}, 0
	err = job.runner.Do(ctx, b.From, b.To, 1, func(run experiment.Run) error {
		data, err := json.Marshal(run)
		// Small messages also fit under a small quota.
		if size += len(data); err == nil && size > min(room(w.js.Conn()), 32<<10) && d.Runs != nil {
			err = w.deliver(ctx, b.Job, d)
			d.Runs, size = nil, len(data)
		}
		d.Runs = append(d.Runs, data)
		return err
	})
	if err != nil {
		return err
	}
	d.More = false
	return w.deliver(ctx, b.Job, d)
}

// deliver waits out a restart, or a full stream, which the sweep empties as it reads.
func (w *Worker) deliver(ctx context.Context, job string, d delivery[json.RawMessage]) error {
	data, err := json.Marshal(d)
	for start := time.Now(); err == nil && ctx.Err() == nil; pause(ctx, quiet/4) {
		_, failure := w.js.Publish(ctx, runSubject+job, data)
		if failure = broker.Explain(w.js.Conn(), failure); failure == nil || broker.Permanent(failure) || time.Since(start) > 2*lease {
			return failure
		}
	}
	return errors.Join(err, ctx.Err())
}
