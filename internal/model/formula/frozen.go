package formula

import (
	"math"
	"slices"
)

// A Row is one action of a family.
type Row struct{ Family, Index int }

// playerRows returns the rows of each player: one, or all those of an owner.
func (s *Scope) playerRows() [][]Row {
	var players [][]Row
	places := map[float64]int{}
	for f, a := range s.families {
		for i := range a.rows {
			if a.owners != nil {
				if k, ok := places[a.owners.values[i]]; ok {
					players[k] = append(players[k], Row{f, i})
					continue
				}
				places[a.owners.values[i]] = len(players)
			}
			players = append(players, []Row{{f, i}})
		}
	}
	return players
}

// Frozen is a game in which all stand still at one point, but for one player at a time.
// It serves one goroutine, and the point must not change while it is in use.
type Frozen struct {
	payoffs []Expr
	maxima  map[*node]maximum
	at      Point
	axes    []binding
	totals  map[entryOf]float64 // the values of sums and other large terms
	ties    map[*node][]*array  // see [Frozen.tiesOf]
	met     meetings
	sums    map[*node]map[*array][]signed // see [Frozen.writtenSum]

	// For the player in hand.
	payoff *Payoff
	own    map[*array]map[int]int // the first step of each of its rows
	done   map[entryOf]operand
	failed bool
}

type binding struct {
	axis  *node
	value int
}

// An entryOf is one of a node's values, by its place in a table over the node's axes.
type entryOf struct {
	node  *node
	place int
}

// An operand is a step of the payoff in hand, or else a constant.
type operand struct {
	step  int // or none
	value float64
}

func constant(x float64) operand { return operand{none, x} }

// Freeze returns the game at a point. The model must have payoffs.
func (m *Model) Freeze(at Point) *Frozen {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	payoffs, _ := m.Payoffs.exprs()
	roots := make([]*node, len(payoffs))
	for f, e := range payoffs {
		roots[f] = e.node
	}
	return newFrozen(payoffs, m.scope.maximaOf(roots...), at)
}

func newFrozen(payoffs []Expr, maxima map[*node]maximum, at Point) *Frozen {
	return &Frozen{
		payoffs: payoffs, maxima: maxima, at: at,
		totals: map[entryOf]float64{}, ties: map[*node][]*array{}, met: meetings{}, sums: map[*node]map[*array][]signed{},
		own: map[*array]map[int]int{}, done: map[entryOf]operand{},
	}
}

// Payoff returns the sum of some rows' payoffs, as a function of their actions laid end
// to end. It returns nil if the formulas cannot be written so.
func (f *Frozen) Payoff(rows []Row) *Payoff {
	f.payoff, f.failed = new(Payoff), false
	clear(f.own)
	clear(f.done)
	for _, row := range rows {
		a := f.payoffs[row.Family].family
		if f.own[a] == nil {
			f.own[a] = map[int]int{}
		}
		f.own[a][row.Index] = f.payoff.size
		for range a.columns {
			f.push(scalarStep{op: opLoad}, 0)
		}
		f.payoff.size += a.columns
	}
	sum := constant(0)
	for _, row := range rows {
		e := f.payoffs[row.Family]
		f.axes = append(f.axes[:0], binding{e.axes[0], row.Index})
		sum = f.apply(opAdd, sum, f.live(e.node))
	}
	if f.payoff.result = f.stepOf(sum); f.failed {
		return nil
	}
	return f.payoff
}

func (f *Frozen) push(s scalarStep, value float64) int {
	f.payoff.steps, f.payoff.values = append(f.payoff.steps, s), append(f.payoff.values, value)
	return len(f.payoff.steps) - 1
}

func (f *Frozen) stepOf(x operand) int {
	if x.step == none {
		return f.push(scalarStep{op: opNumber}, x.value)
	}
	return x.step
}

