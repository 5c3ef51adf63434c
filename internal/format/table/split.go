package table

import (
	"fmt"
	"strings"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// These stand for the separator of a table that has none.
const (
	noSeparator = iota // it has one column
	inWorkbook
)

// split cuts text into rows and cells, with the quoting of RFC 4180. A space as
// separator stands for any run of spaces and tabs.
func split(name, text string, separator byte) (*Table, error) {
	lines := strings.Count(text, "\n") + 1
	cells := lines + strings.Count(text, string(separator))
	if err := memory.Check("reading "+name, 8*float64(lines+cells)); err != nil {
		return nil, err
	}
	t := newTable(name, text, separator)
	t.rows, t.cells = make([]row, 0, lines), make([]span, 0, cells)
	s := scanner{text: text, line: 1, separator: separator}
	s.stops['\n'], s.stops[separator] = true, true
	s.stops['\t'] = separator == '\t' || separator == ' '
	for s.at < len(text) {
		line, first, blank := s.line, len(t.cells), true
		for more := true; more; more = s.advance() {
			cell, ok := s.cell()
			if !ok {
				return nil, fmt.Errorf("%s, row %d, column %d: a quoted cell must end with a quote and then the separator", name, line, len(t.cells)-first+1)
			}
			blank = blank && t.cell(cell) == ""
			t.cells = append(t.cells, cell)
		}
		// Alone on its line, "" is how pandas and Python write a missing value.
		if last := t.cells[len(t.cells)-1]; blank && (len(t.cells) > first+1 || text[last.start:last.end] != `""`) {
			t.cells = t.cells[:first]
		} else {
			t.rows = append(t.rows, row{uint32(line), uint32(len(t.cells))})
		}
	}
	return t, nil
}

type scanner struct {
	text      string
	at, line  int
	separator byte
	stops     [256]bool // the bytes that end a cell
}

// cell reads up to a separator or the end of the line.
func (s *scanner) cell() (cell span, ok bool) {
	text, i := s.text, s.at
	for i < len(text) && (text[i] == ' ' || text[i] == '\t' && s.separator != '\t') {
		i++
	}
	start, closed := i, -1
	if i < len(text) && text[i] == '"' {
		for i < len(text) && text[i] == '"' {
			n := strings.IndexByte(text[i+1:], '"')
			if n < 0 {
				return span{}, false
			}
			i += n + 2
		}
		closed = i
		s.line += strings.Count(text[start:i], "\n")
	}
	for i < len(text) && !s.stops[text[i]] {
		i++
	}
	s.at = i
	return span{uint32(start), uint32(i)}, closed < 0 || strings.TrimSpace(text[closed:i]) == ""
}

// advance steps over what ended a cell, and reports whether the row goes on.
func (s *scanner) advance() bool {
	if s.at == len(s.text) {
		return false
	}
	if s.at++; s.text[s.at-1] != '\n' {
		return true
	}
	s.line++
	return false
}

// separator chooses what divides the cells, from the first rows. Commas also
// stand inside numbers and names, so the rarer marks win unless far outnumbered.
func separator(text string) byte {
	if rest, ok := strings.CutPrefix(text, "sep="); ok && len(rest) > 1 && strings.IndexByte(",;|\t", rest[0]) >= 0 {
		return rest[0] // Excel's own hint
	}
	const sample = 1 << 14
	if len(text) > sample {
		text = text[:sample+max(strings.IndexByte(text[sample:], '\n'), 0)]
	}
	commas := rate(text, ',')
	best, most := byte(','), commas
	for _, c := range []byte{';', '\t', '|'} {
		if score := rate(text, c); score > 0 && 2*score >= commas && (best == ',' || score > most) {
			best, most = c, score
		}
	}
	if rate(text, ' ')/numericRow > most/numericRow {
		best = ' '
	}
	if (best == ',' || best == ' ') && oneColumn(text, best) {
		return noSeparator
	}
	return best
}

// oneColumn reports whether each line below the headings is one number, and some
// show that the separator is a part of them, as 10,50 kr and 3,000 do.
func oneColumn(text string, separator byte) bool {
	shown := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		before, after, cut := strings.Cut(line, string(separator))
		if !isNumber(line) {
			if cut && separator == ',' && !isRemark(line) || isNumber(before) {
				return false
			}
		} else if a := amountOf(line); cut && strings.Contains(a.digits, string(separator)) {
			shown = shown || a.currency != "" || a.percent || len(after) > 1 && after[0] == '0' && allDigits(after[:2])
		}
	}
	return shown
}

// numericRow is the worth of a row with a number in it, against one of words.
const numericRow = 1 << 14

// rate scores the rows that the separator cuts into several cells.
func rate(text string, separator byte) int {
	if strings.IndexByte(text, separator) < 0 {
		return 0
	}
	t, err := split("", text, separator)
	if err != nil { // the sample may end inside a quoted cell
		if t, err = split("", text+`"`, separator); err != nil {
			return 0
		}
	}
	score := 0
	for r := range t.rows {
		cells := t.filled(r)
		numbers, _ := t.countCells(cells)
		switch {
		case len(cells) < 2:
		case numbers > 1, numbers > 0 && separator != ' ':
			score += numericRow
		default:
			score++
		}
	}
	return score
}
