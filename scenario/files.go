package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/internal/format/table"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/internal/system/spelling"
)

const maxDataSize = 2 << 30

var errDataTooLarge = errors.New("larger than the limit of 2 GiB for a data file")

// Files gives a scenario its data files. An [embed.FS] is one.
type Files interface {
	// ReadFile returns the file that the scenario calls name.
	ReadFile(name string) ([]byte, error)
}

// A Dir reads files from disk. Relative names start from the directory.
type Dir string

// ReadFile implements [Files].
func (d Dir) ReadFile(name string) ([]byte, error) {
	data, err := readFile(d.path(name), maxDataSize, errDataTooLarge)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.path(name), err)
	}
	return data, nil
}

// path takes either slash, so that a scenario written on Windows runs anywhere.
func (d Dir) path(name string) string {
	name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if filepath.IsAbs(name) || d == "." || d == "" {
		return name
	}
	return string(d) + string(filepath.Separator) + name // Join would resolve .. past a symbolic link
}

// A Bundle holds files in memory, by the names that a scenario gives them. It
// never touches the disk.
type Bundle map[string][]byte

// ReadFile implements [Files].
func (b Bundle) ReadFile(name string) ([]byte, error) {
	data, ok := b[name]
	if !ok {
		return nil, fmt.Errorf("%s: %w among those sent with the scenario", name, fs.ErrNotExist)
	}
	return data, nil
}

// readFile returns errors that leave the path to the caller.
func readFile(path string, limit int64, tooLarge error) (data []byte, err error) {
	defer func() {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w%s", err, spelling.Suggest(filepath.Base(path), siblings(path)))
		}
	}()
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return readAll(f, info.Size(), limit, tooLarge)
}

func siblings(path string) []string {
	entries, _ := os.ReadDir(filepath.Dir(path))
	list := make([]string, len(entries))
	for i, entry := range entries {
		list[i] = entry.Name()
	}
	return list
}

// readAll reads about size bytes, or more from a pipe, asking for memory as it goes.
func readAll(r io.Reader, size, limit int64, tooLarge error) ([]byte, error) {
	var chunks [][]byte
	for total, room := int64(0), size+512; max(size, total) <= limit; room = 1 << 20 {
		if err := memory.Check("reading it", float64(total+room)); err != nil {
			return nil, err
		}
		chunk := make([]byte, room)
		n, err := io.ReadFull(r, chunk)
		chunks, total = append(chunks, chunk[:n]), total+int64(n)
		switch {
		case err == nil || total > limit:
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return nil, err
		case len(chunks) == 1:
			return chunks[0], nil
		default:
			return slices.Concat(chunks...), nil
		}
	}
	return nil, tooLarge
}

// A fileCache reads each file once, and remembers which were read.
type fileCache struct {
	source Files

	mu     sync.Mutex
	data   Bundle
	tables map[tableKey]*table.Table
}

type tableKey struct {
	name string
	tableOptions
}

func newFileCache(source Files) *fileCache {
	if source == nil {
		source = Bundle{}
	}
	return &fileCache{source: source, data: Bundle{}, tables: map[tableKey]*table.Table{}}
}

func (c *fileCache) read(name string) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return cached(c.data, name, func() ([]byte, error) { return c.source.ReadFile(name) })
}

func (c *fileCache) table(f file) (*table.Table, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return cached(c.tables, tableKey{f.Name, f.options}, func() (*table.Table, error) {
		return table.Options{Sheet: f.options.Sheet, Totals: table.Totals(f.options.Totals)}.Parse(f.Name, f.Data)
	})
}

func (c *fileCache) bundle() Bundle {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.data)
}

func cached[K comparable, T any](cache map[K]T, name K, load func() (T, error)) (T, error) {
	if value, ok := cache[name]; ok {
		return value, nil
	}
	value, err := load()
	if err == nil {
		cache[name] = value
	}
	return value, err
}

// A file is a field that is written as a path, or as {file: PATH} with any
// [tableOptions]. Its Name is empty if it was left out, and its Data must not be changed.
type file struct {
	Name string
	Data []byte

	options tableOptions
	cache   *fileCache
}

// tableOptions stand beside any key `file` that names a table.
type tableOptions struct {
	Sheet  string `json:"sheet,omitempty" doc:"the sheet of an .xlsx workbook; the first by default"`
	Totals string `json:"totals,omitempty" enum:"skip,keep" doc:"whether a row or column that sums the others is left out, or is data"`
}

// A fileRef is the long form of a [file].
type fileRef struct {
	File string `json:"file" doc:"a path, relative to the scenario"`
	tableOptions
}

func (f *file) decode(d *decoder, n *document.Node) (err error) {
	ref := fileRef{File: n.Text}
	if n.Get("file") != nil {
		if err := d.into(n, &ref); err != nil {
			return err
		}
	}
	if ref.File == "" {
		return fmt.Errorf("must be the path of a file, not %s", n.Describe())
	}
	f.Name, f.options, f.cache = ref.File, ref.tableOptions, d.files
	f.Data, err = d.files.read(ref.File)
	return err
}

func (*file) schema() schema {
	return anyOf(schema{"type": "string", "description": "a path, relative to the scenario"}, schemaFor[fileRef]())
}

// with returns the file with the options that were written beside it.
func (f file) with(o tableOptions) file {
	f.options = tableOptions{cmp.Or(o.Sheet, f.options.Sheet), cmp.Or(o.Totals, f.options.Totals)}
	return f
}

// table reads the file as a table.
func (f file) table() (*table.Table, error) { return f.cache.table(f) }
