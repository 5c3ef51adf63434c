// Package onearena lets a command that imports it run under `ulimit -v`, as batch
// schedulers set it.
//
// Go links the C library for name lookups unless CGO_ENABLED is 0. That library
// reserves 64 MiB of addresses for each thread, which under a cap of 1 GB leaves
// none for the next thread's stack. Only a variable read at start-up stops it, so
// a capped process starts itself again with that variable set. Without this, about
// one start in twenty dies under that cap.
package onearena
