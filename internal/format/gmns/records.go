package gmns

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tatonne/tatonne/internal/format/table"
)

// records reads a table's cells by column. It keeps the first error, after which all cells are blank.
type records struct {
	table *table.Table
	err   error
}

// A column is nil if the table has none of its headings.
type column = *table.Column

// optional returns the column with the first of the headings that the table has.
func (r *records) optional(headings ...string) column {
	if heading := r.table.Heading(headings...); heading != "" {
		return r.required(heading)
	}
	return nil
}

// required is optional, but its absence is an error that names the first heading.
func (r *records) required(headings ...string) column {
	c, err := r.table.Column(cmp.Or(r.table.Heading(headings...), headings[0]))
	if r.fail(err); err != nil {
		return nil
	}
	return &c
}

func (r *records) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// text returns cell i, or "" if it is blank or says that it is.
func (r *records) text(c column, i int) string {
	if c == nil || r.err != nil {
		return ""
	}
	text, err := c.Text(i)
	if r.fail(err); text == "NaN" || text == "nan" || text == "NULL" || text == "(null)" {
		return ""
	}
	return text
}

// id returns cell i of a required column, which may not be blank.
func (r *records) id(c column, i int) string {
	text := r.text(c, i)
	if text == "" && r.err == nil {
		r.fail(fmt.Errorf("%s: the cell is empty", c.Place(i)))
	}
	return text
}

// number returns the first cell of row i in the columns that is not blank, if there is one.
func (r *records) number(i int, columns ...column) (x float64, given bool) {
	for _, c := range columns {
		if r.text(c, i) != "" {
			x, err := c.Number(i)
			r.fail(err)
			return x, true
		}
	}
	return 0, false
}

func (r *records) numberOr(fallback float64, i int, columns ...column) float64 {
	if x, given := r.number(i, columns...); given {
		return x
	}
	return fallback
}

// truth returns cell i as yes or no.
func (r *records) truth(c column, i int, fallback bool) bool {
	switch text := r.text(c, i); strings.ToLower(ID(text)) {
	case "":
		return fallback
	case "1", "true", "t", "yes", "y":
		return true
	case "0", "false", "f", "no", "n":
		return false
	default:
		r.fail(fmt.Errorf("%s: must be true or false, not %.40q", c.Place(i), text))
		return fallback
	}
}
