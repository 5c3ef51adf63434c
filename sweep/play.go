package sweep

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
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
	cell  int
	trial func() (*trial, error)
}

// NewRunner returns a runner for so many goroutines to share.
func NewRunner(p *Plan, goroutines int) *Runner { return &Runner{plan: p, keep: goroutines + 1} }

func (r *Runner) trial(ctx context.Context, cell int) (*trial, error) {
	r.mu.Lock()
	k := slices.IndexFunc(r.recent, func(b builtCell) bool { return b.cell == cell })
	if k < 0 {
		if len(r.recent) == r.keep {
			r.recent = slices.Delete(r.recent, 0, 1)
		}
		build := sync.OnceValues(func() (*trial, error) { return newTrial(ctx, r.plan.Cells[cell]) })
		k, r.recent = len(r.recent), append(r.recent, builtCell{cell, build})
	}
	build := r.recent[k].trial
	r.mu.Unlock()
	return build()
}

// Do plays one run on at most so many threads. A run that fails says why in its
// Error. Do itself fails only if the context ends, and the runner is then spent.
func (r *Runner) Do(ctx context.Context, index, threads int) (Run, error) {
	run := Run{Index: index}
	if err := r.attempt(ctx, &run, threads); err != nil {
		run = Run{Index: index, Seed: run.Seed, Error: err.Error()}
	}
	return run, ctx.Err()
}

func (r *Runner) attempt(ctx context.Context, run *Run, threads int) (err error) {
	// One bad run must not cost the others, nor kill each worker that takes it in turn.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	t, err := r.trial(ctx, run.Index/r.plan.Seeds)
	if err != nil {
		return err
	}
	run.Seed = t.Config.Seed + uint64(run.Index%r.plan.Seeds)
	return t.play(ctx, r.plan, run, threads)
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
		taken   atomic.Int64
		turn    sync.Mutex
		players sync.WaitGroup
	)
	for range goroutines {
		players.Go(func() {
			for k := int(taken.Add(1)); k <= len(runs) && ctx.Err() == nil; k = int(taken.Add(1)) {
				run, err := runner.Do(ctx, runs[k-1], threads/goroutines)
				if err == nil {
					turn.Lock()
					err = record(run)
					turn.Unlock()
				}
				if err != nil {
					stop(err)
				}
			}
		})
	}
	players.Wait()
	return context.Cause(ctx)
}
