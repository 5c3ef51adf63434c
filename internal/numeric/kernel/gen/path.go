package main

func init() {
	define("mulAdd", "func(dst, x, y, z []float64)", func(e *emitter) {
		dst, x, y, z := e.slice("dst"), e.slice("x"), e.slice("y"), e.slice("z")
		e.loop(e.length("dst"), func() { e.store(dst, e.fma(e.load(x), e.load(y), e.load(z))) })
	})

	define("pullToward", "func(y, step, push, pull, anchor, x []float64) float64", func(e *emitter) {
		y, step, push, pull, anchor, x := e.slice("y"), e.slice("step"), e.slice("push"), e.slice("pull"), e.slice("anchor"), e.slice("x")
		e.result(e.total(e.length("y"), func(squares vec) vec {
			back := e.mul(e.load(pull), e.sub(e.load(anchor), e.load(x)))
			to := e.add(e.load(y), e.fma(e.load(step), e.load(push), back))
			e.store(y, to)
			return e.fma(to, to, squares)
		}))
	})

	define("overshoot", "func(x, y, limit []float64) float64", func(e *emitter) {
		x, y, limit, one := e.slice("x"), e.slice("y"), e.slice("limit"), e.number(1)
		e.result(e.total(e.length("x"), func(count vec) vec {
			return e.add(count, e.keep(e.compare(e.abs(e.sub(e.load(x), e.load(y))), greater, e.load(limit)), one))
		}))
	})
}
