package main

func init() {
	for name, op := range map[string]func(*emitter, vec, vec) vec{
		"add": (*emitter).add, "sub": (*emitter).sub, "mul": (*emitter).mul, "div": (*emitter).div,
	} {
		define(name, "func(dst, x, y []float64)", func(e *emitter) {
			dst, x, y := e.slice("dst"), e.slice("x"), e.slice("y")
			e.loop(e.length("dst"), func() { e.store(dst, op(e, e.load(x), e.load(y))) })
		})
	}

	define("affine", "func(dst []float64, a float64, x []float64, b float64)", func(e *emitter) {
		dst, a, x, b := e.slice("dst"), e.scalar("a"), e.slice("x"), e.scalar("b")
		e.loop(e.length("dst"), func() { e.store(dst, e.fma(a, e.load(x), b)) })
	})

	define("affineLess", "func(dst []float64, a float64, x []float64, b float64, y []float64)", func(e *emitter) {
		dst, a, x, b, y := e.slice("dst"), e.scalar("a"), e.slice("x"), e.scalar("b"), e.slice("y")
		e.loop(e.length("dst"), func() { e.store(dst, e.sub(e.fma(a, e.load(x), b), e.load(y))) })
	})

	define("axpy", "func(y []float64, a float64, x []float64)", func(e *emitter) {
		y, a, x := e.slice("y"), e.scalar("a"), e.slice("x")
		e.loop(e.length("y"), func() { e.store(y, e.fma(a, e.load(x), e.load(y))) })
	})

	define("addProduct", "func(dst []float64, a float64, x, y []float64)", func(e *emitter) {
		dst, a, x, y := e.slice("dst"), e.scalar("a"), e.slice("x"), e.slice("y")
		e.loop(e.length("dst"), func() { e.store(dst, e.fma(e.mul(a, e.load(x)), e.load(y), e.load(dst))) })
	})

	define("clip", "func(dst, x, lower, upper []float64)", func(e *emitter) {
		dst, x := e.slice("dst"), e.slice("x")
		e.bounded(e.length("dst"), func(clip func(vec) vec) { e.store(dst, clip(e.load(x))) })
	})

	define("axpyHeld", "func(y []float64, a float64, held, sum, count []float64)", func(e *emitter) {
		y, a, held, sum, count := e.slice("y"), e.scalar("a"), e.slice("held"), e.slice("sum"), e.slice("count")
		zero := e.number(0)
		e.loop(e.length("y"), func() {
			n := e.load(count)
			mean := e.choose(e.compare(n, greater, zero), e.div(e.load(sum), n), e.load(held))
			e.store(held, mean)
			e.store(y, e.fma(a, mean, e.load(y)))
		})
	})
}
