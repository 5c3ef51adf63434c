package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tatonne/tatonne/internal/system/outfile"
)

// untilSignal returns a context that ends at the first Ctrl-C, which lets a command
// finish with what it has. A second ends the process.
func untilSignal() context.Context {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-signals
		cancel()
		// timeout(1) signals the process and then its group, which is not a second request.
		for first := time.Now(); time.Since(first) < 100*time.Millisecond; {
			<-signals
		}
		outfile.DiscardAll()
		os.Exit(statusInterrupted)
	}()
	return ctx
}
