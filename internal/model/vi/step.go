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
	bend              float64 // a share t of the predictor's step leaves (1 − t)·products + t²·bend
	primal, dual      float64 // the greatest share of a distance, and of a multiplier, that the step takes away
}

// pass runs a task on all the variables, and totals its findings in a fixed order.
func (m *path) pass(task func(lo, hi int) tally) (total tally) {
	m.crew.Runs(len(m.now.w), func(r, lo, hi int) { m.tallies[r] = task(lo, hi) })
	for _, t := range m.tallies {
		total = tally{
			total.products + t.products, total.squares + t.squares, total.gap + t.gap, total.bend + t.bend,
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
				m.force[j], m.miss[j-n] = -s.y[j-n], m.v[j]-s.w[j]-m.give(j)*s.y[j-n]
				t.squares += dense.Square(m.miss[j-n] / m.unit[j])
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
			barrier, stiffness := math.Inf(1), m.push[j]/m.unit[j] // the first is what its bounds give it
			if m.lower[j] < m.upper[j] {
				m.nearBelow[j], m.nearAbove[j] = 1/s.below[j], 1/s.above[j]
				barrier = s.floor[j]*m.nearBelow[j] + s.roof[j]*m.nearAbove[j]
			}
			// The regularisation acts as a proximal term, and so does not move the answer.
			if j < n {
				m.diagonal[j] = barrier + kkt.Regularisation*stiffness
			} else {
				m.compliance[j-n] = 1 / barrier
				m.diagonal[j] = m.compliance[j-n] + kkt.Regularisation/stiffness + m.give(j)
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

// direct finds the Newton step toward products of a target, allowing for a share of
// the second-order terms that the last step would have.
func (m *path) direct(target, share float64) tally {
	n, s, d := m.actions, &m.now, &m.step
	m.pass(func(lo, hi int) (none tally) {
		w := d.w[lo:hi]
		aim := func(step, nearness []float64, sign float64) {
			if kernel.Mul(step, step, w); share == 0 {
				clear(step)
			}
			dense.Scale(step, -sign*share)
			kernel.Axpy(step, target, m.weight[lo:])
			kernel.Mul(step, step, nearness)
		}
		aim(d.floor[lo:hi], m.nearBelow[lo:], 1)
		aim(d.roof[lo:hi], m.nearAbove[lo:], -1)
		kernel.Sub(w, d.floor[lo:], d.roof[lo:])
		kernel.Sub(w, w, m.force[lo:])
		if first := max(lo, n); first < hi {
			y := d.y[first-n : hi-n]
			kernel.Mul(y, d.w[first:], m.compliance[first-n:])
			kernel.Sub(y, y, m.miss[first-n:])
		}
		return none
	})
	m.equations.Solve(m.crew, d.w, d.y, false)
	return m.pass(func(lo, hi int) (t tally) {
		if first := max(lo, n); first < hi {
			w := d.w[first:hi]
			kernel.Add(w, w, d.y[first-n:])
			kernel.Mul(w, w, m.compliance[first-n:])
		}
		t.add(d.floor[lo:hi], s.floor[lo:], m.nearBelow[lo:], m.weight[lo:], d.w[lo:], 1)
		t.add(d.roof[lo:hi], s.roof[lo:], m.nearAbove[lo:], m.weight[lo:], d.w[lo:], -1)
		return t
	})
}

// add counts some bounds, whose distances change by sign times the moves. It turns what
// their multipliers aim at into their steps.
func (t *tally) add(steps, multipliers, nearness, weights, moves []float64, sign float64) {
	n, bend, primal, dual := len(steps), 0.0, t.primal, t.dual
	multipliers, nearness, weights, moves = multipliers[:n], nearness[:n], weights[:n], moves[:n]
	for j, multiplier := range multipliers {
		change := sign * moves[j]
		loss := -change * nearness[j]
		step := steps[j] + multiplier*(loss-1)
		steps[j], bend = step, bend+change*step/weights[j]
		if loss > primal {
			primal = loss
		}
		if -step > dual*multiplier {
			dual = -step / multiplier
		}
	}
	t.bend, t.primal, t.dual = t.bend+bend, primal, dual
}

// correct takes a step that also keeps to the middle of the bounds, the more so the
// less the predictor gained. Where the game is not affine, the error must end below
// the limit. It reports whether it found such a step.
func (m *path) correct(predicted tally, limit float64) bool {
	mean := m.mean
	t := 1 / max(predicted.primal, predicted.dual, 1)
	reached := max((1-t)*mean+t*t*predicted.bend/max(m.pairs, 1), 0)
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
