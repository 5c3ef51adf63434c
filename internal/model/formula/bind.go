package formula

import (
	"maps"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/system/spelling"
)

// A binder gives a formula's names their meaning, and checks its shapes and indices.
type binder struct {
	*Scope
	locals  map[string]value // i, t, and the indices of the sums that enclose the tree in hand
	ranges  []enclosure      // those sums, outermost first
	depth   int              // the least that is free for a new axis
	subject string           // what the formula is, if it lacks i or t
	player  *node            // what i means outside any sum, or nil
	bound   bool             // whether the formula may be infinite
}

// newBinder returns a binder for a formula of the given player, who may be nil, and
// of the round if it is timed.
func (s *Scope) newBinder(subject string, player *node, timed bool) *binder {
	b := &binder{Scope: s, locals: map[string]value{}, subject: subject, player: player}
	if player != nil {
		b.locals["i"] = scalar(player)
	}
	if timed {
		b.locals["t"] = scalar(s.intern(term{op: opRound}))
	}
	return b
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
	case slice:
		v = b.slice(src)
	case clause:
		v = b.comprehension(src)
	}
	if len(v.shape) > 0 {
		return v
	}
	n := b.entry(v, nil, nil)
	if x := n.number(); math.IsNaN(x) || math.IsInf(x, 0) && !b.bound {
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
	if d, ok := b.definitions[src.word]; ok {
		return b.use(src, d)
	}
	switch src.word {
	case "inf":
		if b.bound {
			return scalar(b.number(math.Inf(1)))
		}
		fail(src.offset, "only the bound of a box may be infinite")
	case "pi":
		return scalar(b.number(math.Pi))
	case "i":
		b.needPlayer(src, "")
	case "t":
		fail(src.offset, "%s is the same in all rounds, so it has no t", b.subject)
	}
	known := slices.AppendSeq(slices.Collect(maps.Keys(b.names)), maps.Keys(b.definitions))
	slices.Sort(known)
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
	v, index := b.bind(src.args[0]), b.index(src.args[1], "an index")
	b.checkIndex(src.args[0], v, index, src.offset)
	return b.row(v, index)
}

// checkIndex fails, at the offset, unless the index stays inside v, the value of base.
func (b *binder) checkIndex(base *syntax, v value, index *node, offset int) {
	name := "this"
	if base.kind == reference {
		name = base.word
		if _, local := b.locals[name]; !local && b.uniform[name] {
			return
		}
	}
	length := v.length(0)
	if index.bounds.indexes(length) {
		return
	}
	switch r := b.span(index); {
	case r.indexes(length) || b.guarded(index, length):
	case !r.whole:
		fail(offset, "an index must be a whole number; floor rounds down")
	case index.reads&readsRound != 0:
		fail(offset, "%s has indices 0 to %d, which this can leave as t grows; use t %% %d or min(t, %d)", name, length-1, length, length-1)
	case r.low == r.high:
		fail(offset, "%s is %v, with indices 0 to %d, so it has no entry %v", name, v, length-1, r.low)
	default:
		fail(offset, "%s has indices 0 to %d, but this runs from %v to %v; wrap it with %% %d, or limit it with min and max", name, length-1, r.low, r.high, length)
	}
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
		outside = b.reduce(opSum, b.mask(r.present, outside), r.axis, r.first, r.last)
	}
	return outside.constant() && slices.Max(b.table(outside)) == 0
}
