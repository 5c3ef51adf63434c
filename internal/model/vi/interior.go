package vi

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/team"
)

// ErrStalled says that the interior-point method made no more headway.
var ErrStalled = errors.New("the interior-point method stalled")

const (
	mostIterations = 200
	mostRestarts   = 2
	patience       = 20    // iterations without headway
	goal           = 1e-11 // the error at which the binding constraints are plain
	roughly        = 0.03  // the error from which waiting rows are looked at
	horizon        = 1e15  // how many times their first size the actions may grow
)

// errRows says that rows were added, so that the method must begin again.
var errRows = errors.New("more rows bind")

// Interior moves a point near to an equilibrium, by Mehrotra's predictor-corrector
// method on the complementarity conditions. What binds there is left exactly on its
// bounds, and other prices are 0. The point's prices count only if it is warm: that is, near
// already. If the method fails, it leaves the point where it stopped; an [*Unbounded] says
// that the actions ran away.
func (p *Program) Interior(ctx context.Context, point []float64, warm bool) error {
	crew := p.newCrew()
	defer crew.Close()
	p.admit(func(k int) bool { return warm && point[p.actions+k] > 0 })
	m, err := p.run(ctx, crew, point, warm)
	if m.begun {
		m.write(point, err == nil)
	}
	return err
}

// run follows one path after another from a point, until no waiting row is broken.
func (p *Program) run(ctx context.Context, crew *team.Team, start []float64, warm bool) (*path, error) {
	for x, restarts := start, 0; ; {
		m := newPath(p, crew)
		err := m.follow(ctx, x, warm)
		switch {
		case err == nil, ctx.Err() != nil:
			return m, err
		case errors.Is(err, errRows):
			x, warm = make([]float64, p.actions+p.system.Len()), true
			m.write(x, false)
		case m.admitBroken(), warm:
			x, warm = start, false
		case errors.Is(err, ErrStalled) && restarts < mostRestarts && m.misled():
			x, restarts = m.now.w, restarts+1
		default:
			return m, err
		}
	}
}

// misled reports whether a path that has stalled might not, had it begun where it is.
func (m *path) misled() bool {
	return m.begun && kernel.Finite(m.now.w) && (!m.game.Affine || !m.linear() || m.typical != m.first)
}

// A path is the interior-point method's state. Its vectors have an entry for each
// coordinate and then for each row, which is treated as one more bounded variable.
type path struct {
	*Program
	crew  *team.Team
	begun bool

	now, before state
	step        state     // of which below and above are not used
	v           []float64 // the gradients, and then the rows' values
	force       []float64 // what pushes each variable down, apart from its bounds
	diagonal    []float64
	weight      []float64 // of each variable's products, on the central path
	prices      []float64 // of the game's rows
	miss        []float64 // by how much each row's value is above the variable that stands for it

	// These are as at the last factorisation.
	nearBelow, nearAbove []float64 // the reciprocals of the distances to the bounds
	compliance           []float64 // of each row: the reciprocal of the stiffness that its bounds give it

	units
	pairs         float64 // the number of finite bounds
	mean          float64 // of their complementarity products
	gap, residual float64 // the products and the equations' residuals, in units
	tallies       []tally
}

// A state is a point that is strictly within its bounds.
type state struct {
	w            []float64
	below, above []float64 // the distances to the bounds; +Inf if there is none, or no room
	floor, roof  []float64 // their multipliers
	y            []float64 // of the rows alone
}

func newPath(p *Program, crew *team.Team) *path {
	m, size := &path{Program: p, crew: crew}, len(p.lower)
	dense.Allocate(dense.Of(&m.v, size), dense.Of(&m.force, size), dense.Of(&m.diagonal, size), dense.Of(&m.unit, size),
		dense.Of(&m.push, size), dense.Of(&m.weight, size), dense.Of(&m.now.below, size), dense.Of(&m.now.above, size))
	dense.Allocate(dense.Of(&m.nearBelow, size), dense.Of(&m.nearAbove, size), dense.Of(&m.miss, len(p.sides)), dense.Of(&m.compliance, len(p.sides)))
	for _, s := range []*state{&m.now, &m.step} {
		dense.Allocate(dense.Of(&s.w, size), dense.Of(&s.floor, size), dense.Of(&s.roof, size), dense.Of(&s.y, len(p.sides)))
	}
	m.tallies = make([]tally, team.CountRuns(size))
	return m
}

