package vi

import (
	"context"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// begin starts well inside the bounds, with complementarity products that are equal in each
// variable's own units. So it is all one whether a player counts in cents or in millions.
func (m *path) begin(ctx context.Context, x []float64) error {
	n, s := m.actions, &m.now
	copy(s.w, x[:n])
	m.measureActions()
	for j := range n {
		m.place(j, m.unit[j]/4)
	}
	if !m.evaluate() {
		return ErrStalled
	}
	if err := m.differentiate(ctx, s.w, m.gamePrices(), m.unit); err != nil {
		return err
	}
	m.measure()
	for j := n; j < len(s.w); j++ {
		s.w[j] = m.v[j]
		m.place(j, max(m.unit[j], m.v[j]-m.upper[j], m.lower[j]-m.v[j]))
	}
	for j := range s.w {
		m.weight[j] = m.unit[j] * m.push[j] / m.worth
	}
	// The residual is about 1 at a start of the right size. At any other the units say
	// little, and a product that is too small would pin its variable to a bound.
	if m.centre(); m.residual > 2 {
		kernel.Fill(m.weight, 1)
		m.centre()
	}
	m.begun = true
	return nil
}

// centre gives the bounds the multipliers that put the point on the central path.
func (m *path) centre() {
	n, s := m.actions, &m.now
	m.pairs = 0
	for j, weight := range m.weight {
		s.floor[j], s.roof[j] = weight*m.worth/s.below[j], weight*m.worth/s.above[j]
		if m.pairs += float64(bit(s.floor[j] > 0) + bit(s.roof[j] > 0)); j >= n {
			s.y[j-n] = s.roof[j] - s.floor[j]
		}
	}
	m.balance()
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// place moves a variable at least a margin inside its bounds, if they have room.
func (m *path) place(j int, margin float64) {
	s, lower, upper := &m.now, m.lower[j], m.upper[j]
	if lower == upper {
		s.w[j], s.below[j], s.above[j] = lower, math.Inf(1), math.Inf(1)
		return
	}
	margin = min(margin, (upper-lower)/3)
	s.w[j] = min(max(s.w[j], lower+margin), upper-margin)
	s.below[j], s.above[j] = max(s.w[j]-lower, margin), max(upper-s.w[j], margin)
}

// warm moves the first state most of the way to a point that is nearly an equilibrium, after
// Skajaa, Andersen and Ye. The share that it keeps holds it off the bounds.
func (m *path) warm(point []float64) {
	const kept = 0.1
	n, s, cold := m.actions, &m.now, &m.before
	cold.copy(s)
	copy(s.w, point[:n])
	clear(s.y)
	for k := m.setRows; k < len(m.sides); k++ {
		above, below := m.sides[k].of(point[n:])
		s.y[k] = above - below
	}
	// side returns the distance to a bound and its multiplier, given the force toward it.
	side := func(distance, force, coldDistance, coldMultiplier float64) (float64, float64) {
		switch {
		case coldMultiplier == 0:
			return coldDistance, 0
		case distance < 2*kept*coldDistance:
			return max(distance, kept*coldDistance), kept*coldMultiplier + (1-kept)*max(force, 0)
		}
		return distance, kept * coldMultiplier
	}
	defined := m.evaluate()
	kernel.Clip(s.w[n:], m.v[n:], m.lower[n:], m.upper[n:])
	m.balance()
	for j, force := range m.force {
		s.w[j] += kept * (cold.w[j] - s.w[j])
		s.below[j], s.floor[j] = side(s.w[j]-m.lower[j], force, cold.below[j], cold.floor[j])
		s.above[j], s.roof[j] = side(m.upper[j]-s.w[j], -force, cold.above[j], cold.roof[j])
	}
	dense.Scale(s.y, 1-kept)
	kernel.Axpy(s.y, kept, cold.y)
	if !defined || !m.evaluate() {
		s.copy(cold)
		m.evaluate()
	}
	m.balance()
}
