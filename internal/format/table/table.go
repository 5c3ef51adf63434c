// Package table reads tables as people and spreadsheets save them. It either
// gives the values of the clean file or names the row and column at fault.
package table

import (
	"cmp"
	"errors"
	"fmt"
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

	marks    func() marks             // the decimal marks that the numbers show
	currency func() rune              // the first currency sign in the text
	body     func() (row, column int) // where the numbers begin
	single   func() *Table            // the same text as one column
}

// A span is text[start:end], quotes included. Data files are at most 2 GiB.
type span struct{ start, end uint32 }

// A row's cells end before cells[end], and begin where the last row's end.
type row struct{ line, end uint32 }

// Parse cuts data into cells. The name is for messages.
func Parse(name string, data []byte) (*Table, error) {
	text, err := plaintext.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	t, err := split(name, text, separator(text))
	if err == nil && len(t.rows) == 0 {
		return nil, errors.New(name + " is empty")
	}
	return t, err
}

func newTable(name, text string, separator byte) *Table {
	t := &Table{name: name, text: text, separator: separator}
	t.marks = sync.OnceValue(t.findMarks)
	t.currency = sync.OnceValue(func() rune { return currencyIn(text) })
	t.body = sync.OnceValues(t.findBody)
	t.single = sync.OnceValue(func() *Table {
		single, _ := split(name, text, noSeparator)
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
