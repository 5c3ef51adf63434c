package formula

import (
	"maps"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/system/spelling"
	"github.com/tatonne/tatonne/param"
)

// A binder gives a formula's names their meaning, and checks its shapes and indices.
type binder struct {
	*Scope
	locals  map[string]value // i, t, and the indices of the sums that enclose the tree in hand
	ranges  [][3]*node       // the axis, first and last of each of those sums, outermost first
	depth   int              // the least that is free for a new axis
	subject string           // what the formula is, if it has no i and t
}

func (b *binder) bind(src *syntax) value {
	var v value
	switch src.kind {
	case literal:
		v = scalar(b.number(src.number))
	case reference:
		v = b.lookup(src)
	case operation:
		o := [...]op{'+': opAdd, '-': opSub, '*': opMul, '/': opDiv, '%': opMod, '^': opPow}[src.word[0]]
		v = b.combine(src.offset, o, b.bind(src.args[0]), b.bind(src.args[1]))
	case subscript:
		v = b.subscript(src)
	case call:
		v = b.builtin(src)
	case series:
		v = b.series(src)
	case list:
		v = b.list(src)
	}
	if len(v.shape) > 0 {
		return v
	}
	n := b.entry(v, nil, nil)
	if x := n.number(); math.IsNaN(x) || math.IsInf(x, 0) {
		fail(src.offset, "this comes to %v, whatever the players do", x)
	}
	return scalar(n)
}

// single binds a tree that must be one number.
func (b *binder) single(src *syntax, what string) *node {
	v := b.bind(src)
	if len(v.shape) > 0 {
		fail(src.offset, "%s must be a number, but this is %v", what, v)
	}
	return b.entry(v, nil, nil)
}

// inside binds trees under a reduction, which takes up to two axes.
func (b *binder) inside(trees []*syntax) []value {
	b.depth += 2
	defer func() { b.depth -= 2 }()
	values := make([]value, len(trees))
	for k, src := range trees {
		values[k] = b.bind(src)
	}
	return values
}

func (b *binder) lookup(src *syntax) value {
	if v, ok := b.locals[src.word]; ok {
		return v
	}
	if v, ok := b.names[src.word]; ok {
		return v
	}
	switch src.word {
	case "pi":
		return scalar(b.number(math.Pi))
	case "i", "t":
		fail(src.offset, "%s is the same for all players and rounds, so it has no %s", b.subject, src.word)
	}
	known := slices.Sorted(maps.Keys(b.names))
	if len(known) > 12 {
		fail(src.offset, "unknown name %.40q%s", src.word, spelling.Suggest(src.word, known))
	}
	known = append(known, slices.Sorted(maps.Keys(b.locals))...)
	fail(src.offset, "unknown name %.40q; the names here are %s", src.word, join(known))
	return value{}
}

func (b *binder) list(src *syntax) value {
	rows := b.inside(src.args)
	for k, row := range rows {
		if len(row.shape) > 1 || !slices.Equal(row.shape, rows[0].shape) {
			fail(src.args[k].offset, "a list holds numbers, or vectors of one length, but this is %v", row)
		}
	}
	return b.stack(rows)
}

func (b *binder) subscript(src *syntax) value {
	base := src.args[0]
	v, index := b.bind(base), b.index(src.args[1], "an index")
	name := "this"
	if base.kind == reference {
		name = base.word
		if _, local := b.locals[name]; !local && b.uniform[name] {
			return b.row(v, index)
		}
	}
	length := v.length(0)
	if index.bounds.indexes(length) {
		return b.row(v, index)
	}
	switch r := b.span(index); {
	case r.indexes(length) || b.guarded(index, length):
	case !r.whole:
		fail(src.offset, "an index must be a whole number; floor rounds down")
	case index.reads&readsRound != 0:
		fail(src.offset, "%s has indices 0 to %d, which this can leave as t grows; use t %% %d or min(t, %d)", name, length-1, length, length-1)
	case r.low == r.high:
		fail(src.offset, "%s is %v, with indices 0 to %d, so it has no entry %v", name, v, length-1, r.low)
	default:
		fail(src.offset, "%s has indices 0 to %d, but this runs from %v to %v; wrap it with %% %d, or limit it with min and max", name, length-1, r.low, r.high, length)
	}
	return b.row(v, index)
}

// index binds a number that neither the actions nor the varied params may change.
func (b *binder) index(src *syntax, what string) *node {
	n := b.single(src, what)
	if n.reads&readsAction != 0 {
		fail(src.offset, "%s cannot depend on the players' actions", what)
	}
	if n.reads&readsParam != 0 {
		fail(src.offset, "%s cannot depend on a param that is varied", what)
	}
	return n
}

// span returns the range of an index: exactly, if its values can be listed.
func (b *binder) span(index *node) interval {
	if precomputable(index) {
		return hull(b.table(index))
	}
	return index.bounds
}

// guarded reports whether the ranges of the enclosing sums keep an index inside
// its array, as in sum(j in 0..i, q[i - j]). It counts the terms that stray.
func (b *binder) guarded(index *node, length int) bool {
	fits := b.within(index, b.number(0), b.number(float64(length-1)), b.apply(opEqual, index, b.call(opFloor, index)))
	outside := b.sub(b.number(1), fits)
	for _, r := range slices.Backward(b.ranges) {
		outside = b.reduce(opSum, outside, r[0], r[1], r[2])
	}
	return outside.constant() && slices.Max(b.table(outside)) == 0
}

func (b *binder) series(src *syntax) value {
	var ends [2]*node
	for k := range ends {
		if ends[k] = b.index(src.args[k], "the end of a range"); !b.span(ends[k]).whole {
			fail(src.args[k].offset, "the end of a range must be a whole number; floor rounds down")
		}
	}
	low, high := b.span(ends[0]).low, b.span(ends[1]).high
	if !(high-low < param.MaxCoordinates) {
		fail(src.args[1].offset, "this range can have more terms than the limit of %d", param.MaxCoordinates)
	}
	axis := b.axis(b.depth, int(max(high-low, 0))+1)
	first, last := b.shift(ends[0], -low), b.shift(ends[1], -low)

	inner := *b
	inner.locals, inner.ranges = maps.Clone(b.locals), append(slices.Clip(b.ranges), [3]*node{axis, first, last})
	inner.locals[src.word] = scalar(b.shift(axis, low))
	body := inner.inside(src.args[2:])[0]
	return b.each(body, func(n *node) *node { return b.reduce(opSum, n, axis, first, last) })
}
