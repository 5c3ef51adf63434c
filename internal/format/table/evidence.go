package table

import (
	"math"
	"slices"
)

// Evidence that a line is a total is counted in bits: n of them say that data would
// look so about once in 2ⁿ times.
const (
	suspicious = 5   // for the first or last line; 10, 20, 30 has 1.8, and 10, 20, 30, 60 has 5.2
	convincing = 8   // to leave out a line that is announced as a total
	striking   = 12  // for a line among the others, of which there are many
	sign       = 4   // what one sign counts, for or against
	agreement  = 1.5 // for each further measure that bears out the first
)

// rounded is how far a total may be from its terms' sum, since cells are rounded for show.
const rounded = 2e-3

// A total is a line that seems to sum up others.
type total struct {
	line    int
	how     string
	bits    float64
	certain bool
}

// totals looks for totals below their terms, and then above them. If told that
// there are some, it takes a last line that adds up on any evidence.
func (g *ledger) totals(expected bool) []total {
	order := make([]int, g.count)
	for i := range order {
		order[i] = i
	}
	below, order := g.totalsAlong(order)
	slices.Reverse(order)
	above, order := g.totalsAlong(order)
	if found := slices.Concat(below, above); len(found) > 0 || !expected {
		return found
	}
	slices.Reverse(order)
	tally := g.newTally()
	for _, i := range order[:g.count-1] {
		tally.add(i)
	}
	if x, fit := tally.judge(g.count-1, 0, false); fit.sums > 0 && fit.misses == 0 {
		return []total{x}
	}
	return nil
}

// totalsAlong returns the lines that total some before them in this order, and the rest.
func (g *ledger) totalsAlong(order []int) (totals []total, rest []int) {
	// Subtotals that run to the end bear each other out, though each may be weak.
	totals, rest = g.scan(order, true)
	bits := float64(sign / 2 * (len(totals) - 1))
	for _, x := range totals {
		bits += x.bits
	}
	closed := func() bool { return len(totals) > 0 && totals[len(totals)-1].line == order[len(order)-1] }
	if len(totals) < 2 || bits < suspicious || !closed() {
		totals, rest = g.scan(order, false)
	}
	// What follows the last total may be more of a summary, such as a maximum.
	for i := range totals {
		totals[i].certain = totals[i].certain && closed()
	}
	return totals, rest
}

// scan tries each line against those since the last total, and against all the data
// so far. If eager, it takes any named line whose numbers all add up.
func (g *ledger) scan(order []int, eager bool) (totals []total, rest []int) {
	tally, group := g.newTally(), 0
	for n, i := range order {
		announced := n > 0 && g.announced(i)
		starts := []int{group, 0}
		named := announced && g.caption(i) != "" // and so perhaps the total of only the latest
		for from := len(tally.lines) - 1; named && from > max(group, len(tally.lines)-mostTitles); from-- {
			starts = append(starts, from)
		}
		found := slices.ContainsFunc(starts, func(from int) bool {
			x, fit := tally.judge(i, from, announced)
			switch {
			case fit.sums == 0 && x.how == "sum":
				return false
			case announced && (fit.misses == 0 || x.how != "sum" || x.bits >= suspicious):
			case n == len(order)-1 && (from == group || from == 0) && (x.bits >= suspicious || announced && fit.misses <= fit.sums):
			case len(g.texts) > 0 && fit.misses == 0 && (eager || x.bits >= striking):
			default:
				return false
			}
			totals = append(totals, x)
			return true
		})
		if found {
			group = len(tally.lines)
		} else {
			tally.add(i)
		}
	}
	return totals, tally.lines
}

// A tally holds the running sums of the lines that are data.
type tally struct {
	*ledger
	lines []int
	sums  [][]float64 // for each measure, that of the first n lines
}

func (g *ledger) newTally() *tally {
	t := &tally{ledger: g, sums: make([][]float64, len(g.values))}
	for k := range t.sums {
		t.sums[k] = make([]float64, 1, g.count+1)
	}
	return t
}

func (t *tally) add(i int) {
	for k, sums := range t.sums {
		x := t.values[k][i]
		if math.IsNaN(x) {
			x = 0
		}
		t.sums[k] = append(sums, sums[len(t.lines)]+x)
	}
	t.lines = append(t.lines, i)
}

// A fit counts a line's numbers by how they relate to those of other lines.
type fit struct{ sums, exact, means, misses, near, blanks int }

