package table

import (
	"errors"
	"strconv"

	"github.com/tatonne/tatonne/internal/memory"
)

// body returns the first row of data, below any titles and header. A row that
// may be data gone wrong is not skipped, so that reading it reports the fault.
func (t *Table) body() int {
	width := len(t.filled(len(t.rows) - 1))
	for r := range t.rows {
		cells := t.filled(r)
		numbers, words := t.census(cells)
		first := t.cell(cells[0])
		title := isWord(first) && (len(cells) != width || first[0] == '#') && words >= numbers
		if !title && (numbers > 0 || words == 0) {
			return r
		}
	}
	return len(t.rows)
}

// Header returns the headings above a table of numbers, or nil if it has none.
func (t *Table) Header() []string {
	r := t.body()
	if r == 0 || r == len(t.rows) || len(t.filled(r-1)) != len(t.filled(r)) {
		return nil
	}
	return t.texts(t.filled(r - 1))
}

// Rows returns the numbers below any titles and header, in rows of any lengths.
func (t *Table) Rows() ([][]float64, error) {
	first := t.body()
	if first == len(t.rows) {
		return nil, errors.New(t.name + " has no row of numbers")
	}
	if err := memory.Check("reading "+t.name, float64(8*len(t.cells)+24*len(t.rows))); err != nil {
		return nil, err
	}
	rows, values := make([][]float64, 0, len(t.rows)-first), make([]float64, 0, len(t.cells))
	for r := first; r < len(t.rows); r++ {
		start := len(values)
		for k, s := range t.filled(r) {
			x, err := t.number(t.cell(s))
			if err != nil {
				return nil, t.errorf(r, strconv.Itoa(k+1), "%w", err)
			}
			values = append(values, x)
		}
		rows = append(rows, values[start:len(values):len(values)])
	}
	return rows, nil
}

// Place names the file, row and column of entry k in row i of [Table.Rows].
func (t *Table) Place(i, k int) string { return t.place(t.body()+i, strconv.Itoa(k+1)) }

// Matrix is like Rows, but all rows must have one length.
func (t *Table) Matrix() ([][]float64, error) {
	rows, err := t.Rows()
	if err != nil {
		return nil, err
	}
	first, widest := len(t.rows)-len(rows), 0
	for i, row := range rows {
		if len(row) > len(rows[widest]) {
			widest = i
		}
	}
	width := len(rows[widest])
	for i, row := range rows {
		if len(row) < width {
			return nil, t.errorf(first+i, strconv.Itoa(len(row)+1), "the cell is empty, though row %d has %d numbers", t.rows[first+widest].line, width)
		}
	}
	// A heading above an empty last column shows that the column was lost.
	if first > 0 && len(t.filled(first-1)) > width && len(t.row(first)) > width && t.separator != ' ' {
		return nil, t.errorf(first, strconv.Itoa(width+1), "the cell is empty; give a number")
	}
	return rows, nil
}

// Vector returns the numbers of a table that has one column, or one row.
func (t *Table) Vector() ([]float64, error) {
	rows, err := t.Matrix()
	switch {
	case err != nil:
		return nil, err
	case len(rows) == 1:
		return rows[0], nil
	case len(rows[0]) > 1:
		return nil, errors.New(t.name + " has several columns; add `column: HEADING` to choose one")
	}
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = row[0]
	}
	return values, nil
}
