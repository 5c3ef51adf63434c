package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/internal/system/outfile"
)

// grace is how long a command has, after Ctrl-C or its --timeout, to finish with what it has.
const grace = 500 * time.Millisecond

// A watchdog ends a command that outlasts its grace, whatever it is doing. So a phase
// need look at its context only if it has something to give when cut short.
type watchdog struct {
	expired chan time.Duration // gets --timeout when that has passed

	// Abandoning takes mu for good, so the command can neither put a file in place nor print.
	mu        sync.Mutex
	serving   bool // a signal is how the command is meant to end, and SIGTERM gives it a grace of its own
	printing  bool // the work is over, and only Ctrl-C still counts
	cleanUps  []func()
	unwritten string
	result    *report.Result // complete, while the files are made from it
	print     func(io.Writer) error
}

type watchdogKey struct{}

// watched changes what the command's watchdog knows.
func watched(cmd *cobra.Command, change func(*watchdog)) {
	w := cmd.Context().Value(watchdogKey{}).(*watchdog)
	w.mu.Lock()
	defer w.mu.Unlock()
	change(w)
}

// onAbandon leaves with the watchdog what a deferred call would otherwise do.
func onAbandon(cmd *cobra.Command, cleanUp func()) {
	watched(cmd, func(w *watchdog) { w.cleanUps = append(w.cleanUps, cleanUp) })
}

// limitTime returns a context that ends after a --timeout, if that is not 0. Call it first of all.
func limitTime(cmd *cobra.Command, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(cmd.Context())
	}
	watched(cmd, func(w *watchdog) { time.AfterFunc(timeout, func() { w.expired <- timeout }) })
	return context.WithTimeout(cmd.Context(), timeout)
}

// supervise runs a command, which ctx interrupts. If it returns before the command does, the process must exit.
func supervise(ctx context.Context, out io.Writer, command func(context.Context) error) error {
	w, done := &watchdog{expired: make(chan time.Duration, 1)}, make(chan error, 1)
	go func() { done <- command(context.WithValue(ctx, watchdogKey{}, w)) }()
	for interrupted := ctx.Done(); ; {
		var timeout time.Duration
		select {
		case err := <-done:
			return err
		case <-interrupted:
			interrupted = nil
		case timeout = <-w.expired:
		}
		select {
		case err := <-done:
			return err
		case <-time.After(grace):
		}
		if w.mu.Lock(); w.serving && !errors.Is(context.Cause(ctx), errTerminated) {
			return nil // all that it acknowledged is on disk
		} else if !w.serving && (ctx.Err() != nil || !w.printing) {
			return w.abandon(out, ctx.Err() != nil, timeout)
		}
		w.mu.Unlock()
	}
}

func (w *watchdog) abandon(out io.Writer, interrupted bool, timeout time.Duration) error {
	if w.result != nil {
		text := make(chan []byte, 1)
		go func() {
			if b := new(bytes.Buffer); w.print(b) == nil {
				text <- b.Bytes()
			}
		}()
		select {
		case whole := <-text:
			_, _ = out.Write(whole) // the command fails either way
		case <-time.After(grace / 4):
		}
	}
	outfile.DiscardAll()
	for _, cleanUp := range w.cleanUps {
		cleanUp()
	}
	switch {
	case interrupted:
		return exitf(statusInterrupted, "interrupted%s", w.unwritten)
	case w.result != nil && w.result.Good:
		return exitf(statusFailed, "the time of %v ran out after solving%s", timeout, w.unwritten)
	default:
		return exitf(statusUnsettled, "did not reach the tolerance in %v%s", timeout, w.unwritten)
	}
}
