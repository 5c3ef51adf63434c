package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/internal/system/outfile"
	"github.com/tatonne/tatonne/scenario"
)

// outputs are the files of one command. They are opened before the work, and
// appear only when it has succeeded.
type outputs struct {
	inputs []string
	paths  []string
	files  []*outfile.File
	made   []string       // the folders that were absent
	last   []func() error // what is still to be written at the end
}

// newOutputs must follow the building of doc, which finds its data files.
func newOutputs(doc *scenario.Document) *outputs {
	// The shell may have tied either stream to a file.
	return &outputs{inputs: append(doc.Inputs(), os.Stdin.Name(), os.Stdout.Name())}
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

func (o *outputs) beforeCommit(write func() error) { o.last = append(o.last, write) }

func (o *outputs) commit() error {
	for _, write := range o.last {
		if err := write(); err != nil {
			return err
		}
	}
	for _, f := range o.files {
		if err := f.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (o *outputs) discard() {
	for _, f := range o.files {
		f.Discard()
	}
	slices.SortFunc(o.made, func(a, b string) int { return len(b) - len(a) }) // the innermost first
	for _, dir := range o.made {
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
