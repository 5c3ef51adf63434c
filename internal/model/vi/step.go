package vi

import (
	"context"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/kkt"
)

// A tally is what a pass finds in a run of variables.
type tally struct {
	products, squares float64 // sums of the complementarity products, and of squared residuals
	gap               float64 // the sum of the products in units
	slope, bend       float64 // the products' change along a step t is slope·t + bend·t²
	primal, dual      float64 // the greatest share of a distance, and of a multiplier, that the step takes away
}

// pass runs a task on all the variables, and totals its findings in a fixed order.
func (m *path) pass(task func(lo, hi int) tally) (total tally) {
	m.crew.Runs(len(m.now.w), func(r, lo, hi int) { m.tallies[r] = task(lo, hi) })
	for _, t := range m.tallies {
		total = tally{
			total.products + t.products, total.squares + t.squares, total.gap + t.gap, total.slope + t.slope, total.bend + t.bend,
			max(total.primal, t.primal), max(total.dual, t.dual),
		}
	}
	return total
}

// balance finds the forces and the errors at the present point, which has been evaluated.
func (m *path) balance() {
	n, s := m.actions, &m.now
	t := m.pass(func(lo, hi int) (t tally) {
		if end := min(hi, n); lo < end {
			m.charges.MulRows(m.force, s.y, lo, end)
			kernel.Sub(m.force[lo:end], m.force[lo:], m.v[lo:])
		}
		for j := lo; j < hi; j++ {
			if j >= n {
				m.force[j] = -s.y[j-n]
				t.squares += dense.Square(m.miss(j) / m.unit[j])
			} else if m.lower[j] < m.upper[j] {
				t.squares += dense.Square((m.force[j] - s.floor[j] + s.roof[j]) / m.push[j])
			}
			products := 0.0
			if s.floor[j] > 0 {
				products += s.floor[j] * s.below[j]
			}
			if s.roof[j] > 0 {
				products += s.roof[j] * s.above[j]
			}
			t.products, t.gap = t.products+products/m.weight[j], t.gap+products/(m.unit[j]*m.push[j])
		}
		return t
	})
	m.mean, m.gap, m.residual = t.products/max(m.pairs, 1), t.gap/max(m.pairs, 1), math.Sqrt(t.squares/float64(len(s.w)))
}

// miss returns by how much a row's value is above the variable that stands for it.
func (m *path) miss(j int) float64 { return m.v[j] - m.now.w[j] - m.give(j)*m.now.y[j-m.actions] }

// give returns how far a row yields to a unit of its price.
func (m *path) give(j int) float64 {
	if m.elastic && j >= m.actions+m.setRows {
		return m.unit[j] / m.push[j]
	}
	return 0
}

// predict factorises the equations, and finds the step that aims at products of 0.
func (m *path) predict(ctx context.Context) (tally, error) {
	n, s := m.actions, &m.now
	if err := m.differentiate(ctx, s.w, m.gamePrices(), m.unit); err != nil {
		return tally{}, err
	}
	m.pass(func(lo, hi int) (none tally) {
		for j := lo; j < hi; j++ {
			// The regularisation acts as a proximal term, and so does not move the answer.
			barrier, stiffness := m.barrier(j), m.push[j]/m.unit[j]
			if j < n {
				m.diagonal[j] = barrier + kkt.Regularisation*stiffness
			} else {
				m.diagonal[j] = 1/barrier + kkt.Regularisation/stiffness + m.give(j)
			}
		}
		return none
	})
	for _, b := range m.balls {
		diagonal := m.diagonal[b.first:][:b.Size()]
		kernel.Affine(diagonal, 1, diagonal, 2*s.y[b.row])
	}
	if err := m.factor(ctx, m.crew, m.diagonal, func(k int) float64 { return m.unit[n+k] / m.push[n+k] }); err != nil {
		return tally{}, err
	}
	return m.direct(0, 0), nil
}

// barrier returns the stiffness that a variable's bounds give it.
func (m *path) barrier(j int) float64 {
	if m.lower[j] == m.upper[j] {
		return math.Inf(1)
	}
	return m.now.floor[j]/m.now.below[j] + m.now.roof[j]/m.now.above[j]
}

