package table

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/tatonne/tatonne/internal/format/plaintext"
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
)

// number reads a cell. Only the rest of the file can say what 1,234 means.
func (t *Table) number(cell string) (float64, error) {
	if x, ok := plaintext.Number(cell); ok && !ambiguous(cell) {
		return x, nil
	}
	if cell == "" {
		return 0, errors.New("the cell is empty; give a number")
	}
	digits := t.normalize(cell)
	mark := decimalMark(digits)
	if ambiguous(digits) {
		if mark = t.decide(digits); mark == 0 {
			return 0, fmt.Errorf("%q is ambiguous: its mark may be decimal or may separate thousands; write it without the mark, or add a fourth decimal", cell)
		}
	}
	x, ok := readWith(digits, mark)
	if !ok {
		return 0, fmt.Errorf("%.40q is not a finite number; write one such as -12.5, with no unit", cell)
	}
	return x, nil
}

// decide returns the decimal mark for an ambiguous number, or 0 if it is unknown.
func (t *Table) decide(digits string) marks {
	own, shown := decimalMark(digits), t.marks()
	switch {
	case shown == point && own == comma && t.separator == ';':
		return 0 // the points may be those of labels, such as unit 1.2
	case shown == point, shown == comma:
		return shown
	case shown == 0 && (own == comma) == (t.separator == ';'):
		return own // the mark that goes with this separator
	default:
		return 0
	}
}

// findMarks returns the decimal marks that are beyond doubt.
func (t *Table) findMarks() marks {
	if t.separator == ',' && !strings.Contains(t.text, `"`) {
		return point
	}
	var shown marks
	for _, s := range t.cells {
		digits := t.normalize(t.cell(s))
		if mark := decimalMark(digits); shown&mark != mark && !ambiguous(digits) {
			if _, ok := readWith(digits, mark); ok {
				shown |= mark
			}
		}
	}
	return shown
}

// normalize gives typographic signs and digits their plain forms, and drops a currency
// sign. It drops one kind only, since dollars and euros do not add up.
func (t *Table) normalize(cell string) string {
	cell = strings.Map(plain, cell)
	if sign := currencyIn(cell); sign != 0 && sign == t.currency() {
		if before, after, _ := strings.Cut(cell, string(sign)); after == "" || before == "" || before == "-" {
			return strings.TrimSpace(before) + strings.TrimSpace(after)
		}
	}
	return cell
}

func plain(r rune) rune {
	switch r {
	case '−', '–':
		return '-'
	case '\u00a0', '\u202f', '\u2009', '\'', '’':
		return ' '
	}
	if '＋' <= r && r <= '９' { // full-width
		return r - '０' + '0'
	}
	return r
}

// currencyIn returns the first currency sign in text, or 0.
func currencyIn(text string) rune {
	for _, r := range text {
		if r == '$' || r > unicode.MaxASCII && unicode.Is(unicode.Sc, r) {
			return r
		}
	}
	return 0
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

// readWith reads a number with this decimal mark. The other mark, or a space,
// may separate groups of exactly three digits.
func readWith(text string, mark marks) (float64, bool) {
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
			return 0, false
		}
		for part := range strings.SplitSeq(rest, group) {
			if len(part) != 3 || !allDigits(part) {
				return 0, false
			}
		}
		text = strings.ReplaceAll(whole, group, "") + text[len(whole):]
	}
	return plaintext.Number(strings.Replace(text, radix, ".", 1))
}

// countCells counts the cells that hold numbers, and those that hold words. A cell
// that is neither is empty, or a number gone wrong.
func (t *Table) countCells(cells []span) (numbers, words int) {
	for _, s := range cells {
		cell := t.normalize(t.cell(s))
		if _, ok := readWith(cell, decimalMark(cell)); ok {
			numbers++
		} else if isWord(cell) {
			words++
		}
	}
	return numbers, words
}

func isWord(cell string) bool {
	switch strings.ToLower(strings.TrimLeft(cell, "+-")) {
	case "na", "n/a", "nan", "inf", "infinity", "null", "none", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?":
		return false
	}
	letters := 0
	for i, r := range cell {
		if unicode.IsLetter(r) {
			if letters++; i == 0 || letters > 3 {
				return true
			}
		}
	}
	return strings.HasPrefix(cell, "#") || letters > 0 && !strings.ContainsAny(cell, "0123456789")
}
