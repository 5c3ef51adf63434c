package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// Totals says what to do with a row or a column that seems to total the others. By
// default it is left out if that is beyond doubt, and is otherwise an error.
type Totals string

// The choices besides the default.
const (
	SkipTotals Totals = "skip"
	KeepTotals Totals = "keep" // as data
)

// crosswise is how many of a line's cells are looked at.
const crosswise = 32

// withoutTotalRows returns the rows that are not totals, or all of them and an error.
func (t *Table) withoutTotalRows(rows []int32, labels, width int, mayDrop bool) ([]int32, error) {
	totals, err := t.findTotals(lines{
		count: len(rows), width: min(width, crosswise), labels: labels,
		cell:     func(i, k int) string { return t.at(int(rows[i]), k) },
		belowGap: func(i int) bool { return t.belowGap(int(rows[i])) },
	})
	if len(totals) == 0 || err != nil {
		return rows, err
	}
	if doubt, ok := t.doubtful(totals, mayDrop); ok {
		r := int(rows[doubt.line])
		return rows, t.errorf(r, "", "%w", doubt.errorIn("row", t.lead(r)))
	}
	kept := slices.Clone(rows)
	for _, total := range totals {
		kept[total.line] = -1
	}
	return slices.DeleteFunc(kept, func(r int32) bool { return r < 0 }), nil
}

// dropTotalColumns gives the columns that are totals the role of being ignored.
func (b *block) dropTotalColumns(mayDrop bool) error {
	t, width := b.table, max(b.width(), b.count())
	sample := b.rows[:min(len(b.rows), crosswise)]
	columns := b.columns(width)
	l := lines{count: width, width: len(sample), belowGap: func(int) bool { return false }}
	if b.header >= 0 {
		l.width, l.labels = l.width+1, 1
	}
	l.cell = func(i, k int) string {
		if k < l.labels {
			return b.heading(columns[i])
		}
		return t.at(int(sample[k-l.labels]), columns[i])
	}
	totals, err := t.findTotals(l)
	if doubt, ok := t.doubtful(totals, mayDrop); ok {
		return fmt.Errorf("%s, column %s: %w", t.name, t.columnName(columns[doubt.line]), doubt.errorIn("column", l.cell(doubt.line, 0)))
	}
	for _, total := range totals {
		for len(b.roles) <= columns[total.line] {
			b.roles = append(b.roles, numbers)
		}
		b.roles[columns[total.line]] = ignored
	}
	return err
}

// doubtful returns a total that may not be left out unasked.
func (t *Table) doubtful(totals []total, mayDrop bool) (total, bool) {
	i := slices.IndexFunc(totals, func(x total) bool { return !mayDrop || !x.certain })
	if i < 0 || t.totals == SkipTotals {
		return total{}, false
	}
	return totals[i], true
}

func (x total) errorIn(kind, label string) error {
	return fmt.Errorf("%.40q looks like a %s of totals, since it is the %s of others; remove it, or write {file: …, totals: skip} to leave it out or {file: …, totals: keep} if it is data",
		label, kind, x.how)
}

// lines are a table's rows, or its columns. The first cells of each are labels.
type lines struct {
	count, width, labels int
	cell                 func(i, k int) string
	belowGap             func(i int) bool
}

// findTotals returns the lines that seem to total those before or after them.
func (t *Table) findTotals(l lines) ([]total, error) {
	if t.totals == KeepTotals || l.count < 3 {
		return nil, nil
	}
	// Of a long table, look at all only if its start or its ends give cause.
	const head = 256
	if l.count > head && l.count*l.width > 16*head {
		start := l
		start.count = head
		if g := t.newLedger(start); !g.standsOut(t, l) && g.totals(false) == nil {
			return nil, nil
		}
		if err := memory.Check("reading "+t.name, 32*float64(l.count*l.width)); err != nil {
			return nil, err
		}
	}
	return t.newLedger(l).totals(t.totals == SkipTotals), nil
}

// A ledger holds lines as numbers, with NaN for any other cell.
type ledger struct {
	lines
	measures []int       // the positions in a line that hold numbers
	values   [][]float64 // for each measure, by line
	texts    []int       // the positions at which lines are named
}

func (t *Table) newLedger(l lines) *ledger {
	g := &ledger{lines: l}
	for k := range l.width {
		var numbers, filled, captions int
		sample := min(l.count, crosswise)
		for i := range sample {
			if cell := l.cell(i, k); cell != "" {
				if filled++; k >= l.labels && isNumber(cell) {
					numbers++
				} else if isTotalWord(cell) {
					captions++
				}
			}
		}
		switch {
		case 2*filled <= sample, 3*captions > 2*sample: // notes, or a setting that is often "all"
		case 2*numbers <= filled:
			g.texts = append(g.texts, k)
		default:
			values := make([]float64, l.count)
			for i := range values {
				var ok bool
				if values[i], ok = t.estimate(l.cell(i, k)); !ok {
					values[i] = math.NaN()
				}
			}
			g.measures, g.values = append(g.measures, k), append(g.values, values)
		}
	}
	return g
}

// standsOut reports whether the first or last of all the lines, of which g has the
// start, is unlike the rest in its label or its size.
func (g *ledger) standsOut(t *Table, all lines) bool {
	last := all.count - 1
	for _, k := range g.measures {
		largest := 0.0
		for j := range crosswise {
			x, _ := t.estimate(all.cell(last-1-j*(last-2)/crosswise, k))
			largest = max(largest, math.Abs(x))
		}
		for _, i := range [...]int{0, last} {
			if x, ok := t.estimate(all.cell(i, k)); !ok || math.Abs(x) > 3*largest {
				return true
			}
		}
	}
	return g.announced(0) || g.announced(last)
}

// Words never make a total. They only tell one from a coincidence, where numbers
// are as few and as round as 10, 20, 30.
const (
	totalWords = " total totals tot both combined totale totaal totalt totaux totali subtotal subtotale subtotaal sum sums summe summa somme somma soma suma " +
		"gesamt insgesamt gesamtsumme gesamtergebnis zwischensumme all overall razem celkem yhteensä összesen toplam " +
		"σ σύνολο итого итог всего сумма разом 合計 合计 总计 總計 総計 小計 小计 計 합계 소계 총계 المجموع "
	subtotalWords = " subtotal subtotale subtotaal zwischensumme 小計 小计 소계 "
	meanWords     = " average avg mean mittelwert durchschnitt moyenne media promedio среднее 平均 "
)

func isTotalWord(label string) bool {
	return hasWord(label, totalWords) || hasWord(label, meanWords) || strings.Contains(label, "∑")
}

// caption returns the text of line i, wherever in the line it stands.
func (g *ledger) caption(i int) string {
	var text []string
	for k := range g.width {
		if cell := g.cell(i, k); cell != "" && (k == 0 && !isNumber(cell) || slices.Contains(g.texts, k)) {
			text = append(text, cell)
		}
	}
	return strings.Join(text, " ")
}

// announced reports whether line i calls itself a total, or has no name though others do.
func (g *ledger) announced(i int) bool {
	caption := g.caption(i)
	return caption == "" && len(g.texts) > 0 || isTotalWord(caption)
}
