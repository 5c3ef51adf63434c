// Package table reads tables as people and spreadsheets save them. It either
// gives the values of the clean file or names the row and column at fault.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/tatonne/tatonne/internal/format/plaintext"
	"github.com/tatonne/tatonne/internal/numeric/team"
)

// A Table is a file cut into rows and cells, without its blank rows. It is safe
// for concurrent use.
type Table struct {
	name      string
	text      string
	separator byte
	cells     []span
	rows      []row
	totals    Totals
	sheets    []string // the other sheets of a workbook
	margin    int      // the empty columns left of a sheet's cells

	marks  func() marks          // the decimal marks that the numbers show
	end    func() int            // the row at which any footnotes begin
	frame  func() (frame, error) // where the numbers stand, for readers that name no column
	matrix func() (*block, error)
	single func() *Table // the same text as one column
	bodies sync.Map      // for each header that a [Column] has, a func() ([]int32, error)
}

// A span is text[start:end], quotes included. Data files are at most 2 GiB.
type span struct{ start, end uint32 }

// A row's cells end before cells[end], and begin where the last row's end.
type row struct{ line, end uint32 }

// Options say what a file itself cannot.
type Options struct {
	Sheet  string // of a workbook; by default the first that is visible and has cells
	Totals Totals
}

// Parse cuts a text or an .xlsx workbook into cells. The name is for messages.
func Parse(name string, data []byte) (*Table, error) { return Options{}.Parse(name, data) }

// Parse is like [Parse], with options.
func (o Options) Parse(name string, data []byte) (t *Table, err error) {
	switch {
	case IsWorkbook(data):
		t, err = readWorkbook(name, data, o.Sheet)
	case o.Sheet != "":
		err = errors.New(name + " is not an .xlsx workbook, so it has no sheets; remove `sheet`")
	default:
		t, err = readText(name, data)
	}
	if err != nil {
		return nil, err
	}
	if len(t.rows) == 0 {
		return nil, errors.New(t.name + " is empty")
	}
	t.totals = o.Totals
	return t, nil
}

func readText(name string, data []byte) (*Table, error) {
	text, err := plaintext.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return split(name, text, separator(text))
}

func newTable(name, text string, separator byte) *Table {
	t := &Table{name: name, text: text, separator: separator}
	t.marks = sync.OnceValue(t.findMarks)
	t.end = sync.OnceValue(t.findEnd)
	t.frame = sync.OnceValues(t.findFrame)
	t.matrix = sync.OnceValues(t.findMatrix)
	t.single = sync.OnceValue(func() *Table {
		if separator == noSeparator || separator == inWorkbook {
			return nil
		}
		single, err := split(name, text, noSeparator)
		if err == nil {
			single.totals = t.totals
		}
		return single
	})
	return t
}

// row returns the cells of row r.
func (t *Table) row(r int) []span {
	if r == 0 {
		return t.cells[:t.rows[0].end]
	}
	return t.cells[t.rows[r-1].end:t.rows[r].end]
}

// filled returns the cells of row r up to the last that is not empty.
func (t *Table) filled(r int) []span {
	cells := t.row(r)
	for len(cells) > 1 && t.cell(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// cell returns a cell's text, without quotes or surrounding space.
func (t *Table) cell(s span) string {
	text := strings.TrimSpace(t.text[s.start:s.end])
	if len(text) >= 2 && text[0] == '"' {
		return strings.TrimSpace(strings.ReplaceAll(text[1:len(text)-1], `""`, `"`))
	}
	return text
}

// at returns the text in row r and column k, which is empty past the row's end.
func (t *Table) at(r, k int) string {
	if cells := t.row(r); k < len(cells) {
		return t.cell(cells[k])
	}
	return ""
}

func (t *Table) texts(cells []span) []string {
	texts := make([]string, len(cells))
	for i, s := range cells {
		texts[i] = t.cell(s)
	}
	return texts
}

// belowGap reports whether a blank line comes before row r.
func (t *Table) belowGap(r int) bool {
	if r == 0 {
		return false
	}
	above := t.row(r - 1)
	breaks := strings.Count(t.text[above[0].start:above[len(above)-1].end], "\n")
	if t.separator == inWorkbook {
		breaks = 0
	}
	return int(t.rows[r].line-t.rows[r-1].line) > 1+breaks
}

// inBatches calls read for the ranges of n rows, which have so many cells in all, on
// every thread. It returns the error of the earliest range.
func inBatches(n, cells int, read func(from, to int) error) error {
	const batchCells = 1 << 15
	size := max(n/(cells/batchCells+1), 1)
	errs := make([]error, (n+size-1)/size)
	threads := team.New(0, len(errs))
	defer threads.Close()
	threads.Do(len(errs), func(k int) { errs[k] = read(k*size, min((k+1)*size, n)) })
	return cmp.Or(errs...)
}

// errorf reports a fault in row r, which it numbers as an editor would.
func (t *Table) errorf(r int, column, format string, args ...any) error {
	return fmt.Errorf("%s: %w", t.place(r, column), fmt.Errorf(format, args...))
}

func (t *Table) place(r int, column string) string {
	place := fmt.Sprintf("%s, row %d", t.name, t.rows[r].line)
	if column != "" {
		place += ", column " + column
	}
	return place
}

// columnName names column k, counted from 0, as an editor or a spreadsheet would.
func (t *Table) columnName(k int) string {
	if t.separator == inWorkbook {
		return columnLetters(t.margin + k)
	}
	return strconv.Itoa(k + 1)
}