func (s *state) copy(from *state) {
	s.w, s.y = append(s.w[:0], from.w...), append(s.y[:0], from.y...)
	s.below, s.above = append(s.below[:0], from.below...), append(s.above[:0], from.above...)
	s.floor, s.roof = append(s.floor[:0], from.floor...), append(s.roof[:0], from.roof...)
}

// follow follows the central path from near the point x.
func (m *path) follow(ctx context.Context, x []float64, warm bool) error {
	if err := m.begin(ctx, x); err != nil {
		return err
	}
	if warm {
		m.warm(x)
	}
	best, idle := math.Inf(1), 0
	var recent [4]float64 // errors
	for k := range mostIterations {
		if size := m.size(); size > horizon*m.first {
			return m.runaway(x)
		} else if size > 10*m.typical || size < m.typical/10 && size > m.first/horizon {
			m.measure()
			m.balance()
			best, recent = math.Inf(1), [4]float64{}
		}
		now := m.error()
		if recent[k%len(recent)], idle = now, idle+1; now < 0.7*best {
			best, idle = now, 0
		}
		if now < roughly && m.admitBroken() {
			return errRows
		}
		predicted, err := m.predict(ctx)
		switch {
		case err != nil:
			return err
		// The residual is in units that have shrunk with the actions, if those end at 0.
		case m.gap < goal && (m.residual < 100*goal || m.size() < m.first/horizon), now < 1e4*goal && idle > 1:
			return nil
		case idle > patience, !m.correct(predicted, slices.Max(recent[:])):
			return ErrStalled
		}
	}
	return ErrStalled
}

func (m *path) error() float64 { return m.gap + m.residual }

// evaluate takes the gradients and the rows at the present point, and reports
// whether they are finite.
func (m *path) evaluate() bool {
	n := m.actions
	m.gradient(m.v[:n], m.now.w[:n], m.round)
	return kernel.Finite(m.v[:n]) && m.moveTo(m.crew, m.v[n:], m.now.w)
}

// gamePrices returns the prices of the game's rows, if its curvature needs them.
func (m *path) gamePrices() []float64 {
	if m.tangent.Exact() {
		return nil
	}
	if m.prices == nil {
		m.prices = make([]float64, m.system.Len())
	}
	for k := m.setRows; k < len(m.sides); k++ {
		m.sides[k].share(m.prices, m.now.y[k])
	}
	return m.prices
}

// share writes a row's price, of either sign, as those of its sides.
func (s sides) share(prices []float64, price float64) {
	if prices[s.above] = max(price, 0); s.below != none {
		prices[s.below] = max(-price, 0)
	}
}

// admitBroken adds the waiting rows that are broken, with those that nearly are, and
// reports whether there were any.
func (m *path) admitBroken() bool {
	x := m.now.w[:m.actions]
	m.tangent.MoveTo(x)
	broken := func(s sides) bool {
		lower, upper := m.rangeOf(s)
		value := m.tangent.Excess(int(s.above), x) + upper
		return value > upper || value < lower
	}
	if !m.begun || !slices.ContainsFunc(m.waiting, broken) {
		return false
	}
	return m.admit(func(k int) bool { return m.tangent.Excess(k, x) > -0.25*math.Abs(m.tangent.Upper[k]) })
}

// write writes the present point. If it has arrived, the last predictor step is taken
// too, and shows what binds: there the distance falls faster than the multiplier.
func (m *path) write(point []float64, arrived bool) {
	n, s, d := m.actions, &m.now, &m.step
	clear(point[n:])
	for j, w := range s.w {
		lower, upper, free := m.lower[j], m.upper[j], arrived && m.lower[j] < m.upper[j]
		switch {
		case !free:
		case s.floor[j] > 0 && d.w[j]/s.below[j] < d.floor[j]/s.floor[j]:
			w, free = lower, false
		case s.roof[j] > 0 && -d.w[j]/s.above[j] < d.roof[j]/s.roof[j]:
			w, free = upper, false
		default:
			w += d.w[j]
		}
		switch k := j - n; {
		case k < 0:
			point[j] = min(max(w, lower), upper)
		case k >= m.setRows && !free:
			m.sides[k].share(point[n:], s.y[k]+float64(bit(arrived))*d.y[k])
		}
	}
}
