package main

import (
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// A branch of a radial feeder leads to a bus, whose demand it gives.
type branch struct {
	parent            int // the branch before it, or −1 at the source
	impedance, demand complex128
}

// readFeeder reads a table of branches: from, to, resistance, reactance, and the real
// and reactive demand at the end. The source is bus 1, and branch k leads to bus k + 2.
func readFeeder(path string, kilovolts float64) ([]branch, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines := strings.Fields(string(text))[1:]
	branches := make([]branch, len(lines))
	for _, line := range lines {
		var from, to int
		var r, x, p, q float64
		if _, err := fmt.Sscanf(line, "%d,%d,%g,%g,%g,%g", &from, &to, &r, &x, &p, &q); err != nil {
			return nil, fmt.Errorf("%s: %q: %w", path, line, err)
		}
		branches[to-2] = branch{from - 2, complex(r, x) / complex(kilovolts*kilovolts, 0), complex(p, q)}
	}
	return branches, nil
}

// voltages solves the AC power flow by backward and forward sweeps.
func voltages(branches []branch, source float64, power []complex128) []complex128 {
	volts, currents := slices.Repeat([]complex128{complex(source, 0)}, len(power)), make([]complex128, len(power))
	for range 8 {
		clear(currents)
		for k, b := range slices.Backward(branches) {
			v := volts[k]
			if currents[k] += cmplx.Conj(power[k]) * v * complex(1/(real(v)*real(v)+imag(v)*imag(v)), 0); b.parent >= 0 {
				currents[b.parent] += currents[k]
			}
		}
		for k, b := range branches {
			if volts[k] = complex(source, 0); b.parent >= 0 {
				volts[k] = volts[b.parent]
			}
			volts[k] += b.impedance * currents[k]
		}
	}
	return volts
}

// feeder has solar inverters set real and reactive power, and keep their voltages
// under 1.05. Load gives each bus's share of its demand, and sun each inverter's of its rating.
func feeder(branches []branch, buses []int, source, rating float64, load, sun func(t, i int) float64) *plant {
	n, steepest := len(buses), 0.0
	for _, bus := range buses {
		var path complex128
		for k := bus - 2; k >= 0; k = branches[k].parent {
			path += branches[k].impedance
		}
		steepest = max(steepest, real(path), imag(path))
	}
	return &plant{
		lower: slices.Concat(all(n, 0), all(n, -0.44*rating)), upper: slices.Concat(all(n, rating), all(n, 0.44*rating)), baseline: all(2*n, 0),
		limit: all(n, 1.05), margin: all(n, 1.05-source), noise: all(n, 1e-3), slopes: slices.Repeat([][]float64{all(2*n, 1.2*steepest)}, n),
		read: func(x []float64, t int) (readings []float64) {
			power := make([]complex128, len(branches))
			for k, b := range branches {
				power[k] = -b.demand * complex(load(t, k), 0)
			}
			for i, bus := range buses {
				power[bus-2] += complex(x[i], x[n+i])
			}
			volts := voltages(branches, source, power)
			for _, bus := range buses {
				readings = append(readings, cmplx.Abs(volts[bus-2]))
			}
			return readings
		},
		value: func(x []float64) float64 { return floats.Sum(x[:n]) - 0.05*floats.Dot(x[n:], x[n:]) },
		gradient: func(x []float64) []float64 {
			return slices.Concat(all(n, 1), floats.ScaleTo(make([]float64, n), -0.1, x[n:]))
		},
		ceiling: func(t int) []float64 {
			top := all(2*n, 0.44*rating)
			for i := range n {
				top[i] = rating * sun(t, i)
			}
			return top
		},
		rounds: 3 * day, delay: 2,
	}
}

// solar is a feeder over three made-up days of load, sun and cloud. Each bus's load has
// its own part, which forgets itself in so many rounds.
func solar(branches []branch, buses []int, seed uint64, memory float64) *plant {
	paths := func(seed uint64, count int, memory, deviation float64) (list [][]float64) {
		for i := range uint64(count) {
			list = append(list, wander(1000*seed+i, memory, deviation))
		}
		return list
	}
	town, homes := wander(seed, 120, 0.05), paths(seed+1, len(branches), memory, 0.1)
	sky, roofs := wander(seed+2, 40, 0.25), paths(seed+3, len(buses), 20, 0.08)
	return feeder(branches, buses, 1.03, 1.5,
		func(t, k int) float64 { return (0.45 + 0.15*wave(t+day/4, day)) * (1 + town[t] + homes[k][t]) },
		func(t, i int) float64 {
			return math.Pow(wave(t%day, 2*day), 1.2) * min(max(1.15+sky[t]+roofs[i][t], 0.25), 1)
		})
}

// inverters gives a feeder no centre: each inverter sets its own power, and reads its own voltage.
func inverters(p *plant) *plant {
	for i := range p.limit {
		p.members = append(p.members, member{[]int{i, len(p.limit) + i}, []int{i}})
	}
	return p
}
