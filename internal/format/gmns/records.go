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

// heading returns the first of the headings that the table has bare, or else with a unit, or "".
func (r *records) heading(headings ...string) string {
	if heading := r.table.Heading(headings...); heading != "" {
		return heading
	}
	for _, name := range headings {
		if found := r.table.WithUnit(name); found != nil {
			if len(found) > 1 {
				r.fail(fmt.Errorf("the columns %.200q may each be the %s; head one just %q", found, name, name))
			}
			return found[0]
		}
	}
	return ""
}

// optional returns the column with the first of the headings that the table has.
func (r *records) optional(headings ...string) column {
	if heading := r.heading(headings...); heading != "" {
		return r.required(heading)
	}
	return nil
}

// required is optional, but its absence is an error that names the first heading.
func (r *records) required(headings ...string) column {
	c, err := r.table.Column(cmp.Or(r.heading(headings...), headings[0]))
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

// number returns cell i, unless it is blank.
func (r *records) number(c column, i int) (x float64, given bool) {
	if r.text(c, i) == "" {
		return 0, false
	}
	x, err := c.Number(i)
	r.fail(err)
	return x, true
}

func (r *records) numberOr(c column, i int, fallback float64) float64 {
	if x, given := r.number(c, i); given {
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
