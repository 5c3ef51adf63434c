package consensus

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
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

func recordLen(p *Fleet) int { return figures + p.Rows*p.Features }

// The parts of an agreed estimate.
const (
	agreedMargin    = iota // the paper's B
	agreedInflation        // that B allows for
	agreedRows
)

func agreedLen(p *Fleet) int { return agreedRows + p.Rows*p.Features }

const (
	singular  = 1e-12 // the ratio of eigenvalues below which a direction counts as unexplored
	boldness  = 0.9   // the share of the longest step with which EXTRA converges
	precision = 1e-9  // the relative distance at which agreement is down to rounding
)

// An Agreement runs EXTRA in lockstep over links that may lose, delay and repeat.
// A member advances only with every neighbour's record of the same number, since
// stale ones would agree on a wrong estimate. Neighbours are thus at most one
// apart, and each message carries the last two records.
//
// Time falls into epochs as long as the graph is wide. Figures taken as an epoch
// begins have reached everyone by its end, when all decide alike whether to stop.
// The first epoch only finds the step.
type Agreement struct {
	Started bool // the member's samples are fixed

	fleet *Fleet
	id    int
	extra
	local [figures]float64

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

	agreed []float64 // its margin is 0 until there is one
	wanted bool      // a neighbour lacks it

	w []float64 // workspace
}

// NewAgreement returns the side of member id.
func NewAgreement(p *Fleet, id int) *Agreement {
	size, peers := p.Rows*p.Features, len(p.Graph.Neighbours(id))
	return &Agreement{
		fleet: p, id: id, extra: newExtra(p.Features, p.Rows),
		current: make([]float64, recordLen(p)), previous: make([]float64, recordLen(p)),
		candidate: make([]float64, size), pull: make([]float64, size),
		got: make([]bool, peers), stamps: make([]float64, peers),
		agreed: make([]float64, agreedLen(p)), w: make([]float64, p.Features),
	}
}

// ridge returns the λ of the paper.
func ridge(p *Fleet) float64 { return dense.Square(p.Noise / p.RowNorm) }

// probeMoment returns the mean of w·wᵀ over the probes, in units squared. It is the
// identity if they are centred on the baseline.
func probeMoment(p *Fleet) *mat.SymDense {
	mean := append(slices.Clone(p.Center), p.Unit)[:p.Features]
	moment := mat.NewSymDense(p.Features, nil)
	for i := range p.Dim {
		moment.SetSym(i, i, 1)
	}
	moment.SymRankOne(moment, 1/dense.Square(p.Unit), mat.NewVecDense(p.Features, mean))
	return moment
}

// Start fixes the member's samples, unless they leave a direction unexplored.
func (a *Agreement) Start(own limit.Sums, inflated float64) {
	p := a.fleet
	gram, _, _ := own.Parts(p.Prior)
	least, greatest := extremes(mat.NewSymDense(p.Features, gram))
	if !(least > singular*greatest) {
		return
	}
	share := ridge(p) / float64(p.Graph.Agents())
	a.load(p.Prior, own, share)
	flattest, steepest := a.precondition(probeMoment(p))
	if !(flattest > 0) {
		return
	}
	// EXTRA converges for step·smoothness < 1 + λ_min(P). On a graph that mixes
	// slowly, a shorter step damps disagreement critically, and is far faster.
	low, high := p.Spectrum()
	a.local = [figures]float64{
		stiffness:  2 * steepest / min(boldness*(1+low), math.Sqrt(2*(1-high)*steepest/flattest)),
		smoothness: 2 * (greatest + share), flatness: -least, samples: own.Count(), inflation: inflated,
	}
	a.Started = true
	a.begin()
}

func (a *Agreement) begin() {
	a.attempt, a.iterate = a.restart, 0
	clear(a.current)
	copy(a.current, a.local[:])
	clear(a.correction)
	clear(a.stamps)
	a.await()
}

func (a *Agreement) await() {
	clear(a.pull)
	clear(a.got)
	copy(a.flood[:], a.current)
}

// Send adds the member's iterates to a message or, once it has the fleet's estimate,
// that estimate if a neighbour lacks it.
func (a *Agreement) Send(out *Message, descending bool) {
	if descending {
		if a.wanted {
			out.agreed, a.wanted = a.agreed, false
		}
		return
	}
	if out.point = out.point[:0]; a.Started {
		out.attempt, out.iterate, out.stamp = a.attempt, a.iterate, a.local[smoothness]+math.Abs(a.moment[0])
		out.current, out.previous = a.current, a.previous
	}
}

// Receive takes what the k-th neighbour has sent. It adopts the estimate of one that
// has finished, which is as good as the member's own would be. That is also how a
// member that began anew catches up.
func (a *Agreement) Receive(k int, in *Message, descending bool) {
	switch {
	case descending:
		a.wanted = a.wanted || len(in.point) == 0
	case len(in.agreed) > 0 && in.agreed[agreedMargin] > 0 && in.agreed[agreedInflation] >= 1:
		copy(a.agreed, in.agreed)
	default:
		a.takeRecord(k, in)
	}
}

