package main

import "github.com/mmcloughlin/avo/operand"

// loop runs body over elements 0 to n − 1, a vector at a time.
func (e *emitter) loop(n integer, body func()) { e.unrolled(n, 1, body) }

// unrolled is loop with count copies of body, which can tell them by e.shift.
//
// What is left after the whole vectors goes in pieces of 4, 2 and 1, unmasked: a
// load cannot take its value from a masked store that is still under way, and
// waiting for those would double the round of a small game.
func (e *emitter) unrolled(n integer, count int, body func()) {
	e.index = e.zeroInteger()
	if count > 1 {
		e.stride(n, count, 0, body)
	}
	e.stride(n, 1, 0, body)
	for e.piece = e.lanes / 2; e.piece > 0; e.piece /= 2 {
		skip := e.label()
		e.TESTQ(operand.U32(e.piece), n)
		e.JZ(skip)
		body()
		e.ADDQ(operand.U8(e.piece), e.index)
		e.mark(skip)
	}
}

// span runs body over elements lo to hi − 1 of a row. Its last vector is always
// masked, so that short rows of varying lengths take no branch that is hard to
// predict.
func (e *emitter) span(lo, hi integer, body func()) {
	e.index = e.copyInteger(lo)
	e.stride(hi, 1, 1, body)
	e.live = e.firstLanes(hi)
	body()
	e.live = nil
}

// stride repeats body while count vectors and spare more elements remain.
func (e *emitter) stride(hi integer, count, spare int, body func()) {
	top, done, limit := e.label(), e.label(), e.GP64()
	e.LEAQ(operand.Mem{Base: hi, Disp: 1 - spare - count*e.lanes}, limit)
	e.CMPQ(e.index, limit)
	e.JGE(done)
	e.mark(top)
	for e.shift = 0; e.shift < count; e.shift++ {
		body()
	}
	e.shift = 0
	e.ADDQ(operand.U8(count*e.lanes), e.index)
	e.CMPQ(e.index, limit)
	e.JL(top)
	e.mark(done)
}

// firstLanes returns the mask of the lanes from the index up to hi.
func (e *emitter) firstLanes(hi integer) mask {
	if e.wide() {
		count, ones, k := e.copyInteger(hi), e.GP64(), e.K()
		e.SUBQ(e.index, count)
		e.MOVL(operand.U32(0xff), ones.As32())
		e.BZHIQ(count, ones, ones)
		e.KMOVB(ones.As32(), k)
		return k
	}
	missing, ramp, m := e.copyInteger(e.index), e.GP64(), e.vec()
	e.SUBQ(hi, missing)
	e.LEAQ(e.data, ramp)
	e.VMOVUPD(element(ramp, missing).Offset(rampBytes/2), m)
	return m
}

// repeat runs body for i from 0 to n − 1.
func (e *emitter) repeat(n integer, body func(i integer)) {
	top, done, i := e.label(), e.label(), e.zeroInteger()
	e.TESTQ(n, n)
	e.JLE(done)
	e.mark(top)
	body(i)
	e.INCQ(i)
	e.CMPQ(i, n)
	e.JL(top)
	e.mark(done)
}

// rows runs body for each of n rows, whose elements are lo to hi − 1. The kernel
// has the parameters width and offsets, as in kernel.Rows.
func (e *emitter) rows(n integer, body func(i, lo, hi integer)) {
	offsets, width, lo := e.slice("offsets"), e.word("width"), e.zeroInteger()
	e.repeat(n, func(i integer) {
		hi, even := e.GP64(), e.label()
		e.LEAQ(operand.Mem{Base: lo, Index: width, Scale: 1}, hi)
		e.TESTQ(offsets, offsets)
		e.JZ(even)
		e.MOVQ(element(offsets, i).Offset(8), hi)
		e.mark(even)
		body(i, lo, hi)
		e.MOVQ(hi, lo)
	})
}

func (e *emitter) here(base integer) operand.Mem {
	return element(base, e.index).Offset(8 * e.lanes * e.shift)
}

// part returns the lanes of v that the present piece fills.
func (e *emitter) part(v vec) operand.Op {
	switch e.piece {
	case 2:
		return v.AsX()
	case 4:
		return v.AsY()
	default:
		return v
	}
}

// load returns the loop's present vector of a slice, with 0 past the end.
func (e *emitter) load(base integer) vec {
	v := e.vec()
	switch {
	case e.piece == 1:
		e.VMOVSD(e.here(base), v.AsX())
	case e.live == nil:
		e.VMOVUPD(e.here(base), e.part(v))
	case e.wide():
		e.VMOVUPD_Z(e.here(base), e.live, v)
	default:
		e.VMASKMOVPD(e.here(base), e.live, v)
	}
	if e.piece > 0 {
		e.overwrote(v) // a narrow load clears the other lanes
	}
	return v
}

// first is load for a slice whose first element stands for all.
func (e *emitter) first(base integer) vec {
	v := e.vec()
	switch e.piece {
	case 1:
		e.VMOVSD(operand.Mem{Base: base}, v.AsX())
	case 2:
		e.VMOVDDUP(operand.Mem{Base: base}, v.AsX())
	default:
		e.VBROADCASTSD(operand.Mem{Base: base}, e.part(v))
	}
	if e.piece > 0 {
		e.overwrote(v)
	}
	return v
}

// pad returns v with filler in the lanes past the end of a span.
func (e *emitter) pad(v, filler vec) vec {
	if e.piece > 0 {
		panic("pad works in a span, not in a loop")
	}
	if e.live == nil {
		return v
	}
	return e.choose(e.live, v, filler)
}

// store writes the loop's present vector of a slice.
func (e *emitter) store(base integer, v vec) {
	switch {
	case e.piece == 1:
		e.VMOVSD(v.AsX(), e.here(base))
	case e.live == nil:
		e.VMOVUPD(e.part(v), e.here(base))
	case e.wide():
		e.VMOVUPD(v, e.live, e.here(base))
	default:
		e.VMASKMOVPD(v, e.live, e.here(base))
	}
}
