package table

import (
	"errors"
	"strconv"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// Rows returns the numbers without any titles, header and labels, in rows of any lengths.
func (t *Table) Rows() ([][]float64, error) {
	first, labels := t.body()
	if first == len(t.rows) {
		return nil, errors.New(t.name + " has no row of numbers")
	}
	if first == 0 && t.numbersItsColumns() {
		return nil, t.errorf(0, "", "may be data, or the columns' numbers as pandas writes them; write 0.0 for data, or remove the row")
	}
	if err := memory.Check("reading "+t.name, float64(8*len(t.cells)+24*len(t.rows))); err != nil {
		return nil, err
	}
	rows, values := make([][]float64, len(t.rows)-first), make([]float64, len(t.cells))
	if err := inBatches(len(rows), len(values), func(from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			rows[i], err = t.rowNumbers(first+i, labels, values)
		}
		return err
	}); err != nil {
		return nil, err
	}
	return rows, nil
}

// rowNumbers reads row r, after its labels, into its own part of values, which has
// an entry for each of the table's cells.
func (t *Table) rowNumbers(r, labels int, values []float64) (row []float64, err error) {
	cells := t.filled(r)[labels:]
	if len(cells) == 0 {
		return nil, t.errorf(r, strconv.Itoa(labels+1), "the cell is empty; give a number")
	}
	row = values[int(t.rows[r].end)-len(cells) : t.rows[r].end : t.rows[r].end]
	for k, s := range cells {
		if row[k], err = t.number(t.cell(s)); err != nil {
			return nil, t.errorf(r, strconv.Itoa(labels+k+1), "%w", err)
		}
	}
	return row, nil
}

// Place names the file, row and column of entry k in row i of [Table.Rows].
func (t *Table) Place(i, k int) string {
	first, labels := t.body()
	return t.place(first+i, strconv.Itoa(labels+k+1))
}

// Matrix is like Rows, but all rows must have one length.
func (t *Table) Matrix() ([][]float64, error) {
	rows, err := t.Rows()
	if err != nil {
		return nil, err
	}
	first, labels := t.body()
	widest := 0
	for i, row := range rows {
		if len(row) > len(rows[widest]) {
			widest = i
		}
	}
	width := len(rows[widest])
	for i, row := range rows {
		if len(row) < width {
			return nil, t.errorf(first+i, strconv.Itoa(labels+len(row)+1), "the cell is empty, though row %d has %d numbers", t.rows[first+widest].line, width)
		}
	}
	// A heading above an empty last column shows that the column was lost.
	if width += labels; first > 0 && len(t.filled(first-1)) > width && len(t.row(first)) > width && t.separator != ' ' {
		return nil, t.errorf(first, strconv.Itoa(width+1), "the cell is empty; give a number")
	}
	return rows, nil
}

// Vector returns the numbers of a table that has one column, or one row.
func (t *Table) Vector() ([]float64, error) {
	rows, err := t.Matrix()
	switch {
	case err == nil && len(rows) == 1:
		return rows[0], nil
	case err != nil && len(t.Header()) < 2:
		return nil, err
	case err != nil || len(rows[0]) > 1:
		return nil, errors.New(t.name + " has several columns; add `column: HEADING` to choose one")
	}
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = row[0]
	}
	return values, nil
}
