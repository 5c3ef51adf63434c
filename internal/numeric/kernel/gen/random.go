package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
)

// The random kernels mirror their Go forms step for step, and so give the same bits.

// A generator is the state of xoshiro256++ in each lane.
type generator [4]vec

func (e *emitter) rotate(a vec, n uint8) vec {
	if e.wide() {
		return e.apply(e.VPROLQ, a, operand.U8(n))
	}
	return e.or(e.shiftLeft(a, n), e.shiftRight(a, 64-n))
}

func (e *emitter) next(s generator) vec {
	word := e.addBits(e.rotate(e.addBits(s[0], s[3]), 23), s[0])
	t := e.shiftLeft(s[1], 17)
	for _, pair := range [...][2]vec{{s[2], s[0]}, {s[3], s[1]}, {s[1], s[2]}, {s[0], s[3]}, {s[2], t}} {
		e.VXORPD(pair[1], pair[0], pair[0])
	}
	e.set(s[3], e.rotate(s[3], 45))
	return word
}

// generate runs body once for each group of 2^log2 elements of dst. A stream has
// eight lanes, so AVX2 makes two passes; each lane owns perLane adjacent elements.
func (e *emitter) generate(log2 uint8, perLane int, body func(s generator, out operand.Mem)) {
	state, groups := e.word("state"), e.length("dst")
	e.SHRQ(operand.U8(log2), groups)
	for lane := 0; lane < 8; lane += e.lanes {
		home := func(k int) operand.Mem { return operand.Mem{Base: state, Disp: 64*k + 8*lane} }
		var s generator
		for k := range s {
			s[k] = e.unary(e.VMOVUPD, home(k))
		}
		dst := e.slice("dst")
		e.repeat(groups, func(integer) {
			body(s, operand.Mem{Base: dst, Disp: 8 * lane * perLane})
			e.ADDQ(operand.U32(8<<log2), dst)
		})
		for k := range s {
			e.VMOVUPD(s[k], home(k))
		}
	}
}

// Operations on 32-bit lanes.
func (e *emitter) bits32(word uint32) vec   { return e.bits(uint64(word)<<32 | uint64(word)) }
func (e *emitter) number32(x float32) vec   { return e.bits32(math.Float32bits(x)) }
func (e *emitter) add32(a, b vec) vec       { return e.apply(e.VADDPS, a, b) }
func (e *emitter) mul32(a, b vec) vec       { return e.apply(e.VMULPS, a, b) }
func (e *emitter) float32s(a vec) vec       { return e.unary(e.VCVTDQ2PS, a) }
func (e *emitter) signed(a vec, n int) vec  { return e.apply(e.VPSRAD, a, operand.U8(n)) }
func (e *emitter) logical(a vec, n int) vec { return e.apply(e.VPSRLD, a, operand.U8(n)) }

func (e *emitter) polynomial32(x vec, c ...float32) vec {
	p := e.number32(c[len(c)-1])
	for _, coefficient := range slices.Backward(c[:len(c)-1]) {
		p = e.add32(e.mul32(p, x), e.number32(coefficient))
	}
	return p
}

// widen converts the low or the high half of a vector of float32.
func (e *emitter) widen(a vec, half int) vec {
	if half == 1 {
		upper := e.vec()
		if e.wide() {
			e.VEXTRACTF64X4(operand.U8(1), a, upper.AsY())
		} else {
			e.VEXTRACTF128(operand.U8(1), a, upper.AsX())
		}
		a = upper
	}
	if e.wide() {
		return e.unary(e.VCVTPS2PD, a.AsY())
	}
	return e.unary(e.VCVTPS2PD, a.AsX())
}

func (e *emitter) radius(a, b vec) vec {
	root := math.Float32bits(math.Sqrt2 / 2)
	fraction := e.mul32(e.float32s(e.or(e.and(b, e.bits32(0x1fe)), e.bits32(1))), e.number32(0x1p-9))
	word := e.apply(e.VPSUBD, e.add32(e.float32s(e.logical(a, 1)), fraction), e.bits32(root))
	k := e.float32s(e.apply(e.VPSUBD, e.bits32(31), e.signed(word, 23)))
	m := e.apply(e.VPADDD, e.and(word, e.bits32(1<<23-1)), e.bits32(root))
	s := e.apply(e.VDIVPS, e.add32(m, e.number32(-1)), e.add32(m, e.number32(1)))
	series := e.polynomial32(e.mul32(s, s), -4, -4.0/3, -4.0/5, -4.0/7, -4.0/9)
	return e.unary(e.VSQRTPS, e.add32(e.mul32(k, e.number32(2*math.Ln2)), e.mul32(s, series)))
}

func (e *emitter) direction(b vec) (cos, sin vec) {
	angle := e.mul32(e.float32s(e.or(e.signed(b, 8), e.bits32(1))), e.number32(math.Pi*0x1p-24))
	square := e.mul32(angle, angle)
	cos = e.polynomial32(square, 1, -1.0/2, 1.0/24, -1.0/720, 1.0/40320, -1.0/3628800, 1.0/479001600)
	sin = e.mul32(angle, e.polynomial32(square, 1, -1.0/6, 1.0/120, -1.0/5040, 1.0/362880, -1.0/39916800))
	return e.xor(cos, e.apply(e.VPSLLD, b, operand.U8(31))), sin
}

func init() {
	const signature = "func(dst []float64, state *[4][8]uint64)"

	define("uniforms", signature, func(e *emitter) {
		e.generate(3, 1, func(s generator, out operand.Mem) {
			e.VMOVUPD(e.sub(e.or(e.shiftRight(e.next(s), 12), e.number(1)), e.number(1-0x1p-53)), out)
		})
	})

	define("normals", signature, func(e *emitter) {
		const second = 16 * 8
		e.generate(5, 2, func(s generator, out operand.Mem) {
			a, b := e.next(s), e.next(s)
			r := e.radius(a, b)
			cos, sin := e.direction(b)
			for half := range 2 {
				wide, at := e.widen(r, half), out.Offset(8*e.lanes*half)
				e.VMOVUPD(e.mul(wide, e.widen(cos, half)), at)
				e.VMOVUPD(e.mul(wide, e.widen(sin, half)), at.Offset(second))
			}
		})
	})
}
