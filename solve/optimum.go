package solve

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/minimize"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A Region is a fleet's true safe set: the points of Known with Matrix·x ≤ Upper.
type Region struct {
	Matrix [][]float64
	Upper  []float64
	Known  set.Set   // nil if nothing is known
	Inside []float64 // a point of the region, such as the baseline
	// Radius is the declared bound on |x − Inside|. It counts only if the rest
	// leaves the region unbounded.
	Radius float64
}

// An Optimum is the safe action at which a fleet's mean loss is least.
type Optimum struct {
	Action []float64
	Value  float64 // the mean loss there
	// Gap bounds what a linear model of the loss could still gain in the region.
	// For a convex loss, that bounds how far Value is above the least.
	Gap float64
	// Relative is the largest error in the optimality conditions, each over the
	// size of its own terms. It is free of units.
	Relative float64
	// BestFound is set if the loss is not known to be convex. The action is then
	// the best of several local minima, and a better one may exist.
	BestFound bool
}

// Settled reports whether the relative gap is within the tolerance.
func (o Optimum) Settled(tolerance float64) bool { return o.Relative <= tolerance }

// An Optimizer finds the safe optimum of a loss round after round, each time
// starting from the last. It is not safe for concurrent use.
type Optimizer struct {
	search *minimize.Search
	round  int
	convex bool
	period int       // 0 if optima are not kept
	kept   []Optimum // by round, modulo period
}

// keptNumbers bounds the memory for the optima of a loss that repeats.
const keptNumbers = 1 << 22

// NewOptimizer returns the optimizer of l over a region. Its errors are
// [param.Error]s, with the keys of a fleet's description.
func NewOptimizer(l loss.Loss, region Region) (*Optimizer, error) {
	if l == nil || l.Agents() < 1 || l.Size() < 1 {
		return nil, param.Errorf("loss", "needs at least one agent and one coordinate")
	}
	if f, ok := l.(*loss.Func); ok {
		l = *f
	}
	if f, ok := l.(loss.Func); ok && f.F == nil {
		return nil, param.Errorf("loss", "its function F is nil")
	}
	o, mean := &Optimizer{convex: loss.Convex(l)}, loss.NewMean(l)
	f := func(grad, x []float64) float64 { return mean.Eval(grad, x, o.round) }
	domain, err := region.domain(f, l.Size())
	if err != nil {
		return nil, err
	}
	if period := loss.Period(l); period <= max(keptNumbers/(l.Size()+8), 1) {
		o.period, o.kept = period, make([]Optimum, period)
	}
	solver := minimize.NewSolver(f, domain)
	if _, ok := l.(*loss.Regression); ok {
		// Classes that can be separated have a loss that fades away, with no minimum
		// that its gradient could show.
		solver.Scale = mean.Eval(nil, make([]float64, l.Size()), 0)
	}
	o.search = minimize.NewSearch(solver, o.convex)
	return o, nil
}

func (r Region) domain(f minimize.Func, size int) (*minimize.Domain, error) {
	switch {
	case len(r.Inside) != size:
		return nil, param.Errorf("limits.baseline", "has %d coordinates, but the loss has %d", len(r.Inside), size)
	case len(r.Upper) != len(r.Matrix):
		return nil, param.Errorf("limits.upper", "has %d entries, but the matrix has %d rows", len(r.Upper), len(r.Matrix))
	}
	err := cmp.Or(param.Finite.Check("limits.baseline", r.Inside...), param.Finite.Check("limits.upper", r.Upper...),
		memory.Check("finding the optimum", 8*float64(size)*float64(4*len(r.Matrix)+24*size)))
	if err != nil {
		return nil, err
	}
	slack := make([]float64, len(r.Upper))
	for k, row := range r.Matrix {
		if len(row) != size || !kernel.Finite(row) {
			return nil, param.Errorf("limits.matrix."+strconv.Itoa(k), "must be %d finite numbers, one for each coordinate", size)
		}
		if slack[k] = r.Upper[k] - kernel.Dot(row, r.Inside); !(slack[k] >= 0) {
			return nil, param.Errorf("limits.baseline", "breaks the limit of row %d, by %.3g", k, -slack[k])
		}
	}
	domain, err := minimize.NewDomain(f, r.Matrix, slack, r.Known, r.Inside, r.Radius)
	if err != nil {
		return nil, param.At("limits.baseline", err)
	}
	if !domain.Bounded() {
		return nil, param.Errorf("limits.radius", "missing; the limits and the known set leave the actions unbounded")
	}
	return domain, nil
}

// At returns the optimum of round t. Its Action must not be changed, and lasts
// until the next call. Missing a tolerance is no error: ask [Optimum.Settled].
func (o *Optimizer) At(t int) (Optimum, error) {
	if t < 0 {
		return Optimum{}, fmt.Errorf("there is no round %d; they count from 0", t)
	}
	if o.period > 0 && o.kept[t%o.period].Action != nil {
		return o.kept[t%o.period], nil
	}
	o.round = t
	p := o.search.Run()
	if math.IsInf(p.Value, 1) {
		return Optimum{}, param.Errorf("loss", "in round %d, it or its gradient is undefined at the baseline and at every other safe action tried", t)
	}
	best := Optimum{Action: p.X, Value: p.Value, Gap: p.Gap, Relative: p.Relative, BestFound: !o.convex}
	if o.period > 0 {
		best.Action = slices.Clone(p.X)
		o.kept[t%o.period] = best
	}
	return best, nil
}