// judge weighs whether line i totals the data from lines[from] on.
func (t *tally) judge(i, from int, announced bool) (total, fit) {
	var (
		terms = t.lines[from:]
		f     fit
		x     = total{line: i, how: "sum"}
		seen  []float64
	)
	// One term shows nothing, unless the line has a name that no firm has.
	if len(terms) == 0 || len(terms) == 1 && (!announced || len(words(t.caption(i))) < 2 && !hasWord(t.caption(i), subtotalWords)) {
		return x, f
	}
	tolerance := rounded
	if announced {
		tolerance = 1e-2
	}
	for k, values := range t.values {
		value, sum := values[i], t.sums[k][len(t.lines)]-t.sums[k][from]
		switch mean := sum / float64(len(terms)); {
		case math.IsNaN(value):
			f.blanks++
		case value == 0 && sum == 0:
		case math.Abs(value-sum) <= tolerance*math.Abs(value):
			if f.sums++; math.Abs(value-sum) <= 1e-9*math.Abs(value) {
				f.exact++
			}
			// Measures that are multiples of each other coincide together.
			if bits := surprise(value, sum, values, terms); bits > 0 && !slices.ContainsFunc(seen, func(b float64) bool { return math.Abs(b-bits) < 1e-6 }) {
				x.bits, seen = x.bits+bits, append(seen, bits)
			}
		case values[terms[0]] != value && (math.Abs(value-mean) <= 1e-2*math.Abs(value) || t.isWeightedMean(i, k, from)):
			f.means++
		default:
			if f.misses++; math.Abs(value-sum) <= math.Abs(value)/4 {
				f.near++
			}
		}
	}
	switch {
	case len(terms) == 1 && f.misses > 0:
		f.sums = 0
	case f.sums > 0:
		x.bits += agreement*float64(max(len(seen)-1, 0)+min(f.means, 1)) - sign*float64(f.misses)
		x.certain = announced && x.bits >= convincing
		x.bits += t.appearance(i, terms, f)
	case announced && f.means > 0 && hasWord(t.caption(i), meanWords):
		x.how = "mean"
	case f.means > 0 && f.misses == 0 && len(terms) == t.count-1:
		if bits := t.surpriseOfMeans(i, terms); bits >= striking {
			x.how, x.bits = "mean", bits
		}
	case announced && f.near > 0 && len(terms) > 2 && len(terms) == t.count-1 && isTotalWord(t.caption(i)):
		x.how = "sum, or nearly," // a row has changed since it was added up
	}
	return x, f
}

// isWeightedMean reports whether measure k of line i is the mean of the data from lines[from]
// on, weighted by another measure that the line sums, as a cost may be by capacity.
func (t *tally) isWeightedMean(i, k, from int) bool {
	for w, weights := range t.values {
		weight := t.sums[w][len(t.lines)] - t.sums[w][from]
		if weight == 0 || !(math.Abs(weights[i]-weight) <= rounded*weight) {
			continue
		}
		// Weights of both signs are none, and their sum would recur all down a long table.
		if slices.ContainsFunc(t.lines[from:], func(j int) bool { return weights[j] < 0 }) {
			continue
		}
		sum := 0.0
		for _, j := range t.lines[from:] {
			sum += weights[j] * t.values[k][j]
		}
		if value := t.values[k][i]; math.Abs(value-sum/weight) <= rounded*math.Abs(value) {
			return true
		}
	}
	return false
}

// surprise returns the bits in a value's being the sum of the terms. It is less for
// round numbers, which have few values to take, and more for many terms, since
// data is seldom much larger than all its neighbours.
func surprise(value, sum float64, values []float64, terms []int) float64 {
	size := math.Abs(value)
	grain, largest, count, opposed := size, 0.0, 0.0, false
	for _, j := range terms[max(len(terms)-mostTitles, 0):] {
		if x := math.Abs(values[j]); x > 0 {
			grain, largest, count = commonMeasure(grain, x, 1e-9*size), max(largest, x), count+1
			opposed = opposed || values[j]*value < 0
		}
	}
	if count < 2 {
		return 0
	}
	if opposed { // terms that cancel leave a sum no larger than a few of them
		count = min(count, max(math.Floor(2*size/largest), 2))
	}
	digits := math.Log2(size / max(grain, 4*math.Abs(value-sum)))
	if count == 2 {
		digits /= 2 // of any three numbers, one is often the sum of the others
	}
	orderings, _ := math.Lgamma(count + 1)
	return digits + orderings/math.Ln2
}

// surpriseOfMeans returns the bits in line i's lying so near the mean of all the terms.
func (t *tally) surpriseOfMeans(i int, terms []int) (bits float64) {
	for k, values := range t.values {
		mean, spread, grain := t.sums[k][len(terms)]/float64(len(terms)), 0.0, math.Abs(values[i])
		for _, j := range terms {
			spread += math.Abs(values[j]-mean) / float64(len(terms))
			grain = commonMeasure(grain, math.Abs(values[j]), 1e-9*math.Abs(mean))
		}
		if b := math.Log2(spread / max(grain, 4*math.Abs(values[i]-mean))); b > 0 {
			bits += b
		}
	}
	return bits
}

// commonMeasure is the greatest common divisor, down to a least one.
func commonMeasure(a, b, least float64) float64 {
	for b > least {
		a, b = b, math.Abs(math.Remainder(a, b))
	}
	return a
}

// appearance returns the bits in how line i looks beside its terms.
func (t *tally) appearance(i int, terms []int, f fit) (bits float64) {
	if f.misses > 0 {
		bits += sign / 2 // one may be a maximum, or weighted by what is not shown
	}
	if f.blanks > 0 {
		bits += sign
	}
	if i > terms[0] && t.belowGap(i) {
		bits += sign / 2
	}
	terms = terms[max(len(terms)-crosswise, 0):]
	filled := 0
	for _, k := range t.texts {
		others := make([]string, len(terms))
		for n, j := range terms {
			others[n] = t.cell(j, k)
		}
		name := t.cell(i, k)
		switch series, member := inSeries(name, others); {
		case member && distinct(append(others, name)):
			bits -= 2 * sign
		case name == "" && !slices.Contains(others, ""), series && !member:
			bits += sign
		case name != "":
			filled++
		}
	}
	switch {
	case filled == 1 && f.exact == f.sums+f.misses: // a caption of its own over nothing but sums
		bits += sign / 2
	case filled > 1: // it has an owner, say, as well as a name
		bits -= sign
	}
	return bits
}
