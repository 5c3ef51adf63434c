package main

import "math"

const rowParams = "width int, offsets []int"

// rowMax returns the largest of x[lo:hi] in every lane.
func (e *emitter) rowMax(x, lo, hi integer) vec {
	top := e.number(math.Inf(-1))
	e.span(lo, hi, func() { e.set(top, e.max(top, e.pad(e.load(x), top))) })
	return e.fold(top, e.max)
}

func init() {
	define("rowSums", "func(dst, x []float64, "+rowParams+")", func(e *emitter) {
		dst, x := e.slice("dst"), e.slice("x")
		e.rows(e.length("dst"), func(i, lo, hi integer) {
			sum := e.number(0)
			e.span(lo, hi, func() { e.VADDPD(e.load(x), sum, sum) })
			e.VMOVSD(e.fold(sum, e.add).AsX(), element(dst, i))
		})
	})

	define("spread", "func(dst, values []float64, "+rowParams+")", func(e *emitter) {
		dst, values := e.slice("dst"), e.slice("values")
		e.rows(e.length("values"), func(i, lo, hi integer) {
			v := e.broadcast(element(values, i))
			e.span(lo, hi, func() { e.store(dst, v) })
		})
	})

	define("lowerRows", "func(dst, drops, x []float64, floor float64, "+rowParams+")", func(e *emitter) {
		dst, drops, x, floor := e.slice("dst"), e.slice("drops"), e.slice("x"), e.scalar("floor")
		e.rows(e.length("drops"), func(i, lo, hi integer) {
			top := e.max(floor, e.rowMax(x, lo, hi))
			e.VMOVSD(e.sub(floor, top).AsX(), element(drops, i))
			e.span(lo, hi, func() { e.store(dst, e.sub(e.load(x), top)) })
		})
	})

	define("shareRows", "func(dst, x, totals, rest []float64, "+rowParams+")", func(e *emitter) {
		dst, x, totals, rest := e.slice("dst"), e.slice("x"), e.slice("totals"), e.slice("rest")
		e.rows(e.length("totals"), func(i, lo, hi integer) {
			sum := e.number(0)
			e.span(lo, hi, func() { e.VADDPD(e.load(x), sum, sum) })
			scale := e.div(e.broadcast(element(totals, i)), e.add(e.fold(sum, e.add), e.broadcast(element(rest, i))))
			e.span(lo, hi, func() { e.store(dst, e.mul(scale, e.load(x))) })
		})
	})

	define("copyRows", "func(dst []float64, stride int, x []float64, width, rows int)", func(e *emitter) {
		dst, stride, x, width := e.slice("dst"), e.word("stride"), e.slice("x"), e.word("width")
		e.repeat(e.word("rows"), func(integer) {
			e.loop(width, func() { e.store(dst, e.load(x)) })
			e.advance(dst, stride)
			e.advance(x, width)
		})
	})

	define("waterfill", "func(dst, x, totals []float64, floor float64, "+rowParams+")", waterfill)
}

func waterfill(e *emitter) {
	dst, x, totals := e.slice("dst"), e.slice("x"), e.slice("totals")
	zero, one := e.number(0), e.number(1)
	e.rows(e.length("totals"), func(i, lo, hi integer) {
		top, total := e.rowMax(x, lo, hi), e.broadcast(element(totals, i))
		level := e.max(e.sub(e.scalar("floor"), top), e.sub(zero, total))
		again, done := e.label(), e.label()
		e.mark(again)
		sum, count := e.clone(zero), e.clone(zero)
		e.span(lo, hi, func() {
			v := e.pad(e.sub(e.load(x), top), level)
			above := e.compare(v, greater, level)
			e.VADDPD(e.keep(above, v), sum, sum)
			e.VADDPD(e.keep(above, one), count, count)
		})
		better := e.div(e.sub(e.fold(sum, e.add), total), e.fold(count, e.add))
		e.VUCOMISD(level.AsX(), better.AsX())
		e.JBE(done)
		e.set(level, better)
		e.JMP(again)
		e.mark(done)
		e.span(lo, hi, func() { e.store(dst, e.max(zero, e.sub(e.sub(e.load(x), top), level))) })
	})
}
