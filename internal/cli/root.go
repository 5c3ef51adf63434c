// Package cli is the tatonne command, with one file for each subcommand.
package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

// version is set by the release script; other builds take it from the Go tool.
var version string

// Main runs the command with the process's arguments, and returns its exit status.
func Main() int {
	root, started := newRoot(), false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteContextC(untilSignal())
	if err != nil && !started {
		err = usagef("%w\nSee '%s --help'.", err, cmd.CommandPath())
	}
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		fmt.Fprintln(os.Stderr, "tatonne:", err)
	}
	return status(err)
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
	root.AddCommand(newRun(), newSolve(), newCheck(), newSweep(), newWorker(), newServe(), newExample(), newSchema())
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
