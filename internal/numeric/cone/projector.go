// Package cone projects onto the actions that an estimate of unknown limits
// certifies as safe: {z : Az + |Mz| ≤ s}, cut by a known set.
//
// All rows share one norm, so with τ for that norm the set is a polyhedron in
// (z, τ), cut by the single cone |Mz| ≤ τ. An active-set method handles the
// polyhedron, and Newton's method the cone within each of its faces.
package cone

import (
	"errors"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/activeset"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/root"
)

// A Projector projects onto estimated limits within the known set of a [Frame].
// Each projection starts from the one before. It is not safe for concurrent use.
type Projector struct {
	// Radius, if positive, also keeps projections within about that distance of the origin.
	Radius float64

	frame     *Frame
	a, s      []float64
	sizes     []float64 // the length of each row of a
	objective objective
	program   *activeset.Solver // over the limits' rows, then the known set's
	aimed     bool              // whether the program has these limits

	values, row, target, drawn, other []float64
}

// New returns a projector for so many limits. Aim it before use.
func New(frame *Frame, rows int) *Projector {
	n := frame.size
	p := &Projector{
		frame: frame, a: make([]float64, rows*n), s: make([]float64, rows), sizes: make([]float64, rows),
		objective: newObjective(n), program: activeset.New(rows+len(frame.Upper), n+1),
		values: make([]float64, rows), row: make([]float64, n+1), target: make([]float64, n), drawn: make([]float64, n),
		other: make([]float64, n),
	}
	for k, upper := range frame.Upper {
		copy(p.row, frame.Rows[k*n:][:n])
		p.program.SetRow(rows+k, p.row, upper)
	}
	return p
}

// AimRound sets the limits to a_k·z + width·|z| ≤ s_k, where s > 0 and the rows
// of a lie end to end. Like the other ways to aim, it copies its arguments.
func (p *Projector) AimRound(a []float64, width float64, s []float64) {
	p.objective.isotropic.width = width
	p.aim(a, &p.objective.isotropic, s)
}

// Aim sets the limits to a_k·z + |Mz| ≤ s_k, where s > 0. M has any number of rows.
// It allocates only when M has more rows than ever before.
func (p *Projector) Aim(a, m, s []float64) {
	p.objective.ellipsoidal.set(m, p.frame.size)
	p.aim(a, &p.objective.ellipsoidal, s)
}

func (p *Projector) aim(a []float64, margin norm, s []float64) {
	n := p.frame.size
	copy(p.a, a[:len(p.a)])
	copy(p.s, s[:len(p.s)])
	for k := range p.sizes {
		p.sizes[k] = dense.Norm(p.a[k*n:][:n])
	}
	p.objective.norm, p.aimed = margin, false
}

// lift gives the program the limits as rows in (z, τ/unit), and moves its point
// within them. That waits until a point is found outside.
func (p *Projector) lift() {
	n, g := p.frame.size, &p.objective
	g.unit, g.floor = 0, 0
	if gain := g.norm.gain(); gain > 0 && len(p.s) > 0 {
		g.unit, g.floor = max(slices.Max(p.sizes), gain, 0x1p-200), 1e-9*slices.Min(p.s)
	}
	for k, s := range p.s {
		copy(p.row, p.a[k*n:][:n])
		p.row[n] = g.unit
		p.program.SetRow(k, p.row, s)
	}
	p.aimed = true
}

// restart starts the program anew, from a share of its point that keeps the limits.
func (p *Projector) restart(share float64) {
	if !p.aimed {
		p.lift()
	}
	n, start := p.frame.size, p.program.X
	if dense.Scale(start[:n], share); share == 0 {
		clear(start)
	}
	start[n] = p.objective.height(start[:n])
	p.program.Restart(start)
}

// Project writes to z the point nearest to y within the limits and the known set.
// They may be the same slice. However the search fares, z keeps the limits even
// after rounding; [Frame.Action] does that for the known set. If y is not finite,
// z is the origin.
func (p *Projector) Project(z, y []float64) {
	length := dense.Norm(y)
	if !(length <= math.MaxFloat64) {
		clear(z)
		return
	}
	// Beyond this distance only the direction counts, and squares would overflow.
	kernel.Affine(p.target, min(1e100/length, 1), y, 0)
	if p.withinSet(z, 1); p.Radius > 0 && dense.Norm(z) > p.Radius*(1+looseness) {
		p.withinRadius(z)
	}
	if reach := p.frame.reach(z); reach < 1 {
		dense.Scale(z, reach*(1-1e-12))
	}
}

// looseness is the share by which a projection may miss the radius.
const looseness = 1e-9

// withinRadius projects the target when the radius binds. That ball's multiplier
// only draws the target toward the origin.
func (p *Projector) withinRadius(z []float64) {
	room := func(share float64) float64 {
		p.withinSet(z, share)
		if room := p.Radius - dense.Norm(z); math.Abs(room) > looseness*p.Radius {
			return room
		}
		return 0
	}
	room(root.Find(room, p.Radius/dense.Norm(p.target), 1).Lo)
}

