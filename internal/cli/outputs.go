package cli

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/internal/outfile"
	"github.com/tatonne/tatonne/scenario"
)

// outputs are the files of one command. They are opened before the work, and
// appear only when it has succeeded.
type outputs struct {
	inputs []string
	paths  []string
	files  []*outfile.File
	last   []func() error // what is still to be written at the end
}

// newOutputs must follow the building of doc, which finds its data files.
func newOutputs(doc *scenario.Document) *outputs {
	// The shell may have tied either stream to a file.
	return &outputs{inputs: append(doc.Inputs(), os.Stdin.Name(), os.Stdout.Name())}
}

func (o *outputs) create(path string) (io.Writer, error) {
	if slices.Contains(o.paths, filepath.Clean(path)) {
		return nil, usagef("two outputs are named %s", path)
	}
	f, err := outfile.Create(path, o.inputs)
	if err != nil {
		return nil, err
	}
	o.paths, o.files = append(o.paths, filepath.Clean(path)), append(o.files, f)
	return f, nil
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
}

// unwritten ends the message of a command that was cut short.
func (o *outputs) unwritten() string {
	if o.paths == nil {
		return ""
	}
	return ", and nothing was written to " + strings.Join(o.paths, " or ")
}
