package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// axisWords are what a corner may say of the labels below or beside it.
const axisWords = " action agent bid bus column col destination firm from hour id index label level line month move name node origin " +
	"output payoff payoffs period plant player price quantity row strategies strategy time to unit year zone "

// namesAxis reports whether a corner says no more than what the labels are, as "Own price"
// does. "Coal plant" and "Raise price" may be labels themselves.
func namesAxis(corner string) bool {
	const qualifiers = " my of other our own per rival s the their your "
	return hasWord(corner, axisWords) && !slices.ContainsFunc(words(corner), func(word string) bool { return !hasWord(word, axisWords+qualifiers) })
}

// findNumberedHeader decides whether the first row of numbers is a header, and
// whether, without a header, the first column holds labels.
func (t *Table) findNumberedHeader(f *frame) error {
	if f.first+1 == t.end() {
		return nil
	}
	row := t.texts(t.filled(f.first))
	margin := 0 // empty columns
	for margin < len(row) && row[margin] == "" && t.at(t.end()-1, margin) == "" && t.at(f.first+1, margin) == "" {
		margin++
	}
	top := row[margin:]
	if len(top) < 2 || margin > 0 && (f.header >= 0 || isNumber(top[0])) {
		return nil
	}
	var sides []string
	for r := f.first + 1; r < min(t.end(), f.first+1+len(top)+mostTitles); r++ {
		sides = append(sides, t.at(r, margin))
	}
	headed, corner := false, top[0]
	switch {
	case isNumber(corner):
		return t.findCountingHeader(f, top)
	case corner != "" && !isWord(corner) && !strings.Contains(corner, `\`):
	case !slices.ContainsFunc(sides, isNumber):
		var err error
		if headed, err = t.headsNames(f, margin, top, sides); err != nil {
			return err
		}
	case corner == "" && counts(top[1:]) && sides[0] == "0":
		headed = true // pandas numbers the rows and columns that have no names
	default:
		across, down := t.numbersIn(top[1:]), t.numbersIn(sides)
		headed = len(across) > 1 && len(down) > 1 && !mistyped().MatchString(corner) && !slices.Contains(sides[:len(sides)-1], "") &&
			(monotone(across) && monotone(down) || slices.Equal(across, down) && distinct(sides) || strings.ContainsAny(corner, `\/`))
	}
	if headed {
		f.header, f.headings, f.first, f.labels = f.first, row, f.first+1, margin+1
	}
	return nil
}

// headsNames reports whether a row of numbers heads rows that are named in words.
// Its first cell may instead be one more name.
func (t *Table) headsNames(f *frame, margin int, top, names []string) (bool, error) {
	corner := top[0]
	if !slices.ContainsFunc(names, isWord) {
		return false, nil
	}
	series, member := inSeries(corner, slices.DeleteFunc(slices.Clone(names), isTotalWord))
	if member {
		f.labels = margin + 1
		return false, nil
	}
	across, next := t.numbersIn(top[1:]), t.numbersIn(t.texts(t.filled(f.first+1)))
	ordered := monotone(across) && len(across) > 1
	axis := corner == "" || strings.ContainsAny(corner, `\/`) ||
		namesAxis(corner) && (len(words(corner)) == 1 || ordered && !slices.ContainsFunc(names, func(name string) bool { return hasWord(name, axisWords) }))
	if distinct(top) && (axis || ordered && (series && len(names) > 1 || headsByYear(across, next)) || evenSteps(across) && !evenSteps(next)) {
		return true, nil
	}
	return false, t.errorf(f.first, "", "may be headings, or the numbers of %.40q; empty its first cell if they are headings, and else add a header above it", corner)
}

// findCountingHeader looks at a first row that reads 0, 1, 2 and so on, as pandas
// heads columns that have no names, or (1), (2), (3).
func (t *Table) findCountingHeader(f *frame, top []string) error {
	n := t.numberedWidth(f.first)
	if n < 2 {
		return nil
	}
	if n < len(top) && counts(top[:n]) && isWord(top[n]) && isNumber(t.at(f.first+1, n)) && isNumber(t.at(t.end()-1, n)) {
		f.header, f.headings, f.first = f.first, top, f.first+1
		return nil
	}
	if top[0] == "(1)" && top[1] == "(2)" {
		return t.errorf(f.first, "", "may be negative numbers, or the columns' numbers; write -1 for data, or remove the row")
	}
	const evidence = 4 // numbers
	rest := t.cells[t.rows[f.first].end:t.rows[t.end()-1].end]
	whole := func(s span) bool { return !strings.ContainsAny(t.cell(s), ".e") }
	if f.first == 0 && n == len(top) && len(rest) >= evidence && counts(top) && !slices.ContainsFunc(rest, whole) {
		return t.errorf(0, "", "may be data, or the columns' numbers as pandas writes them; write 0.0 for data, or remove the row")
	}
	return nil
}

// counts reports whether the cells read 0, 1, 2 and so on.
func counts(cells []string) bool {
	for k, cell := range cells {
		if cell != strconv.Itoa(k) {
			return false
		}
	}
	return len(cells) > 0
}

func (t *Table) numbersIn(cells []string) []float64 {
	var numbers []float64
	for _, cell := range cells {
		if x, ok := t.estimate(cell); ok {
			numbers = append(numbers, x)
		}
	}
	return numbers
}

// monotone reports whether the numbers only rise, or only fall.
func monotone(x []float64) bool {
	for i := 1; i < len(x); i++ {
		if (x[i]-x[i-1])*(x[1]-x[0]) <= 0 {
			return false
		}
	}
	return true
}

// headsByYear reports whether the numbers across are years, and those in the next row are not
// their like. Years that do not follow each other may be data among numbers as large.
func headsByYear(across, next []float64) bool {
	successive := math.Abs(across[len(across)-1]-across[0]) == float64(len(across)-1)
	return areYears(across) && !areYears(next) && (successive || !slices.ContainsFunc(next, asLargeAsYear))
}

func areYears(x []float64) bool {
	return !slices.ContainsFunc(x, func(x float64) bool { return !isYear(strconv.FormatFloat(x, 'f', -1, 64)) })
}

// evenSteps reports whether the numbers count hours, years or the like: there are
// at least three, each 1 above the last, or at least four in any even steps.
func evenSteps(x []float64) bool {
	for i := 2; i < len(x); i++ {
		if math.Abs(x[i]-x[i-1]-(x[1]-x[0])) > 1e-9*math.Abs(x[1]-x[0]) {
			return false
		}
	}
	return len(x) > 2 && x[1]-x[0] == 1 || len(x) > 3 && x[1] > x[0]
}