// withinSet projects a share of the target onto the limits and the known set.
func (p *Projector) withinSet(z []float64, share float64) {
	kernel.Affine(p.drawn, share, p.target, 0)
	if p.frame.Center != nil {
		p.withinBall(z, p.drawn)
	} else {
		p.withinRows(z, p.drawn)
	}
}

// withinRows projects y onto the limits and the rows of the known set.
func (p *Projector) withinRows(z, y []float64) {
	if p.Reach(y) == 1 && (len(p.frame.Upper) == 0 || p.frame.Room(y) >= 0) {
		copy(z, y)
		return
	}
	n, g := len(z), &p.objective
	// The answer is no longer than y, and a far longer start would blur it.
	if last := p.program.X[:n]; dense.Norm(last) > 1e3*dense.Norm(y) {
		p.restart(0)
	} else if !p.aimed {
		p.restart(p.Reach(last))
	}
	copy(g.Target, y)
	// Rounding can spoil a long search. The next starts nearer, and so fares better.
	sound := p.search(z)
	for retry := 0; !sound && retry < retries; retry++ {
		if sound = p.search(p.other); nearer(p.other, z, g.Target) {
			copy(z, p.other)
		}
	}
}

// retries is how often a spoilt search is taken up again.
const retries = 8

// search moves toward the objective's target, and writes to z a point that keeps the
// limits. It reports whether the search ended soundly, so that z is the nearest.
func (p *Projector) search(z []float64) (sound bool) {
	g := &p.objective
	for before := -1.0; ; {
		sound = p.program.Run(g) == activeset.Optimal && !g.section.inexact
		// In an unbounded set, a step that was cut short has further to go.
		after := dense.Norm(p.program.X)
		if !g.shortened || !(after > 2*before) {
			break
		}
		before = after
	}
	if !kernel.Finite(p.program.X) {
		p.restart(0)
		sound = false
	}
	reach := p.Reach(p.program.X[:len(z)])
	kernel.Affine(z, reach, p.program.X, 0)
	if reach < 1-1e-6 {
		p.restart(reach) // the search has strayed, and must not start from there
		return false
	}
	return sound
}

// nearer reports whether a is nearer to y than b is, however far away y lies.
func nearer(a, b, y []float64) bool {
	gain := 0.0
	for k := range a {
		gain += (a[k] - b[k]) * (2*y[k] - a[k] - b[k])
	}
	return gain > 0
}

// withinBall projects y onto the limits and the known ball. The ball's multiplier
// only draws y toward the centre, so the answer is the projection onto the limits
// of some point between the two.
func (p *Projector) withinBall(z, y []float64) {
	center, radius := p.frame.Center, p.frame.Radius
	kernel.Sub(y, y, center)
	room := func(share float64) float64 {
		kernel.Affine(z, share, y, 0)
		kernel.Add(z, z, center)
		p.withinRows(z, z)
		if room := radius - distance(z, center); math.Abs(room) > 8*dense.Epsilon*radius {
			return room
		}
		return 0
	}
	low, high := 0.0, min(radius/dense.Norm(y), 1)
	left := room(high)
	for growth := 2.0; left > 0 && high < 1; growth *= 2 {
		low, high = high, min(growth*high, 1)
		left = room(high)
	}
	if left < 0 {
		room(root.Find(room, low, high).Lo)
	}
}

// Shrink writes to z the largest share of y, up to all of it, that keeps the limits
// and the known set.
func (p *Projector) Shrink(z, y []float64) {
	kernel.Affine(z, min(p.Reach(y), p.frame.reach(y)), y, 0)
}

// Reach returns the largest c in [0, 1] for which c·z keeps the limits, less a
// bound on the rounding of any way to check that.
func (p *Projector) Reach(z []float64) float64 {
	rounding := float64(len(z)+8) * dense.Epsilon
	blur := rounding * dense.Norm(z)
	margin := p.objective.norm.at(z)*(1+rounding) + p.objective.norm.gain()*blur
	kernel.MatVec(p.values, p.a, z)
	reach := 1.0
	for k, value := range p.values {
		if rise := value + margin + p.sizes[k]*blur; !(rise*reach <= p.s[k]) {
			reach = p.s[k] / rise
		}
	}
	if !(reach > 0) {
		return 0
	}
	return min(reach, 1)
}

// AppendState appends the state from which the next projection starts. Its length
// never changes.
func (p *Projector) AppendState(b []byte) []byte {
	flag := byte(0)
	if p.aimed {
		flag = 1
	}
	return p.program.AppendState(append(b, flag))
}

// LoadState restores what AppendState wrote. A projector that was first aimed as
// the saved one was then gives the same bits as that would have.
func (p *Projector) LoadState(state []byte) error {
	if len(state) == 0 {
		return errors.New("the projection's saved state is missing")
	}
	if err := p.program.LoadState(state[1:]); err != nil {
		return err
	}
	if p.aimed = false; state[0] == 1 && p.objective.norm != nil {
		p.lift()
	}
	return nil
}