// direct finds the Newton step toward products of a target, allowing for a share of
// the second-order terms that the last step would have.
func (m *path) direct(target, share float64) tally {
	n, s, d := m.actions, &m.now, &m.step
	m.pass(func(lo, hi int) (none tally) {
		for j := lo; j < hi; j++ {
			up, down := 0.0, 0.0
			if share > 0 {
				up, down = share*d.w[j]*d.floor[j], share*d.w[j]*d.roof[j]
			}
			up, down = (target*m.weight[j]-up)/s.below[j], (target*m.weight[j]+down)/s.above[j]
			d.floor[j], d.roof[j], d.w[j] = up, down, up-down-m.force[j]
			if j >= n {
				d.y[j-n] = d.w[j]/m.barrier(j) - m.miss(j)
			}
		}
		return none
	})
	m.equations.Solve(m.crew, d.w, d.y, false)
	return m.pass(func(lo, hi int) (t tally) {
		for j := lo; j < hi; j++ {
			if j >= n {
				d.w[j] = (d.w[j] + d.y[j-n]) / m.barrier(j)
			}
			if s.floor[j] > 0 {
				d.floor[j] = t.add(s.below[j], d.w[j], s.floor[j], d.floor[j], m.weight[j])
			}
			if s.roof[j] > 0 {
				d.roof[j] = t.add(s.above[j], -d.w[j], s.roof[j], d.roof[j], m.weight[j])
			}
		}
		return t
	})
}

// add counts a bound whose distance changes, and returns its multiplier's change
// toward the aim.
func (t *tally) add(distance, change, multiplier, aim, weight float64) float64 {
	loss := -change / distance
	step := aim + multiplier*(loss-1)
	t.slope += (distance*step + multiplier*change) / weight
	t.bend += change * step / weight
	if loss > t.primal {
		t.primal = loss
	}
	if -step > t.dual*multiplier {
		t.dual = -step / multiplier
	}
	return step
}

// correct takes a step that also keeps to the middle of the bounds, the more so the
// less the predictor gained. Where the game is not affine, the error must end below
// the limit. It reports whether it found such a step.
func (m *path) correct(predicted tally, limit float64) bool {
	mean := m.mean
	t := 1 / max(predicted.primal, predicted.dual, 1)
	reached := max(mean+t*(predicted.slope+t*predicted.bend)/max(m.pairs, 1), 0)
	found := predicted
	if m.pairs > 0 {
		found = m.direct(min(reached*dense.Square(reached/mean), mean), math.Sqrt(t))
	}
	if m.game.Affine && m.linear() {
		return m.advance(m.lengths(found))
	}
	m.before.copy(&m.now)
	for centring := range 2 {
		primal, dual := m.lengths(found)
		for range 6 + 24*centring {
			if m.advance(primal, dual) && m.error() < limit {
				return true
			}
			m.now.copy(&m.before)
			primal = min(primal, dual) / 2
			dual = primal
		}
		// Only a plain Newton step is sure to lead downhill.
		m.evaluate()
		m.balance()
		found = m.direct(mean/2, 0)
	}
	return false
}

// lengths returns how far the variables and the multipliers go along a step.
func (m *path) lengths(t tally) (primal, dual float64) {
	reach := 1 - min(0.01, math.Sqrt(m.error()))
	primal, dual = min(reach/t.primal, 1), min(reach/t.dual, 1)
	// One length keeps the residuals falling, but multipliers that must vanish would
	// hold back an action that has far to grow.
	if dual < primal/10 {
		return primal, dual
	}
	return min(primal, dual), min(primal, dual)
}

// advance moves along the step, and reports whether the game is defined there.
func (m *path) advance(primal, dual float64) bool {
	s, d := &m.now, &m.step
	m.pass(func(lo, hi int) (none tally) {
		kernel.Axpy(s.w[lo:hi], primal, d.w[lo:])
		kernel.Clip(s.w[lo:hi], s.w[lo:], m.lower[lo:], m.upper[lo:])
		kernel.Axpy(s.below[lo:hi], primal, d.w[lo:])
		kernel.Axpy(s.above[lo:hi], -primal, d.w[lo:])
		kernel.Axpy(s.floor[lo:hi], dual, d.floor[lo:])
		kernel.Axpy(s.roof[lo:hi], dual, d.roof[lo:])
		return none
	})
	kernel.Axpy(s.y, dual, d.y)
	if !kernel.Finite(s.w) || !m.evaluate() {
		return false
	}
	m.balance()
	return m.error() <= math.MaxFloat64
}
