// Package testenv gives tests their seeds, their ports, and the public data that is
// not ours to ship.
package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Shared returns the place of path within the folder that TATONNE_SHARED names,
// and skips the test if that is not set.
func Shared(tb testing.TB, path string) string {
	tb.Helper()
	root := os.Getenv("TATONNE_SHARED")
	if root == "" {
		tb.Skip("TATONNE_SHARED is not set")
	}
	return filepath.Join(root, filepath.FromSlash(path))
}

// Await returns when done reports true. Its limit only ends a test that would otherwise hang.
func Await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if tb.Failed() || time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

// FreePorts returns loopback ports for programs that must keep theirs. They lie below
// the range that the system hands out, so that nothing takes one in the meantime.
func FreePorts(n int) (ports []int) {
	for port := 10_000 + rand.IntN(20_000); len(ports) < n; port++ {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			ports = append(ports, port)
			_ = listener.Close() // it accepted nothing
		}
	}
	return ports
}
