package table

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// A frame says where a table's numbers stand.
type frame struct {
	header   int      // a row, or −1
	headings []string // by column; nil without a header
	first    int      // the first row of numbers
	labels   int      // how many columns only name the rows
}

func (f frame) heading(k int) string {
	if k < len(f.headings) {
		return f.headings[k]
	}
	return ""
}

// findFrame tells titles, headings and labels from numbers. A row that may be data
// gone wrong is not skipped, so that reading it reports the fault.
func (t *Table) findFrame() (frame, error) {
	f := frame{header: -1, first: t.firstNumbers()}
	if f.first == t.end() {
		last := t.filled(f.first - 1)
		if cell := t.cell(last[len(last)-1]); pair().MatchString(cell) {
			return f, pairError(t.name, cell)
		}
		return f, errors.New(t.name + " has no row of numbers")
	}
	if err := t.findHeader(&f); err != nil {
		return f, err
	}
	if f.header < 0 || t.at(f.first, 0) == "" && f.heading(0) == "" {
		if err := t.findNumberedHeader(&f); err != nil {
			return f, err
		}
	}
	for f.header >= 0 && f.labels < len(t.filled(f.first))-1 && t.onlyNames(f, f.labels) {
		f.labels++
	}
	return f, nil
}

// firstNumbers returns the first row that is neither a title nor made of words.
func (t *Table) firstNumbers() int {
	width := len(t.filled(t.end() - 1))
	for r := range t.end() {
		cells := t.filled(r)
		numbers, words := t.countCells(cells)
		first := t.cell(cells[0])
		title := t.lead(r) == "" && r > 0 && r+1 < t.end() && t.isHeader(r+1, width) || isWord(first) && words >= numbers && (first[0] == '#' || t.setApart(r) || len(cells) != width && t.isProse(r))
		if !title && (numbers > 0 || words == 0 && !isRemark(first)) && !t.isUnits(r) {
			return r
		}
	}
	return t.end()
}

// setApart reports whether row r is short, and is followed by a header before any
// row that is not, as the details of an export are.
func (t *Table) setApart(r int) bool {
	width := len(t.filled(t.end() - 1))
	for next := r + 1; next < min(t.end(), mostTitles) && (len(t.filled(r)) < width || isRemark(t.at(r, 0))); r, next = next, next+1 {
		if t.isHeader(next, width) || t.belowGap(next) && len(t.filled(r)) == 1 {
			return true
		}
	}
	return false
}

// isHeader reports whether row r has words and no numbers over so many columns.
func (t *Table) isHeader(r, width int) bool {
	numbers, words := t.countCells(t.filled(r))
	return numbers == 0 && words > 0 && len(t.filled(r)) >= width
}

// numberedWidth returns the columns of row r up to its last number.
func (t *Table) numberedWidth(r int) int {
	cells := t.filled(r)
	for n := len(cells); n > 0; n-- {
		if isNumber(t.cell(cells[n-1])) {
			return n
		}
	}
	return len(cells)
}

// findHeader looks for the header among the rows above the numbers.
func (t *Table) findHeader(f *frame) error {
	h, width := f.first-1, t.numberedWidth(f.first)
	if h > 0 && t.isUnits(h) && t.isHeader(h-1, width) {
		h--
	}
	if h < 0 {
		return nil
	}
	title := t.isProse(h) && t.belowGap(h+1) && !t.isProse(f.first)
	headed := t.isHeader(h, width) && !title
	// If a row further up is a whole header, this one may be data.
	for r := h - 1; r >= 0; r-- {
		if headed && (t.belowGap(r+1) || t.lead(r) == "") {
			break
		}
		if !t.isWholeHeader(r, width) {
			continue
		}
		if headed {
			return t.errorf(r+1, "", "%.40q may be a heading, or a number that is missing; give the number, or put a blank line between a title and the header", t.at(r+1, width-1))
		}
		f.header, f.headings, f.first = r, t.texts(t.filled(r)), r+1
		return nil
	}
	switch {
	case headed:
		f.header, f.headings = h, t.texts(t.filled(h))
		return t.checkHeadings(*f)
	case width > 2 && t.isWholeHeader(h, width-1) && (t.at(f.first, 0) == "1" && t.at(t.end()-1, 0) == strconv.Itoa(t.end()-f.first) || isWord(t.at(f.first, 0))):
		f.header, f.headings = h, append([]string{""}, t.texts(t.filled(h))...) // R leaves out the corner
	}
	return nil
}

// isWholeHeader reports whether row r names each column apart, as neither a title
// nor a row of group names does.
func (t *Table) isWholeHeader(r, width int) bool {
	cells := t.texts(t.filled(r))
	title := isRemark(cells[0]) || strings.HasPrefix(cells[0], "#") || strings.HasPrefix(cells[0], "sep=") ||
		t.separator != ' ' && t.isProse(r) && !t.isProse(t.end()-1)
	return len(cells) == width && t.isHeader(r, width) && !title && !slices.Contains(cells[1:], "") && distinct(cells)
}

// checkHeadings refuses a header that may be the first row of data.
func (t *Table) checkHeadings(f frame) error {
	var over []int // the columns of numbers
	for k, cell := range t.texts(t.filled(f.first)) {
		if isNumber(cell) && (k > 0 || f.heading(0) != "") {
			over = append(over, k)
		}
	}
	if len(over) == 0 {
		return nil
	}
	below, _ := t.estimate(t.at(f.first, over[0]))
	named := slices.ContainsFunc(over, func(k int) bool { return isWord(f.heading(k)) || isUnit(f.heading(k)) })
	if heading := f.heading(over[0]); !named || t.beginsSeries(f) || len(over) == 1 && !isRemark(heading) && mayBeValue(heading, below) {
		return t.errorf(f.header, t.columnName(over[0]), "%.40q may be a heading, or a number gone wrong; correct the number, or name the heading with `column:`", heading)
	}
	return nil
}

// beginsSeries reports whether the header's first cell is one of the rows' labels, as
// "Plant 1" is above "Plant 2" and "Plant 3".
func (t *Table) beginsSeries(f frame) bool {
	labels := []string{f.heading(0)}
	for r := f.first; r < min(t.end(), f.first+crosswise); r++ {
		labels = append(labels, t.at(r, 0))
	}
	_, member := inSeries(labels[0], labels[1:])
	return member && isWord(labels[1]) && labels[0] < labels[1] && distinct(labels)
}

// onlyNames reports whether column k only names the rows: it has words and no
// numbers, or it is an index, which comes first and has no heading.
func (t *Table) onlyNames(f frame, k int) bool {
	if f.heading(k) == "" && (k == 0 || t.at(f.first, k-1) == "") {
		return true
	}
	named := false
	for r := f.first; r < min(t.end(), f.first+mostTitles); r++ {
		cell := t.at(r, k)
		if isNumber(cell) {
			return false
		}
		// Further in, "10 tonnes" is more likely a value than a name.
		named = named || isWord(cell) && (k == 0 && !allDigits(cell[:1]) || !looseNumber().MatchString(cell))
	}
	return named
}

func distinct(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names)
}
