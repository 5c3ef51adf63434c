package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

const batch = 24 // as kernel.Problems

// entry returns the vectors of one entry of a batch, each made from its number.
func (e *emitter) entry(part func(v int) vec) []vec {
	vectors := make([]vec, batch/e.lanes)
	for v := range vectors {
		vectors[v] = part(v)
	}
	return vectors
}

// within is the address of vector v of the entry at base.
func (e *emitter) within(base integer, v int) operand.Mem {
	return operand.Mem{Base: base, Disp: 8 * e.lanes * v}
}

func (e *emitter) read(base integer, v int) vec { return e.unary(e.VMOVUPD, e.within(base, v)) }

func (e *emitter) write(base integer, entry []vec) {
	for v, part := range entry {
		e.VMOVUPD(part, e.within(base, v))
	}
}

// pass moves addresses on by an entry.
func (e *emitter) pass(bases ...integer) {
	for _, base := range bases {
		e.ADDQ(operand.U32(8*batch), base)
	}
}

func init() {
	define("batchMatVec", "func(dst, a []float64, width int, x []float64, rows int)", func(e *emitter) {
		dst, a, x, n, stride := e.slice("dst"), e.slice("a"), e.slice("x"), e.length("x"), e.word("width")
		e.IMUL3Q(operand.U32(batch), stride, stride)
		e.repeat(e.word("rows"), func(integer) {
			sums, row := e.entry(func(int) vec { return e.number(0) }), e.copyInteger(a)
			e.repeat(n, func(j integer) {
				weight := e.broadcast(element(x, j))
				for v, sum := range sums {
					e.VFMADD231PD(e.within(row, v), weight, sum)
				}
				e.pass(row)
			})
			e.write(dst, sums)
			e.pass(dst)
			e.advance(a, stride)
		})
	})

	define("batchSymVec", "func(dst, a, x []float64)", func(e *emitter) {
		dst, a, x := e.slice("dst"), e.slice("a"), e.slice("x")
		e.repeat(e.length("x"), func(i integer) {
			sums, own, out := e.entry(func(int) vec { return e.number(0) }), e.broadcast(element(x, i)), e.copyInteger(dst)
			e.repeat(i, func(j integer) {
				weight := e.broadcast(element(x, j))
				for v, sum := range sums {
					part := e.read(a, v)
					e.VFMADD231PD(part, weight, sum)
					e.VFMADD213PD(e.within(out, v), own, part)
					e.VMOVUPD(part, e.within(out, v))
				}
				e.pass(a, out)
			})
			for v, sum := range sums {
				e.VFMADD231PD(e.within(a, v), own, sum)
			}
			e.write(out, sums)
			e.pass(a)
		})
	})

	define("batchAddOuter", "func(a, c, x, y []float64, rows, width, growth int)", func(e *emitter) {
		a, c, x, y, width, growth := e.slice("a"), e.slice("c"), e.slice("x"), e.slice("y"), e.word("width"), e.word("growth")
		e.repeat(e.word("rows"), func(integer) {
			weights, column := e.entry(func(v int) vec { return e.mul(e.read(c, v), e.read(x, v)) }), e.copyInteger(y)
			e.repeat(width, func(integer) {
				for v, weight := range weights {
					sum := e.read(a, v)
					e.VFMADD231PD(e.within(column, v), weight, sum)
					e.VMOVUPD(sum, e.within(a, v))
				}
				e.pass(a, column)
			})
			e.pass(x)
			e.ADDQ(growth, width)
		})
	})

	define("batchStudent", "func(dst, errors, scale []float64, freedom float64, rows int)", func(e *emitter) {
		for v := range batch / e.lanes {
			dst, errors, scale := e.slice("dst"), e.slice("errors"), e.read(e.slice("scale"), v)
			weight, base := e.div(e.number(1), e.mul(e.scalar("freedom"), scale)), e.mul(e.log(scale), e.number(0.5))
			e.repeat(e.word("rows"), func(integer) {
				wrong := e.read(errors, v)
				log := e.log(e.fma(e.mul(weight, wrong), wrong, e.number(1)))
				e.VMOVUPD(e.fma(e.mul(e.add(e.scalar("freedom"), e.number(1)), e.number(0.5)), log, base), e.within(dst, v))
				e.pass(dst, errors)
			})
		}
	})

	define("batchCompare", "func(scores []float64, kept float64, losses, floor []float64, rows int)", func(e *emitter) {
		scores, kept, losses, floor := e.slice("scores"), e.scalar("kept"), e.slice("losses"), e.slice("floor")
		e.repeat(e.word("rows"), func(integer) {
			entry, top := e.entry(func(v int) vec { return e.sub(e.mul(kept, e.read(scores, v)), e.read(losses, v)) }), e.number(math.Inf(-1))
			for _, part := range entry {
				top = e.max(part, top)
			}
			top = e.fold(top, e.max)
			for v, part := range entry {
				e.VMOVUPD(e.max(e.sub(part, top), e.read(floor, v)), e.within(scores, v))
			}
			e.pass(scores, losses)
		})
	})

	define("deviations", "func(dst, x, y []float64, full float64)", func(e *emitter) {
		dst, x, y, full := e.slice("dst"), e.slice("x"), e.slice("y"), e.scalar("full")
		square, two, zero := e.mul(full, full), e.number(2), e.number(0)
		e.loop(e.length("dst"), func() { e.store(dst, e.sqrt(e.max(e.fma(two, e.max(e.load(x), e.load(y)), square), zero))) })
	})

	define("batchExtent", "func(dst, a []float64, width int, x, reach, unit []float64, rows int)", batchExtent)
}

// batchExtent does not read the vectors of a in which no reach is positive.
func batchExtent(e *emitter) {
	dst, a, x, reach, unit := e.slice("dst"), e.slice("a"), e.slice("x"), e.slice("reach"), e.slice("unit")
	n, stride, zero, none := e.length("x"), e.word("width"), e.number(0), e.number(math.Inf(-1))
	e.IMUL3Q(operand.U32(batch), stride, stride)
	e.repeat(e.word("rows"), func(integer) {
		up, down := e.clone(none), e.clone(none)
		for v := range batch / e.lanes {
			r, skip := e.read(reach, v), e.label()
			counts := e.compare(r, greater, zero)
			if e.wide() {
				e.KORTESTB(counts, counts)
			} else {
				e.VPTEST(counts, counts)
			}
			e.JZ(skip)
			sum, row := e.clone(zero), e.copyInteger(a)
			e.repeat(n, func(j integer) {
				e.VFMADD231PD(e.within(row, v), e.broadcast(element(x, j)), sum)
				e.pass(row)
			})
			margin := e.choose(counts, e.mul(r, e.read(unit, v)), none)
			e.set(up, e.max(e.add(margin, sum), up))
			e.set(down, e.max(e.sub(margin, sum), down))
			e.mark(skip)
		}
		e.VMOVSD(e.fold(up, e.max).AsX(), operand.Mem{Base: dst})
		e.VMOVSD(e.fold(down, e.max).AsX(), operand.Mem{Base: dst, Disp: 8})
		e.ADDQ(operand.U8(16), dst)
		e.pass(reach)
		e.advance(a, stride)
	})
}
