package main

func init() {
	define("addOuter", "func(a []float64, c float64, x, y []float64)", func(e *emitter) {
		a, c, x, y, n := e.slice("a"), e.scalar("c"), e.slice("x"), e.slice("y"), e.length("y")
		e.repeat(e.length("x"), func(i integer) {
			weight := e.mul(c, e.broadcast(element(x, i)))
			e.loop(n, func() { e.store(a, e.fma(weight, e.load(y), e.load(a))) })
			e.advance(a, n)
		})
	})

	define("rotate", "func(x, y []float64, c, s float64)", func(e *emitter) {
		x, y, c, s := e.slice("x"), e.slice("y"), e.scalar("c"), e.scalar("s")
		e.loop(e.length("x"), func() {
			u, v := e.load(x), e.load(y)
			e.store(x, e.fma(c, u, e.mul(s, v)))
			e.store(y, e.sub(e.mul(c, v), e.mul(s, u)))
		})
	})
}
