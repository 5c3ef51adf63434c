package main

func init() {
	define("mulAdd", "func(dst, x, y, z []float64)", func(e *emitter) {
		dst, x, y, z := e.slice("dst"), e.slice("x"), e.slice("y"), e.slice("z")
		e.loop(e.length("dst"), func() { e.store(dst, e.fma(e.load(x), e.load(y), e.load(z))) })
	})

	define("move", "func(x, y, squares []float64)", func(e *emitter) {
		x, y, squares := e.slice("x"), e.slice("y"), e.slice("squares")
		e.loop(e.length("x"), func() {
			to := e.load(y)
			change := e.sub(to, e.load(x))
			e.store(x, to)
			e.store(squares, e.fma(change, change, e.load(squares)))
		})
	})
}
