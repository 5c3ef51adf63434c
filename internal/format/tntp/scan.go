// Package tntp reads the networks, trips and node positions of Transportation
// Networks for Research, and writes link flows in their format.
package tntp

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/internal/format/plaintext"
)

// A File is the contents of a file, and the name by which errors call it.
type File struct {
	Name string
	Data []byte
}

// A scanner steps through the rows of a file that are not blank, comments or tags.
type scanner struct {
	name   string
	rest   string
	line   int
	row    string   // the present row, without its comment
	fields []string // of that row
	header string   // the last line before the first row that names columns as the format does
	tags   map[string]tag
	begun  bool
	err    error // the first
}

// A tag is the value of a line of metadata, such as <NUMBER OF LINKS> 76.
type tag struct {
	value string
	line  int
}

func newScanner(f File) *scanner {
	text, err := plaintext.Decode(f.Data)
	if err != nil {
		err = fmt.Errorf("%s: %w", f.Name, err)
	}
	return &scanner{name: f.Name, rest: text, tags: map[string]tag{}, err: err}
}

// next moves to the next row, and reports whether there is one and all is well.
func (s *scanner) next() bool {
	for s.err == nil && s.rest != "" {
		var line string
		line, s.rest, _ = strings.Cut(s.rest, "\n")
		s.line++
		row, comment, _ := strings.Cut(line, "~")
		s.row, s.fields = row, split(s.fields[:0], row)
		switch {
		case len(s.fields) == 0:
			s.noteHeader(comment)
		case s.fields[0][0] == '<':
			s.readTag()
		case s.begun || isNumber(s.fields[0]) || isOrigin(s.fields):
			s.begun = true
			return true
		case len(s.fields) > 1 && isNumber(s.fields[1]) && isNumber(s.fields[len(s.fields)-1]):
			s.fail("%.40q is not a node's number", s.fields[0])
		default:
			s.noteHeader(row) // or a title
		}
	}
	return false
}

func (s *scanner) noteHeader(line string) {
	if line = strings.ToLower(line); !s.begun && strings.Contains(line, linkColumns[0]) {
		s.header = line
	}
}

func (s *scanner) readTag() {
	name, value, closed := strings.Cut(strings.TrimSpace(s.row), ">")
	name = strings.ToUpper(strings.Join(strings.Fields(strings.TrimLeft(name, "<")), " "))
	value = strings.Trim(value, " \t;")
	old, seen := s.tags[name]
	switch {
	case !closed:
		s.fail("the tag has no closing >")
	case value == "":
	case seen && old.value != value && isNumber(value):
		s.fail("<%s> is %s here, but %s on line %d", name, value, old.value, old.line)
	default:
		s.tags[name] = tag{value, s.line}
	}
}

// split appends the fields of a row. Blanks and semicolons part them, and a colon
// is a field by itself.
func split(fields []string, row string) []string {
	for i := 0; i < len(row); {
		start := i
		for i < len(row) && row[i] > ' ' && row[i] != ';' && row[i] != ':' {
			i++
		}
		if i > start {
			fields = append(fields, row[start:i])
		} else if i++; row[start] == ':' {
			fields = append(fields, ":")
		}
	}
	return fields
}

// isNumber reports whether a field begins as a number does.
func isNumber(field string) bool { return strings.IndexByte("0123456789+-.", field[0]) >= 0 }

// isOrigin reports whether a row begins a block of trips.
func isOrigin(fields []string) bool {
	return strings.EqualFold(fields[0], "origin") && (len(fields) == 1 || isNumber(fields[1]) || fields[1] == ":")
}

// fail notes an error in the present row, unless there is one already.
func (s *scanner) fail(format string, args ...any) { s.failAt(s.line, format, args...) }

func (s *scanner) failAt(line int, format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("%s:%d: %s", s.name, line, fmt.Sprintf(format, args...))
	}
}

// number reads a field that holds what is named.
func (s *scanner) number(what, field string) float64 { return s.numberAt(s.line, what, field) }

func (s *scanner) numberAt(line int, what, field string) float64 {
	x, ok := plaintext.Number(field)
	if !ok {
		s.failAt(line, "%s must be a finite number, not %.40q%s", what, field, commaHint(field))
	}
	return x
}

// node reads a field that holds a node's number, which may be written 12.0.
func (s *scanner) node(what, field string) int { return s.nodeAt(s.line, what, field) }

func (s *scanner) nodeAt(line int, what, field string) int {
	if id, err := strconv.Atoi(field); err == nil {
		return id
	}
	x, ok := plaintext.Number(field)
	if !ok || x != math.Trunc(x) || math.Abs(x) >= min(1<<53, math.MaxInt) {
		s.failAt(line, "%s must be a whole number, not %.40q%s", what, field, commaHint(field))
	}
	return int(x)
}

func commaHint(field string) string {
	if strings.Contains(field, ",") {
		return "; a TNTP file has no commas in its numbers: write decimals with a point, and part fields with tabs or spaces"
	}
	return ""
}

// tagged returns the number in a tag, or 0 if the file has no such tag.
func (s *scanner) tagged(name string) float64 {
	if t, ok := s.tags[name]; ok {
		return s.numberAt(t.line, "<"+name+">", t.value)
	}
	return 0
}

// A shape holds the rows of a table to one length, since a field that is left
// out would shift those after it.
type shape struct{ fields, line int }

// admits reports whether the present row has at least the named columns, and as
// many fields as the first row had.
func (sh *shape) admits(s *scanner, columns ...string) bool {
	if sh.line == 0 {
		*sh = shape{len(s.fields), s.line}
	}
	switch n := len(s.fields); {
	case n < len(columns):
		s.fail("expected %d fields (%s), but found %d%s", len(columns), strings.Join(columns, ", "), n, commaHint(s.row))
	case n != sh.fields:
		s.fail("found %d fields, but line %d has %d; is one empty or missing?", n, sh.line, sh.fields)
	}
	return s.err == nil
}
