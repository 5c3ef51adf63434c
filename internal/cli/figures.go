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

// figureOptions holds --report, --plots and --history.
type figureOptions struct{ report, plots, history string }

func (o *figureOptions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.report, "report", "", "write a page with the result and its figures to `FILE`.html")
	flags.StringVar(&o.plots, "plots", "", "save the figures as SVG files in `DIR`")
	flags.StringVar(&o.history, "history", "", "write the numbers behind the figures to `FILE`.csv")
	// These fail only if there is no such flag.
	_, _, _ = cmd.MarkFlagFilename("report", "html"), cmd.MarkFlagDirname("plots"), cmd.MarkFlagFilename("history", "csv")
}

func (o *figureOptions) wanted() bool { return o.report != "" || o.plots != "" || o.history != "" }

// opener opens what was asked for, to be filled with what draw makes of the result.
func (o *figureOptions) opener(doc *scenario.Document, draw func(*report.Result) []figure.Figure) opener {
	return func(cmd *cobra.Command, files *outputs) error {
		if cmd.Flags().Changed("plots") {
			if o.plots == "" || o.plots == "-" {
				return usagef("name a folder for the plots, as in --plots figures")
			}
			if err := files.createFolder(o.plots); err != nil {
				return err
			}
		}
		page, err := createIfAsked(cmd, files, "report", o.report, ".html", ".htm")
		if err != nil {
			return err
		}
		history, err := createIfAsked(cmd, files, "history", o.history, ".csv")
		if err != nil || !o.wanted() {
			return err
		}
		files.onCommit(func(result *report.Result) error {
			figures := draw(result)
			if page != nil {
				p := figure.Page{Source: cmd.CommandPath() + " " + filepath.Base(doc.Name()), Result: result, Figures: figures, Scenario: string(doc.YAML())}
				if err := p.Write(page); err != nil {
					return err
				}
			}
			if history != nil {
				if err := figure.WriteHistory(history, figures); err != nil {
					return err
				}
			}
			return o.writePlots(files, figures)
		})
		return nil
	}
}

// createIfAsked returns nil if the flag was not given.
func createIfAsked(cmd *cobra.Command, files *outputs, flag, path string, extensions ...string) (io.Writer, error) {
	if !cmd.Flags().Changed(flag) {
		return nil, nil
	}
	extension := strings.ToLower(filepath.Ext(path)) // a pipe has none
	if path == "" || path == "-" || extension != "" && !slices.Contains(extensions, extension) {
		return nil, usagef("--%s needs a file that ends in %s, not %q", flag, extensions[0], path)
	}
	return files.create(path)
}

func (o *figureOptions) writePlots(files *outputs, figures []figure.Figure) error {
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
