package cli

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/internal/output/figure"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/scenario"
)

// figureOptions holds --report, --plots and --history, and the files that they name.
type figureOptions struct {
	report, plots, history  string
	reportFile, historyFile io.Writer
}

func (o *figureOptions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.report, "report", "", "write a page with the result and its figures to `FILE`.html")
	flags.StringVar(&o.plots, "plots", "", "save the figures as SVG files in `DIR`")
	flags.StringVar(&o.history, "history", "", "write the numbers behind the figures to `FILE`.csv")
	// These fail only if there is no such flag.
	_, _, _ = cmd.MarkFlagFilename("report", "html"), cmd.MarkFlagDirname("plots"), cmd.MarkFlagFilename("history", "csv")
}

func (o *figureOptions) wanted() bool { return o.report != "" || o.plots != "" || o.history != "" }

// start opens what was asked for, so that a bad path costs no work.
func (o *figureOptions) start(cmd *cobra.Command, files *outputs) (err error) {
	if cmd.Flags().Changed("plots") {
		if o.plots == "" || o.plots == "-" {
			return usagef("name a folder for the plots, as in --plots figures")
		}
		if err := files.createFolder(o.plots); err != nil {
			return err
		}
	}
	open := func(flag, path string, extensions ...string) (io.Writer, error) {
		if !cmd.Flags().Changed(flag) {
			return nil, nil
		}
		extension := strings.ToLower(filepath.Ext(path)) // a pipe has none
		if path == "" || path == "-" || extension != "" && !slices.Contains(extensions, extension) {
			return nil, usagef("--%s needs a file that ends in %s, not %q", flag, extensions[0], path)
		}
		return files.create(path)
	}
	if o.reportFile, err = open("report", o.report, ".html", ".htm"); err != nil {
		return err
	}
	o.historyFile, err = open("history", o.history, ".csv")
	return err
}

// record adds a recorder to the scenario's observers, and returns what draws the run.
// That is nil if no figures are wanted.
func (o *figureOptions) record(cmd *cobra.Command, s *scenario.Scenario) func(*report.Result) []figure.Figure {
	if !o.wanted() {
		return nil
	}
	recorder := figure.Record(cmd.Context(), s)
	s.Config.Observers = append(s.Config.Observers, recorder)
	return recorder.Figures
}

// write draws a result, if any figures are wanted, into the files.
func (o *figureOptions) write(cmd *cobra.Command, files *outputs, doc *scenario.Document, result *report.Result, draw func(*report.Result) []figure.Figure) error {
	if !o.wanted() {
		return nil
	}
	figures := draw(result)
	if o.reportFile != nil {
		page := figure.Page{Source: cmd.CommandPath() + " " + filepath.Base(doc.Name()), Result: result, Figures: figures, Scenario: string(doc.YAML())}
		if err := page.Write(o.reportFile); err != nil {
			return err
		}
	}
	if o.historyFile != nil {
		if err := figure.WriteHistory(o.historyFile, figures); err != nil {
			return err
		}
	}
	if o.plots == "" {
		return nil
	}
	for _, f := range figures {
		w, err := files.create(filepath.Join(o.plots, f.Name+".svg"))
		if err != nil {
			return err
		}
		if _, err := w.Write(f.SVG()); err != nil {
			return err
		}
	}
	return nil
}
