package table

import (
	"cmp"
	"slices"
	"strings"
)

// Records are rows whose length the reader knows beforehand. That lets columns of
// text beside them be taken for notes.
type Records struct {
	Rows   [][]float64
	Header []string // of the values; nil if the table has none
	Notes  []string // the headings, or else the numbers, of the columns left out as text

	block *block
}

// Place names the file, row and column of value k in row i.
func (r *Records) Place(i, k int) string { return r.block.place(i, k) }

// Samples reads rows that should have width values, in which yes and no are 1 and 0.
// The caller checks their length, which is the same for all.
func (t *Table) Samples(width int) (*Records, error) {
	b, err := t.records(width, true)
	if err != nil {
		return nil, err
	}
	if b.rows, err = t.dataRows(b.first, b.labels, len(b.roles), true); err != nil {
		return nil, err
	}
	// A target may well be the sum of the features, so only a column too many is in doubt.
	if b.width() > width {
		if err := b.dropTotalColumns(true); err != nil {
			return nil, err
		}
	}
	return b.asRecords()
}

// Edges reads rows that should name two nodes by number. The caller checks their
// length, which is the same for all.
func (t *Table) Edges() (*Records, error) {
	b, err := t.records(2, false)
	if err != nil {
		return nil, err
	}
	return b.asRecords()
}

// records gives each column its role, by what most of its first cells hold.
func (t *Table) records(width int, withFlags bool) (*block, error) {
	f, err := t.frame()
	if err != nil {
		return nil, err
	}
	// Among records, a row of dashes says nothing even if it is not one of units.
	if f.header >= 0 && f.first+1 < t.end() && isDash(strings.Join(t.texts(t.row(f.first)), "")) {
		f.first++
	}
	b := &block{frame: f, table: t, rows: t.rowsFrom(f.first), roles: slices.Repeat([]role{ignored}, f.labels)}
	sample := b.rows[:min(len(b.rows), mostTitles)]
	var doubtful []int // columns of text that have some numbers
	for k := f.labels; k < max(len(f.headings), len(t.filled(f.first))); k++ {
		var values, truths, texts int
		for _, r := range sample {
			cell := t.at(int(r), k)
			if _, ok := truth(cell); ok && withFlags {
				truths++
			} else if isNumber(cell) {
				values++
			} else if cell != "" {
				texts++
			}
		}
		switch {
		case 2*truths > len(sample):
			b.roles = append(b.roles, flags)
		case values > texts:
			b.roles = append(b.roles, numbers)
		default:
			if b.roles = append(b.roles, notes); values+truths > 0 || texts == 0 || isPlaceholder(t.at(f.first, k)) {
				doubtful = append(doubtful, k)
			}
		}
		if f.heading(k) == "" && b.roles[k] == notes && b.count() >= width {
			break // the rest of the row is the note
		}
	}
	// If columns are lacking, these are values, and reading them finds the fault.
	for _, k := range doubtful[:min(len(doubtful), max(width-b.count(), 0))] {
		b.roles[k] = numbers
	}
	if n := len(b.roles); n > 0 && b.roles[n-1] != notes && b.count() >= width {
		b.roles = append(b.roles, notes)
	}
	return b, nil
}

// count returns how many of the roles are those of values.
func (b *block) count() (n int) {
	for _, r := range b.roles {
		if r <= flags {
			n++
		}
	}
	return n
}

func (b *block) asRecords() (*Records, error) {
	rows, err := b.readEven()
	if err != nil {
		return nil, err
	}
	r := &Records{Rows: rows, Header: b.headingsOf(len(rows[0])), block: b}
	for k, role := range b.roles {
		if (role == notes || k < b.labels) && b.heading(k) != "" || role == notes && b.table.at(b.first, k) != "" {
			r.Notes = append(r.Notes, cmp.Or(b.heading(k), b.table.columnName(k)))
		}
	}
	return r, nil
}
