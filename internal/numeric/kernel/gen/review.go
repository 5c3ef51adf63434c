package main

import "math"

// These repeat the kernel package's types and constants. The compiler checks the types,
// and the test that the forms agree checks the constants.
const (
	anchoredType = `s *struct{ X, Scores, Fast, Mean, Slow, Step, Pull, Anchor, Limit,
		Gain, Horizon, Shortest, Lag, Gap, Noise, Energy, Span, Bounded, Reach, Undefined, Offset []float64 }`
	tuningType  = "r *struct{ Anchor, Delays, Noise, GainRate, Threshold, HorizonRate, Trend, Toss, Swing, Alarm, Trust float64 }"
	motionsType = "m *struct{ Quick, Recent, Older, Trend, Size, Telling, Still [32]float64 }"

	period, sparse, lagMemory = 7, 3, 6
	resolution, tiny          = 1e-13, 1e-100
)

func init() {
	define("listen", "func("+anchoredType+", "+tuningType+", "+motionsType+", lo int, heard, age, x, step, push []float64) float64", func(e *emitter) {
		v, still := e.review("s", "r", "m"), e.number(0)
		e.loop(e.length("heard"), func() { e.set(still, e.add(still, v.listen())) })
		e.result(e.fold(still, e.add))
	})

	define("follow", "func("+anchoredType+", "+motionsType+", lo, n int)", func(e *emitter) {
		e.loop(e.word("n"), e.review("s", "m").follow)
	})

	define("tune", "func("+anchoredType+", "+tuningType+", "+motionsType+", lo, n int)", func(e *emitter) {
		v := e.review("s", "r", "m")
		e.loop(e.word("n"), func() { v.tuneHorizon(v.tuneGain()) })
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

func (v review) listen() vec {
	heard, lag, gap, push := v.argument("heard"), v.get("Lag"), v.get("Gap"), v.argument("push")
	lag = v.add(lag, v.div(v.sub(v.argument("age"), v.mul(heard, lag)), v.max(heard, v.number(lagMemory))))
	v.put("Lag", lag)
	settled := v.is(v.get("Offset"), equal, 0)
	gap = v.add(gap, v.keep(settled, v.times(0.25, v.sub(v.number(1), v.keep(v.is(push, unequal, 0), gap)))))
	v.put("Gap", gap)
	delayed := v.add(v.number(period), v.mul(v.constant("Delays"), lag))
	v.put("Shortest", v.add(delayed, v.times(sparse, v.positive(v.sub(gap, v.number(sparse))))))

	active := v.keep(settled, v.keep(v.is(v.get("Gain"), greater, 0), v.number(1)))
	v.note("Telling", active)
	x := v.argument("x")
	moved := v.compare(v.add(x, v.mul(v.argument("step"), push)), unequal, x)
	moving := v.keep(moved, v.keep(v.is(v.get("Undefined"), equal, 0), active))
	still := v.keep(v.is(heard, greater, 0), v.sub(v.number(1), moving))
	v.note("Still", still)
	return still
}

func (v review) follow() {
	telling := v.is(v.motion("Telling"), greater, 0)
	x, steady := v.get("X"), v.div(v.number(period), v.get("Horizon"))
	near, a, b := v.sub(x, v.get("Fast")), v.sub(x, v.get("Mean")), v.times(0.5, v.sub(v.get("Mean"), v.get("Slow")))
	measure := func(name string, p, q vec) { v.note(name, v.choose(telling, v.mul(p, q), v.motion(name))) }
	measure("Quick", near, near)
	measure("Recent", a, a)
	measure("Older", b, b)
	measure("Trend", a, b)
	measure("Size", x, x)
	draw := func(name string, by vec) { v.update(telling, name, v.add(v.get(name), by)) }
	draw("Fast", v.add(v.mul(v.times(period, v.inverse(v.get("Shortest"))), near), v.number(tiny)))
	draw("Mean", v.add(v.mul(steady, a), v.number(tiny)))
	draw("Slow", v.mul(steady, b))

	scores, span := v.get("Scores"), v.get("Span")
	beyond := v.sub(scores, x)
	scores = v.sub(scores, v.mul(steady, beyond))
	excess := v.mul(beyond, beyond)
	held := v.add(x, v.mul(v.sub(scores, x), v.div(span, v.sqrt(excess))))
	v.update(telling, "Scores", v.choose(v.compare(excess, greater, v.mul(span, span)), held, scores))
	v.note("Telling", v.keep(telling, v.keep(v.is(excess, equal, 0), v.number(1))))
}

func (v review) tuneGain() (telling mask, share, scatter vec) {
	telling = v.is(v.motion("Telling"), greater, 0)
	horizon, quick := v.get("Horizon"), v.inverse(v.get("Shortest"))
	share = v.div(v.number(period), horizon)
	noise, half := v.mul(v.motion("Quick"), quick), v.times(0.5, share)
	scatter = v.add(v.motion("Recent"), v.mul(v.mul(v.constant("Noise"), noise), horizon))
	v.update(telling, "Noise", v.add(v.get("Noise"), v.mul(half, v.sub(noise, v.get("Noise")))))
	energy := v.add(scatter, v.motion("Older"))
	peak := v.min(v.get("Energy"), v.times(1e6, energy))
	rise := v.sub(energy, peak)
	faded := v.add(v.add(peak, v.mul(half, rise)), v.mul(v.sub(v.number(1), half), v.positive(rise)))
	v.update(telling, "Energy", faded)

	lead := v.sub(v.motion("Trend"), v.mul(v.constant("Threshold"), scatter))
	growth := v.factor(v.mul(v.mul(v.constant("GainRate"), share), lead), faded)
	cut := v.min(v.div(v.number(2), v.mul(horizon, quick)), v.number(1))
	cut = v.mul(cut, v.min(v.sub(v.number(1), v.sqrt(v.div(peak, energy))), v.number(0.5)))
	cut = v.keep(v.is(v.mul(v.positive(rise), v.positive(v.times(-1, v.motion("Trend")))), greater, 0), cut)
	cut = v.keep(v.is(peak, greater, 0), v.keep(v.is(v.get("Gap"), lessOrEqual, sparse), cut))
	growth = v.mul(growth, v.sub(v.number(1), cut))
	span := v.get("Span")
	rounding := v.times(100*resolution*resolution, v.add(v.motion("Size"), v.mul(v.times(resolution*resolution, span), span)))
	growth = v.choose(v.compare(energy, less, rounding), v.max(growth, v.number(1)), growth)
	v.update(telling, "Gain", v.min(v.mul(v.get("Gain"), growth), v.number(math.MaxFloat64)))

	reach := v.get("Reach")
	longer := v.min(v.mul(reach, v.add(v.number(1), v.positive(v.sub(growth, v.number(1))))), v.mul(v.constant("Trust"), span))
	v.update(telling, "Reach", v.choose(v.compare(v.times(100, v.motion("Quick")), greater, v.mul(reach, reach)), longer, reach))
	return telling, share, scatter
}

func (v review) tuneHorizon(telling mask, share, scatter vec) {
	horizon, recent := v.get("Horizon"), v.motion("Recent")
	wander := v.mul(v.get("Noise"), horizon)
	scale := v.add(v.add(recent, v.motion("Older")), v.mul(v.constant("Noise"), wander))
	change := v.sub(recent, v.mul(v.constant("Trend"), v.motion("Trend")))
	change = v.mul(v.constant("HorizonRate"), v.sub(change, v.mul(v.constant("Toss"), v.min(wander, v.times(20, scatter)))))
	span := v.get("Span")
	swing := v.mul(v.div(v.mul(v.constant("Swing"), recent), v.mul(span, span)), scale)
	change = v.add(change, v.keep(v.is(v.get("Bounded"), greater, 0), swing))
	horizon = v.mul(horizon, v.factor(v.mul(share, change), scale))
	horizon = v.choose(v.compare(recent, greater, v.mul(v.constant("Alarm"), wander)), v.times(0.5, horizon), horizon)
	shortest := v.get("Shortest")
	v.update(telling, "Horizon", v.add(shortest, v.positive(v.sub(horizon, shortest))))
}

func (v review) derive() {
	gain, horizon, energy := v.get("Gain"), v.get("Horizon"), v.get("Energy")
	quick, steady := v.inverse(v.get("Shortest")), v.inverse(horizon)
	v.store(v.slice("step"), v.mul(gain, steady))
	v.store(v.slice("pull"), v.mul(v.constant("Anchor"), v.add(quick, steady)))
	v.store(v.slice("share"), v.inverse(v.add(v.number(1), v.mul(quick, horizon))))
	limit, none := v.mul(v.get("Reach"), quick), v.number(math.Inf(1))
	limit = v.choose(v.is(energy, equal, 0), limit, v.min(limit, v.sqrt(energy)))
	v.store(v.slice("limit"), v.choose(v.is(gain, equal, 0), none, v.choose(v.is(v.constant("Trust"), equal, 0), none, limit)))
}

func (v review) factor(x, scale vec) vec {
	scale = v.add(scale, v.number(tiny))
	return v.div(v.add(scale, v.positive(x)), v.add(scale, v.positive(v.times(-1, x))))
}

func (v review) positive(x vec) vec { return v.times(0.5, v.add(x, v.abs(x))) }
