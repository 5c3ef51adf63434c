package formula

import (
	"math"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// bytesPerEntry is what a Jacobian takes while it is assembled.
const bytesPerEntry = 64

// An assembler lists the entries of a Jacobian, and the node for the slope at each.
type assembler struct {
	*graph
	in       inputs
	width    int           // the number of variables; the aggregates' columns follow
	limit    int           // on the entries
	height   int           // the rows so far
	first    map[*node]int // the first row of each aggregate
	supports map[*node]*node

	entries       int
	checked       float64   // the entries for which memory is known to suffice
	rows, columns [][]int32 // for each slope
	slopes        []slope   // each is for the next len(places) entries
}

// A slope gives some entries of a Jacobian, by their places in a node's table.
type slope struct {
	*node
	places []int32
}

func newAssembler(g *graph, in inputs, width, limit int) *assembler {
	return &assembler{graph: g, in: in, width: width, limit: limit, first: map[*node]int{}, supports: map[*node]*node{}}
}

// reserve refuses a Jacobian that has no room for count more entries.
func (a *assembler) reserve(count float64) {
	total := count + float64(a.entries)
	if max(total, float64(a.height)) > float64(a.limit) {
		fail(nowhere, "the formulas' derivatives have more terms than the limit of %d", a.limit)
	}
	if total <= a.checked {
		return
	}
	a.checked = 1.25 * total
	if err := memory.Check("differentiating the formulas", bytesPerEntry*a.checked); err != nil {
		fail(nowhere, "%v", err)
	}
}

func (a *assembler) extend(d domain, axis *node, r ranges) domain {
	a.reserve(float64(d.count(r)))
	return d.extend(axis, r)
}

// addRows adds a row for each value of an expression.
func (a *assembler) addRows(e Expr) {
	a.reserve(float64(e.Size()))
	a.differentiate(newDomain(a.height, e.axes), e.node, a.number(1))
	a.height += e.Size()
}

// addAggregate adds a row for each value of n, which is a variable from then on.
func (a *assembler) addAggregate(n *node) {
	a.reserve(entries(n.axes))
	d := newDomain(a.height, n.axes)
	if running(n) {
		a.runningTotal(d, n)
	} else {
		a.differentiate(d, n, a.number(1))
	}
	a.first[n], a.height = a.height, a.height+len(d.rows)
}

// rowsOf returns the row of an aggregate at each point of a domain.
func (a *assembler) rowsOf(n *node, first int, d domain) []int32 {
	rows := d.places(n.axes)
	backward := running(n) && cumulative(n) < 0 // each row must follow the one that it reads
	for k, place := range rows {
		if backward {
			place = int32(n.axes[0].extent-1) - place
		}
		rows[k] = int32(first) + place
	}
	return rows
}

// differentiate adds seed times the derivative of root to the domain's rows.
func (a *assembler) differentiate(d domain, root, seed *node) {
	enter := func(n *node) bool {
		_, aggregate := a.first[n]
		return !aggregate && n.transmits(a.in)
	}
	a.backpropagate(root, seed, a.in, enter, func(n, adjoint *node) {
		first, aggregate := a.first[n]
		if !aggregate && n.op != opSum && (n.op != opLoad || n.array.reads != a.in) {
			return // a step
		}
		switch d := a.where(a.support(adjoint), d); {
		case len(d.rows) == 0:
		case aggregate:
			a.record(d, a.rowsOf(n, a.width+first, d), adjoint)
		case n.op == opSum:
			a.sum(d, n, adjoint)
		default:
			a.variable(d, n, adjoint)
		}
	})
}

// record adds an entry for each point of the domain.
func (a *assembler) record(d domain, columns []int32, n *node) {
	a.reserve(float64(len(columns)))
	n, places := a.tabulate(n, d)
	a.entries += len(columns)
	a.rows, a.columns, a.slopes = append(a.rows, d.rows), append(a.columns, columns), append(a.slopes, slope{n, places})
}

// variable adds the entries for a load. An index that changes from point to point,
// with the round or with which entry is greatest, gets all that it might reach.
func (a *assembler) variable(d domain, n, adjoint *node) {
	index := [2]*node{n.args[0], n.args[1]}
	for k, extent := range [...]int{n.array.rows, n.array.columns} {
		if !index[k].constant() {
			axis := a.axis(math.MaxInt-1+k, extent)
			adjoint, index[k] = a.mask(a.apply(opEqual, axis, index[k]), adjoint), axis
			if extent > 1 {
				d = a.extend(d, axis, allOf(axis))
			}
		}
	}
	columns, size := a.indices(a.add(a.scale(float64(n.array.columns), index[0]), index[1]), d), n.array.rows*n.array.columns
	for k, column := range columns {
		columns[k] = int32(n.array.offset + clamp(int(column), size))
	}
	a.record(d, columns, adjoint)
}

// sum adds the entries for each term of a sum.
func (a *assembler) sum(d domain, n, adjoint *node) {
	axis := n.args[1]
	if n.fixedRange() {
		d = a.extend(d, axis, a.rangesOf(n, d))
	} else {
		d, adjoint = a.extend(d, axis, allOf(axis)), a.within(axis, n.args[2], n.args[3], adjoint)
	}
	a.differentiate(d, n.args[0], adjoint)
}

func (a *assembler) rangesOf(sum *node, d domain) ranges {
	first, last, ends := a.sample(sum.args[2], d), a.sample(sum.args[3], d), sum.args[1].extent+1
	return func(k int) (int, int) { return clamp(int(first[k]), ends), clamp(int(last[k])+1, ends) }
}

// runningTotal writes each entry of a sum as the one before it plus the new terms,
// wherever its range contains that one's.
func (a *assembler) runningTotal(d domain, n *node) {
	d.rows = a.rowsOf(n, a.height, d)
	full, direction := a.rangesOf(n, d), cumulative(n)
	var chained []int32
	added := make([][2]int, len(d.rows))
	for k := range added {
		lo, hi := full(k)
		if before := k - direction; before >= 0 && before < len(added) {
			switch from, to := full(before); {
			case from >= to:
			case lo == from && to <= hi:
				lo, chained = to, append(chained, int32(k))
			case hi == to && lo <= from:
				hi, chained = from, append(chained, int32(k))
			}
		}
		added[k] = [2]int{lo, hi}
	}
	links := d.pick(chained)
	columns := make([]int32, len(chained))
	for k, row := range links.rows {
		columns[k] = int32(a.width) + row - 1
	}
	a.record(links, columns, a.number(1))
	a.differentiate(a.extend(d, n.args[1], func(k int) (int, int) { return added[k][0], added[k][1] }), n.args[0], a.number(1))
}

// support returns a constant node that is zero only where n is zero at every point.
func (a *assembler) support(n *node) *node {
	if n.constant() {
		return n
	}
	if _, ok := a.supports[n]; !ok {
		s := a.number(1)
		switch n.op {
		case opMul, opMask:
			s = a.both(a.support(n.args[0]), a.support(n.args[1]))
		case opDiv:
			s = a.support(n.args[0])
		case opAdd, opSub:
			s = a.either(a.support(n.args[0]), a.support(n.args[1]))
		}
		a.supports[n] = s
	}
	return a.supports[n]
}

func nonzero(n *node) bool { return n.bounds.low > 0 || n.bounds.high < 0 }

func (a *assembler) both(x, y *node) *node {
	switch {
	case nonzero(x):
		return y
	case nonzero(y):
		return x
	}
	return a.mask(x, y)
}

func (a *assembler) either(x, y *node) *node {
	if nonzero(x) || nonzero(y) {
		return a.number(1)
	}
	return a.add(a.call(opAbs, x), a.call(opAbs, y))
}
