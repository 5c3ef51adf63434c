package vi

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
)

// units are a path's own, variable by variable. Working in them frees the method from
// the user's, which may differ from player to player.
type units struct {
	unit  []float64 // a large change of each variable
	push  []float64 // a large force on it
	worth float64   // a large change of payoff, for the mean coordinate

	typical, first float64 // the size of an action at the last measure, and at the first
}

// size returns the root mean square of the actions.
func (m *path) size() float64 { return dense.Norm(m.now.w[:m.actions]) / math.Sqrt(float64(m.actions)) }

func (m *path) measureActions() {
	if m.typical = m.size(); !(m.typical > 1e-150) {
		m.typical = 1
	}
	if m.first == 0 {
		m.first = m.typical
	}
	// A few actions that grow vast must not dwarf the others.
	least := min(m.typical, 1e3*m.first)
	for j, x := range m.now.w[:m.actions] {
		m.unit[j] = least
		if width := m.upper[j] - m.lower[j]; width > 0 {
			m.unit[j] = max(math.Abs(x), min(least, width))
		}
	}
}

// measure takes the units from the present point, and the last derivatives.
func (m *path) measure() {
	m.measureActions()
	m.measureGradients()
	n, unit, push := m.actions, m.unit, m.push
	for k := range m.sides {
		span, response := 0.0, 0.0
		for e := m.rows.Start[k]; e < m.rows.Start[k+1]; e++ {
			j := m.rows.Index[e]
			square := dense.Square(m.rows.Values[e] * unit[j])
			span, response = span+square, response+square/(unit[j]*push[j])
		}
		if span == 0 {
			span = dense.Square(max(math.Abs(m.v[n+k]-m.upper[n+k]), 1))
			response = span / m.worth
		}
		unit[n+k] = math.Sqrt(span)
		push[n+k] = unit[n+k] / response
	}
	for _, b := range m.balls { // whose slopes vanish at the center
		j := n + b.row
		unit[j] = max(b.Radius*b.Radius, unit[j]/1e6)
		push[j] = push[b.first] * unit[b.first] / unit[j]
	}
}

// measureGradients adds to the size of each gradient how it changes over a unit.
func (m *path) measureGradients() {
	n, unit, push, direct := m.actions, m.unit, m.push, &m.jacobian.Direct
	m.jacobian.Mul(push[:n], unit)
	m.worth = 0
	for j := range n {
		change, terms := math.Abs(push[j]), 0.0
		for e := direct.Start[j]; e < direct.Start[j+1] && int(direct.Index[e]) < n; e++ {
			terms += math.Abs(direct.Values[e]) * unit[direct.Index[e]]
		}
		push[j] = math.Abs(m.v[j]) + max(change, terms)/10
		m.worth += push[j] * unit[j] / float64(n)
	}
	if !(m.worth > 0) {
		m.worth = 1
	}
	for j := range n {
		if !(push[j]*unit[j] > 1e-20*m.worth) { // only prices move it
			push[j] = m.worth / unit[j]
		}
	}
	// Prices may be far above a payoff's own slope.
	for j := 0; j < n && m.begun; j++ {
		push[j] = max(push[j], math.Abs(m.force[j]+m.v[j]))
	}
}
