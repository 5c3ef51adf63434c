package formula

import "math"

// An interval bounds the values of a node, so that an index which depends on
// the round can be shown to stay inside its array.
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

func boundsOf(n *node) interval {
	var a, b interval
	if n.args[0] != nil {
		a = n.args[0].bounds
	}
	if n.args[1] != nil {
		b = n.args[1].bounds
	}
	r, whole := unbounded(), a.whole && b.whole
	switch n.op {
	case opNumber:
		r = hull([]float64{n.number()})
	case opAxis:
		r = interval{0, float64(n.extent - 1), true}
	case opRound, opAgent:
		r = interval{0, 1 << 53, true}
	case opLoad:
		r = n.array.bounds
	case opAdd, opSub, opMul, opMin, opMax, opDiv:
		if n.op != opDiv || b.low > 0 { // these take their extremes at the corners
			r = hull([]float64{n.op.apply(a.low, b.low), n.op.apply(a.low, b.high), n.op.apply(a.high, b.low), n.op.apply(a.high, b.high)})
			r.whole = whole && n.op != opDiv
		}
	case opMod:
		if b.low > 0 {
			r = interval{0, b.high - when(whole, 1), whole}
		}
	case opFloor:
		r = interval{math.Floor(a.low), math.Floor(a.high), true}
	case opSin, opCos, opTanh:
		r = interval{-1, 1, false}
	case opExp, opSqrt:
		r.low = 0
	case opAbs:
		r = interval{max(a.low, -a.high, 0), max(-a.low, a.high), a.whole}
	}
	if math.IsNaN(r.low) || math.IsNaN(r.high) {
		r = unbounded()
	}
	if n.op == opMul && n.args[0] == n.args[1] || n.op == opSum && a.low >= 0 {
		r.low = max(r.low, 0)
	}
	return r
}
