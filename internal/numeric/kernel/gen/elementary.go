package main

import "math"

// ln 2 in two parts, so that a multiple of it can be removed without rounding.
const (
	ln2High = float64(float32(math.Ln2))
	ln2Low  = math.Ln2 - 0.693147182464599609375
)

// exp writes x as k ln 2 + r, sums the series of e^r, and scales it by 2^k.
func (e *emitter) exp(x vec) vec {
	// Adding this rounds to an integer and leaves the exponent of 2^(k−1) in the
	// low bits. The series is doubled to match, since 2^1024 is no float64.
	const rounder = 0x1.8p52 + 1022
	series := []float64{2}
	for n := 1.0; n <= 13; n++ {
		series = append(series, series[len(series)-1]/n)
	}
	lowest := e.number(-708)
	tiny := e.compare(x, less, lowest)
	x = e.max(lowest, e.min(e.number(710), x))
	biased := e.fma(x, e.number(math.Log2E), e.number(rounder))
	k := e.sub(biased, e.number(rounder))
	r := e.fma(k, e.number(-ln2Low), e.fma(k, e.number(-ln2High), x))
	return e.choose(tiny, e.number(0), e.mul(e.polynomial(r, series), e.shiftLeft(biased, 52)))
}

// log writes x as 2^k m with m near 1, and sums the series of
// ln m = 2 atanh((m − 1)/(m + 1)).
func (e *emitter) log(x vec) vec {
	var series []float64
	for n := 3.0; n <= 21; n += 2 {
		series = append(series, 2/n)
	}
	root, zero := math.Float64bits(math.Sqrt2/2), e.number(0)
	subnormal := e.compare(x, less, e.number(0x1p-1022))
	word := e.addBits(e.choose(subnormal, e.mul(x, e.number(0x1p54)), x), e.bits(math.Float64bits(1)-root))
	k := e.sub(e.or(e.shiftRight(word, 52), e.number(0x1p52)), e.number(0x1p52+1023))
	k = e.sub(k, e.keep(subnormal, e.number(54)))
	m := e.addBits(e.and(word, e.bits(1<<52-1)), e.bits(root))
	s := e.div(e.sub(m, e.number(1)), e.add(m, e.number(1)))
	square := e.mul(s, s)
	small := e.fma(e.mul(s, square), e.polynomial(square, series), e.mul(k, e.number(ln2Low)))
	v := e.fma(k, e.number(ln2High), e.fma(s, e.number(2), small))

	v = e.choose(e.compare(x, less, e.number(math.Inf(1))), v, x)
	v = e.choose(e.compare(x, equal, zero), e.number(math.Inf(-1)), v)
	return e.choose(e.compare(x, less, zero), e.number(math.NaN()), v)
}

func init() {
	for name, op := range map[string]func(*emitter, vec) vec{
		"exp": (*emitter).exp, "log": (*emitter).log, "sqrt": (*emitter).sqrt, "abs": (*emitter).abs,
		"floor": (*emitter).floor,
	} {
		define(name, "func(dst, x []float64)", func(e *emitter) {
			dst, x := e.slice("dst"), e.slice("x")
			e.loop(e.length("dst"), func() { e.store(dst, op(e, e.load(x))) })
		})
	}

	define("logistic", "func(dst, x, lower, upper []float64)", func(e *emitter) {
		dst, x, lower, upper := e.slice("dst"), e.slice("x"), e.slice("lower"), e.slice("upper")
		e.loop(e.length("dst"), func() {
			odds := e.add(e.number(1), e.exp(e.sub(e.number(0), e.load(x))))
			lo, hi := e.load(lower), e.load(upper)
			e.store(dst, e.min(hi, e.add(lo, e.div(e.sub(hi, lo), odds))))
		})
	})
}
