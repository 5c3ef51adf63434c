package table

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// pattern compiles an expression on first use, so that start-up does not pay for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// words returns the runs of letters in text, in lower case.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

// hasWord reports whether any word of text is in the list, which has a space on
// both sides of each.
func hasWord(text, list string) bool {
	return slices.ContainsFunc(words(text), func(word string) bool { return strings.Contains(list, " "+word+" ") })
}

// mostCounted is how many cells of a row show what kind of row it is.
const mostCounted = 1000

// countCells counts the cells that hold numbers, and those that hold words. A cell
// that is neither is empty, or a number gone wrong.
func (t *Table) countCells(cells []span) (numbers, words int) {
	for _, s := range cells[:min(len(cells), mostCounted)] {
		if cell := t.cell(s); isNumber(cell) {
			numbers++
		} else if isWord(cell) {
			words++
		}
	}
	return numbers, words
}

// isWord reports whether a cell that is not a number may be a heading or a name.
func isWord(cell string) bool {
	if isPlaceholder(cell) {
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

// isPlaceholder reports whether a cell stands where a number is missing or unsure.
func isPlaceholder(cell string) bool {
	cell = strings.ToLower(strings.Trim(cell, "+-()[]?.*"))
	switch cell {
	case "na", "n/a", "n.a", "nan", "<na>", "inf", "infinity", "null", "none", "nil", "n/k", "k.a", "n.d",
		"tbd", "t.b.d", "tbc", "tba", "todo", "pending", "unknown", "missing", "not available",
		"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name", "#null!", uncalculated:
		return true
	}
	qualifier, rest, _ := strings.Cut(cell, " ")
	switch strings.TrimSuffix(qualifier, ".") {
	case "about", "approx", "approximately", "around", "ca", "circa", "est", "roughly":
		return isNumber(rest)
	}
	return false
}

var (
	// A number that stands apart from any word, as the 10 of "say 10" and the 2 of CO2 does not.
	looseNumber = pattern(`(?:^|[^\pL\d_])(\d+)`)
	bracketed   = pattern(`\([^)]*\)|\[[^\]]*\]`)
	// Digits with a stray letter, or with letters that look like digits.
	mistyped = pattern(`^(?:[lIOo.,]*\d[\dlIOo.,]*|\pL\d[\d.,]+)$`)
)

const numberWords = " zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen " +
	"seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred half "

// mayBeValue reports whether a lone heading may instead be the first of the numbers
// below it, gone wrong. A year is a heading unless those numbers are as large.
func mayBeValue(heading string, below float64) bool {
	spelt := words(heading)
	if mistyped().MatchString(heading) || !slices.ContainsFunc(spelt, func(word string) bool { return !hasWord(word, numberWords) }) && len(spelt) > 0 {
		return true
	}
	bare := bracketed().ReplaceAllString(heading, "")
	return slices.ContainsFunc(looseNumber().FindAllStringSubmatch(bare, -1), func(match []string) bool {
		return !isYear(match[1]) || asLargeAsYear(below)
	})
}

func asLargeAsYear(x float64) bool { return 500 < x && x < 8000 }

var (
	unitSymbol = pattern(`^(?:[kKMGTmµμnc]?(?:Wh?|WH|wh?|VAr?|[Vv]ar|V|Ah?|J|g|t|m|s|Hz|Pa|bar|[lL]|N|B|bit|bps)|` +
		`[hK]|°[CF]?|%|‰|Ω|p\.?u\.?|(?i:tco2e?|mmbtu|bbl|min|hr|yr|mph|kph|ft|mi|lbs?|veh|pcs|rpm|ppm|ct|pct|percent|` +
		`(?:unit|tonne|ton|second|minute|hour|day|year|mile|meter|metre|dollar|euro|pound|cent|thousand|million)s?))[23²³e]?$`)
	unitParts = pattern(`[\s/*·()\[\]]+`)
)

// isUnit reports whether a cell names a unit, such as MW, €/t or "in kg".
func isUnit(cell string) bool {
	cell = strings.TrimPrefix(strings.Trim(cell, "()[] "), "1/")
	if isPlaceholder(cell) || looseNumber().MatchString(cell) {
		return false
	}
	known := func(part string) bool { return unitSymbol().MatchString(part) || isCurrency(part) || isSign(part) }
	parts := unitParts().Split(strings.TrimPrefix(strings.TrimPrefix(cell, "in "), "per "), -1)
	first, _ := utf8.DecodeRuneInString(cell)
	return known(parts[0]) || unicode.Is(unicode.Sc, first) || strings.Contains(cell, "/") && slices.ContainsFunc(parts, known)
}

var seriesParts = pattern(`\d+|[A-Za-z]+`)

// seriesOf returns what the names of a series share: "Plant 1" and "Plant 12" give
// the same, as do "A" and "B". It is empty for a name that nothing numbers.
func seriesOf(name string) string {
	const counter = "\x00"
	series := seriesParts().ReplaceAllStringFunc(name, func(part string) string {
		switch {
		case allDigits(part):
			return counter + "9"
		case len(part) > 1:
			return part
		case part[0] >= 'a':
			return counter + "a"
		default:
			return counter + "A"
		}
	})
	if !strings.Contains(series, counter) {
		return ""
	}
	return series
}

// inSeries reports whether the other names form a series, and if so whether name is in it.
func inSeries(name string, others []string) (series, member bool) {
	if len(others) == 0 {
		return false, false
	}
	shared := seriesOf(others[0])
	if shared == "" || slices.ContainsFunc(others[1:], func(other string) bool { return seriesOf(other) != shared }) {
		return false, false
	}
	return true, seriesOf(name) == shared
}
