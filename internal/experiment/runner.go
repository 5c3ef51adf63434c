package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// A Runner does the runs of a plan, in any order and concurrently. It keeps the
// latest cells built, so runs are cheapest in about their own order.
type Runner struct {
	// Exact makes it a fault of the machine if a metric must be left out for want of memory.
	Exact bool

	plan *Plan
	keep int

	mu     sync.Mutex
	recent []*builtCell
}

type builtCell struct {
	cell     int
	prepared func() (*prepared, error)
}

// NewRunner returns a runner for so many goroutines to share.
func NewRunner(p *Plan, goroutines int) *Runner { return &Runner{plan: p, keep: goroutines + 1} }

func (r *Runner) prepared(ctx context.Context, cell int) (*prepared, error) {
	r.mu.Lock()
	k := slices.IndexFunc(r.recent, func(b *builtCell) bool { return b.cell == cell })
	if k < 0 {
		if len(r.recent) == r.keep {
			r.recent = slices.Delete(r.recent, 0, 1)
		}
		build := sync.OnceValues(func() (*prepared, error) { return prepare(ctx, r.plan.Cells[cell]) })
		k, r.recent = len(r.recent), append(r.recent, &builtCell{cell, build})
	}
	built := r.recent[k]
	r.mu.Unlock()
	t, err := built.prepared()
	if err == nil && r.Exact && isMachineFault(t.noRuler) {
		err = t.noRuler
	}
	if isMachineFault(err) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.recent = slices.DeleteFunc(r.recent, func(b *builtCell) bool { return b == built })
	}
	return t, err
}

// isMachineFault reports whether an error says nothing of the run: at another time, or on
// another machine, it may succeed.
func isMachineFault(err error) bool {
	_, short := errors.AsType[*memory.Error](err)
	return short || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// Do plays the runs from to to − 1 on at most so many threads, and hands each to
// record. A run that fails says why in its Error. Do itself fails only as record
// does, if the context ends, or if the machine is short of memory.
func (r *Runner) Do(ctx context.Context, from, to, threads int, record func(Run) error) (err error) {
	for from < to && err == nil {
		cell := from / r.plan.Seeds
		r.attempt(ctx, cell, from%r.plan.Seeds, min(to, (cell+1)*r.plan.Seeds)-from, threads, func(run Run, failure error) bool {
			if failure != nil {
				run = Run{Seed: run.Seed, Error: failure.Error()}
			}
			if run.Index, err = from, ctx.Err(); err == nil && isMachineFault(failure) {
				err = failure
			} else if err == nil {
				err = record(run)
			}
			from++
			return err == nil
		})
	}
	return err
}

// attempt yields up to n of a cell's runs, and at least one.
func (r *Runner) attempt(ctx context.Context, cell, first, n, threads int, yield func(Run, error) bool) {
	var seed uint64
	// One bad run must not cost the others, nor kill each worker that takes it in turn.
	defer func() {
		if cause := recover(); cause != nil {
			yield(Run{Seed: seed}, fmt.Errorf("panic: %v", cause))
		}
	}()
	t, err := r.prepared(ctx, cell)
	if err != nil {
		yield(Run{}, err)
		return
	}
	cfg := t.Config
	cfg.Seed, cfg.Threads = cfg.Seed+uint64(first), threads
	seed = cfg.Seed
	for run, err := range t.play(ctx, r.plan, cfg, n) {
		if run.Seed, seed = seed, seed+1; !yield(run, err) {
			return
		}
	}
}

// Play does the runs that the results lack on so many threads, where 0 means one for
// each processor, and hands each to record, one at a time, to add to them. If memory is
// short it does fewer at once. It stops at record's first error, or the context's.
func (p *Plan) Play(ctx context.Context, results *Results, threads int, record func(Run) error) error {
	threads = min(cmp.Or(threads, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0))
	for goroutines := min(threads, results.Left()); ; goroutines /= 2 {
		err := p.playAtOnce(ctx, results, goroutines, threads, record)
		if goroutines <= 1 || ctx.Err() != nil || !isMachineFault(err) {
			return err
		}
	}
}

func (p *Plan) playAtOnce(ctx context.Context, results *Results, goroutines, threads int, record func(Run) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		runner  = NewRunner(p, goroutines)
		mu      sync.Mutex // guards results, next and record
		next    int
		running sync.WaitGroup
	)
	take := func() (from, to int) {
		mu.Lock()
		defer mu.Unlock()
		from, next = results.NextBatch(next, 48, goroutines)
		return from, next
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