func (f *Frozen) apply(o op, a, b operand) operand {
	switch {
	case a.step == none && b.step == none:
		return constant(o.apply(a.value, b.value))
	case o == opAdd && a == constant(0):
		return b
	case (o == opAdd || o == opSub) && b == constant(0):
		return a
	case o == opMod: // as a step, whose jumps intervals can see
		quotient := f.apply(opDiv, a, b)
		return f.apply(opSub, a, f.apply(opMul, b, f.apply(opFloor, quotient, quotient)))
	}
	return operand{step: f.push(scalarStep{o, f.stepOf(a), f.stepOf(b)}, 0)}
}

func (f *Frozen) valueOf(axis *node) int {
	for _, b := range slices.Backward(f.axes) {
		if b.axis == axis {
			return b.value
		}
	}
	panic("formula: an axis is unbound")
}

func (f *Frozen) entryOf(n *node) entryOf {
	e := entryOf{node: n}
	for _, axis := range n.axes {
		e.place = e.place*axis.extent + f.valueOf(axis)
	}
	return e
}

// over calls visit with the axis of a reduction at each of its places.
func (f *Frozen) over(n *node, visit func(place int)) {
	lo, hi := f.span(n)
	f.axes = append(f.axes, binding{axis: n.args[1]})
	for place := lo; place < hi; place++ {
		f.axes[len(f.axes)-1].value = place
		visit(place)
	}
	f.axes = f.axes[:len(f.axes)-1]
}

// span returns the places lo to hi − 1 that a reduction covers.
func (f *Frozen) span(n *node) (lo, hi int) {
	ends := n.args[1].extent + 1
	return clamp(int(f.still(n.args[2])), ends), clamp(int(f.still(n.args[3]))+1, ends)
}

// indexOf returns the place in its array that a load reads.
func (f *Frozen) indexOf(n *node) int {
	return clamp(int(f.still(n.args[0]))*n.array.columns+int(f.still(n.args[1])), n.array.rows*n.array.columns)
}

// still returns a node's value while all stand still.
func (f *Frozen) still(n *node) float64 {
	if !n.reduces() && n.size < largeTerm {
		return f.compute(n)
	}
	entry := f.entryOf(n)
	value, ok := f.totals[entry]
	if !ok {
		value = f.compute(n)
		f.totals[entry] = value
	}
	return value
}

func (f *Frozen) compute(n *node) (value float64) {
	switch n.op {
	case opNumber:
		return n.number()
	case opAxis:
		return float64(f.valueOf(n))
	case opRound:
		return float64(f.at.Round)
	case opLoad:
		if n.array.values != nil {
			return n.array.values[f.indexOf(n)]
		}
		return f.at.vector(n.array.reads)[n.array.offset+f.indexOf(n)]
	case opSum:
		f.over(n, func(int) { value += f.still(n.args[0]) })
		return value
	case opArgmax:
		most := math.Inf(-1)
		f.over(n, func(place int) {
			if x := f.still(n.args[0]); x > most || math.IsNaN(x) {
				value, most = float64(place), x
			}
		})
		return value
	}
	a := f.still(n.args[0])
	if n.args[1] == nil || n.args[1] == n.args[0] || n.op == opMask && a == 0 {
		return n.op.apply(a, a)
	}
	return n.op.apply(a, f.still(n.args[1]))
}

// live returns a node as a function of the player's own action.
func (f *Frozen) live(n *node) operand {
	if !readsActions(n) {
		return constant(f.still(n))
	}
	entry := f.entryOf(n)
	x, ok := f.done[entry]
	if !ok {
		x = f.write(n)
		f.done[entry] = x
	}
	return x
}

