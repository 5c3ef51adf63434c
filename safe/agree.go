package safe

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A record is an iterate of EXTRA, led by figures of which members flood the largest.
const (
	smoothness = iota // of a member's loss
	stiffness         // one over the step that suits that loss
	flatness          // minus the least eigenvalue of a member's Gram matrix
	samples
	inflation // by how much a member's readings exceed what was declared
	move      // the longest row of a member's step
	discord   // the longest row of a difference between neighbours
	magnitude // the longest row of an iterate
	figures
)

func (p *Plan) recordLen() int { return figures + p.rows*p.features }

// The parts of an agreed estimate.
const (
	agreedMargin    = iota // the paper's B
	agreedInflation        // that B allows for
	agreedRows
)

func (p *Plan) agreedLen() int { return agreedRows + p.rows*p.features }

const (
	singular  = 1e-12 // the ratio of eigenvalues below which a direction counts as unexplored
	boldness  = 0.9   // the share of the longest step with which EXTRA converges
	precision = 1e-9  // the relative distance at which agreement is down to rounding
)

// An agreement runs EXTRA in lockstep over links that may lose, delay and repeat.
// A member advances only with every neighbour's record of the same number, since
// stale ones would agree on a wrong estimate. Neighbours are thus at most one
// apart, and each message carries the last two records.
//
// Time falls into epochs as long as the graph is wide. Figures taken as an epoch
// begins have reached everyone by its end, when all decide alike whether to stop.
// The first epoch only finds the step.
type agreement struct {
	*Member
	extra
	started bool
	local   [figures]float64

	attempt, iterate  int
	step              float64
	current, previous []float64
	candidate         []float64 // the iterate that the figures are about

	// What has come for the current iterate.
	pull    []float64
	flood   [figures]float64
	got     []bool
	stamps  []float64 // tell a neighbour's samples from those it had before a restart
	restart int       // the attempt to turn to
}

func newAgreement(m *Member) agreement {
	p, size := m.plan, m.plan.rows*m.plan.features
	return agreement{
		Member: m, extra: newExtra(p.features, p.rows),
		current: make([]float64, p.recordLen()), previous: make([]float64, p.recordLen()),
		candidate: make([]float64, size), pull: make([]float64, size),
		got: make([]bool, len(m.peers)), stamps: make([]float64, len(m.peers)),
	}
}

// ridge returns the λ of the paper.
func (p *Plan) ridge() float64 { return square(p.noise / p.rowNorm) }

// probeMoment returns the mean of w·wᵀ over the probes, in units squared. It is the
// identity if they are centred on the baseline.
func (p *Plan) probeMoment() *mat.SymDense {
	mean := append(slices.Clone(p.center), p.unit)[:p.features]
	moment := mat.NewSymDense(p.features, nil)
	for i := range p.dim {
		moment.SetSym(i, i, 1)
	}
	moment.SymRankOne(moment, 1/square(p.unit), mat.NewVecDense(p.features, mean))
	return moment
}

// start fixes the member's samples, unless they leave a direction unexplored.
func (a *agreement) start(inflated float64) {
	p := a.plan
	gram, _, _ := a.own.parts(p)
	least, greatest := extremes(mat.NewSymDense(p.features, gram))
	if !(least > singular*greatest) {
		return
	}
	share := p.ridge() / float64(p.graph.Agents())
	a.load(p, a.own, share)
	flattest, steepest := a.precondition(p.probeMoment())
	if !(flattest > 0) {
		return
	}
	// EXTRA converges for step·smoothness < 1 + λ_min(P). On a graph that mixes
	// slowly, a shorter step damps disagreement critically, and is far faster.
	low, high := p.spectrum()
	a.local = [figures]float64{
		stiffness:  2 * steepest / min(boldness*(1+low), math.Sqrt(2*(1-high)*steepest/flattest)),
		smoothness: 2 * (greatest + share), flatness: -least, samples: a.own.count(), inflation: inflated,
	}
	a.started = true
	a.begin()
}

func (a *agreement) begin() {
	a.attempt, a.iterate = a.restart, 0
	clear(a.current)
	copy(a.current, a.local[:])
	clear(a.correction)
	clear(a.stamps)
	a.await()
}

func (a *agreement) await() {
	clear(a.pull)
	clear(a.got)
	copy(a.flood[:], a.current)
}

func (a *agreement) send(out *Message) {
	if a.started {
		out.attempt, out.iterate, out.stamp = a.attempt, a.iterate, a.local[smoothness]+math.Abs(a.moment[0])
		out.current, out.previous = a.current, a.previous
	}
}

