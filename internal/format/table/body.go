package table

import (
	"slices"
	"strconv"
	"strings"
)

// findBody returns where a table's numbers begin: below any titles and header, and
// beside a column of labels.
func (t *Table) findBody() (row, column int) {
	row = t.firstNumbers()
	if row+1 < len(t.rows) && t.cell(t.row(row)[0]) == "" && t.counts(t.filled(row)[1:]) && t.cell(t.row(row + 1)[0]) == "0" {
		return row + 1, 1 // pandas numbers the rows and columns that have no names
	}
	if t.headed(row) && t.labelled(row) {
		return row, 1
	}
	return row, 0
}

// firstNumbers returns the first row that is neither a title nor a header. A row
// that may be data gone wrong is not skipped, so that reading it reports the fault.
func (t *Table) firstNumbers() int {
	width := len(t.filled(len(t.rows) - 1))
	for r := range t.rows {
		cells := t.filled(r)
		numbers, words := t.countCells(cells)
		first := t.cell(cells[0])
		title := isWord(first) && (len(cells) != width || first[0] == '#') && words >= numbers
		if !title && (numbers > 0 || words == 0) {
			return r
		}
	}
	return len(t.rows)
}

// headed reports whether the row above the first has a heading for each column.
func (t *Table) headed(first int) bool {
	return 0 < first && first < len(t.rows) && len(t.filled(first-1)) == len(t.filled(first))
}

// labelled reports whether the first column only names the rows: it has no
// heading, or nothing but words.
func (t *Table) labelled(first int) bool {
	header := t.filled(first - 1)
	if numbers, _ := t.countCells(header); numbers > 0 {
		return false // it may be a row of data
	}
	unheaded := t.cell(header[0]) == ""
	for r := first; r < len(t.rows); r++ {
		if cells := t.filled(r); len(cells) < 2 || !unheaded && !isWord(t.cell(cells[0])) {
			return false
		}
	}
	return true
}

// counts reports whether the cells read 0, 1, 2 and so on.
func (t *Table) counts(cells []span) bool {
	for k, s := range cells {
		if t.cell(s) != strconv.Itoa(k) {
			return false
		}
	}
	return len(cells) > 0
}

// numbersItsColumns reports whether the first row reads 0, 1, 2 and so on, above
// numbers that are all written with a point.
func (t *Table) numbersItsColumns() bool {
	const evidence = 4 // numbers
	header, rest := t.row(0), t.cells[t.rows[0].end:]
	whole := func(s span) bool { return !strings.ContainsAny(t.cell(s), ".e") }
	return len(header) > 1 && len(rest) >= evidence && t.counts(header) && !slices.ContainsFunc(rest, whole)
}

// Header returns the headings above the numbers of [Table.Rows], or nil if there are none.
func (t *Table) Header() []string {
	first, labels := t.body()
	if !t.headed(first) {
		return nil
	}
	return t.texts(t.filled(first - 1)[labels:])
}
