package formula

import "slices"

// A curvature is the set of what is known about a node as a function of the actions.
type curvature uint8

const (
	convex    curvature = 1 << iota
	concave             // with convex: affine
	logConvex           // a sum of exponentials of convex functions
	squares             // a sum of squares of affine functions
)

const affine = convex | concave

// Convex reports whether e is seen to be convex in the profile, by the rules for
// composing convex functions. It may be convex and yet not be seen to be.
func (e Expr) Convex() bool {
	known := map[*node]curvature{}
	for _, n := range slices.Backward(reachable(func(n *node) bool { return n.degree == nonlinear }, e.node)) {
		known[n] = curvatureOf(n, known[n.args[0]], known[n.args[1]])
	}
	return known[e.node]&convex != 0
}

// curvatureOf returns the curvature of n, given those of its first two arguments.
func curvatureOf(n *node, a, b curvature) curvature {
	x, y := n.args[0], n.args[1]
	switch {
	case n.degree == 0:
		return affine | only(n.bounds.low >= 0, logConvex|squares)
	case n.degree == 1:
		return affine
	case n.op == opAdd:
		return a & b
	case n.op == opSub:
		return a & b.negated()
	case n.op == opSum:
		return a
	case n.op == opMask && x.degree == 0:
		return b
	case n.op == opMul && x == y:
		return only(a&affine == affine, convex|squares) | only(x.bounds.low >= 0, a&convex)
	case n.op == opMul && x.degree == 0:
		return b.times(x.bounds)
	case (n.op == opMul || n.op == opDiv) && y.degree == 0:
		return a.times(y.bounds)
	case n.op == opMax:
		return a & b & convex
	case n.op == opMin:
		return a & b & concave
	case n.op == opAbs:
		return only(a&affine == affine, convex)
	case n.op == opExp:
		return only(a&convex != 0, convex|logConvex)
	case n.op == opLog:
		return a&concave | only(a&logConvex != 0, convex)
	case n.op == opSqrt:
		return a&concave | only(a&squares != 0, convex)
	}
	return 0
}

func only(condition bool, s curvature) curvature {
	if condition {
		return s
	}
	return 0
}

func (s curvature) negated() curvature {
	return only(s&convex != 0, concave) | only(s&concave != 0, convex)
}

// times returns the curvature after scaling by a factor in the range.
func (s curvature) times(factor interval) curvature {
	return only(factor.low >= 0, s) | only(factor.high <= 0, s.negated())
}