// Agreed returns the fleet's estimate of the rows, the paper's margin B about it,
// and the inflation of the readings that B allows for. Until then the margin is 0.
func (a *Agreement) Agreed() (rows []float64, margin, inflation float64) {
	return a.agreed[agreedRows:], a.agreed[agreedMargin], a.agreed[agreedInflation]
}

func (a *Agreement) takeRecord(k int, in *Message) {
	a.restart = max(a.restart, in.attempt)
	if !a.Started || in.attempt != a.attempt || len(in.current) == 0 || len(in.previous) == 0 {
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
	weight := a.fleet.Graph.Weights(a.id)[k]
	for i := range a.fleet.Rows {
		f := a.features
		kernel.Sub(a.w, dense.Row(record[figures:], i, f), dense.Row(a.current[figures:], i, f))
		kernel.Axpy(dense.Row(a.pull, i, f), weight, a.w)
		if a.iterate%a.epoch() == 0 {
			a.local[discord] = max(a.local[discord], kernel.Norm(a.w))
		}
	}
}

func (a *Agreement) epoch() int { return max(a.fleet.Graph.Span(), 1) }

// Tick advances if it can, and reports whether the fleet has now agreed.
func (a *Agreement) Tick() bool {
	if a.restart > a.attempt {
		a.begin()
	}
	if slices.Contains(a.got, false) {
		return false
	}
	epoch := a.epoch()
	turning := a.iterate%epoch == 0 && a.iterate > 0
	if turning && a.iterate > epoch && a.conclude(a.agreed) {
		a.wanted = true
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

func (a *Agreement) longestRow(matrix []float64) (length float64) {
	for k := range a.fleet.Rows {
		length = max(length, floats.Norm(dense.Row(matrix, k, a.features), 2))
	}
	return length
}

// conclude bounds the candidate's distance from the fleet's ridge estimate by the
// gradient of the whole loss over its curvature. If that is small enough, it works
// out the paper's margin B.
func (a *Agreement) conclude(agreed []float64) bool {
	p, f := a.fleet, &a.flood
	agents, least := float64(p.Graph.Agents()), -f[flatness]
	stretch := float64(1+p.Features-p.Dim) + dense.Square(kernel.Norm(p.Center)/p.Unit) // bounds the probes' moment
	distance := (stretch*f[move]/a.step + float64(p.Graph.Span())*f[discord]*f[smoothness]) / (2 * least)
	tolerance := max(p.RowNorm/float64(p.Rounds), precision*(p.RowNorm+f[magnitude])*math.Sqrt(agents*f[smoothness]/least))
	if !(distance <= tolerance/2) { // the other half is room for rounding
		return false
	}
	curvature := agents * min(least, f[samples]*dense.Square(p.Unit)/2)
	reach, prior, intercept := dense.Square(p.Radius), ridge(p), 1.0
	if p.Inexact {
		reach, prior, intercept = reach+dense.Square(p.Unit), min(prior, dense.Square(p.Unit)), math.Sqrt(1+dense.Square(p.Unit)/curvature)
	}
	volume := math.Log1p(min(agents*f[samples]*reach/prior, math.MaxFloat64)) + math.Log(2*float64(p.Rows)) - math.Log(p.Risk)
	confidence := p.Noise*math.Sqrt(float64(p.Features)*volume) + math.Sqrt(ridge(p))*p.RowNorm
	agreed[agreedMargin] = tolerance + f[inflation]*intercept*confidence/math.Sqrt(curvature)
	agreed[agreedInflation] = f[inflation]
	copy(agreed[agreedRows:], a.candidate)
	return true
}

// State passes all that the agreement remembers through c.
func (a *Agreement) State(c *state.Codec) {
	defer c.Leave(c.Enter("agreement"))
	c.Bool("started", &a.Started)
	c.Bool("wanted", &a.wanted)
	c.Int("attempt", &a.attempt)
	c.Int("iterate", &a.iterate)
	c.Int("restart", &a.restart)
	c.Float("step", &a.step)
	c.Floats("agreed", a.agreed)
	c.Floats("local", a.local[:])
	c.Floats("flood", a.flood[:])
	c.Floats("hessian", a.hessian)
	c.Floats("moment", a.moment)
	c.Floats("correction", a.correction)
	c.Floats("current", a.current)
	c.Floats("previous", a.previous)
	c.Floats("candidate", a.candidate)
	c.Floats("pull", a.pull)
	c.Floats("stamps", a.stamps)
	for k := range a.got {
		mark := c.EnterItem("peer", k)
		c.Bool("got", &a.got[k])
		c.Leave(mark)
	}
}
