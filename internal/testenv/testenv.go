// Package testenv finds, for tests, the public data that is not ours to ship.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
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
