package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// MaxSize is the most bytes that a document may have, with its aliases expanded.
const MaxSize = 64 << 20

const maxDepth = 100

const useTables = "move long lists to CSV tables, and write {file: data.csv, column: NAME} in their place"

// ErrTooLarge reports a document of more than [MaxSize] bytes.
var ErrTooLarge = errors.New("larger than the limit of 64 MiB for a scenario, with aliases expanded; " + useTables)

var errTooDeep = fmt.Errorf("lists and keys are nested more than %d deep", maxDepth)

// An Error is a fault in the text of a document.
type Error struct {
	Place Place
	Err   error
}

func (e *Error) Error() string { return e.Place.String() + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Parse reads the one document in text, which comes from the file source. It is
// JSON if that name ends in .json or if it is valid as such, and otherwise YAML.
func Parse(source, text string) (*Node, error) {
	if strings.EqualFold(filepath.Ext(source), ".json") || json.Valid([]byte(text)) {
		return parseJSON(source, text)
	}
	return parseYAML(Place{source, 1}, text)
}

// admit refuses, before any of it is parsed, a text whose values may not fit in
// memory. It counts them by the marks that introduce one, and a key is one too.
func admit(source, text string, valueBytes float64) error {
	if len(text) > MaxSize {
		return &Error{Place{Source: source}, ErrTooLarge}
	}
	values := strings.Count(text, ":")
	for _, mark := range [...]string{":", ",", "[", "{", "- ", "-\t", "-\n", "?", "#"} {
		values += strings.Count(text, mark)
	}
	const copies = 4 // of the text, in buffers and in nodes
	return reserve(source, "reading it", float64(values)*valueBytes+copies*float64(len(text)))
}

func reserve(source, what string, bytes float64) error {
	if err := memory.Check(what, bytes); err != nil {
		return &Error{Place{Source: source}, fmt.Errorf("%w; %s", err, useTables)}
	}
	return nil
}

func duplicate(key *Node, firstLine int) error {
	return fmt.Errorf("duplicate key %s, first given on line %d; keep one", key.Describe(), firstLine)
}
