package formula

import "slices"

// A stage is a nest of loops. One loop, the lane, is done by vector code, a tile
// at a time. Scalar code runs before it, once for each iteration of the other loops.
type stage struct {
	loops []loop // the result's axes, then the reduction's; loop k counts in scalar k
	lane  int

	initial     []float64 // the scalars, with the formula's numbers in place
	scalar      []instruction
	vector      []instruction // instruction k gives vector k; the last gives the body
	result      int           // the scalar that is the body, if there are no loops
	buffers     int
	reduction   op  // opSum, opArgmax, or 0
	first, last int // the scalars that bound the reduction
	cumulative  int
	size, table int // of the result
	ownOffset   int // where an output's family starts in the profile
	work        float64
}

type loop struct{ extent, stride int } // the stride is the result's

// An instruction computes one scalar or vector from earlier ones.
type instruction struct {
	op      op
	dst     int // a scalar, or a vector's buffer
	a, b, c int
	exact   bool // a constant may be an index, so it must not come from an approximate kernel
	source  *source
}

// A source is the table that a load reads. Its index is offset, plus each step's
// scalar times its stride, plus stride times the lane, plus the gather vector.
type source struct {
	table          int // or ownBlock
	offset, stride int
	steps          []step
	gather         int // or none
}

type step struct{ scalar, stride int }

const (
	ownBlock = -1
	none     = -1
)

// An emitter writes the instructions of one stage.
type emitter struct {
	*stage
	compiler *compiler
	plan     plan
	axes     []*node // of the loops
	open     int     // how many of those are not numbers
	scalars  map[*node]int
	vectors  map[*node]int
}

func newEmitter(comp *compiler, p plan, axes []*node, lane int) *emitter {
	c := &emitter{
		stage:    &stage{loops: make([]loop, len(axes)), lane: lane, initial: make([]float64, len(axes)), size: 1},
		compiler: comp, plan: p, axes: axes, scalars: map[*node]int{}, vectors: map[*node]int{},
	}
	for k, axis := range slices.Backward(axes) {
		c.loops[k].extent = max(axis.extent, 1)
		if k < len(p.axes) {
			c.loops[k].stride, c.size = c.size, c.size*c.loops[k].extent
		}
		if axis.op == opAxis {
			c.scalars[axis], c.open = k, c.open+1
		}
	}
	if p.own != nil {
		c.ownOffset = p.own.offset
	}
	if r := p.reduction; r != nil {
		c.reduction, c.cumulative = r.op, cumulative(r)
		c.first, c.last = c.scalarOf(r.args[2]), c.scalarOf(r.args[3])
	}
	if c.open == 0 {
		c.result = c.scalarOf(p.body)
	} else {
		c.vectorOf(p.body)
		c.allocate()
	}
	return c
}

// cost estimates the nanoseconds for each computation of the body.
func (c *emitter) cost() float64 {
	const dispatch, contiguous, strided = 8, 0.15, 1
	if c.lane < 0 {
		return 0
	}
	lane := c.loops[c.lane]
	cost := dispatch * float64(len(c.scalar)+len(c.vector)+2) / float64(min(lane.extent, tile))
	for _, in := range c.vector {
		if cost += contiguous; in.op == opLoad && !in.source.contiguous() {
			cost += strided
		}
	}
	return cost + when(lane.stride > 1, strided)
}

func (s *source) contiguous() bool { return s.stride == 1 && s.gather == none }

// varies reports whether n differs from lane to lane.
func (c *emitter) varies(n *node) bool { return c.lane >= 0 && n.has(c.axes[c.lane]) }

// hoisted reports whether n is read from a table, and not computed in this stage.
func (c *emitter) hoisted(n *node) bool {
	switch {
	case n.op < opLoad, n == c.plan.body && c.plan.reduction == nil && c.plan.own == nil && !n.reduces():
		return false
	case n.op == opLoad:
		// While a block takes its gradient, other blocks already overwrite their actions.
		return c.plan.own != nil && n.array.reads == readsAction && !c.local(n)
	}
	return n.reduces() || c.compiler.common[n] || precomputable(n) || len(n.axes) < c.open && (!n.constant() || len(n.axes) <= 1)
}

// local reports whether a load is of the player's own action, in an output.
func (c *emitter) local(n *node) bool { return n.array == c.plan.own && n.args[0] == c.axes[0] }

