package table

import (
	"fmt"
	"strconv"
	"strings"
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
}

// Column finds the column with this heading, whatever its case and spacing.
// Rows above the header are titles.
func (t *Table) Column(heading string) (Column, error) {
	c, best, twin := Column{table: t}, 0, false
	for r := range min(len(t.rows), mostTitles) {
		// A title may repeat a heading, but is narrower than the header.
		cells := t.filled(r)
		if len(cells) <= best {
			continue
		}
		if index, matches := t.match(cells, heading); matches > 0 {
			c.header, c.index, best, twin = r, index, len(cells), matches > 1
		}
	}
	switch {
	case best == 0:
		return c, t.noColumn(heading)
	case twin:
		return c, t.errorf(c.header, "", "two columns are headed %q; rename one", heading)
	case c.Len() == 0:
		return c, t.errorf(c.header, "", "there are no rows below the header")
	}
	err := c.checkRows()
	if err != nil && len(t.row(c.header)) == 1 && t.separator != noSeparator && t.single() != nil {
		// With one heading, what looked like a separator is part of the values.
		return t.single().Column(heading)
	}
	return c, err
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
	return fmt.Errorf("%s has no column %q%s; its header reads %.200q", t.name, heading, spelling.Suggest(heading, headings), strings.Join(headings, ", "))
}

func (t *Table) texts(cells []span) []string {
	texts := make([]string, len(cells))
	for i, s := range cells {
		texts[i] = t.cell(s)
	}
	return texts
}

// checkRows refuses rows whose cells may have slipped to another column.
func (c Column) checkRows() error {
	t := c.table
	written, named := len(t.row(c.header)), len(t.filled(c.header))
	for r := c.header + 1; r < len(t.rows); r++ {
		switch n := len(t.row(r)); {
		case n < named:
			return t.errorf(r, strconv.Quote(t.cell(t.row(c.header)[n])), "the cell is missing: the row has %d and the header %d", n, named)
		case n > written && len(t.filled(r)) > named:
			return t.errorf(r, "", "has %d cells, but the header has %d; quote any value that holds %q", len(t.filled(r)), named, t.separator)
		}
	}
	last := len(t.rows) - 1
	switch label := t.cell(t.row(last)[0]); fold(strings.TrimSuffix(label, ":")) {
	case "total", "totals", "sum", "grand total":
		if c.sumsUp() {
			return t.errorf(last, "", "%q looks like a row of totals; remove it", label)
		}
	}
	return nil
}

// sumsUp reports whether a number in the last row is the sum of those above it.
// It tells a row of totals from a firm called Total.
func (c Column) sumsUp() bool {
	for c.index = range c.table.filled(c.header) {
		values, err := c.Numbers()
		if err != nil || len(values) < 2 {
			continue
		}
		sum, total := 0.0, values[len(values)-1]
		for _, x := range values[:len(values)-1] {
			sum += x
		}
		if total != 0 && sum/total > 0.999 && sum/total < 1.001 {
			return true
		}
	}
	return false
}

// Len returns the number of cells.
func (c Column) Len() int { return len(c.table.rows) - c.header - 1 }

// Place names the file, row and column of cell i.
func (c Column) Place(i int) string {
	t := c.table
	return t.place(c.header+1+i, strconv.Quote(t.cell(t.row(c.header)[c.index])))
}

func (c Column) cell(i int) string { return c.table.cell(c.table.row(c.header + 1 + i)[c.index]) }

// Numbers returns the cells as numbers.
func (c Column) Numbers() ([]float64, error) {
	if err := memory.Check("reading "+c.table.name, 16*float64(c.Len())); err != nil {
		return nil, err
	}
	values := make([]float64, c.Len())
	if err := inBatches(len(values), len(values), func(from, to int) (err error) {
		for i := from; i < to; i++ {
			if values[i], err = c.table.number(c.cell(i)); err != nil {
				return fmt.Errorf("%s: %w", c.Place(i), err)
			}
		}
		return nil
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
		switch values[i] = norm.NFC.String(c.cell(i)); {
		case values[i] == "":
			return nil, fmt.Errorf("%s: the cell is empty", c.Place(i))
		case !utf8.ValidString(values[i]):
			return nil, fmt.Errorf("%s: %q is not UTF-8; save the file as \"CSV UTF-8\"", c.Place(i), values[i])
		}
	}
	return values, nil
}
