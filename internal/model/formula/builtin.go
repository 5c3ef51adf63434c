package formula

import (
	"slices"
	"strings"

	"github.com/tatonne/tatonne/internal/system/spelling"
)

// A builtin is a function of the language.
type builtin struct {
	name  string
	arity int // 0 for any
	op    op  // unless it has a case of its own below
}

var builtins = [...]builtin{
	{"abs", 1, opAbs}, {"cos", 1, opCos}, {"dot", 2, 0}, {"exp", 1, opExp}, {"floor", 1, opFloor},
	{"len", 1, 0}, {"log", 1, opLog}, {"max", 0, opMax}, {"min", 0, opMin}, {"sin", 1, opSin},
	{"sqrt", 1, opSqrt}, {"sum", 1, opSum}, {"tanh", 1, opTanh},
}

func (b *binder) builtin(src *syntax) value {
	f, args := b.callee(src), b.inside(src.args)
	v := args[0]
	switch {
	case f.name == "len":
		return scalar(b.number(float64(v.length(0))))
	case f.name == "dot":
		return b.dot(src.offset, b.depth, v, args[1])
	case f.op == opSum && src.args[0].kind == list && len(v.shape) == 1 && v.length(0) > shortSum:
		return scalar(b.addAll(b.inside(src.args[0].args))) // in a loop, each term would search the list
	case f.op == opSum:
		return b.fold(v, b.depth, b.total)
	case f.arity == 1:
		return b.each(v, func(n *node) *node { return b.call(f.op, n) })
	case len(args) > 1:
		for _, next := range args[1:] {
			v = b.combine(src.offset, f.op, v, next)
		}
		return v
	case f.op == opMax:
		return b.fold(v, b.depth, b.greatest)
	}
	negative := func(n *node) *node { return b.scale(-1, n) }
	return b.each(b.fold(b.each(v, negative), b.depth, b.greatest), negative)
}

// addAll returns the sum of some numbers, as a balanced tree.
func (g *graph) addAll(terms []value) *node {
	if half := len(terms) / 2; half > 0 {
		return g.add(g.addAll(terms[:half]), g.addAll(terms[half:]))
	}
	return g.entry(terms[0], nil, nil)
}

func (b *binder) callee(src *syntax) builtin {
	k := slices.IndexFunc(builtins[:], func(f builtin) bool { return f.name == src.word })
	if k < 0 {
		if b.taken(src.word) {
			fail(src.offset, "%[1]s is not a function; write %[1]s[...] to index it, or %[1]s * (...) to multiply", src.word)
		}
		var names []string
		for _, f := range builtins {
			names = append(names, f.name)
		}
		hint := spelling.Suggest(strings.Replace(src.word, "ln", "log", 1), names)
		fail(src.offset, "unknown function %.40q%s; the functions are %s", src.word, hint, join(names))
	}
	f := builtins[k]
	if f.arity != 0 && f.arity != len(src.args) {
		fail(src.offset, "%s takes %s, not %d", f.name, [...]string{1: "one argument", 2: "two arguments"}[f.arity], len(src.args))
	}
	return f
}

func join(names []string) string { return strings.Join(names, ", ") }
