package main

import "math"

// These repeat the kernel package's types and constants. The compiler checks the types,
// and the test that the forms agree checks the constants.
const (
	anchoredType = `s *struct{ X, Scores, Fast, Mean, Slow, Step, Pull, Anchor, Limit,
		Gain, Horizon, Lag, Gap, Noise, Peak, Span, Reach, Undefined, Offset []float64 }`
	tuningType  = "r *struct{ Anchor, Fade, Travel, Balance, Tether, Stretch, Alarm float64 }"
	motionsType = "m *struct{ Quick, Recent, Older, Trend, Size, Brisk, Steady, Telling, Still [64]float64 }"

	units, period, sparse, memory = 64, 13, 3, 4
	resolution, tiny              = 1e-13, 1e-100
)

func init() {
	define("listen", "func("+anchoredType+", "+motionsType+", lo int, heard, age, x, step, push []float64) float64", func(e *emitter) {
		v, still := e.review("s", "m"), e.number(0)
		e.loop(e.length("heard"), func() { e.set(still, e.add(still, v.listen())) })
		e.result(e.fold(still, e.add))
	})

	define("follow", "func("+anchoredType+", "+motionsType+", lo, n int) float64", func(e *emitter) {
		v, telling := e.review("s", "m"), e.number(0)
		e.loop(e.word("n"), func() { e.set(telling, e.add(telling, v.follow())) })
		e.result(e.fold(telling, e.add))
	})

	define("tune", "func("+anchoredType+", "+tuningType+", "+motionsType+", lo, n int)", func(e *emitter) {
		e.loop(e.word("n"), e.review("s", "r", "m").tune)
	})

	define("derive", "func("+anchoredType+", "+tuningType+", lo int, step, pull, share, limit []float64)", func(e *emitter) {
		e.loop(e.length("step"), e.review("s", "r").derive)
	})

	define("blend", "func(share, x, y []float64)", func(e *emitter) {
		share, x, y := e.slice("share"), e.slice("x"), e.slice("y")
		e.loop(e.length("share"), func() {
			from := e.load(x)
			e.store(share, e.add(from, e.mul(e.load(share), e.sub(e.load(y), from))))
		})
	})
}

func (v review) shortest() vec {
	return v.add(v.add(v.number(period), v.get("Lag")), v.times(sparse, v.positive(v.sub(v.get("Gap"), v.number(sparse)))))
}

func (v review) listen() vec {
	v.foresee("Lag", "Gap", "Offset", "Horizon", "Gain", "Undefined")
	heard, lag, gap, push := v.argument("heard"), v.get("Lag"), v.get("Gap"), v.argument("push")
	v.put("Lag", v.add(lag, v.div(v.sub(v.argument("age"), v.mul(heard, lag)), v.max(heard, v.number(memory)))))
	settled := v.is(v.get("Offset"), equal, 0)
	v.put("Gap", v.add(gap, v.keep(settled, v.times(1.0/memory, v.sub(v.number(1), v.keep(v.is(push, unequal, 0), gap))))))
	v.note("Brisk", v.inverse(v.shortest()))
	v.note("Steady", v.inverse(v.get("Horizon")))

	active := v.keep(settled, v.keep(v.is(v.get("Gain"), greater, 0), v.number(1)))
	v.note("Telling", active)
	x := v.argument("x")
	moving := v.keep(v.compare(v.add(x, v.mul(v.argument("step"), push)), unequal, x), active)
	still := v.max(v.keep(v.is(heard, greater, 0), v.sub(v.number(1), moving)), v.get("Undefined"))
	v.note("Still", still)
	return still
}

func (v review) follow() vec {
	v.foresee("X", "Fast", "Mean", "Slow")
	telling := v.is(v.motion("Telling"), greater, 0)
	x, steady := v.get("X"), v.times(period, v.motion("Steady"))
	near, a, b := v.sub(x, v.get("Fast")), v.sub(x, v.get("Mean")), v.times(0.5, v.sub(v.get("Mean"), v.get("Slow")))
	v.note("Quick", v.mul(near, near))
	v.note("Recent", v.mul(a, a))
	v.note("Older", v.mul(b, b))
	v.note("Trend", v.mul(a, b))
	v.note("Size", v.mul(x, x))
	draw := func(name string, by vec) { v.update(telling, name, v.add(v.get(name), by)) }
	draw("Fast", v.add(v.mul(v.times(period, v.motion("Brisk")), near), v.number(tiny)))
	draw("Mean", v.add(v.mul(steady, a), v.number(tiny)))
	draw("Slow", v.mul(steady, b))

	scores, span := v.get("Scores"), v.get("Span")
	beyond := v.sub(scores, x)
	scores = v.add(x, v.mul(v.sub(v.number(1), steady), beyond))
	v.update(telling, "Scores", v.max(v.sub(x, span), v.min(v.add(x, span), scores)))
	excess := v.mul(beyond, beyond)
	moved := v.compare(v.motion("Quick"), greater, v.times(resolution*resolution, v.add(v.motion("Size"), excess)))
	tells := v.keep(telling, v.choose(v.is(excess, equal, 0), v.number(1), v.keep(moved, v.number(1))))
	v.note("Telling", tells)
	return tells
}

