package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// with returns a plant after a change.
func (p *plant) with(change func(*plant)) *plant {
	change(p)
	return p
}

// dosing adds as little of a reagent as keeps a saturating reading within a band, while
// the feed wanders.
func dosing() *plant {
	feed := wander(11, 300, 0.1)
	return knob(10, 5, 8.5, 0.4, 0.02, 1.2, func(x float64, t int) float64 { return 4 + 4.5*(1-math.Exp(-x/3)) + feed[t] }).with(func(p *plant) {
		p.floor = []float64{6.5}
		p.value, p.gradient = func(x []float64) float64 { return -x[0] }, func([]float64) []float64 { return []float64{-1} }
	})
}

// racks loads six racks, each of which warms its neighbours, under a limit on each one's
// temperature and one on their power.
func racks() *plant {
	const n = 6
	air := wander(12, 400, 1)
	p := &plant{
		lower: all(n, 0), upper: all(n, 20), baseline: all(n, 2), rounds: 3 * day, delay: 4,
		limit: append(all(n, 45), 70), margin: append(all(n, 15), 45), noise: append(all(n, 0.2), 0.5),
		read: func(x []float64, t int) (readings []float64) {
			for i := range n {
				heat := x[i] + 0.3*(x[(i+1)%n]+x[(i+n-1)%n])
				readings = append(readings, 18+air[t]+2*wave(t+200*i, day)+0.7*heat+0.03*heat*heat)
			}
			return append(readings, floats.Sum(x)*(1.05+0.03*wave(t, day)))
		},
	}
	for range n {
		p.slopes = append(p.slopes, all(n, 2.2))
	}
	p.slopes = append(p.slopes, all(n, 1.2))
	return p.needs(12)
}

// households is a feeder whose loads switch on and off.
func households(branches []branch, buses []int) *plant {
	random, loads := rand.New(rand.NewPCG(13, 1)), make([][]float64, len(branches))
	for k := range loads {
		on := false
		for range 3 * day {
			on = on && random.Float64() > 0.15 || !on && random.Float64() < 0.02
			if loads[k] = append(loads[k], 0.3); on {
				loads[k][len(loads[k])-1] = 0.9
			}
		}
	}
	return feeder(branches, buses, 1.03, 1.5,
		func(t, k int) float64 { return loads[k][t] },
		func(t, _ int) float64 { return math.Pow(wave((t+day/2)%day, 2*day), 1.2) })
}

func others(branches []branch) []study {
	list := []study{
		{name: "dosing", plant: dosing()},
		{name: "racks", plant: racks()},
		{name: "small-queue", plant: queue(60, 12, 700)},
		{name: "fast-weather", plant: heating(12, 400)},
		{name: "slow-news", plant: heating(8, day).with(func(p *plant) { p.delay = 30 })},
		{name: "fine-sensor", plant: heating(8, day).with(func(p *plant) { p.noise[0] = 1e-3 })},
		{name: "coarse-sensor", plant: queue(100, 20, day).with(func(p *plant) { p.noise[0] = 4 })},
		{name: "thermal-lag", plant: heating(8, day).with(func(p *plant) { p.inertia = 0.8 })},
		{name: "loose-slopes", plant: queue(100, 20, day).with(func(p *plant) { p.slopes[0][0] = 250 })},
		{name: "depot", plant: chargers(30, 17, 6)},
	}
	if branches != nil {
		list = append(list,
			study{name: "gusty-loads", plant: solar(branches, []int{6, 11, 17, 21, 24, 28, 31, 33}, 7, 3)},
			study{name: "households", plant: households(branches, []int{10, 16, 20, 25, 32})},
			study{name: "households-shared", plant: inverters(households(branches, []int{10, 16, 20, 25, 32}))})
	}
	return list
}
