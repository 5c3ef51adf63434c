package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
)

// Operations return a new vector and leave their operands alone.

func (e *emitter) apply(instruction func(...operand.Op), a vec, b operand.Op) vec {
	v := e.vec()
	instruction(b, a, v)
	return v
}

func (e *emitter) add(a, b vec) vec { return e.apply(e.VADDPD, a, b) }
func (e *emitter) sub(a, b vec) vec { return e.apply(e.VSUBPD, a, b) }
func (e *emitter) mul(a, b vec) vec { return e.apply(e.VMULPD, a, b) }
func (e *emitter) div(a, b vec) vec { return e.apply(e.VDIVPD, a, b) }
func (e *emitter) and(a, b vec) vec { return e.apply(e.VANDPD, a, b) }
func (e *emitter) or(a, b vec) vec  { return e.apply(e.VORPD, a, b) }
func (e *emitter) xor(a, b vec) vec { return e.apply(e.VXORPD, a, b) }
func (e *emitter) abs(a vec) vec    { return e.and(a, e.bits(math.MaxInt64)) }

// min and max return b if either operand is NaN.
func (e *emitter) min(a, b vec) vec { return e.apply(e.VMINPD, a, b) }
func (e *emitter) max(a, b vec) vec { return e.apply(e.VMAXPD, a, b) }

// Integer operations, on 64-bit lanes.
func (e *emitter) addBits(a, b vec) vec          { return e.apply(e.VPADDQ, a, b) }
func (e *emitter) shiftLeft(a vec, n uint8) vec  { return e.apply(e.VPSLLQ, a, operand.U8(n)) }
func (e *emitter) shiftRight(a vec, n uint8) vec { return e.apply(e.VPSRLQ, a, operand.U8(n)) }

func (e *emitter) unary(instruction func(...operand.Op), a operand.Op) vec {
	v := e.vec()
	instruction(a, v)
	return v
}

func (e *emitter) sqrt(a vec) vec  { return e.unary(e.VSQRTPD, a) }
func (e *emitter) clone(a vec) vec { return e.unary(e.VMOVAPD, a) }

func (e *emitter) floor(a vec) vec {
	const down = operand.U8(0b1001)
	if e.wide() {
		return e.apply(e.VRNDSCALEPD, a, down)
	}
	v := e.vec()
	e.VROUNDPD(down, a, v)
	return v
}

// set overwrites a vector that lives across the turns of a loop.
func (e *emitter) set(dst, v vec) { e.VMOVAPD(v, dst) }

// fma returns a·b + c.
func (e *emitter) fma(a, b, c vec) vec {
	v := e.clone(c)
	e.VFMADD231PD(b, a, v)
	return v
}

// polynomial returns c[0] + c[1]·x + …
func (e *emitter) polynomial(x vec, c []float64) vec {
	p := e.number(c[len(c)-1])
	for _, coefficient := range slices.Backward(c[:len(c)-1]) {
		e.VFMADD213PD(e.number(coefficient), x, p)
	}
	return p
}

// A predicate is a comparison, false if either operand is NaN unless it is named as a negation.
type predicate uint8

const (
	equal       predicate = 0x00
	unequal     predicate = 0x0c
	less        predicate = 0x11
	lessOrEqual predicate = 0x12
	greater     predicate = 0x1e

	notLessOrEqual predicate = 0x16
)

func (e *emitter) compare(a vec, p predicate, b vec) mask {
	m := mask(e.vec())
	if e.wide() {
		m = e.K()
	}
	e.VCMPPD(operand.U8(p), b, a, m)
	return m
}

// jumpIfAny jumps if m has any lane.
func (e *emitter) jumpIfAny(m mask, to operand.LabelRef) {
	if e.wide() {
		e.KORTESTB(m, m)
	} else {
		e.VTESTPD(m, m)
	}
	e.JNZ(to)
}

// choose returns a in the lanes of m and b elsewhere.
func (e *emitter) choose(m mask, a, b vec) vec {
	v := e.vec()
	if e.wide() {
		e.VBLENDMPD(a, b, m, v)
		e.overwrote(v)
	} else {
		e.VBLENDVPD(m, a, b, v)
	}
	return v
}

// keep returns a in the lanes of m and 0 elsewhere.
func (e *emitter) keep(m mask, a vec) vec {
	v := e.vec()
	if e.wide() {
		e.VMOVAPD_Z(a, m, v)
	} else {
		e.VANDPD(m, a, v)
	}
	return v
}

// fold combines the lanes of v, and leaves the result in every lane.
func (e *emitter) fold(v vec, combine func(a, b vec) vec) vec {
	swap := func(order uint8) {
		other := e.vec()
		if e.wide() {
			e.VSHUFF64X2(operand.U8(order), v, v, other)
		} else {
			e.VPERM2F128(operand.U8(1), v, v, other)
		}
		v = combine(v, other)
	}
	if e.wide() {
		swap(0b01_00_11_10)
	}
	swap(0b10_11_00_01)
	return combine(v, e.apply(e.VPERMILPD, v, operand.U8(0x55)))
}
