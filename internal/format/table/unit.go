package table

import "strings"

// WithUnit returns, as they are written, the headings that are name followed by a unit
// or by anything in brackets, as in "length_km" and "Toll (EUR)".
func (t *Table) WithUnit(name string) (headings []string) {
	for cells := range t.headers {
		for _, heading := range t.texts(cells) {
			if bare, unit := cutUnit(heading); unit != "" && fold(bare) == fold(name) {
				headings = append(headings, heading)
			}
		}
		if headings != nil {
			break
		}
	}
	return headings
}

// Unit returns what the column's heading, or a row of units below it, gives as its unit.
func (c Column) Unit() string {
	_, unit := cutUnit(c.table.at(c.header, c.index))
	if below := c.table.at(c.header+1, c.index); unit == "" && c.table.isUnits(c.header+1) && !isDash(below) {
		unit = below
	}
	return strings.TrimPrefix(strings.Trim(unit, "()[] "), "in ")
}

func cutUnit(heading string) (bare, unit string) {
	if at := bracketed().FindStringIndex(heading); at != nil && at[1] == len(heading) {
		return heading[:at[0]], heading[at[0]:]
	}
	i := strings.LastIndexAny(heading, " _")
	if last := heading[i+1:]; i > 0 && last != "" && (isUnit(strings.ToLower(last)) || isCurrency(strings.ToUpper(last))) {
		return heading[:i], last
	}
	return heading, ""
}
