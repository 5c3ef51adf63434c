package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const day = 1440

// A plant has limits that bend and drift. Every plant maximises, and its baseline is
// safe in every round.
type plant struct {
	lower, upper, baseline []float64
	limit, margin, noise   []float64
	floor                  []float64   // lower limits, or nil
	slopes                 [][]float64 // bounds on each slope's size, wherever the limits hold

	read     func(x []float64, t int) []float64
	value    func(x []float64) float64
	gradient func(x []float64) []float64

	rounds, delay int
	ceiling       func(t int) []float64 // upper bounds that hold for one round, or nil
	inertia       float64               // the share of its last value that a reading keeps
	faulty        bool                  // heavy tails, drop-outs, missing readings and an operator who takes over
	members       []member              // nil if one agent runs it all
}

// A member of a shared plant owns some coordinates and some sensors.
type member struct{ coordinates, sensors []int }

func (p *plant) top(t int) []float64 {
	if p.ceiling == nil {
		return p.upper
	}
	return p.ceiling(t)
}

func all(n int, value float64) []float64 { return slices.Repeat([]float64{value}, n) }

// wander returns a stationary autoregressive path of three days.
func wander(seed uint64, memory, deviation float64) []float64 {
	random, kept, path := rand.New(rand.NewPCG(seed, 1)), math.Exp(-1/memory), make([]float64, 3*day)
	for t := 1; t < len(path); t++ {
		path[t] = kept*path[t-1] + deviation*math.Sqrt(1-kept*kept)*random.NormFloat64()
	}
	return path
}

// wave is a sine with a period.
func wave(t int, period float64) float64 { return math.Sin(2 * math.Pi * float64(t) / period) }

// knob returns a plant that wants one number as high as one limit allows.
func knob(top, baseline, limit, margin, noise, slope float64, read func(x float64, t int) float64) *plant {
	return &plant{
		lower: []float64{0}, upper: []float64{top}, baseline: []float64{baseline},
		limit: []float64{limit}, margin: []float64{margin}, noise: []float64{noise}, slopes: [][]float64{{slope}},
		read:  func(x []float64, t int) []float64 { return []float64{read(x[0], t)} },
		value: floats.Sum, gradient: func([]float64) []float64 { return []float64{1} }, rounds: 3 * day, delay: 2,
	}
}

func linear() *plant {
	return knob(150, 30, 90, 35, 0.5, 1, func(x float64, _ int) float64 { return 25 + 0.6*x })
}

// queue admits requests to a server that has other work too, under a limit on latency.
func queue(service, swing, period float64) *plant {
	return knob(0.95*service, 0.2*service, 50, 25, 1, 2.5, func(x float64, t int) float64 {
		return 1000 / max(service-x-swing*math.Pow(wave(t, 2*period), 2), 1)
	})
}

// heating sends current through a cable, in air that warms and cools.
func heating(swing, period float64) *plant {
	return knob(150, 30, 90, 35, 0.5, 1.8, func(x float64, t int) float64 { return 25 + swing*wave(t, period) + 0.006*x*x })
}

// compressor has three knobs and two limits, all in different units, and a cooler that fouls.
func compressor(fouling float64, faulty bool) *plant {
	lower, width, aim := []float64{0, 1, 100}, []float64{1, 63, 9900}, []float64{0.9, 1.1, 0.95}
	share := func(x []float64) []float64 {
		u := floats.SubTo(make([]float64, 3), x, lower)
		return floats.DivTo(u, u, width)
	}
	return &plant{
		lower: lower, upper: []float64{1, 64, 10_000}, baseline: floats.AddScaledTo(make([]float64, 3), lower, 0.1, width),
		limit: []float64{1.05, 90}, margin: []float64{0.04, 30}, noise: []float64{5e-4, 0.5},
		slopes: [][]float64{{0.05, 0.04 / 63, 0.08 / 9900}, {15, 80.0 / 63, 70.0 / 9900}},
		read: func(x []float64, t int) []float64 {
			u := share(x)
			valve, stages, speed := u[0], u[1], u[2]
			return []float64{1 + 0.03*valve + 0.02*stages + 0.03*speed*speed, 40 + fouling*float64(t)/(3*day) + 50*stages*speed + 15*stages + 10*valve}
		},
		value: func(x []float64) float64 { return -math.Pow(floats.Distance(share(x), aim, 2), 2) },
		gradient: func(x []float64) []float64 {
			g := floats.SubTo(make([]float64, 3), aim, share(x))
			floats.Scale(2, g)
			return floats.DivTo(g, g, width)
		},
		rounds: 3 * day, delay: 2, faulty: faulty,
	}
}

// needs gives a plant separate objectives with diminishing returns.
func (p *plant) needs(seed uint64) *plant {
	random, need := rand.New(rand.NewPCG(seed, 2)), make([]float64, len(p.lower))
	for i := range need {
		need[i] = 1 + 2*random.Float64()
	}
	p.value = func(x []float64) (sum float64) {
		for i, x := range x {
			sum += need[i] * math.Log1p(x)
		}
		return sum
	}
	p.gradient = func(x []float64) (g []float64) {
		for i, x := range x {
			g = append(g, need[i]/(1+x))
		}
		return g
	}
	return p
}

// chargers of up to 11 kW share a transformer with a building. Only one reads its load.
func chargers(count, reader int, seed uint64) *plant {
	n, gusts := float64(count), wander(seed, 200, 0.15)
	p := &plant{
		lower: all(count, 0), upper: all(count, 11), baseline: all(count, 0.5),
		limit: []float64{8 * n}, margin: []float64{3.5 * n}, noise: []float64{0.04 * n}, slopes: [][]float64{all(count, 1.5)},
		read: func(x []float64, t int) []float64 {
			return []float64{n*(2+wave(t, day)+gusts[t]) + floats.Sum(x) + 0.01*floats.Dot(x, x)}
		},
		rounds: 3 * day, delay: 2,
	}
	for i := range count {
		p.members = append(p.members, member{coordinates: []int{i}})
	}
	p.members[reader].sensors = []int{0}
	return p.needs(seed)
}