func (a *agreement) receive(k int, in *Message) {
	a.restart = max(a.restart, in.attempt)
	if !a.started || in.attempt != a.attempt || len(in.current) == 0 || len(in.previous) == 0 {
		return
	}
	// A neighbour that is two ahead, or has other samples than before, shows that
	// someone lost their state. The corrections no longer add up to zero.
	if in.iterate > a.iterate+1 || a.stamps[k] != 0 && a.stamps[k] != in.stamp {
		a.restart = max(a.restart, a.attempt+1)
		return
	}
	a.stamps[k] = in.stamp
	if a.got[k] || in.iterate < a.iterate {
		return
	}
	record := in.current
	if in.iterate > a.iterate {
		record = in.previous
	}
	a.got[k] = true
	for i := range a.flood {
		a.flood[i] = max(a.flood[i], record[i])
	}
	weight := a.plan.graph.Weights(a.id)[k]
	for i := range a.plan.rows {
		f := a.features
		kernel.Sub(a.w, row(record[figures:], i, f), row(a.current[figures:], i, f))
		kernel.Axpy(row(a.pull, i, f), weight, a.w)
		if a.iterate%a.epoch() == 0 {
			a.local[discord] = max(a.local[discord], kernel.Norm(a.w))
		}
	}
}

func (a *agreement) epoch() int { return max(a.plan.graph.Span(), 1) }

// tick advances if it can. Once the fleet has agreed, it fills in agreed and reports true.
func (a *agreement) tick(agreed []float64) bool {
	if a.restart > a.attempt {
		a.begin()
	}
	if slices.Contains(a.got, false) {
		return false
	}
	epoch := a.epoch()
	turning := a.iterate%epoch == 0 && a.iterate > 0
	if turning && a.iterate > epoch && a.conclude(agreed) {
		return true
	}
	if a.iterate == epoch {
		a.step = 1 / a.flood[stiffness]
	}
	a.current, a.previous = a.previous, a.current
	next, last := a.current[figures:], a.previous[figures:]
	if a.iterate < epoch {
		clear(next)
	} else {
		a.advance(next, last, a.pull, a.step)
	}
	copy(a.current, a.flood[:])
	if turning {
		copy(a.candidate, last)
		copy(a.current, a.local[:])
		kernel.Sub(a.pull, next, last)
		a.current[move], a.current[magnitude] = a.longestRow(a.pull), a.longestRow(last)
	}
	a.local[discord] = 0
	a.iterate++
	a.await()
	return false
}

func (a *agreement) longestRow(matrix []float64) (length float64) {
	for k := range a.plan.rows {
		length = max(length, floats.Norm(row(matrix, k, a.features), 2))
	}
	return length
}

// conclude bounds the candidate's distance from the fleet's ridge estimate by the
// gradient of the whole loss over its curvature. If that is small enough, it works
// out the paper's margin B.
func (a *agreement) conclude(agreed []float64) bool {
	p, f := a.plan, &a.flood
	agents, least := float64(p.graph.Agents()), -f[flatness]
	stretch := float64(1+p.features-p.dim) + square(kernel.Norm(p.center)/p.unit) // bounds the probes' moment
	distance := (stretch*f[move]/a.step + float64(p.graph.Span())*f[discord]*f[smoothness]) / (2 * least)
	tolerance := max(p.rowNorm/float64(p.rounds), precision*(p.rowNorm+f[magnitude])*math.Sqrt(agents*f[smoothness]/least))
	if !(distance <= tolerance/2) { // the other half is room for rounding
		return false
	}
	curvature := agents * min(least, f[samples]*square(p.unit)/2)
	reach, prior, intercept := square(p.radius), p.ridge(), 1.0
	if p.inexact {
		reach, prior, intercept = reach+square(p.unit), min(prior, square(p.unit)), math.Sqrt(1+square(p.unit)/curvature)
	}
	volume := math.Log1p(min(agents*f[samples]*reach/prior, math.MaxFloat64)) + math.Log(2*float64(p.rows)) - math.Log(p.risk)
	confidence := p.noise*math.Sqrt(float64(p.features)*volume) + math.Sqrt(p.ridge())*p.rowNorm
	agreed[agreedMargin] = tolerance + f[inflation]*intercept*confidence/math.Sqrt(curvature)
	agreed[agreedInflation] = f[inflation]
	copy(agreed[agreedRows:], a.candidate)
	return true
}

func (a *agreement) state(c *codec) {
	c.flags(&a.started)
	c.ints(&a.attempt, &a.iterate, &a.restart)
	c.numbers(&a.step)
	c.vectors(a.local[:], a.flood[:], a.hessian, a.moment, a.correction, a.current, a.previous, a.candidate, a.pull, a.stamps)
	for k := range a.got {
		c.flags(&a.got[k])
	}
}
