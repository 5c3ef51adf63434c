package main

import "github.com/mmcloughlin/avo/operand"

func init() {
	define("mulAdd", "func(dst, x, y, z []float64)", func(e *emitter) {
		dst, x, y, z := e.slice("dst"), e.slice("x"), e.slice("y"), e.slice("z")
		e.loop(e.length("dst"), func() { e.store(dst, e.fma(e.load(x), e.load(y), e.load(z))) })
	})

	define("pullToward", "func(y, step, push, pull, anchor, x []float64) float64", func(e *emitter) {
		y, step, push, pull, anchor, x := e.slice("y"), e.slice("step"), e.slice("push"), e.slice("pull"), e.slice("anchor"), e.slice("x")
		e.result(e.total(e.length("y"), func(squares vec) vec {
			to := e.pull(y, step, push, pull, anchor, e.load(x))
			e.store(y, to)
			return e.fma(to, to, squares)
		}))
	})

	define("pullWithin", "func(y, step, push, pull, anchor, lower, upper, limit []float64) int", func(e *emitter) {
		y, step, push, pull, anchor, limit := e.slice("y"), e.slice("step"), e.slice("push"), e.slice("pull"), e.slice("anchor"), e.slice("limit")
		done, stop, zero := e.zeroInteger(), e.label(), e.number(0)
		e.bounded(e.length("y"), func(clip func(vec) vec) {
			e.MOVQ(e.index, done)
			x := clip(e.load(y))
			score := e.pull(y, step, push, pull, anchor, x)
			move := e.fma(e.mul(score, score), zero, e.abs(e.sub(clip(score), x)))
			e.jumpIfAny(e.compare(move, notLessOrEqual, e.allowance(limit, x)), stop)
			e.store(y, score)
		})
		e.MOVQ(e.length("y"), done)
		e.mark(stop)
		e.Store(done, e.ReturnIndex(0))
	})

	define("overshoot", "func(x, y, limit []float64) float64", func(e *emitter) {
		x, y, limit, one := e.slice("x"), e.slice("y"), e.slice("limit"), e.number(1)
		e.result(e.total(e.length("x"), func(count vec) vec {
			return e.add(count, e.keep(e.compare(e.abs(e.sub(e.load(x), e.load(y))), greater, e.allowance(limit, e.load(y))), one))
		}))
	})
}

// bounded is loop for a kernel with the parameters lower and upper, as in kernel.Bounds.
func (e *emitter) bounded(n integer, body func(clip func(vec) vec)) {
	lower, upper, shared, end := e.slice("lower"), e.slice("upper"), e.label(), e.label()
	loop := func(load func(integer) vec) {
		e.loop(n, func() {
			least, most := load(lower), load(upper)
			body(func(x vec) vec { return e.min(most, e.max(least, x)) })
		})
	}
	e.CMPQ(e.length("lower"), operand.U8(1))
	e.JE(shared)
	loop(e.load)
	e.JMP(end)
	e.mark(shared)
	loop(e.first)
	e.mark(end)
}

// pull returns y + step·push + pull·(anchor − x).
func (e *emitter) pull(y, step, push, pull, anchor integer, x vec) vec {
	back := e.mul(e.load(pull), e.sub(e.load(anchor), x))
	return e.add(e.load(y), e.fma(e.load(step), e.load(push), back))
}

// allowance returns a limit on moves from x, with room for rounding.
func (e *emitter) allowance(limit integer, x vec) vec {
	return e.add(e.load(limit), e.mul(e.number(resolution), e.abs(x)))
}
