package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// noteWords head a column that is no part of a matrix. Nothing else says how wide
// one is, so other columns of words may be values gone wrong.
const noteWords = " comment comments description note notes remark remarks source "

// findMatrix returns the block that [Table.Rows] reads.
func (t *Table) findMatrix() (*block, error) {
	f, err := t.frame()
	if err != nil {
		return nil, err
	}
	b := &block{frame: f, table: t, roles: make([]role, max(f.labels, len(f.headings)))}
	for k := range b.roles {
		if k < f.labels {
			b.roles[k] = ignored
		} else if hasWord(f.heading(k), noteWords) && !isNumber(t.at(f.first, k)) && !isNumber(t.at(t.end()-1, k)) && k > f.labels {
			b.roles[k] = notes
		}
	}
	// In a matrix of limits, a row that is the sum of others may be a limit too.
	b.rows = t.rowsFrom(f.first)
	width := max(b.width(), 1)
	if b.rows, err = t.dataRows(f.first, f.labels, b.columns(width)[width-1]+1, width == 1); err != nil {
		return nil, err
	}
	return b, b.dropTotalColumns(len(b.rows) == 1)
}

// Rows returns the numbers without any titles, headings, labels, totals and notes,
// in rows of any lengths.
func (t *Table) Rows() ([][]float64, error) {
	b, err := t.matrix()
	if err != nil {
		return nil, err
	}
	return b.read()
}

// Matrix is like Rows, but all rows must have one length.
func (t *Table) Matrix() ([][]float64, error) {
	b, err := t.matrix()
	if err == nil {
		err = b.checkPairs()
	}
	if err != nil {
		return nil, err
	}
	return b.readEven()
}

// Place names the file, row and column of entry k in row i of [Table.Rows].
func (t *Table) Place(i, k int) string {
	b, err := t.matrix()
	if err != nil {
		return t.name
	}
	return b.place(i, k)
}

// Header returns the headings above the numbers of [Table.Rows], or nil if there are none.
func (t *Table) Header() []string {
	b, err := t.matrix()
	if err != nil {
		return nil
	}
	return b.headingsOf(b.width())
}

// Vector returns the numbers of a table that has one column, or one row.
func (t *Table) Vector() ([]float64, error) {
	b, err := t.matrix()
	if err != nil {
		return nil, err
	}
	rows, err := b.readEven()
	switch {
	case err == nil && len(rows) == 1:
		return rows[0], nil
	case err != nil && b.first == 1 && len(t.row(0)) == 1 && t.separator == ',' && t.single() != nil:
		return t.single().Vector() // under one heading, rows of uneven length have decimal commas
	case err != nil && len(t.Header()) < 2:
		return nil, err
	case err != nil || len(rows[0]) > 1:
		return nil, errors.New(t.name + " has several columns; add `column: HEADING` to choose one")
	}
	return slices.Concat(rows...), nil
}

var pair = pattern(`^\(?([-+−]?[\d.]+)( ?, ?)([-+−]?[\d.]+)\)?$`)

// checkPairs refuses a matrix whose cells may each be two players' payoffs, as
// textbooks print them. Between semicolons and tabs, where decimal commas are at
// home, that takes a further sign.
func (b *block) checkPairs() error {
	t, width := b.table, b.width()
	if width < 2 {
		return nil
	}
	columns := b.columns(min(width, mostTitles))
	cell := func(i, k int) string { return t.at(int(b.rows[i]), columns[k]) }
	shown, symmetric := t.separator == ',' || t.separator == inWorkbook, len(b.rows) == len(columns)
	grouped := true
	for i := range min(len(b.rows), mostTitles) {
		for k := range columns {
			if !strings.Contains(cell(i, k), ",") {
				return nil
			}
			parts := pair().FindStringSubmatch(cell(i, k))
			if parts == nil {
				return nil
			}
			whole, _, _ := strings.Cut(parts[3], ".")
			shown = shown || cell(i, k)[0] == '(' || !isNumber(cell(i, k))
			symmetric = symmetric && cell(k, i) == parts[3]+parts[2]+parts[1]
			grouped = grouped && len(whole) == 3 && isNumber(cell(i, k))
		}
	}
	if grouped || !shown && !symmetric {
		return nil
	}
	return pairError(b.place(0, 0), cell(0, 0))
}

func pairError(place, cell string) error {
	return fmt.Errorf("%s: %q may be two players' payoffs, or one number with a decimal comma; give each player a matrix of its own, or write decimal points", place, cell)
}
