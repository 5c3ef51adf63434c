package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/tatonne/tatonne/internal/system/outfile"
)

// parentVariable may hold the id of the process that started the command. Its end then
// counts as Ctrl-C, so a program that is killed leaves no work behind.
const parentVariable = "TATONNE_PARENT"

// errTerminated is the cause of a context that a supervisor has ended, and not a person who waits.
var errTerminated = fmt.Errorf("%w by SIGTERM", context.Canceled)

// untilSignal returns a context that ends at the first Ctrl-C, which lets a command
// finish with what it has. A second ends the process.
func untilSignal() context.Context {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	if parent, err := strconv.Atoi(os.Getenv(parentVariable)); err == nil {
		go func() {
			awaitParent(parent)
			signals <- syscall.SIGHUP
		}()
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		if <-signals == syscall.SIGTERM {
			cancel(errTerminated)
		} else {
			cancel(nil)
		}
		// timeout(1) signals the process and then its group, which is not a second request.
		for first := time.Now(); time.Since(first) < 100*time.Millisecond; {
			<-signals
		}
		outfile.DiscardAll()
		os.Exit(statusInterrupted)
	}()
	return ctx
}

func awaitParent(id int) {
	if runtime.GOOS != "windows" {
		for os.Getppid() == id { // an orphan gets another
			time.Sleep(100 * time.Millisecond)
		}
	} else if parent, err := os.FindProcess(id); err == nil {
		_, _ = parent.Wait() // only Windows can wait for a process that is not a child
	}
}
