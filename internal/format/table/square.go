package table

import (
	"cmp"
	"slices"

	"golang.org/x/text/unicode/norm"
)

// Square returns the columns of a square matrix that has labels down its first column
// and along its header, which is the first of its widest rows. Its cells may be empty.
// It returns nil for a table of any other shape.
func (t *Table) Square() (labels Column, headings []string, columns []Column, err error) {
	header := 0
	for r := range min(t.end(), mostTitles) {
		if len(t.filled(r)) > len(t.filled(header)) {
			header = r
		}
	}
	b := &block{frame: frame{header: header, headings: t.texts(t.filled(header)), labels: 1}, table: t}
	b.roles = make([]role, len(b.headings))
	b.roles[0] = ignored
	b.rows, err = t.rowsBelow(header)
	// Either side may have a line of totals that the other lacks.
	if n := len(b.rows); n == 0 || max(n-b.count(), b.count()-n) > 1 {
		return Column{}, nil, nil, nil
	}
	if err = cmp.Or(err, b.dropTotalColumns(true)); err != nil {
		return Column{}, nil, nil, err
	}
	headings = b.headingsOf(b.count())
	if len(headings) != len(b.rows) || slices.Contains(headings, "") {
		return Column{}, nil, nil, nil
	}
	for i, k := range b.columns(len(headings)) {
		headings[i], columns = norm.NFC.String(headings[i]), append(columns, t.newColumn(header, k, b.rows))
	}
	return t.newColumn(header, 0, b.rows), headings, columns, nil
}
