package cluster

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tatonne/tatonne/internal/experiment"
)

// A Worker does runs for any sweep on its cluster, each on one thread.
type Worker struct {
	Name    string
	Threads int
	Log     *slog.Logger

	js   jetstream.JetStream
	mu   sync.Mutex
	jobs []*loadedJob // the latest few
}

type loadedJob struct {
	id     string
	runs   int
	runner *experiment.Runner
}

// Work serves sweeps until the context ends.
func (w *Worker) Work(ctx context.Context, conn *nats.Conn) (err error) {
	if w.js, err = jetstream.New(conn); err != nil {
		return err
	}
	var threads sync.WaitGroup
	for range w.Threads {
		threads.Go(func() {
			for complained := ""; ctx.Err() == nil; pause(ctx, 20*time.Millisecond) {
				err := w.serve(ctx)
				if early := errors.Is(err, jetstream.ErrStreamNotFound); ctx.Err() == nil && !early && err.Error() != complained {
					complained = err.Error()
					w.Log.Warn("waiting for work", "error", err)
				}
			}
		})
	}
	threads.Wait()
	return nil
}

// serve does batch after batch until something fails.
func (w *Worker) serve(ctx context.Context) error {
	// A request that a restart swallows is never answered, so none may wait long.
	const pollInterval = time.Second
	lookup, cancel := context.WithTimeout(ctx, 2*pollInterval)
	queue, err := w.js.Consumer(lookup, batchStream, workerQueue)
	cancel()
	for err == nil {
		var message jetstream.Msg
		// Take one batch at a time: any that waited here could be done elsewhere.
		if message, err = queue.Next(jetstream.FetchMaxWait(pollInterval)); err == nil {
			err = w.handle(ctx, message)
		} else if errors.Is(err, nats.ErrTimeout) {
			err = ctx.Err()
		}
	}
	return err
}

// errBadBatch marks a batch that no worker could do.
var errBadBatch = errors.New("dropped a batch")

func (w *Worker) handle(ctx context.Context, message jetstream.Msg) error {
	leased, release := context.WithCancel(ctx)
	defer release()
	go func() {
		for pause(leased, lease/4); leased.Err() == nil; pause(leased, lease/4) {
			_ = message.InProgress() // at worst the batch is done twice
		}
	}()
	switch err := w.do(ctx, message.Data()); {
	case err == nil:
		return message.Ack()
	case errors.Is(err, errBadBatch):
		return errors.Join(err, message.Term())
	default:
		return errors.Join(err, message.Nak())
	}
}

func (w *Worker) do(ctx context.Context, data []byte) error {
	var b batch
	if err := json.Unmarshal(data, &b); err != nil {
		return fmt.Errorf("%w: %w", errBadBatch, err)
	}
	job, err := w.load(ctx, b.Job)
	if err != nil {
		return err
	}
	if b.From < 0 || b.To > job.runs {
		return fmt.Errorf("%w: the job has no runs %d to %d", errBadBatch, b.From, b.To)
	}
	d := delivery{Worker: w.Name}
	if err := job.runner.Do(ctx, b.From, b.To, 1, func(run experiment.Run) error {
		d.Runs = append(d.Runs, run)
		return nil
	}); err != nil {
		return err
	}
	if data, err = json.Marshal(d); err == nil {
		_, err = w.js.Publish(ctx, runSubject+b.Job, data)
	}
	return err
}

// load returns a job, from the object store if this worker has not met it lately.
func (w *Worker) load(ctx context.Context, id string) (*loadedJob, error) {
	const kept = 3
	w.mu.Lock()
	defer w.mu.Unlock()
	if k := slices.IndexFunc(w.jobs, func(j *loadedJob) bool { return j.id == id }); k >= 0 {
		return w.jobs[k], nil
	}
	store, err := w.js.ObjectStore(ctx, jobBucket)
	if err != nil {
		return nil, err
	}
	download, cancel := context.WithTimeout(ctx, 10*time.Minute) // data files may be large
	defer cancel()
	object, err := store.Get(download, id)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil, fmt.Errorf("%w: its sweep has ended", errBadBatch)
	} else if err != nil {
		return nil, err
	}
	defer object.Close()
	var job experiment.Job
	if err := gob.NewDecoder(object).Decode(&job); err != nil {
		return nil, err
	}
	plan, err := job.Plan()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBadBatch, err)
	}
	w.Log.Info("joined a sweep", "sweep", id, "runs", plan.Runs())
	loaded := &loadedJob{id, plan.Runs(), experiment.NewRunner(plan, w.Threads)}
	w.jobs = append(w.jobs[max(len(w.jobs)-kept+1, 0):], loaded)
	return loaded, nil
}
