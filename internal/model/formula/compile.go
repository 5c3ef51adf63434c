package formula

import (
	"slices"
	"sync"

	"github.com/tatonne/tatonne/internal/system/memory"
)

const (
	// maxWork is the most terms of one sum, over all players, that a round may take.
	maxWork = 1e11
	// maxTable is the most entries that are stored for a constant of several
	// axes. Larger ones are computed as they are needed.
	maxTable = 1 << 22
)

// A Program computes some expressions. It never changes, and is safe for
// concurrent use; a [Machine] holds the state of one use.
type Program struct {
	tables  []table
	shared  []*stage // each fills a table, and comes after those that it reads
	outputs []*stage
	frame   frameSize

	machines sync.Pool // for Run
}

// A table is a constant, a part of the point, or the result of a shared stage.
type table struct {
	values       []float64
	vector       inputs // the one of the point's in which it lies, or 0
	offset, size int
}

// A compiler builds a program.
type compiler struct {
	*graph
	*Program
	arrays map[*array]int // the table of each
	stored map[*node]int  // likewise
	common map[*node]bool // the large terms that several results share
	bytes  float64        // that a machine will need
}

func (g *graph) newCompiler() *compiler {
	return &compiler{graph: g, Program: new(Program), arrays: map[*array]int{}, stored: map[*node]int{}}
}

// findCommon notes the large terms that several of the roots share, so that each is
// computed once.
func (c *compiler) findCommon(roots []*node) {
	c.common = map[*node]bool{}
	const several = -1
	reader := map[*node]int{} // the root that reads each
	var visit func(n *node, root int, whole bool)
	visit = func(n *node, root int, whole bool) {
		if n == nil || !readsActions(n) || n.op == opLoad {
			return
		}
		switch earlier, seen := reader[n]; {
		case !seen:
			reader[n] = root
		case earlier == root || earlier == several:
			return
		default:
			reader[n] = several
			// A stage computes its whole result from the operands, even if that is common.
			if c.common[n] = n.size == largeTerm && len(n.axes) <= 1; c.common[n] && !whole {
				return
			}
		}
		for _, arg := range n.args {
			visit(arg, root, false)
		}
	}
	for k, root := range roots {
		visit(root, k, true)
	}
}

func nodesOf(exprs []Expr) []*node {
	nodes := make([]*node, len(exprs))
	for k, e := range exprs {
		nodes[k] = e.node
	}
	return nodes
}

// Compile returns a program with an output for each expression.
func (s *Scope) Compile(exprs ...Expr) (_ *Program, err error) {
	defer catch(&err, "")
	c := s.newCompiler()
	c.findCommon(nodesOf(exprs))
	for _, e := range exprs {
		c.outputs = append(c.outputs, c.stage(plan{body: e.node, axes: e.axes, own: e.family}))
	}
	return c.Program, nil
}

func precomputable(n *node) bool {
	return n.constant() && (len(n.axes) <= 1 || entries(n.axes) <= maxTable)
}

// table returns the values of a constant node, its last axis varying fastest.
func (g *graph) table(n *node) []float64 {
	if n.op == opNumber {
		return []float64{n.number()}
	}
	if g.values[n] == nil {
		c := g.newCompiler()
		k := c.share(planFor(n))
		m := c.NewMachine(nil)
		m.Prepare(Point{})
		g.values[n] = m.tables[k]
	}
	return g.values[n]
}

// A plan says what a stage computes: its body, or a reduction of its body, for
// every value of the axes.
type plan struct {
	body      *node
	axes      []*node // a number among them stands for an axis of extent 1
	reduction *node
	own       *array // for an output, the family whose blocks it is given
}

func planFor(n *node) plan {
	if n.reduces() {
		return plan{body: n.args[0], axes: n.axes, reduction: n}
	}
	return plan{body: n, axes: n.axes}
}

// share adds a shared stage, and returns its table.
func (c *compiler) share(p plan) int {
	s := c.stage(p)
	c.bytes += 8 * float64(s.size)
	if err := memory.Check("the formula", c.bytes); err != nil {
		fail(nowhere, "%v", err)
	}
	s.table = c.addTable(table{size: s.size})
	c.shared = append(c.shared, s)
	return s.table
}

func (c *compiler) addTable(t table) int {
	c.tables = append(c.tables, t)
	return len(c.tables) - 1
}

// store returns the table that holds a node's values.
func (c *compiler) store(n *node) int {
	if _, ok := c.stored[n]; !ok {
		if n.constant() {
			c.stored[n] = c.addTable(table{values: c.table(n)})
		} else {
			c.stored[n] = c.share(planFor(n))
		}
	}
	return c.stored[n]
}

func (c *compiler) tableOf(a *array) int {
	if a.node != nil {
		return c.store(a.node)
	}
	if _, ok := c.arrays[a]; !ok {
		c.arrays[a] = c.addTable(table{a.values, a.reads, a.offset, a.rows * a.columns})
	}
	return c.arrays[a]
}

// stage compiles a plan, along the axis that makes the cheapest vector code.
func (c *compiler) stage(p plan) *stage {
	loops := slices.Clone(p.axes)
	if p.reduction != nil {
		loops = append(loops, p.reduction.args[1])
	}
	work := c.work(p)
	if work > maxWork {
		fail(nowhere, "the formula's sums come to %.3g terms a round, and the limit is %.0e", work, maxWork)
	}
	var best *emitter
	for lane := len(loops) - 1; best == nil || lane >= 0; lane-- {
		if candidate := newEmitter(c, p, loops, lane); best == nil || candidate.cost() < best.cost() {
			best = candidate
		}
		if p.reduction != nil && !fixedSum(p.reduction) {
			break // only a plain sum can be taken across the lanes
		}
	}
	best.work = work
	c.frame = c.frame.fit(best.stage)
	return best.stage
}

func fixedSum(n *node) bool {
	return n.op == opSum && n.args[2].is(0) && n.args[3].is(float64(n.args[1].extent-1))
}

// work returns the number of times that a plan computes its body.
func (c *compiler) work(p plan) float64 {
	work := 1.0
	for _, axis := range p.axes {
		work *= axis.bounds.high + 1
	}
	if p.reduction == nil {
		return work
	}
	width := c.sub(p.reduction.args[3], p.reduction.args[2])
	if cumulative(p.reduction) != 0 {
		return work + float64(p.reduction.args[1].extent)
	} else if precomputable(width) {
		return work * max(slices.Max(c.table(width))+1, 1)
	}
	return work * float64(p.reduction.args[1].extent)
}

// cumulative tells whether a sum is a running total, such as sum(j in 0..i, q[j]),
// which each player can take over from the last. It returns the direction in
// which to go through the players then, or else 0.
func cumulative(n *node) int {
	switch {
	case n.op != opSum || len(n.axes) != 1 || len(n.args[0].axes) != 1:
		return 0
	case len(n.args[2].axes) == 0:
		return 1
	case len(n.args[3].axes) == 0:
		return -1
	}
	return 0
}
