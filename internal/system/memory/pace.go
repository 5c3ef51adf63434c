package memory

import (
	"context"
	"math"
	"os"
	"runtime/debug"
	"time"
)

// Pace fits the room that the collector leaves for garbage to what a collection costs, until ctx
// ends. It is for a program, not a library, and leaves GOGC alone.
func Pace(ctx context.Context, plain func() (bytes int64)) {
	if os.Getenv("GOGC") != "" {
		return
	}
	percent := 100
	for tick := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-tick {
		if next := garbagePercent(read("/gc/heap/live:bytes"), float64(plain())); next != percent {
			percent = next
			debug.SetGCPercent(percent)
		}
	}
}

// garbagePercent leaves little room for the part of a live heap that is plain bytes, and never so
// little that fixed costs count. It goes in steps, since each change stops the world.
func garbagePercent(live, plain float64) int {
	const least, plainShare = 16 << 20, 0.2
	live = max(live, least/3)
	room := max(live-(1-plainShare)*min(plain, live), least)
	return 10 * int(math.Round(10*room/live))
}
