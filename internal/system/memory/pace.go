package memory

import (
	"context"
	"math"
	"os"
	"runtime/debug"
	"time"
)

// Pace fits the room that the collector leaves for garbage to what a collection costs, until ctx
// ends: little for the part of the heap that is plain bytes, and never so little that fixed costs
// count. It is for a program, not a library, and leaves GOGC alone.
func Pace(ctx context.Context, plain func() (bytes int64)) {
	const least, plainShare = 16 << 20, 0.2
	percent := 100
	for tick := time.Tick(100 * time.Millisecond); os.Getenv("GOGC") == "" && ctx.Err() == nil; <-tick {
		live := max(read("/gc/heap/live:bytes"), least/3)
		room := max(live-(1-plainShare)*min(float64(plain()), live), least)
		if next := 10 * int(math.Round(10*room/live)); next != percent { // in steps, since each change stops the world
			percent = next
			debug.SetGCPercent(percent)
		}
	}
}
