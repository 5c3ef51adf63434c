package loss

import (
	"math"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
)

// A DataSpec describes the samples of a [Regression].
type DataSpec struct {
	Features [][]float64 // a row for each sample
	Targets  []float64   // an entry for each sample
	Batch    int         // samples for each agent in each round; 0 means 1
	Ridge    float64     // adds ½·Ridge·|x|² to every loss
}

// A Regression fits a linear model x to samples. They are dealt in order, a batch
// to each agent in turn, round after round, and from the top again when they run
// out. An agent's loss is the mean over its batch.
type Regression struct {
	agents, size, batch int
	features, targets   []float64
	ridge               float64
	logistic            bool
}

// NewLeastSquares returns the regression in which a sample with features a and
// target y costs ½(a·x − y)².
func NewLeastSquares(spec DataSpec, agents int) (*Regression, error) {
	if len(spec.Features) == 0 || len(spec.Features[0]) == 0 {
		return nil, param.Errorf("data", "needs at least one sample with at least one feature")
	}
	size := len(spec.Features[0])
	if err := checkShape(agents, size); err != nil {
		return nil, err
	}
	if len(spec.Targets) != len(spec.Features) {
		return nil, param.Errorf("data", "has %d rows of features and %d targets", len(spec.Features), len(spec.Targets))
	}
	if spec.Batch < 0 || spec.Batch > len(spec.Targets) {
		return nil, param.Errorf("batch", "must be from 1 to %d, the number of samples, not %d", len(spec.Targets), spec.Batch)
	}
	for _, err := range []error{
		checkRows("data", spec.Features, size),
		param.Finite.Check("data", spec.Targets...),
		param.NonNegative.Check("ridge", spec.Ridge),
	} {
		if err != nil {
			return nil, err
		}
	}
	return &Regression{
		agents: agents, size: size, batch: max(spec.Batch, 1), ridge: spec.Ridge,
		features: slices.Concat(spec.Features...), targets: slices.Clone(spec.Targets),
	}, nil
}

// NewLogistic returns the regression in which a sample with features a and class
// y = ±1 costs ln(1 + e^(−y a·x)). The targets take two values, of which the
// larger is the class +1. If they take only one, it is +1 when above 0.
func NewLogistic(spec DataSpec, agents int) (*Regression, error) {
	r, err := NewLeastSquares(spec, agents)
	if err != nil {
		return nil, err
	}
	r.logistic = true
	low, high := slices.Min(r.targets), slices.Max(r.targets)
	for i, y := range r.targets {
		switch {
		case y == high && (low < high || y > 0):
			r.targets[i] = 1
		case y == low:
			r.targets[i] = -1
		default:
			return nil, param.Errorf("data."+strconv.Itoa(i), "a logistic loss needs two classes, but sample %d has the target %v, between %v and %v", i+1, y, low, high)
		}
	}
	return r, nil
}

// Agents implements [Loss].
func (r *Regression) Agents() int { return r.agents }

// Size implements [Loss].
func (r *Regression) Size() int { return r.size }

// Convex returns true.
func (r *Regression) Convex() bool { return true }

// Period returns the number of rounds after which the deal repeats.
func (r *Regression) Period() int {
	divisor, rest := len(r.targets), r.agents*r.batch
	for rest != 0 {
		divisor, rest = rest, divisor%rest
	}
	return len(r.targets) / divisor
}

// first returns the first sample of an agent's batch.
func (r *Regression) first(agent, t int) int {
	n := len(r.targets)
	return (t%n*r.agents + agent) % n * r.batch % n
}

// Eval implements [Loss].
func (r *Regression) Eval(grad, x []float64, agent, t int) float64 {
	return r.average(grad, x, r.first(agent, t), r.batch)
}

// average returns the mean loss of count samples from first on.
func (r *Regression) average(grad, x []float64, first, count int) float64 {
	x = x[:r.size]
	kernel.Affine(grad, r.ridge, x, 0)
	value := 0.0
	for j := range min(count, len(r.targets)) {
		features, target, weight := r.sample(first, j, count)
		cost, slope := r.cost(kernel.Dot(x, features), target)
		value += weight * cost
		kernel.Axpy(grad, weight*slope, features)
	}
	return value + r.ridge/2*kernel.Dot(x, x)
}

// sample returns the j-th of count samples from first on, with its share of
// them: a deal longer than the data holds a sample more than once.
func (r *Regression) sample(first, j, count int) (features []float64, target, weight float64) {
	n := len(r.targets)
	i := (first + j) % n
	return r.features[i*r.size:][:r.size], r.targets[i], float64((count-j+n-1)/n) / float64(count)
}

// cost returns the loss of a prediction and its derivative.
func (r *Regression) cost(prediction, target float64) (value, slope float64) {
	if !r.logistic {
		miss := prediction - target
		return miss * miss / 2, miss
	}
	margin := prediction * target
	odds := math.Exp(-math.Abs(margin))
	wrong := 1 / (1 + odds)
	if margin > 0 {
		wrong *= odds
	}
	return math.Log1p(odds) + max(-margin, 0), -target * wrong
}

// newMean returns the mean over the agents. A round of many squares is summed
// into one quadratic, which then costs the same however large the fleet is.
func (r *Regression) newMean() func(grad, x []float64, t int) float64 {
	count, n := r.agents*r.batch, r.size
	if r.logistic || min(r.agents, len(r.targets)) <= 2*n {
		return func(grad, x []float64, t int) float64 { return r.average(grad, x, r.first(0, t), count) }
	}
	sum, summed := Quadratic{size: n, full: make([]float64, n*n), meanLinear: make([]float64, n)}, -1
	return func(grad, x []float64, t int) float64 {
		if first := r.first(0, t); first != summed {
			r.sumSquares(&sum, first, count)
			summed = first
		}
		return sum.Mean(grad, x, t)
	}
}

func (r *Regression) sumSquares(sum *Quadratic, first, count int) {
	n := r.size
	clear(sum.full)
	clear(sum.meanLinear)
	sum.meanConstant = 0
	for k := range n {
		sum.full[k*n+k] = r.ridge
	}
	for j := range min(count, len(r.targets)) {
		features, target, weight := r.sample(first, j, count)
		kernel.AddOuter(sum.full, weight, features, features)
		kernel.Axpy(sum.meanLinear, -weight*target, features)
		sum.meanConstant += weight * target * target / 2
	}
}
