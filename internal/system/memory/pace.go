package memory

import (
	"context"
	"os"
	"runtime/debug"
	"time"
)

// Pace keeps the collector from doubling the part of the heap that is plain bytes, which cost it
// little, until ctx ends. It is for a program, not a library, and leaves GOGC alone.
func Pace(ctx context.Context, plain func() (bytes int64)) {
	percent := 100
	for tick := time.Tick(100 * time.Millisecond); os.Getenv("GOGC") == "" && ctx.Err() == nil; <-tick {
		share := min(float64(plain())/max(read("/gc/heap/live:bytes"), 1), 1)
		if next := 100 - 10*int(9*share); next != percent { // in steps, since each change stops the world
			percent = next
			debug.SetGCPercent(max(percent, 20))
		}
	}
}
