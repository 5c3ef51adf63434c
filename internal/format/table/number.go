package table

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tatonne/tatonne/internal/format/plaintext"
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
)

var errEmpty = errors.New("the cell is empty; give a number")

const saveAsUTF8 = `is not UTF-8, and may be Windows-1252; save the file with the encoding "CSV UTF-8"`

// A numberReader reads cells that belong together. It admits one currency among
// them, since dollars and euros do not add up.
type numberReader struct {
	table    *Table
	currency func() string // the first
}

func (t *Table) numberReader(cells iter.Seq[string]) numberReader {
	return numberReader{t, sync.OnceValue(func() string {
		for cell := range cells {
			if a := amountOf(cell); a.currency != "" && isNumber(cell) {
				return a.currency
			}
		}
		return ""
	})}
}

// read reads a cell. Only the rest of the file can say what 1,234 means.
func (r numberReader) read(cell string) (float64, error) {
	if x, ok := plaintext.Number(cell); ok && (!ambiguous(cell) || r.table.decide(cell) == point) {
		return x, nil
	}
	a := amountOf(cell)
	mark := r.table.markOf(a.digits)
	x, ok := a.value(mark)
	switch {
	case cell == "":
		return 0, errEmpty
	case isDash(cell):
		return 0, fmt.Errorf("%.40q may be 0, a missing number or the lack of a unit; give a number, or remove a row of units", cell)
	case cell == uncalculated:
		return 0, errors.New("the formula has no stored value; open the workbook in a spreadsheet, and save it")
	case !utf8.ValidString(cell):
		return 0, fmt.Errorf("%.40q %s", cell, saveAsUTF8)
	case mark == 0 && ambiguous(a.digits):
		return 0, fmt.Errorf("%q is ambiguous: its mark may be decimal or may separate thousands; write it without the mark, or add a fourth decimal", cell)
	case !ok:
		return 0, fmt.Errorf("%.40q is not a finite number; write one such as -12.5, with no unit", cell)
	case a.currency != "" && a.currency != r.currency():
		return 0, fmt.Errorf("%.40q is in another currency than the %s before it; convert it", cell, r.currency())
	}
	return x, nil
}

// markOf returns the decimal mark of a number, or 0 if it has none or it is unknown.
func (t *Table) markOf(digits string) marks {
	if ambiguous(digits) {
		return t.decide(digits)
	}
	return decimalMark(digits)
}

// decide returns the decimal mark for an ambiguous number, or 0 if it is unknown.
func (t *Table) decide(digits string) marks {
	own := decimalMark(digits)
	if t.separator == inWorkbook && own == point && !strings.HasSuffix(digits, "0") {
		return point // as a workbook stores a number; the other forms are text
	}
	switch shown := t.marks(); {
	case shown == comma:
		return comma
	case t.separator == inWorkbook:
		return 0
	case shown == point && own == comma && t.separator == ';':
		return 0 // the points may be those of labels, such as unit 1.2
	case shown == point:
		return point
	case shown == 0 && own == comma && t.separator == ';':
		return comma
	case shown == 0 && own == point && !strings.ContainsRune(";\t|", rune(t.separator)):
		return point // no spreadsheet with decimal commas writes this separator
	default:
		return 0
	}
}

// findMarks returns the decimal marks that are beyond doubt, or both if there is
// cause to doubt the usual one.
func (t *Table) findMarks() marks {
	single := len(t.cells) == len(t.rows)
	if t.separator == ',' && !single && !strings.Contains(t.text, `"`) {
		return point
	}
	var (
		shown         marks
		padded, whole bool
	)
	for i, s := range t.cells {
		cell := t.cell(s)
		switch mark := decimalMark(cell); {
		case mark == 0:
			whole = whole || i > 0 && allDigits(cell)
		case ambiguous(cell):
			padded = padded || strings.HasSuffix(cell, "0")
		case shown&mark == 0:
			a := amountOf(cell)
			if _, ok := a.value(decimalMark(a.digits)); ok && !ambiguous(a.digits) {
				shown |= decimalMark(a.digits)
			}
		}
	}
	if shown == 0 && single && padded && whole {
		return point | comma // what writes 1.200 for 1.2 writes 900.000 for 900
	}
	return shown
}

// estimate reads a cell for evidence about the table's layout, so it settles for
// the likelier reading of an ambiguous one.
func (t *Table) estimate(cell string) (float64, bool) {
	if x, ok := plaintext.Number(cell); ok && !ambiguous(cell) {
		return x, true
	}
	a := amountOf(cell)
	return a.value(cmp.Or(t.markOf(a.digits), decimalMark(a.digits)))
}

// isNumber reports whether a cell holds a number in any notation.
func isNumber(cell string) bool {
	a := amountOf(cell)
	_, ok := a.value(decimalMark(a.digits))
	return ok
}

// ambiguous reports whether text has the form of 1.234 or 123,456.
func ambiguous(text string) bool {
	mark := len(text) - 4
	if mark < 1 || text[mark] != '.' && text[mark] != ',' {
		return false
	}
	whole := strings.TrimLeft(text[:mark], "+-")
	return len(whole) <= 3 && allDigits(whole) && whole[0] != '0' && allDigits(text[mark+1:])
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}

// decimalMark returns the mark that a number's own form suggests: the last one,
// unless it is repeated and so separates thousands.
func decimalMark(text string) marks {
	last := max(strings.LastIndexByte(text, '.'), strings.LastIndexByte(text, ','))
	switch {
	case last < 0:
		return 0
	case (text[last] == '.') == (strings.IndexByte(text, text[last]) == last):
		return point
	default:
		return comma
	}
}

// withPoint rewrites a number that has this decimal mark. The other mark, or a space,
// may separate groups of exactly three digits. It returns "" if they are not.
func withPoint(text string, mark marks) string {
	radix, group := ".", ","
	if mark == comma {
		radix, group = ",", "."
	}
	if strings.Contains(text, " ") {
		group = " "
	}
	whole, _, _ := strings.Cut(text, radix)
	if first, rest, grouped := strings.Cut(strings.TrimLeft(whole, "+-"), group); grouped {
		if len(first) > 3 || !allDigits(first) || first[0] == '0' {
			return ""
		}
		for part := range strings.SplitSeq(rest, group) {
			if len(part) != 3 || !allDigits(part) {
				return ""
			}
		}
		text = strings.ReplaceAll(whole, group, "") + text[len(whole):]
	}
	return strings.Replace(text, radix, ".", 1)
}
