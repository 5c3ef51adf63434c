package scenario

import (
	"io"
	"path/filepath"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/internal/format/plaintext"
)

// A Document is a scenario that has been parsed but not yet built. It never
// changes, and is safe for concurrent use. Each data file is read once for a
// document and all that derive from it.
type Document struct {
	name  string
	root  *document.Node
	files *fileCache
}

// Open parses the scenario at path. Its data files are relative to it.
func Open(path string) (*Document, error) {
	text, err := readFile(path, document.MaxSize, document.ErrTooLarge)
	if err != nil {
		return nil, &Error{Source: path, Err: err}
	}
	return Parse(path, text, Dir(filepath.Dir(path)))
}

// Read is like [Parse], and takes the text from r.
func Read(name string, r io.Reader, files Files) (*Document, error) {
	text, err := readAll(r, 0, document.MaxSize, document.ErrTooLarge)
	if err != nil {
		return nil, &Error{Source: name, Err: err}
	}
	return Parse(name, text, files)
}

// Parse parses a scenario whose data files come from files, which may be nil if
// it has none. It may be JSON or YAML, but must be JSON if the name, which messages
// give, ends in .json.
func Parse(name string, data []byte, files Files) (*Document, error) {
	text, err := plaintext.Decode(data)
	if err != nil {
		return nil, &Error{Source: name, Err: err}
	}
	root, err := document.Parse(name, text)
	if err != nil {
		return nil, syntaxError(err)
	}
	return &Document{name, root, newFileCache(files)}, nil
}

// With returns the document with overrides applied in order. Each is KEY=VALUE: a
// dotted path, which is created if absent, and a YAML value. The value null
// removes a key.
func (d *Document) With(overrides ...string) (*Document, error) {
	root := d.root
	for _, override := range overrides {
		var err error
		if root, err = root.Set(override); err != nil {
			return nil, syntaxError(err)
		}
	}
	return &Document{d.name, root, d.files}, nil
}

// Name returns the path or name that the document was given.
func (d *Document) Name() string { return d.name }

// YAML returns the text of the scenario, overrides included and comments left out.
func (d *Document) YAML() []byte { return d.root.YAML() }

// Bundle returns the data files that building this document, or any related to
// it by With, has read so far. With [Document.YAML] it is all that another
// machine needs. The contents must not be changed.
func (d *Document) Bundle() Bundle { return d.files.bundle() }

// Inputs returns the paths of the scenario and of the data files read so far.
func (d *Document) Inputs() []string {
	paths := []string{d.name}
	if dir, ok := d.files.source.(Dir); ok {
		for name := range d.Bundle() {
			paths = append(paths, dir.path(name))
		}
	}
	return paths
}
