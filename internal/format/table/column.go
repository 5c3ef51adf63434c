package table

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/internal/system/spelling"
)

// mostTitles is how far down a header is looked for.
const mostTitles = 100

// A Column is the cells below one heading.
type Column struct {
	table         *Table
	header, index int
	rows          []int32
	numbers       numberReader
}

// Heading returns the first of the headings that the table has, or "".
func (t *Table) Heading(choices ...string) string {
	for _, heading := range choices {
		for cells := range t.headers {
			if _, matches := t.match(cells, heading); matches > 0 {
				return heading
			}
		}
	}
	return ""
}

// headers yields the rows that may be a header of several columns.
func (t *Table) headers(yield func([]span) bool) {
	for r := range min(len(t.rows), mostTitles) {
		cells := t.filled(r)
		if len(cells) > 1 && !yield(cells) {
			return
		}
		// A row of numbers may be the header of a matrix, but no header follows it.
		if numbers, words := t.countCells(cells); numbers > 1 && numbers >= words {
			return
		}
	}
}

// Column finds the column with this heading, whatever its case and spacing. Titles,
// units, totals and footnotes are no part of it.
func (t *Table) Column(heading string) (Column, error) {
	header, index, matches := t.find(heading)
	switch {
	case matches == 0:
		return Column{}, t.noColumn(heading)
	case matches > 1:
		return Column{}, t.errorf(header, "", "two columns are headed %q; rename one", heading)
	}
	rows, err := t.rowsBelow(header)
	if err != nil && len(t.row(header)) == 1 && t.single() != nil {
		// With one heading, what looked like a separator is part of the values.
		return t.single().Column(heading)
	}
	return t.newColumn(header, index, rows), err
}

func (t *Table) newColumn(header, index int, rows []int32) Column {
	c := Column{table: t, header: header, index: index, rows: rows}
	c.numbers = t.numberReader(func(yield func(string) bool) {
		for i := 0; i < c.Len() && yield(c.cell(i)); {
			i++
		}
	})
	return c
}

// find returns where a heading stands, and how many in that row match it.
func (t *Table) find(heading string) (header, index, matches int) {
	widest := 0
	for r := range min(len(t.rows), mostTitles) {
		// A title may repeat a heading, but is narrower than the header.
		if cells := t.filled(r); len(cells) > widest {
			if k, n := t.match(cells, heading); n > 0 {
				header, index, matches, widest = r, k, n, len(cells)
			}
		}
	}
	return header, index, matches
}

// match returns the cell that best matches heading, and how many match as well.
func (t *Table) match(cells []span, heading string) (index, matches int) {
	for _, form := range []func(string) string{strings.TrimSpace, fold} {
		want := form(heading)
		for i, s := range cells {
			if cell := t.cell(s); cell != "" && form(cell) == want {
				index, matches = i, matches+1
			}
		}
		if matches > 0 {
			break
		}
	}
	return index, matches
}

func fold(heading string) string {
	between := func(r rune) bool { return unicode.IsSpace(r) || r == '_' || r == '-' || r == '#' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFC.String(heading)), between), " ")
}

func (t *Table) noColumn(heading string) error {
	var headings []string
	for r := range min(len(t.rows), mostTitles) {
		if cells := t.filled(r); len(cells) > len(headings) {
			headings = t.texts(cells)
		}
	}
	header, hint := strings.Join(headings, ", "), ""
	if !utf8.ValidString(header) {
		hint = ", which " + saveAsUTF8
	} else if len(t.sheets) > 0 {
		hint = fmt.Sprintf("; `sheet` chooses another of %.200q", t.sheets)
	}
	return fmt.Errorf("%s has no column %q%s; its header reads %.200q%s", t.name, heading, spelling.Suggest(heading, headings), header, hint)
}

// rowsBelow returns the rows of data under a header, which all its columns share.
func (t *Table) rowsBelow(header int) ([]int32, error) {
	cached, _ := t.bodies.LoadOrStore(header, sync.OnceValues(func() ([]int32, error) { return t.findRows(header) }))
	return cached.(func() ([]int32, error))()
}

// findRows refuses rows whose cells may have slipped to another column.
func (t *Table) findRows(header int) ([]int32, error) {
	first := header + 1
	if t.isUnits(first) {
		first++
	}
	if first >= t.end() {
		return nil, t.errorf(header, "", "there are no rows below the header")
	}
	written, named := len(t.row(header)), len(t.filled(header))
	rows, doubt := t.dataRows(first, 0, named, true)
	for _, r := range rows {
		switch r, n := int(r), len(t.row(int(r))); {
		case n == 1 && named > 1 && r == t.end()-1:
			return rows, t.errorf(r, strconv.Quote(t.at(header, n)), "the cell is missing; if the row is a footnote, begin it with \"Note:\"")
		case n < named:
			return rows, t.errorf(r, strconv.Quote(t.at(header, n)), "the cell is missing: the row has %d and the header %d", n, named)
		case n > written && len(t.filled(r)) > named:
			return rows, t.errorf(r, "", "has %d cells, but the header has %d; quote any value that holds %q", len(t.filled(r)), named, t.separator)
		}
	}
	return rows, doubt
}

// Len returns the number of cells.
func (c Column) Len() int { return len(c.rows) }

// Place names the file, row and column of cell i.
func (c Column) Place(i int) string {
	return c.table.place(int(c.rows[i]), strconv.Quote(c.table.at(c.header, c.index)))
}

// Row names the file and the row of cell i.
func (c Column) Row(i int) string { return c.table.place(int(c.rows[i]), "") }

func (c Column) cell(i int) string { return c.table.cell(c.table.row(int(c.rows[i]))[c.index]) }

// Text returns cell i, which may be empty, with each accent encoded one way.
func (c Column) Text(i int) (string, error) {
	text := norm.NFC.String(c.cell(i))
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("%s: %q %s", c.Place(i), text, saveAsUTF8)
	}
	return text, nil
}

// Number returns cell i as a number.
func (c Column) Number(i int) (float64, error) {
	x, err := c.numbers.read(c.cell(i))
	if err != nil {
		return 0, fmt.Errorf("%s: %w", c.Place(i), err)
	}
	return x, nil
}

// Numbers returns the cells as numbers. A column of yes and no gives 1 and 0.
func (c Column) Numbers() ([]float64, error) {
	if err := memory.Check("reading "+c.table.name, 16*float64(c.Len())); err != nil {
		return nil, err
	}
	values, flags := make([]float64, c.Len()), true
	for i := 0; i < len(values) && flags; i++ {
		values[i], flags = truth(c.cell(i))
	}
	if flags {
		return values, nil
	}
	if err := inBatches(len(values), len(values), func(from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			values[i], err = c.Number(i)
		}
		return err
	}); err != nil {
		return nil, err
	}
	return values, nil
}

// Strings returns the cells as text, in which each accent is encoded one way.
func (c Column) Strings() ([]string, error) {
	if err := memory.Check("reading "+c.table.name, 16*float64(c.Len())); err != nil {
		return nil, err
	}
	values := make([]string, c.Len())
	for i := range values {
		var err error
		if values[i], err = c.Text(i); err != nil {
			return nil, err
		} else if values[i] == "" {
			return nil, fmt.Errorf("%s: the cell is empty", c.Place(i))
		}
	}
	return values, nil
}
