// Package team shares short parallel loops among a fixed set of goroutines.
//
// A round of a large game lasts tens of microseconds, less than it takes to wake
// a thread, so idle members spin for a while before they sleep. Each member has a
// lane of its own, which keeps the same tasks in the same cache from loop to
// loop, and takes from the other lanes when its own is done.
package team

import (
	"runtime"
	"sync/atomic"
	"time"
)

// A Team runs one loop at a time, for the goroutine that made it.
type Team struct {
	lanes    []lane
	task     func(member, i int)
	plain    func(i int)
	pending  atomic.Int64
	sleepers atomic.Int32
	closed   atomic.Bool
	wake     chan struct{}
}

// A lane holds the next task in its low half, and the end of its tasks in the high.
type lane struct {
	tasks atomic.Uint64
	_     [120]byte // keeps lanes on separate cache lines
}

// patience is how long a member looks for work before it sleeps.
const patience = 200 * time.Microsecond

// New returns a team of the caller and helpers: at most limit members, and no
// more than threads, where 0 means one for each processor. Close it when done.
func New(threads, limit int) *Team {
	size := runtime.GOMAXPROCS(0)
	if threads > 0 {
		size = min(size, threads)
	}
	size = max(min(size, limit), 1)
	t := &Team{lanes: make([]lane, size), wake: make(chan struct{}, size)}
	for member := 1; member < size; member++ {
		go t.help(member)
	}
	return t
}

// Size returns the number of members.
func (t *Team) Size() int { return len(t.lanes) }

// Close dismisses the helpers.
func (t *Team) Close() {
	t.closed.Store(true)
	close(t.wake)
}

// Do calls task(0) to task(n − 1), perhaps concurrently, and waits for them.
func (t *Team) Do(n int, task func(i int)) {
	t.plain = task
	t.Each(n, nil)
}

// RunLength is how many numbers are worth a task of their own.
const RunLength = 4096

// CountRuns returns how many tasks [Team.Runs] makes of n numbers.
func CountRuns(n int) int { return (n + RunLength - 1) / RunLength }

// Runs is Do for a loop over n numbers, which it cuts alike for any size of team.
// Run r is from lo up to hi.
func (t *Team) Runs(n int, task func(r, lo, hi int)) {
	t.Do(CountRuns(n), func(r int) { task(r, r*RunLength, min((r+1)*RunLength, n)) })
}

// Each is Do for tasks that need to know which member runs them, as an index
// into workspace.
func (t *Team) Each(n int, task func(member, i int)) {
	t.task = task
	size := len(t.lanes)
	if size == 1 || n == 1 {
		for i := range n {
			t.call(0, i)
		}
		return
	}
	t.pending.Store(int64(n))
	for k := range t.lanes {
		t.lanes[k].tasks.Store(uint64(k*n/size) | uint64((k+1)*n/size)<<32)
	}
	for range int(t.sleepers.Load()) - len(t.wake) {
		t.wake <- struct{}{}
	}
	t.work(0)
	for !spin(func() bool { return t.pending.Load() == 0 }) {
		time.Sleep(patience / 4)
	}
}

func (t *Team) call(member, i int) {
	if t.task == nil {
		t.plain(i)
	} else {
		t.task(member, i)
	}
}

// work runs tasks until none is left, and reports whether it found any.
func (t *Team) work(member int) bool {
	var done int64
	for k := range t.lanes {
		tasks := &t.lanes[(member+k)%len(t.lanes)].tasks
		for word := tasks.Load(); uint32(word) < uint32(word>>32); word = tasks.Load() {
			// The owner takes from the front, and others from the back.
			rest, i := word+1, uint32(word)
			if k > 0 {
				rest, i = word-1<<32, uint32(word>>32)-1
			}
			if tasks.CompareAndSwap(word, rest) {
				t.call(member, int(i))
				done++
			}
		}
	}
	if done > 0 {
		t.pending.Add(-done)
	}
	return done > 0
}

// help serves loops until the team closes. It may fall asleep just as a loop
// begins, which costs only time: the others take its lane.
func (t *Team) help(member int) {
	for !t.closed.Load() {
		if !spin(func() bool { return t.work(member) || t.closed.Load() }) {
			t.sleepers.Add(1)
			<-t.wake
			t.sleepers.Add(-1)
		}
	}
}

// spin reports whether the condition came true before patience ran out.
func spin(condition func() bool) bool {
	var since time.Time
	for tries := 1; !condition(); tries++ {
		switch {
		case tries%1024 != 0:
		case since.IsZero():
			since = time.Now()
		case time.Since(since) > patience:
			return false
		}
	}
	return true
}
