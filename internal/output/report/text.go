package report

import (
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"
)

// shownRows is how many rows of a long table fit on a screen.
const shownRows = 10

// WriteText writes the summary. With color, the verdict stands out.
func (r *Result) WriteText(w io.Writer, color bool) error {
	var out strings.Builder
	switch {
	case !color:
		out.WriteString(r.Verdict + "\n")
	case r.Good:
		out.WriteString("\x1b[1;32m" + r.Verdict + "\x1b[0m\n")
	default:
		out.WriteString("\x1b[1;33m" + r.Verdict + "\x1b[0m\n")
	}
	var facts [][]string
	for _, f := range r.Facts {
		facts = append(facts, []string{f.Label, f.Value})
	}
	writeColumns(&out, facts)
	if len(r.Table.Rows) > 0 {
		writeColumns(&out, append([][]string{r.Table.Header}, r.Table.Rows...))
	}
	for _, note := range slices.Concat(r.prose, r.Notes) {
		writeParagraph(&out, note)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func writeParagraph(out *strings.Builder, text string) {
	const width = 80
	used := width
	for word := range strings.FieldsSeq(strings.Map(printable, text)) {
		length := utf8.RuneCountInString(word)
		if used += 1 + length; used > width {
			out.WriteByte('\n')
			used = length
		} else {
			out.WriteByte(' ')
		}
		out.WriteString(word)
	}
	out.WriteByte('\n')
}

func writeColumns(out *strings.Builder, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	out.WriteByte('\n')
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.Map(printable, cell)
		}
		_, _ = io.WriteString(w, strings.Join(cells, "\t")+"\n") // a Builder cannot fail
	}
	_ = w.Flush()
}

// printable keeps a user's names from steering the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
		return ' '
	}
	return r
}

// Number formats x to six digits, for people.
func Number(x float64) string {
	if size := math.Abs(x); size >= 999_999.5 && size < 1e12 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x+0, 'g', 6, 64) // adding 0 clears the sign of −0
}

// Numbers formats as much of a vector as fits a table's cell.
func Numbers(x []float64) string {
	const width = 44
	text := ""
	for k, v := range x {
		next := Number(v)
		if len(x) > 1 {
			next = strconv.FormatFloat(v+0, 'g', 4, 64)
		}
		if len(text)+len(next) > width {
			return text + "… (" + Count(len(x), "number") + ")"
		}
		if text += next; k < len(x)-1 {
			text += " "
		}
	}
	return text
}

// Count formats a number of things: "1 player", "100,000 players".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return grouped(n) + " " + thing
}

func grouped(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Name shortens a user's name to fit a table's cell.
func Name(name string) string {
	const width = 24
	if utf8.RuneCountInString(name) <= width {
		return name
	}
	return string([]rune(name)[:width-1]) + "…"
}
