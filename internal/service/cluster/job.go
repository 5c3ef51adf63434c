package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tatonne/tatonne/internal/experiment"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// A job is a sweep as a worker knows it.
type job struct {
	id string

	mu     sync.Mutex
	heard  time.Time // from its sweep
	runs   int
	runner *experiment.Runner
}

// join returns the job of a sweep that is still there, and fetches it unless this worker has met it lately.
func (w *Worker) join(ctx context.Context, id string) (*job, error) {
	j := w.remember(id)
	j.mu.Lock()
	defer j.mu.Unlock()
	if time.Since(j.heard) > quiet {
		if _, err := ask(ctx, w.js.Conn(), id, question{}); err != nil {
			return nil, err
		}
		j.heard = time.Now()
	}
	if j.runner != nil {
		return j, nil
	}
	plan, err := w.fetch(ctx, id)
	if err != nil {
		return nil, err
	}
	w.Log.Info("joined a sweep", "sweep", id, "runs", plan.Runs())
	j.runs, j.runner = plan.Runs(), experiment.NewRunner(plan, w.Threads)
	j.runner.Exact = true
	return j, nil
}

func (w *Worker) remember(id string) *job {
	const kept = 3
	w.mu.Lock()
	defer w.mu.Unlock()
	j := &job{id: id}
	if k := slices.IndexFunc(w.jobs, func(j *job) bool { return j.id == id }); k >= 0 {
		j = w.jobs[k]
		w.jobs = slices.Delete(w.jobs, k, k+1)
	}
	w.jobs = append(slices.Delete(w.jobs, 0, max(len(w.jobs)-kept+1, 0)), j)
	return j
}

func (w *Worker) fetch(ctx context.Context, id string) (*experiment.Plan, error) {
	const length = 256 << 10 // which a slow link carries within a lease
	var data []byte
	for {
		part, err := ask(ctx, w.js.Conn(), id, question{Offset: len(data), Length: length})
		if err == nil && len(data)+len(part) > cap(data) {
			err = memory.Check("the job", 1.25*float64(len(data)))
		}
		if err != nil {
			return nil, err
		}
		if data = append(data, part...); len(part) == 0 {
			break
		}
	}
	job, err := experiment.DecodeJob(data)
	if err != nil || job.ID() != id {
		return nil, errors.New("the job cannot be read; the sweep and its workers need the same release")
	}
	return job.Plan()
}