// sourceOf returns where to read n, or nil if it is to be computed.
func (c *emitter) sourceOf(n *node) *source {
	g := c.compiler.graph
	s := &source{gather: none}
	var index *node
	switch {
	case picks(n):
		s.table = c.compiler.store(n.args[0])
		index = g.substitute(g.position(n.args[0].axes), n.args[1], n.args[2])
	case c.hoisted(n):
		s.table, index = c.compiler.store(n), g.position(n.axes)
	case n.op == opLoad:
		if s.table = ownBlock; !c.local(n) {
			s.table = c.compiler.tableOf(n.array)
		}
		index = g.add(g.scale(float64(n.array.columns), n.args[0]), n.args[1])
	default:
		return nil
	}
	for k, axis := range c.axes {
		if !index.has(axis) {
			continue
		}
		var slope float64
		if slope, index = g.linear(index, axis); k == c.lane {
			s.stride = int(slope)
		} else {
			s.steps = append(s.steps, step{k, int(slope)})
		}
	}
	switch {
	case index.op == opNumber:
		s.offset = int(index.number())
	case c.varies(index):
		s.gather = c.vectorOf(index)
	default:
		s.steps = append(s.steps, step{c.scalarOf(index), 1})
	}
	return s
}

// scalarOf returns the scalar that holds n, which does not vary along the lane.
func (c *emitter) scalarOf(n *node) int {
	if k, ok := c.scalars[n]; ok {
		return k
	}
	in := instruction{op: n.op}
	if in.source = c.sourceOf(n); in.source != nil {
		in.op = opLoad
	} else if n.op >= opAdd {
		in.a = c.scalarOf(n.args[0])
		if in.b = in.a; n.args[1] != nil {
			in.b = c.scalarOf(n.args[1])
		}
	}
	in.dst = len(c.initial)
	c.initial, c.scalars[n] = append(c.initial, n.number()), in.dst
	if n.op != opNumber {
		c.scalar = append(c.scalar, in)
	}
	return in.dst
}

// vectorOf returns the vector that holds n.
func (c *emitter) vectorOf(n *node) int {
	if k, ok := c.vectors[n]; ok {
		return k
	}
	in := instruction{op: n.op, exact: n.constant()}
	if !c.varies(n) {
		in.op, in.a = opBroadcast, c.scalarOf(n)
	} else if in.source = c.sourceOf(n); in.source != nil {
		in.op = opLoad
	} else if x, slope, shift := c.affine(n); x != nil {
		in.op, in.a, in.b, in.c = opAffine, c.vectorOf(x), c.scalarOf(slope), c.scalarOf(shift)
	} else if n.op != opAxis {
		in.a = c.vectorOf(n.args[0])
		if in.b = in.a; n.args[1] != nil {
			in.b = c.vectorOf(n.args[1])
		}
	}
	c.vector, c.vectors[n] = append(c.vector, in), len(c.vector)
	return len(c.vector) - 1
}

// affine writes n as x·slope + shift, where only x varies along the lane, or
// returns nil.
func (c *emitter) affine(n *node) (x, slope, shift *node) {
	if n.op != opAdd && n.op != opSub && n.op != opMul || c.varies(n.args[0]) == c.varies(n.args[1]) {
		return nil, nil, nil
	}
	g := c.compiler.graph
	x, fixed, signs := n.args[0], n.args[1], [...]float64{1, n.op.apply(0, 1)}
	if c.varies(fixed) {
		x, fixed, signs = fixed, x, [...]float64{signs[1], 1}
	}
	if n.op == opMul {
		return x, fixed, g.number(0)
	}
	slope, shift = g.number(signs[0]), g.scale(signs[1], fixed)
	if x.op == opMul && !c.hoisted(x) {
		if inner, scale, _ := c.affine(x); inner != nil {
			return inner, g.mul(slope, scale), shift
		}
	}
	return x, slope, shift
}

// allocate gives each vector a buffer that no vector still needed has, so that
// even a long formula works in the nearest cache.
func (c *emitter) allocate() {
	lastUse := make([]int, len(c.vector))
	for k, in := range c.vector {
		for _, operand := range in.operands() {
			lastUse[operand] = k
		}
	}
	var free []int
	for k := range c.vector {
		if len(free) == 0 {
			free, c.buffers = append(free, c.buffers), c.buffers+1
		}
		c.vector[k].dst, free = free[len(free)-1], free[:len(free)-1]
		for _, operand := range slices.Compact(c.vector[k].operands()) {
			if lastUse[operand] == k {
				free = append(free, c.vector[operand].dst)
			}
		}
	}
}

// operands returns the vectors that a vector instruction reads.
func (in *instruction) operands() []int {
	switch {
	case in.op == opLoad && in.source.gather != none:
		return []int{in.source.gather}
	case in.op == opAffine:
		return []int{in.a}
	case in.op < opAdd || in.op == opBroadcast:
		return nil
	}
	return []int{in.a, in.b}
}
