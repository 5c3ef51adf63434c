package formula

import (
	"maps"
	"slices"

	"github.com/tatonne/tatonne/param"
)

// ends binds the two ends of a range, both of which it includes.
func (b *binder) ends(trees []*syntax) (first, last *node) {
	var ends [2]*node
	for k := range ends {
		if ends[k] = b.index(trees[k], "the end of a range"); !b.span(ends[k]).whole {
			fail(trees[k].offset, "the end of a range must be a whole number; floor rounds down")
		}
	}
	return ends[0], ends[1]
}

// terms returns the length of a range whose ends are at most so far apart.
func terms(end *syntax, width float64) int {
	if !(width < param.MaxCoordinates) {
		fail(end.offset, "this range can have more terms than the limit of %d", param.MaxCoordinates)
	}
	return int(max(width, 0)) + 1
}

// An enclosure is a range within which a tree is bound. Its axis goes from first to
// last, and its terms count where present is 1.
type enclosure struct{ axis, first, last, present *node }

// over returns the binder for what lies within src's range, where its name stands for
// the index. It also returns the range's conditions as one node.
func (b *binder) over(src *syntax, index, axis, first, last *node) (_ *binder, present *node) {
	inner := *b
	inner.locals, inner.depth, present = maps.Clone(b.locals), b.depth+1, b.number(1)
	if src.word != "" {
		inner.locals[src.word] = scalar(index)
	}
	for k := 0; ; k++ { // each condition guards the indices in those after it
		inner.ranges = append(slices.Clip(b.ranges), enclosure{axis, first, last, present})
		if k == len(src.filter) {
			return &inner, present
		}
		present = b.mask(present, inner.condition(src.filter[k]))
	}
}

// condition returns 1 where a comparison holds, and 0 elsewhere.
func (b *binder) condition(src *syntax) *node {
	left, right, one := b.index(src.args[0], "a condition"), b.index(src.args[1], "a condition"), b.number(1)
	switch src.word {
	case "<=":
		return b.apply(opAtMost, left, right)
	case ">=":
		return b.apply(opAtMost, right, left)
	case "<":
		return b.sub(one, b.apply(opAtMost, right, left))
	case ">":
		return b.sub(one, b.apply(opAtMost, left, right))
	case "!=":
		return b.sub(one, b.apply(opEqual, left, right))
	}
	return b.apply(opEqual, left, right)
}

func (b *binder) series(src *syntax) value {
	first, last := b.ends(src.args)
	low := b.span(first).low
	axis := b.axis(b.depth, terms(src.args[1], b.span(last).high-low))
	first, last = b.shift(first, -low), b.shift(last, -low)
	inner, present := b.over(src, b.shift(axis, low), axis, first, last)
	inner.depth++ // as in any other reduction, so that equal sums are one node
	body := inner.bind(src.args[2])
	places, from, to := inner.group(src.filter, axis)
	return b.each(body, func(n *node) *node {
		if n = b.mask(present, n); places == nil {
			return b.reduce(opSum, n, axis, first, last)
		}
		return b.reduce(opSum, b.substitute(b.within(axis, first, last, n), axis, places), axis, from, to)
	})
}

// group serves a long sum with a condition such as bus[u] == n. It sorts the axis by
// bus, and returns u as a node of the place in that order, and the places of bus n.
// So all buses together take one pass. It returns nil if there is no such condition.
func (b *binder) group(filter []*syntax, axis *node) (places, first, last *node) {
	for _, src := range filter {
		if src.word[0] != '=' || axis.extent <= shortSum {
			continue
		}
		key, wanted := b.single(src.args[0], ""), b.single(src.args[1], "")
		if wanted.has(axis) {
			key, wanted = wanted, key
		}
		if !key.constant() || !slices.Equal(key.axes, axis.axes) || wanted.has(axis) || len(wanted.axes) == 0 {
			continue
		}
		if r := b.span(wanted); r.indexes(maxTable) {
			sorted, starts := groupBy(b.table(key), int(r.high)+1)
			zero := b.number(0)
			return b.load(sorted, axis, zero), b.load(starts, wanted, zero), b.shift(b.load(starts, b.shift(wanted, 1), zero), -1)
		}
	}
	return nil, nil, nil
}

// width returns last − first, and sees through j..j + 2 even where j depends on the round.
func (b *binder) width(first, last *node) *node {
	parts := func(n *node) (rest, shift *node) {
		if n.op == opAdd && n.args[1].op == opNumber {
			return n.args[0], n.args[1]
		}
		return n, b.number(0)
	}
	from, p := parts(first)
	to, q := parts(last)
	return b.add(b.sub(to, from), b.sub(q, p))
}

// window binds a range that gives a vector its entries, and so has one length.
func (b *binder) window(trees []*syntax) (first, last *node, length int) {
	first, last = b.ends(trees)
	switch width := b.span(b.width(first, last)); {
	case width.low != width.high:
		fail(trees[1].offset, "the length of this range varies, and a vector's cannot; to add up its terms, write sum(j in a..b, f)")
	case width.low < 0:
		fail(trees[1].offset, "this range is empty: it ends before it begins")
	default:
		length = terms(trees[1], width.high)
	}
	return first, last, length
}

func (b *binder) slice(src *syntax) value {
	v := b.bind(src.args[0])
	first, last, length := b.window(src.args[1:])
	b.checkIndex(src.args[0], v, first, src.offset)
	b.checkIndex(src.args[0], v, last, src.args[2].offset)
	return newValue([]int{length, v.length(1)}, func(p, q *node) *node { return b.entry(v, b.add(p, first), q) })
}

func (b *binder) comprehension(src *syntax) value {
	first, _, length := b.window(src.args)
	axis := b.axis(b.depth, length)
	if src.filter != nil {
		fail(src.filter[0].offset, "a vector has an entry for each index; only a sum or a constraint may have a condition")
	}
	inner, _ := b.over(src, b.add(axis, first), axis, b.number(0), b.last(axis))
	body := inner.bind(src.args[2])
	if len(body.shape) > 1 {
		fail(src.args[2].offset, "a list holds numbers, or vectors of one length, but this is %v", body)
	}
	return newValue([]int{length, body.length(0)}, func(p, q *node) *node { return b.substitute(b.entry(body, q, nil), axis, p) })
}