func (v review) tune() {
	v.foresee("Noise")
	telling, share := v.is(v.motion("Telling"), greater, 0), v.times(period, v.motion("Steady"))
	noise := v.mul(v.motion("Quick"), v.motion("Brisk"))
	walk := v.mul(v.mul(v.constant("Tether"), noise), v.get("Horizon"))
	v.update(telling, "Noise", v.add(v.get("Noise"), v.mul(share, v.sub(noise, v.get("Noise")))))

	energy := v.add(v.add(v.motion("Recent"), v.motion("Older")), v.times(0.5, walk))
	motion := v.sqrt(v.add(energy, v.number(tiny)))
	last := v.min(v.get("Peak"), v.times(10, motion))
	peak := v.max(motion, v.mul(last, v.sub(v.number(1), v.mul(share, v.constant("Fade")))))
	v.update(telling, "Peak", peak)
	sharp := v.inverse(v.mul(peak, motion))
	unit := v.mul(sharp, motion)
	weight := v.mul(unit, unit)

	steadiness := v.mul(v.times(2, v.positive(v.motion("Trend"))), weight)
	travel := v.mul(v.mul(v.mul(v.constant("Travel"), steadiness), steadiness), steadiness)
	balance := v.mul(v.mul(v.constant("Balance"), v.sub(v.sub(v.motion("Recent"), v.motion("Quick")), walk)), weight)
	growth := v.factor(v.mul(share, v.add(travel, balance)))
	cut := v.mul(v.min(v.mul(v.shortest(), v.motion("Steady")), v.number(0.5)), v.positive(v.sub(v.number(1), v.mul(last, unit))))
	cut = v.keep(v.is(v.motion("Trend"), less, 0), v.keep(v.is(last, greater, 0), v.keep(v.is(v.get("Gap"), lessOrEqual, sparse), cut)))
	growth = v.mul(growth, v.sub(v.number(1), cut))
	rounding := v.add(v.times(100*resolution*resolution, v.motion("Size")), v.number(tiny))
	growth = v.choose(v.compare(energy, less, rounding), v.max(growth, v.number(1)), growth)
	v.update(telling, "Gain", v.min(v.mul(v.get("Gain"), growth), v.number(math.MaxFloat64)))

	astray := v.sub(v.sub(v.motion("Recent"), v.times(2.5, v.motion("Trend"))), v.times(0.25, walk))
	horizon := v.mul(v.get("Horizon"), v.factor(v.mul(v.mul(v.mul(share, v.constant("Stretch")), astray), sharp)))
	alarm := v.compare(v.motion("Recent"), greater, v.mul(v.mul(v.constant("Alarm"), v.get("Noise")), v.get("Horizon")))
	v.update(telling, "Horizon", v.max(v.choose(alarm, v.times(0.5, horizon), horizon), v.shortest()))
}

func (v review) derive() {
	v.foresee("Span", "Peak", "Reach")
	gain, shortest, peak := v.get("Gain"), v.shortest(), v.get("Peak")
	brisk, steady := v.inverse(shortest), v.inverse(v.get("Horizon"))
	long := v.mul(v.times(2, steady), v.positive(v.sub(v.number(1), v.mul(shortest, steady))))
	v.store(v.slice("step"), v.mul(gain, steady))
	v.store(v.slice("pull"), v.mul(v.constant("Anchor"), v.add(brisk, long)))
	v.store(v.slice("share"), v.div(long, v.add(brisk, long)))
	limit := v.mul(v.mul(v.get("Reach"), v.get("Span")), brisk)
	limit = v.choose(v.is(peak, greater, 0), v.min(limit, peak), limit)
	v.store(v.slice("limit"), v.choose(v.is(gain, equal, 0), v.number(math.Inf(1)), limit))
}

func (v review) factor(x vec) vec {
	return v.div(v.add(v.number(1), v.positive(x)), v.add(v.number(1), v.positive(v.times(-1, x))))
}

func (v review) positive(x vec) vec { return v.max(x, v.number(0)) }
