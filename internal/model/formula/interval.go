package formula

import (
	"cmp"
	"math"
)

// An interval bounds the values of a node, wherever it is defined.
type interval struct {
	low, high float64
	whole     bool // every value is a whole number
}

func unbounded() interval { return interval{math.Inf(-1), math.Inf(1), false} }

func hull(values []float64) interval {
	r := interval{math.Inf(1), math.Inf(-1), true}
	for _, x := range values {
		r = interval{min(r.low, x), max(r.high, x), r.whole && x == math.Floor(x)}
	}
	return r
}

// indexes reports whether every value is an index of a list of this length.
func (r interval) indexes(length int) bool {
	return r.whole && r.low >= 0 && r.high < float64(length)
}

func exactly(x float64) interval { return interval{x, x, x == math.Floor(x)} }

func between(a, b float64) interval { return interval{low: min(a, b), high: max(a, b)} }

func (r interval) with(x float64) interval {
	return interval{min(r.low, x), max(r.high, x), r.whole && x == math.Floor(x)}
}

func (r interval) plus(s interval) interval {
	return interval{r.low + s.low, r.high + s.high, r.whole && s.whole}.defined()
}

func (r interval) negated() interval { return interval{-r.high, -r.low, r.whole} }

// times takes 0 times infinity for 0, since an infinite end is never reached.
func (r interval) times(s interval) interval {
	product := func(x, y float64) float64 { return when(x != 0 && y != 0, x*y) }
	a, b, c, d := product(r.low, s.low), product(r.low, s.high), product(r.high, s.low), product(r.high, s.high)
	return interval{min(a, b, c, d), max(a, b, c, d), r.whole && s.whole}
}

func (r interval) over(s interval) interval {
	switch {
	case s.low > 0 || s.high < 0:
		a, b, c, d := r.low/s.low, r.low/s.high, r.high/s.low, r.high/s.high
		return interval{low: min(a, b, c, d), high: max(a, b, c, d)}.defined()
	case s.low == 0 && s.high > 0:
		return r.times(interval{low: 1 / s.high, high: math.Inf(1)})
	}
	return unbounded()
}

func (r interval) abs() interval {
	return interval{max(r.low, -r.high, 0), max(-r.low, r.high), r.whole}
}

// power is r to the power s. A base below 0 has only whole powers.
func (r interval) power(s interval) interval {
	if r.low < 0 && (s.low != s.high || s.low == math.Floor(s.low)) {
		return unbounded()
	}
	low := max(r.low, 0)
	a, b, c, d := math.Pow(low, s.low), math.Pow(low, s.high), math.Pow(r.high, s.low), math.Pow(r.high, s.high)
	return interval{low: min(a, b, c, d), high: max(a, b, c, d)}.defined()
}

// cosine is cos r.
func (r interval) cosine() interval {
	turns := func(offset float64) bool { // whether r holds offset + 2πk
		return !(math.Ceil((r.low-offset)/(2*math.Pi)) > (r.high-offset)/(2*math.Pi))
	}
	if turns(0) && turns(math.Pi) {
		return between(-1, 1)
	}
	s := between(math.Cos(r.low), math.Cos(r.high))
	return between(max(s.high, when(turns(0), 2)-1), min(s.low, 1-when(turns(math.Pi), 2)))
}

func (r interval) sine() interval { return r.plus(exactly(-math.Pi / 2)).cosine() }

func (r interval) defined() interval {
	if r.low <= r.high {
		return r
	}
	return unbounded()
}

// enclose bounds the results of an arithmetic op on two intervals. Same says that its
// arguments are one number.
func (o op) enclose(a, b interval, same bool) interval {
	whole := a.whole && b.whole
	switch o {
	case opAdd:
		return a.plus(b)
	case opSub:
		return a.plus(b.negated())
	case opMul:
		if same {
			return a.abs().times(a.abs())
		}
		return a.times(b)
	case opDiv:
		return a.over(b)
	case opPow:
		return a.power(b)
	case opMin, opMax:
		return interval{o.apply(a.low, b.low), o.apply(a.high, b.high), whole}
	case opMod:
		if b.low > 0 {
			return interval{0, b.high - when(whole, 1), whole}
		}
	case opEqual, opAtMost:
		return interval{0, 1, true}
	case opMask:
		return b.with(0)
	case opAbs:
		return a.abs()
	case opCos:
		return a.cosine()
	case opSin:
		return a.sine()
	case opLog, opSqrt, opDomain:
		return between(o.apply(max(a.low, 0), 0), o.apply(max(a.high, 0), 0))
	case opExp, opTanh, opFloor, opSign:
		return interval{o.apply(a.low, 0), o.apply(a.high, 0), o == opFloor || o == opSign}
	}
	return unbounded()
}

// slope bounds the derivative of an arithmetic op in its k-th argument, given its result r.
// A jump has an infinite slope, and nothing is known where the op may be undefined.
func (o op) slope(k int, a, b, r interval) interval {
	one := exactly(1)
	switch {
	case o == opAdd, o == opSub && k == 0:
		return one
	case o == opSub:
		return one.negated()
	case o == opMul:
		return [...]interval{b, a}[k]
	case o == opDiv:
		return [...]interval{one, r.negated()}[k].over(b)
	case o == opMin || o == opMax:
		lead := [...]interval{a.plus(b.negated()), b.plus(a.negated())}[k]
		if o == opMin {
			lead = lead.negated()
		}
		return between(when(lead.low > 0, 1), when(lead.high >= 0, 1))
	case o == opAbs:
		return between(when(a.low >= 0, 2)-1, when(a.high > 0, 2)-1)
	case o == opExp:
		return r
	case o == opSin:
		return a.cosine()
	case o == opCos:
		return a.sine().negated()
	case o == opTanh:
		return one.plus(r.abs().times(r.abs()).negated())
	case o == opFloor:
		return between(0, when(r.low < r.high, math.Inf(1)))
	case a.low < 0:
	case o == opLog:
		return one.over(a)
	case o == opSqrt:
		return exactly(0.5).over(r)
	case o == opPow && k == 0:
		return b.times(a.power(b.plus(one.negated())))
	case o == opPow:
		return r.times(opLog.enclose(a, a, false))
	}
	return unbounded()
}

// boundsOf bounds a node, given a way to bound its arguments.
func boundsOf(n *node, of func(*node) interval) interval {
	switch a, b := n.args[0], n.args[1]; n.op {
	case opNumber:
		return exactly(n.number()).defined()
	case opAxis:
		return interval{0, float64(n.extent - 1), true}
	case opRound, opAgent:
		return interval{0, 1 << 53, true}
	case opLoad:
		return n.array.bounds.defined()
	case opArgmax:
		return unbounded()
	case opSum:
		terms := float64(b.extent)
		r := of(a).times(between(when(fixedSum(n), terms), terms))
		return interval{low: r.low, high: r.high}
	default:
		return n.op.enclose(of(a), of(cmp.Or(b, a)), a == b)
	}
}
