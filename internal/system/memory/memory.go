// Package memory refuses work that cannot fit, before it is allocated: Go cannot
// recover from running out of memory.
package memory

import (
	"fmt"
	"math"
	"runtime/debug"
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
	if bytes < Threshold || bytes <= available() {
		return nil
	}
	debug.FreeOSMemory() // garbage may be all that is in the way
	if free := available(); bytes > free || math.IsNaN(bytes) {
		return &Error{what, bytes, max(free, 0)}
	}
	return nil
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
