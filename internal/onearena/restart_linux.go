//go:build cgo

package onearena

import (
	"os"
	"syscall"
)

// Importing so little puts this among the first packages to be initialised,
// before more threads start.
func init() {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || int64(limit.Cur) == syscall.RLIM_INFINITY {
		return
	}
	if _, set := syscall.Getenv("MALLOC_ARENA_MAX"); !set {
		// If this fails, the process may yet fit as it is.
		_ = syscall.Exec("/proc/self/exe", os.Args, append(syscall.Environ(), "MALLOC_ARENA_MAX=1"))
	}
}
