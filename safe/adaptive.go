package safe

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/consensus"
	"github.com/tatonne/tatonne/internal/agent/filter"
	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// These have no units, and serve every fleet.
const (
	firstStep  = 1.5 // over the distance gone
	damping    = 12  // the weight of a move that was in vain
	stepMemory = 100 // the delays over which such moves are forgotten, where limits move
	maxLead    = 8   // how far the point may run ahead, over the distance gone
	usualMix   = 0.5 // the share of a point that comes from neighbours in a round
	tension    = 60  // the strain of a point that is the whole distance gone from its neighbours'
)

// adaptive is the [Adaptive] method. It pools the fleet's samples, descends within
// the optimistic set of their estimate, and plays within the pessimistic one.
type adaptive struct {
	model  *limit.Model
	gossip *consensus.Gossip
	pool   *consensus.Pool
	filter *filter.Ellipsoid

	origin, course []float64 // where the last step began, and the mean move between steps
	move           []float64 // workspace
}

func newAdaptive(p *Plan, id int, model *limit.Model, gossip *consensus.Gossip, explorer *filter.Explorer) *adaptive {
	a := &adaptive{
		model: model, gossip: gossip,
		pool: consensus.NewPool(model.Linear, p.fleet.Graph, id), filter: filter.NewEllipsoid(model.Linear, p.space.Frame, explorer),
	}
	dense.Allocate(dense.Of(&a.origin, model.Dim), dense.Of(&a.course, model.Dim), dense.Of(&a.move, model.Dim))
	return a
}

func (a *adaptive) descending() bool { return a.model.Linear.Estimate.Trusted() || !a.model.Holds() }

func (a *adaptive) phase() Phase {
	if a.descending() {
		return Descending
	}
	return Exploring
}

func (a *adaptive) digest() {
	if a.model.Fits() && a.pool.Grow() && a.model.Linear.Refit(a.pool.Best) {
		a.filter.Update()
	}
}

// step is AdaGrad on the moves that the limits let through (after Ene, Nguyen and
// Vladu, 2021), scaled by the farthest that members have gone. It counts only the
// part of a move that departs from the point's recent course. So steps stay long
// while the point travels or presses against a limit, and shorten with noise, with
// overshooting, and with neighbours that pull it back.
func (a *adaptive) step(gradient []float64, _, age float64, within confiner) {
	point, pace := a.gossip.Point, &a.gossip.Pace
	full, lag := kernel.Dot(gradient, gradient), 1+age
	if pace.Squares == 0 {
		if pace.Squares = lag * full; full == 0 {
			return
		}
	}
	if !a.model.Holds() { // the optimum moves, so steps must not fall for ever
		pace.Squares -= (pace.Squares - min(lag*full, pace.Squares)) / (stepMemory * lag)
	}
	gone := max(pace.Largest, a.model.Ball)
	size := firstStep * gone / math.Sqrt(pace.Squares)

	kernel.Sub(a.move, point, a.origin)
	floats.Scale(1-1/lag, a.course)
	kernel.Axpy(a.course, 1/lag, a.move)
	copy(a.origin, point)

	kernel.Axpy(point, -size, gradient)
	within.confine(point)
	dense.Shorten(point, maxLead*gone)
	if a.descending() {
		kernel.Sub(a.move, point, a.origin)
		vain := min(kernel.Norm(a.move), floats.Distance(a.move, a.course, 2))
		pace.Squares += damping * lag * dense.Square(a.strain(gone)) * min(dense.Square(vain/size), full)
	}
}

// strain returns by how much more, from 1 up, to shorten the steps of a member whose
// neighbours pull weakly, for small weights or rare messages. Its moves can be short
// while it stays far from them, at its own optimum and not the fleet's.
func (a *adaptive) strain(gone float64) float64 {
	point, pull := a.gossip.Point, a.move
	weights, waits := a.gossip.Neighbours(pull)
	if usualMix*waits <= dense.Square(weights) {
		return 1
	}
	kernel.Axpy(pull, -weights, point)
	apart := kernel.Dot(pull, pull)
	// Old news of neighbours who travel the same way is no disagreement.
	if behind := kernel.Dot(pull, point); behind < 0 {
		apart = max(apart-dense.Square(behind/kernel.Norm(point)), 0)
	}
	return max(1, min(usualMix*waits/dense.Square(weights), tension*math.Sqrt(apart)/weights/gone))
}

func (a *adaptive) play(z []float64) {
	if a.model.Holds() {
		a.filter.Play(z, a.gossip.Point, a.gossip.Round())
	} else {
		copy(z, a.gossip.Point)
	}
}

func (a *adaptive) confine(z []float64) *filter.Region {
	if !a.model.Holds() {
		return nil
	}
	return a.filter.Confine(z)
}

func (a *adaptive) region() *filter.Region {
	if !a.model.Holds() {
		return nil
	}
	return a.filter.Region()
}

func (a *adaptive) center(z []float64) bool {
	a.filter.Center(z)
	return a.model.Holds() && (a.model.Constant || !a.descending())
}

func (a *adaptive) send(out *Message)          { a.pool.Send(out) }
func (a *adaptive) receive(k int, in *Message) { a.pool.Receive(k, in) }

func (a *adaptive) state(c *state.Codec) {
	c.Floats("origin", a.origin)
	c.Floats("course", a.course)
	a.pool.State(c)
	a.filter.State(c)
}
