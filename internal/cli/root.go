// Package cli is the tatonne command, with one file for each subcommand.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// version is set by the release script; other builds take it from the Go tool.
var version string

// Main runs the command with the process's arguments, and returns its exit status.
func Main() int {
	go memory.BoundHeap()
	err := supervise(untilSignal(), os.Stdout, execute)
	if errors.Is(err, context.Canceled) {
		err = exitf(statusInterrupted, "interrupted")
	}
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		fmt.Fprintln(os.Stderr, "tatonne:", err)
	}
	return status(err)
}

func execute(ctx context.Context) error {
	root, started := newRoot(), false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		return usagef("%w\nSee '%s --help'.", err, cmd.CommandPath())
	}
	return err
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "tatonne",
		Short: "Agents that learn by acting, when feedback is late, noisy or lost",
		Long: `Tatonne plays agents that learn by acting, when feedback is late, noisy or lost,
and says where they end up.

Results go to standard output; progress and messages to standard error.
Exit status: 0 done, 1 failed, 2 bad input, 3 solve missed its tolerance,
130 interrupted.`,
		Example: `  tatonne example cournot > market.yaml
  tatonne run market.yaml`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newRun(), newSolve(), newDesign(), newCheck(), newSweep(), newWorker(), newServe(), newAgent(), newExample(), newSchema())
	return root
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