func (f *Frozen) write(n *node) operand {
	if m, ok := f.maxima[n]; ok {
		return f.apply(opMul, constant(m.factor), f.fold(opMax, m.argmax, math.Inf(-1)))
	}
	switch n.op {
	case opArgmax:
		f.failed = true
		return constant(0)
	case opSum:
		return f.sum(n)
	case opLoad:
		f.failed = f.failed || readsActions(n.args[0]) || readsActions(n.args[1])
		index := f.indexOf(n)
		if first, ok := f.own[n.array][index/n.array.columns]; ok {
			return operand{step: first + index%n.array.columns}
		}
		return constant(f.still(n))
	}
	if f.met.common(n) && additive(n) {
		if f.sums[n] == nil {
			f.sums[n] = termsByFamily(n)
		}
		if len(f.sums[n]) > shortSum {
			return f.writtenSum(n)
		}
	}
	a := f.live(n.args[0])
	switch {
	case n.args[1] == nil:
		return f.apply(n.op, a, a)
	case n.op != opMask:
		return f.apply(n.op, a, f.live(n.args[1]))
	case a == constant(0):
		return a
	}
	f.failed = f.failed || a.step != none
	return f.live(n.args[1])
}

// fold joins all the terms of a reduction, with its constants as one.
func (f *Frozen) fold(o op, n *node, identity float64) operand {
	fixed, moving := constant(identity), constant(identity)
	f.over(n, func(int) {
		switch x := f.live(n.args[0]); {
		case x.step == none:
			fixed = f.apply(o, fixed, x)
		case moving.step == none:
			moving = x
		default:
			moving = f.apply(o, moving, x)
		}
	})
	return f.apply(o, moving, fixed)
}

// sum writes a long sum over players as its total, with the player's own terms replaced.
func (f *Frozen) sum(n *node) operand {
	lo, hi := f.span(n)
	if hi-lo <= shortSum || f.tiesOf(n) == nil {
		return f.fold(opAdd, n, 0)
	}
	var places []int
	for _, a := range f.tiesOf(n) {
		for row := range f.own[a] {
			if lo <= row && row < hi {
				places = append(places, row)
			}
		}
	}
	slices.Sort(places)
	rest, sum := f.still(n), constant(0)
	for _, place := range slices.Compact(places) {
		f.axes = append(f.axes, binding{n.args[1], place})
		rest, sum = rest-f.still(n.args[0]), f.apply(opAdd, sum, f.live(n.args[0]))
		f.axes = f.axes[:len(f.axes)-1]
	}
	return f.apply(opAdd, sum, constant(rest))
}

// tiesOf returns the families that a sum reads, if each term reads only the row that has
// its own number. Otherwise it returns nil.
func (f *Frozen) tiesOf(sum *node) []*array {
	families, ok := f.ties[sum]
	if ok {
		return families
	}
	for _, n := range reachable(readsActions, sum.args[0]) {
		if n.op == opLoad && n.array.reads == readsAction {
			if n.args[0] != sum.args[1] {
				families = nil
				break
			}
			families = append(families, n.array)
		}
	}
	f.ties[sum] = families
	return families
}

// A signed term is added or subtracted.
type signed struct {
	*node
	sign float64
}

// writtenSum is [Frozen.sum] for a total that is written out term by term.
func (f *Frozen) writtenSum(n *node) operand {
	var terms []signed
	for a := range f.own {
		terms = append(terms, f.sums[n][a]...)
	}
	slices.SortFunc(terms, func(a, b signed) int { return a.id - b.id })
	rest, sum := f.still(n), constant(0)
	for _, t := range slices.Compact(terms) {
		rest, sum = rest-t.sign*f.still(t.node), f.apply(opAdd, sum, f.apply(opMul, constant(t.sign), f.live(t.node)))
	}
	return f.apply(opAdd, sum, constant(rest))
}

func additive(n *node) bool { return n.op == opAdd || n.op == opSub }

// termsByFamily lists the terms of some additions and subtractions under each family that they read.
func termsByFamily(root *node) map[*array][]signed {
	terms, signs := map[*array][]signed{}, map[*node]float64{root: 1}
	for _, n := range reachable(additive, root) {
		if additive(n) {
			signs[n.args[0]] += signs[n]
			signs[n.args[1]] += n.op.apply(0, signs[n])
			continue
		}
		for _, a := range familiesOf(n) {
			terms[a] = append(terms[a], signed{n, signs[n]})
		}
	}
	return terms
}
