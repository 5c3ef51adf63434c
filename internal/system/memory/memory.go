// Package memory refuses work that cannot fit, before it is allocated: Go cannot
// recover from running out of memory.
package memory

import (
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// Threshold is the size below which [Check] does not ask the system.
const Threshold = 16 << 20

// An Error says that something needs more memory than is free.
type Error struct {
	What       string
	Need, Free float64 // bytes
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s needs about %s of memory, but only %s is available", e.What, size(e.Need), size(e.Free))
}

// Check returns an [*Error] unless the process can allocate this many more bytes,
// given the machine and any cap on the process or its container. The count is a
// float so that products of sizes cannot overflow. What begins the message: "the run".
func Check(what string, bytes float64) error {
	if bytes < Threshold {
		return nil
	}
	granted.Lock()
	defer granted.Unlock()
	free := Available()
	if bytes <= free && bytes > free-granted.unused() {
		// Another goroutine may be about to take the same room.
		time.Sleep(time.Until(granted.expires))
		free = Available()
	}
	if bytes > free {
		debug.FreeOSMemory() // garbage may be all that is in the way
		free = Available()
	}
	if !(bytes <= free) {
		return &Error{what, bytes, max(free, 0)}
	}
	granted.add(bytes)
	return nil
}

// grants are what Check has lately allowed, and may not be allocated yet.
type grants struct {
	sync.Mutex
	upTo    float64 // of all the bytes ever allocated
	expires time.Time
}

var granted grants

func (g *grants) unused() float64 {
	if time.Now().After(g.expires) {
		return 0
	}
	return max(g.upTo-read("/gc/heap/allocs:bytes"), 0)
}

func (g *grants) add(bytes float64) {
	g.upTo, g.expires = read("/gc/heap/allocs:bytes")+g.unused()+bytes, time.Now().Add(200*time.Millisecond)
}

var bounded atomic.Bool

// BoundHeap has the collector work harder as memory runs short, where it would let the heap
// double. It is for a program, not a library, and leaves GOMEMLIMIT alone.
func BoundHeap() {
	bounded.Store(os.Getenv("GOMEMLIMIT") == "")
	Available()
}

// Available returns how many more bytes the process can allocate.
func Available() float64 {
	free := available()
	if bounded.Load() {
		used := read("/memory/classes/total:bytes") - read("/memory/classes/heap/released:bytes") - read("/memory/classes/heap/free:bytes")
		debug.SetMemoryLimit(int64(min(0.85*(used+max(free, 0)), 1<<62))) // the limit is soft, and the heap has gaps
	}
	return free
}

// Heap returns the bytes of the heap's objects, garbage included.
func Heap() float64 { return read("/memory/classes/heap/objects:bytes") }

func read(metric string) float64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}

func size(bytes float64) string {
	switch {
	case bytes >= 1<<40:
		return fmt.Sprintf("%.3g TiB", bytes/(1<<40))
	case bytes >= 1<<30:
		return fmt.Sprintf("%.1f GiB", bytes/(1<<30))
	default:
		return fmt.Sprintf("%.0f MiB", bytes/(1<<20))
	}
}
