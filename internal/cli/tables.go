package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/internal/output/report"
)

// tablesOption holds --tables.
type tablesOption struct{ dir string }

func (o *tablesOption) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.dir, "tables", "", "write the actions, payoffs, prices and outputs as tidy CSV files in `DIR`")
	_ = cmd.MarkFlagDirname("tables") // fails only if there is no such flag
}

// open is an [opener].
func (o *tablesOption) open(cmd *cobra.Command, files *outputs) error {
	if !cmd.Flags().Changed("tables") {
		return nil
	}
	if o.dir == "" || o.dir == "-" {
		return usagef("name a folder for the tables, as in --tables results")
	}
	files.onCommit(func(r *report.Result) error {
		for _, table := range r.Tables() {
			w, err := files.create(filepath.Join(o.dir, table.Name+".csv"))
			if err == nil {
				err = table.WriteCSV(w)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return files.createFolder(o.dir)
}
