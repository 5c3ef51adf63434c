package main

func init() {
	define("mulAdd", "func(dst, x, y, z []float64)", func(e *emitter) {
		dst, x, y, z := e.slice("dst"), e.slice("x"), e.slice("y"), e.slice("z")
		e.loop(e.length("dst"), func() { e.store(dst, e.fma(e.load(x), e.load(y), e.load(z))) })
	})

	define("pullToward", "func(y, step, push, pull, anchor, x []float64) float64", func(e *emitter) {
		y, step, push, pull, anchor, x := e.slice("y"), e.slice("step"), e.slice("push"), e.slice("pull"), e.slice("anchor"), e.slice("x")
		e.result(e.total(e.length("y"), func(squares vec) vec {
			to := e.pull(y, step, push, pull, anchor, e.load(x))
			return e.fma(to, to, squares)
		}))
	})

	define("pullWithin", "func(y, step, push, pull, anchor, x, lower, upper, limit []float64) float64", func(e *emitter) {
		y, step, push, pull, anchor, x := e.slice("y"), e.slice("step"), e.slice("push"), e.slice("pull"), e.slice("anchor"), e.slice("x")
		lower, upper, limit, zero, one := e.slice("lower"), e.slice("upper"), e.slice("limit"), e.number(0), e.number(1)
		left := e.number(0)
		e.loop(e.length("y"), func() {
			from := e.load(x)
			score := e.pull(y, step, push, pull, anchor, from)
			to := e.max(e.load(lower), e.min(e.load(upper), score))
			near := e.compare(e.abs(e.sub(to, from)), lessOrEqual, e.allowance(limit, from))
			e.store(x, e.choose(near, to, from))
			e.set(left, e.add(left, e.fma(e.mul(score, score), zero, e.choose(near, zero, one))))
		})
		e.result(e.fold(left, e.add))
	})

	define("overshoot", "func(x, y, limit []float64) float64", func(e *emitter) {
		x, y, limit, one := e.slice("x"), e.slice("y"), e.slice("limit"), e.number(1)
		e.result(e.total(e.length("x"), func(count vec) vec {
			return e.add(count, e.keep(e.compare(e.abs(e.sub(e.load(x), e.load(y))), greater, e.allowance(limit, e.load(y))), one))
		}))
	})
}

// pull adds step·push + pull·(anchor − x) to y, and returns the sum.
func (e *emitter) pull(y, step, push, pull, anchor integer, x vec) vec {
	back := e.mul(e.load(pull), e.sub(e.load(anchor), x))
	to := e.add(e.load(y), e.fma(e.load(step), e.load(push), back))
	e.store(y, to)
	return to
}

// allowance returns a limit on moves from x, with room for rounding.
func (e *emitter) allowance(limit integer, x vec) vec {
	return e.add(e.load(limit), e.mul(e.number(resolution), e.abs(x)))
}
