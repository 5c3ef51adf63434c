package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/internal/system/outfile"
	"github.com/tatonne/tatonne/scenario"
)

// outputs are the files of one command. They are opened before the work, so that a
// bad path costs none, and appear only when it has succeeded.
type outputs struct {
	inputs  []string
	paths   []string
	files   []*outfile.File
	made    []string                     // the folders that were absent
	writers []func(*report.Result) error // these complete the files
}

// An opener creates the files that its flags ask for, and leaves with
// [outputs.onCommit] what completes them.
type opener func(*cobra.Command, *outputs) error

// openOutputs must follow the building of doc, which finds its data files. Unless it
// fails, the caller defers discard.
func openOutputs(cmd *cobra.Command, doc *scenario.Document, openers ...opener) (*outputs, error) {
	// The shell may have tied either stream to a file.
	o := &outputs{inputs: append(doc.Inputs(), os.Stdin.Name(), os.Stdout.Name())}
	for _, open := range openers {
		if err := open(cmd, o); err != nil {
			o.discard()
			return nil, err
		}
	}
	onAbandon(cmd, o.removeFolders)
	watched(cmd, func(w *watchdog) { w.unwritten = o.unwritten() })
	return o, nil
}

// claim keeps any other output from taking a name.
func (o *outputs) claim(path string) error {
	full, _ := filepath.Abs(path) // without a working directory, creating the file fails too
	if slices.ContainsFunc(o.paths, func(other string) bool { other, _ = filepath.Abs(other); return other == full }) {
		return usagef("two outputs are named %s", path)
	}
	o.paths = append(o.paths, filepath.Clean(path))
	return nil
}

func (o *outputs) create(path string) (io.Writer, error) {
	if err := o.claim(path); err != nil {
		return nil, err
	}
	f, err := outfile.Create(path, o.inputs)
	if err != nil {
		return nil, err
	}
	o.files = append(o.files, f)
	return f, nil
}

// createFolder makes sure that files can be created in dir later.
func (o *outputs) createFolder(dir string) error {
	for absent := filepath.Clean(dir); absent != filepath.Dir(absent); absent = filepath.Dir(absent) {
		if _, err := os.Lstat(absent); err == nil {
			break
		}
		o.made = append(o.made, absent)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("%w in %s: %w", outfile.ErrRefused, dir, errors.Unwrap(err))
	}
	trial, err := os.CreateTemp(dir, ".tatonne-*.tmp")
	if err != nil {
		return fmt.Errorf("%w in %s: %w", outfile.ErrRefused, dir, errors.Unwrap(err))
	}
	o.paths = append(o.paths, filepath.Clean(dir))
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

func (o *outputs) onCommit(write func(*report.Result) error) { o.writers = append(o.writers, write) }

// commit completes the files from the result, and then puts them in place.
func (o *outputs) commit(cmd *cobra.Command, result *report.Result) (err error) {
	for _, write := range o.writers {
		if err := write(result); err != nil {
			return err
		}
	}
	for _, f := range o.files {
		if err := f.Finish(); err != nil {
			return err
		}
	}
	watched(cmd, func(w *watchdog) { // all or none
		for i := 0; i < len(o.files) && err == nil; i++ {
			err = o.files[i].Commit()
		}
		w.printing, w.unwritten = true, ""
	})
	return err
}

func (o *outputs) discard() {
	for _, f := range o.files {
		f.Discard()
	}
	o.removeFolders()
}

func (o *outputs) removeFolders() {
	for _, dir := range slices.SortedFunc(slices.Values(o.made), func(a, b string) int { return len(b) - len(a) }) { // the innermost first
		_ = os.Remove(dir) // fails, as it should, unless the folder is empty
	}
}

// unwritten ends the message of a command that was cut short.
func (o *outputs) unwritten() string {
	if o.paths == nil {
		return ""
	}
	return ", and nothing was written to " + strings.Join(o.paths, " or ")
}
