package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/scenario"
)

// options holds the flags of every command that takes a scenario.
type options struct {
	json      bool
	summary   bool
	overrides []string
	threads   int
}

// bind gives cmd the shared flags and its one argument, the scenario.
func (o *options) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.json, "json", false, "print the whole result as JSON")
	flags.BoolVar(&o.summary, "summary", false, "print the text after the JSON, as the Python package needs")
	flags.Lookup("summary").Hidden = true
	flags.StringArrayVar(&o.overrides, "set", nil, "change the scenario: `KEY=VALUE`, a dotted path and a YAML value (repeatable)")
	flags.IntVar(&o.threads, "threads", 0, "use at most `N` threads (default: one for each processor)")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return errors.New("give a scenario file, or - for standard input; 'tatonne example' lists some to start from")
		case len(args) > 1:
			return fmt.Errorf("give one scenario, not %q; quote a value that holds spaces", args)
		case o.threads < 0:
			return fmt.Errorf("--threads must be 1 or more, not %d", o.threads)
		}
		return nil
	}
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt)
}

// open parses the scenario at path, or on standard input for "-", and applies --set.
func (o *options) open(cmd *cobra.Command, path string) (*scenario.Document, error) {
	if o.threads > 0 && o.threads < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(o.threads)
	}
	var (
		doc *scenario.Document
		err error
	)
	if path == "-" {
		doc, err = scenario.Read("<stdin>", cmd.InOrStdin(), scenario.Dir("."))
	} else {
		doc, err = scenario.Open(path)
	}
	if err != nil {
		return nil, err
	}
	changed, err := doc.With(o.overrides...)
	if err != nil {
		return nil, err
	}
	return changed, checkOverrides("--set", o.overrides, doc, changed)
}

// checkOverrides refuses those that lead from one document to another and yet do nothing.
func checkOverrides(flag string, overrides []string, from, to *scenario.Document) error {
	for _, override := range overrides {
		if err := from.CheckOverride(override, to); err != nil {
			key, _, _ := strings.Cut(override, "=")
			return usagef("%s %s: %w", flag, key, err)
		}
	}
	return nil
}

// load opens the scenario, and builds it in one of a document's ways.
func (o *options) load(cmd *cobra.Command, path string, build func(*scenario.Document) (*scenario.Scenario, error)) (*scenario.Scenario, error) {
	doc, err := o.open(cmd, path)
	if err != nil {
		return nil, err
	}
	s, err := build(doc)
	if err != nil {
		return nil, err
	}
	s.Config.Threads = o.threads
	return s, cmd.Context().Err()
}

// finish commits the files if the work is complete, and prints the result either way.
func (o *options) finish(cmd *cobra.Command, files *outputs, result *report.Result, complete bool) error {
	if complete {
		watched(cmd, func(w *watchdog) {
			w.result, w.print = result, func(out io.Writer) error { return o.write(out, result) }
		})
		if err := files.commit(cmd, result); err != nil {
			return err
		}
	}
	return o.print(cmd, result)
}

// print writes the result to standard output, as text or JSON.
func (o *options) print(cmd *cobra.Command, result *report.Result) error {
	watched(cmd, func(w *watchdog) { w.printing, w.result = true, nil })
	return o.write(cmd.OutOrStdout(), result)
}

func (o *options) write(out io.Writer, result *report.Result) error {
	if o.json {
		if err := result.WriteJSON(out); err != nil || !o.summary {
			return err
		}
	}
	return result.WriteText(out, isTerminal(out) && os.Getenv("NO_COLOR") == "" && runtime.GOOS != "windows")
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// A tolerance is the value of --tolerance, and 0 if that was not given.
type tolerance float64

func (t *tolerance) bind(cmd *cobra.Command, fallback string) {
	cmd.Flags().Var(t, "tolerance", "the relative `GAP` that counts as settled (default "+fallback+")")
}

func (t *tolerance) or(fallback float64) float64 { return cmp.Or(float64(*t), fallback) }

func (t *tolerance) String() string { return strconv.FormatFloat(float64(*t), 'g', -1, 64) }
func (t *tolerance) Type() string   { return "number" }

func (t *tolerance) Set(text string) error {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || param.Positive.Check("", x) != nil {
		return fmt.Errorf("must be %v", param.Positive)
	}
	*t = tolerance(x)
	return nil
}
