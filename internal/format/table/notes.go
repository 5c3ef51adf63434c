package table

import (
	"math"
	"slices"
	"strings"
)

// isUnits reports whether row r gives the units of the numbers in the next. It must
// show that it does, since words where numbers go may be data gone wrong.
func (t *Table) isUnits(r int) bool {
	if r+1 >= t.end() {
		return false
	}
	amount := math.MaxInt // the first column that may hold one
	for k, s := range t.row(r) {
		if isNumber(t.cell(s)) {
			if amount = min(amount, k); !t.isScaledUnit(r, k) {
				return false
			}
		}
	}
	var units, enclosed, names, unnamed int
	for k, below := range t.texts(t.row(r + 1)) {
		switch cell, numeric := t.at(r, k), isNumber(below) || isPlaceholder(below); {
		case strings.Contains(cell, "---") && isDash(cell) && (t.separator == '|' || t.separator == ' '):
			enclosed++ // a rule under the header
		case isDash(cell):
			if !numeric && below != "" && k < amount { // after an amount it is a note that is missing
				unnamed++
			}
		case !numeric:
			names++
		case isUnit(cell):
			units++
		case t.isScaledUnit(r, k):
			if multiple().FindStringSubmatch(cell)[1] == "" { // 000 is no amount, as 1000 may be
				units++
			}
		case !isWord(cell) || looseNumber().MatchString(cell):
			return false
		case cell[0] == '[' || cell[0] == '(' && !strings.Contains(cell, " "):
			enclosed++
		}
	}
	// Where every plant has a name, a row with neither a name nor a number is no plant.
	return units > 0 || names == 0 && (enclosed > 0 || unnamed > 0)
}

// multiple matches the number in a unit such as £'000, 1000 t or 2020 USD.
var multiple = pattern(`['’]?\b(?:000s?|(1[,.' ]?000|(?:19|20)\d\d))\b`)

// isScaledUnit reports whether a cell reads as such a unit, above numbers that have no currency.
func (t *Table) isScaledUnit(r, k int) bool {
	cell := t.at(r, k)
	if isBare(cell) || amountOf(cell).percent {
		return false
	}
	if at := multiple().FindStringIndex(cell); at == nil || !isUnit(cell[:at[0]]+cell[at[1]:]) {
		return false
	}
	for below := r + 1; below < min(t.end(), r+crosswise); below++ {
		if cell := t.at(below, k); isNumber(cell) && amountOf(cell).currency != "" {
			return false
		}
	}
	return true
}

// isDash reports whether a cell is empty but for dashes, as where a number has no unit.
func isDash(cell string) bool { return strings.Trim(cell, "-–—:[]") == "" }

var remark = pattern("^(?:\\pL[\\pL .()]{0,30}[:：]|[*†‡©¹²³]+ ?\\pL|# |// |```)")

// isRemark reports whether text begins as a footnote does: "Source: …" or "* …".
func isRemark(text string) bool {
	caption, _, _ := strings.Cut(text, ":")
	return remark().MatchString(text) && !isPlaceholder(caption)
}

// lead returns the first cell of row r that is not empty.
func (t *Table) lead(r int) string {
	for _, s := range t.row(r) {
		if cell := t.cell(s); cell != "" {
			return cell
		}
	}
	return ""
}

// isProse reports whether the separators in row r are those of a sentence.
func (t *Table) isProse(r int) bool {
	cells := t.filled(r)
	if len(cells) < 2 || t.separator == inWorkbook {
		return false
	}
	if t.separator == ' ' {
		return isWord(t.cell(cells[1]))
	}
	return t.text[cells[1].start-1] == ' '
}

// findEnd returns the row at which the footnotes begin, or else the count of rows.
// A name whose numbers are missing must not pass for one.
func (t *Table) findEnd() int {
	const sentence = 3 // words
	end, numbered := len(t.rows), false
	for r := end - 1; r > 0 && r >= len(t.rows)-mostTitles; r-- {
		cells := t.texts(t.filled(r))
		numbers, _ := t.countCells(t.filled(r))
		lead, line, prose := t.lead(r), strings.TrimSpace(strings.Join(cells, " ")), t.isProse(r)
		_, value, _ := strings.Cut(lead, ":")
		if numbers > 0 && !prose || slices.ContainsFunc(cells, isPlaceholder) || len(t.row(r-1)) == 1 && isNumber(value) {
			break
		}
		long := (prose || lead == line) && len(words(line)) >= sentence
		if !isRemark(lead) && !long {
			break
		}
		numbered = numbered || numbers > 0
		numbersAbove, _ := t.countCells(t.filled(r - 1))
		switch apart := t.belowGap(r) || strings.HasSuffix(line, ".") && len(words(line)) > sentence; {
		case numbered && (numbersAbove == 0 || t.isProse(r-1)): // the rows of data look alike
		case isRemark(lead) && (numbersAbove > 0 || r > 1 && !isRemark(t.lead(r-1))),
			apart && numbersAbove > 0 && !numbered:
			end = r
		}
	}
	return end
}

// dataRows returns the rows from first on that are neither totals nor footnotes.
// Their first columns are labels. With an error it still returns rows, so that
// plainer faults can be reported first.
func (t *Table) dataRows(first, labels, width int, mayDrop bool) ([]int32, error) {
	rows, err := t.withoutTotalRows(t.rowsFrom(first), labels, width, mayDrop)
	if err != nil || len(rows) < 2 || t.totals == KeepTotals {
		return rows, err
	}
	for k, s := range t.row(first) {
		if cell := t.cell(s); t.isScaledUnit(first, k) && isNumber(cell) && !isSign(amountOf(cell).currency) {
			return rows, t.errorf(first, t.columnName(k), "%.40q may be the column's unit or its first number; move a unit into the heading, or write the number alone", cell)
		}
	}
	last, above := int(rows[len(rows)-1]), int(rows[len(rows)-2])
	if caption := t.at(last, 0); strings.Contains(caption, ":") && isRemark(caption) && !isRemark(t.at(above, 0)) {
		return rows, t.errorf(last, "", "%.40q may begin a note or a row of data; remove the row, or the colon", caption)
	}
	return rows, nil
}

// rowsFrom lists the rows from first up to the footnotes.
func (t *Table) rowsFrom(first int) []int32 {
	rows := make([]int32, t.end()-first)
	for i := range rows {
		rows[i] = int32(first + i)
	}
	return rows
}
