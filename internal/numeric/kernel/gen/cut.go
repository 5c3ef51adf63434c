package main

import "math"

func init() {
	define("cut", "func("+anchoredType+", shrink float64, next []float64, lo int)", func(e *emitter) {
		e.loop(e.length("next"), e.review("s").cut)
	})
}

func (v review) cut() {
	x, next, limit := v.get("X"), v.argument("next"), v.get("Limit")
	move := v.sub(next, x)
	length, brisk := v.abs(move), v.inverse(v.shortest())
	back := v.is(v.mul(move, v.sub(x, v.get("Fast"))), less, 0)
	reach := v.mul(v.mul(v.get("Reach"), v.get("Span")), brisk)
	allowed := v.choose(v.is(v.get("Gap"), greater, sparse), reach, v.choose(back, limit, reach))
	cut := v.compare(length, greater, v.max(allowed, v.add(limit, v.times(resolution, v.abs(x)))))
	next = v.choose(cut, v.add(x, v.mul(v.div(allowed, length), move)), next)
	v.store(v.slice("next"), next)
	v.update(cut, "Scores", next)
	v.update(cut, "Peak", v.choose(back, v.div(v.get("Peak"), v.scalar("shrink")), v.get("Peak")))

	along := v.fma(move, v.sub(x, v.get("Slow")), v.number(0)) // never −0
	far := v.compare(length, greater, reach)
	shrunk := v.max(v.mul(v.get("Gain"), v.scalar("shrink")), v.number(math.SmallestNonzeroFloat64))
	blamed := v.choose(v.is(along, less, 0), shrunk, v.choose(v.is(v.get("Reach"), greater, 0.25), shrunk, v.get("Gain")))
	v.update(cut, "Gain", v.choose(far, blamed, shrunk))
	change := v.add(v.number(1), v.or(brisk, v.and(along, v.bits(1<<63))))
	v.update(cut, "Reach", v.choose(far, v.min(v.mul(v.get("Reach"), change), v.number(1)), v.get("Reach")))
}
