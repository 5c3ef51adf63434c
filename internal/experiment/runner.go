package experiment

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
)

// A Runner does the runs of a plan, in any order and concurrently. It keeps the
// latest cells built, so runs are cheapest in about their own order.
type Runner struct {
	plan *Plan
	keep int

	mu     sync.Mutex
	recent []builtCell
}

type builtCell struct {
	cell     int
	prepared func() (*prepared, error)
}

// NewRunner returns a runner for so many goroutines to share.
func NewRunner(p *Plan, goroutines int) *Runner { return &Runner{plan: p, keep: goroutines + 1} }

func (r *Runner) prepared(ctx context.Context, cell int) (*prepared, error) {
	r.mu.Lock()
	k := slices.IndexFunc(r.recent, func(b builtCell) bool { return b.cell == cell })
	if k < 0 {
		if len(r.recent) == r.keep {
			r.recent = slices.Delete(r.recent, 0, 1)
		}
		build := sync.OnceValues(func() (*prepared, error) { return prepare(ctx, r.plan.Cells[cell]) })
		k, r.recent = len(r.recent), append(r.recent, builtCell{cell, build})
	}
	build := r.recent[k].prepared
	r.mu.Unlock()
	return build()
}

// Do plays the runs from to to − 1 on at most so many threads, and hands each to
// record. A run that fails says why in its Error. Do itself fails only as record
// does, or if the context ends, and the runner is then spent.
func (r *Runner) Do(ctx context.Context, from, to, threads int, record func(Run) error) (err error) {
	for from < to && err == nil {
		cell := from / r.plan.Seeds
		r.attempt(ctx, cell, from%r.plan.Seeds, min(to, (cell+1)*r.plan.Seeds)-from, threads, func(run Run) bool {
			if run.Index, err = from, ctx.Err(); err == nil {
				err = record(run)
			}
			from++
			return err == nil
		})
	}
	return err
}

// attempt yields up to n of a cell's runs, and at least one.
func (r *Runner) attempt(ctx context.Context, cell, first, n, threads int, yield func(Run) bool) {
	var seed uint64
	// One bad run must not cost the others, nor kill each worker that takes it in turn.
	defer func() {
		if cause := recover(); cause != nil {
			yield(Run{Seed: seed, Error: fmt.Sprint("panic: ", cause)})
		}
	}()
	t, err := r.prepared(ctx, cell)
	if err != nil {
		yield(Run{Error: err.Error()})
		return
	}
	cfg := t.Config
	cfg.Seed, cfg.Threads = cfg.Seed+uint64(first), threads
	seed = cfg.Seed
	for run := range t.play(ctx, r.plan, cfg, n) {
		if run.Seed, seed = seed, seed+1; !yield(run) {
			return
		}
	}
}

// BatchSize returns how many of the runs, from the first on, to do at once: those that
// follow one another, up to a limit. It takes fewer toward the end, so that so many
// workers finish together.
func BatchSize(runs []int, limit, workers int) int {
	n := 1
	for n < min(limit, len(runs)/(2*workers)) && runs[n] == runs[0]+n {
		n++
	}
	return n
}

// Play does the runs with these numbers on so many threads, where 0 means one for
// each processor, and hands each to record, one at a time. It stops at record's
// first error, or the context's.
func (p *Plan) Play(ctx context.Context, runs []int, threads int, record func(Run) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	threads = min(cmp.Or(threads, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0))
	goroutines := min(threads, len(runs))
	var (
		runner  = NewRunner(p, goroutines)
		mu      sync.Mutex // guards runs and record
		running sync.WaitGroup
	)
	take := func() (from, to int) {
		mu.Lock()
		defer mu.Unlock()
		if len(runs) == 0 {
			return 0, 0
		}
		n := BatchSize(runs, 48, goroutines)
		from, runs = runs[0], runs[n:]
		return from, from + n
	}
	keep := func(run Run) error {
		mu.Lock()
		defer mu.Unlock()
		return record(run)
	}
	for range goroutines {
		running.Go(func() {
			for from, to := take(); from < to && ctx.Err() == nil; from, to = take() {
				if err := runner.Do(ctx, from, to, threads/goroutines, keep); err != nil {
					stop(err)
				}
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}
