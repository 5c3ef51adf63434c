package formula

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

type op uint8

const (
	opNumber op = iota
	opAxis
	opRound
	opAgent  // the index of the one agent whose loss is wanted
	opLoad   // of array[row][column]
	opSum    // of a body, over an axis, from a first value to a last
	opArgmax // likewise: the first value of the axis at which the body is greatest

	opAdd
	opSub
	opMul
	opDiv
	opPow
	opMod
	opMin
	opMax
	opEqual  // 1 or 0
	opAtMost // 1 or 0
	opMask   // b where a is not 0, and elsewhere 0 even if b is undefined

	opExp
	opLog
	opSqrt
	opAbs
	opSin
	opCos
	opTanh
	opFloor
	opSign
	opDomain // a where it has a logarithm, and NaN below 0

	opAffine    // only in compiled code: a·b + c, with b and c the same in all lanes
	opBroadcast // only in compiled code: a in every lane
)

// apply returns the result of an arithmetic op. A function ignores b.
func (o op) apply(a, b float64) float64 {
	switch o {
	case opAdd:
		return a + b
	case opSub:
		return a - b
	case opMul:
		return a * b
	case opDiv:
		return a / b
	case opPow:
		return math.Pow(a, b)
	case opMod:
		return a - b*math.Floor(a/b)
	case opMin:
		return min(a, b)
	case opMax:
		return max(a, b)
	case opEqual:
		return when(a == b, 1)
	case opAtMost:
		return when(a <= b, 1)
	case opMask:
		return when(a != 0, b)
	case opExp:
		return math.Exp(a)
	case opLog:
		return math.Log(a)
	case opSqrt:
		return math.Sqrt(a)
	case opAbs:
		return math.Abs(a)
	case opSin:
		return math.Sin(a)
	case opCos:
		return math.Cos(a)
	case opTanh:
		return math.Tanh(a)
	case opFloor:
		return math.Floor(a)
	case opDomain:
		return undefinedBelowZero(a)
	default: // opSign
		return when(a != 0, min(max(a*math.Inf(1), -1), 1))
	}
}

func undefinedBelowZero(a float64) float64 {
	if a < 0 {
		return math.NaN()
	}
	return a
}

func when(condition bool, x float64) float64 {
	if condition {
		return x
	}
	return 0
}

// applyAll is apply for each lane. dst overlaps neither a nor b.
func (o op) applyAll(dst, a, b []float64) {
	switch o {
	case opAdd:
		kernel.Add(dst, a, b)
	case opSub:
		kernel.Sub(dst, a, b)
	case opMul:
		kernel.Mul(dst, a, b)
	case opDiv:
		kernel.Div(dst, a, b)
	case opExp:
		kernel.Exp(dst, a)
	case opLog:
		kernel.Log(dst, a)
	case opSqrt:
		kernel.Sqrt(dst, a)
	case opAbs:
		kernel.Abs(dst, a)
	case opMask:
		for k := range dst {
			dst[k] = when(a[k] != 0, b[k])
		}
	case opDomain:
		for k := range dst {
			dst[k] = undefinedBelowZero(a[k])
		}
	case opPow:
		kernel.Log(dst, a)
		kernel.Mul(dst, dst, b)
		kernel.Exp(dst, dst)
		for k, base := range a {
			if !(base > 0) {
				dst[k] = math.Pow(base, b[k])
			}
		}
	default:
		o.applyEach(dst, a, b)
	}
}

// applyEach is slower than applyAll, and gives the very bits that apply does.
func (o op) applyEach(dst, a, b []float64) {
	for k := range dst {
		dst[k] = o.apply(a[k], b[k])
	}
}
