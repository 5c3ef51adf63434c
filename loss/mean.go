package loss

import "github.com/tatonne/tatonne/internal/numeric/kernel"

// A Mean evaluates the mean of a loss over the agents, in the cheapest way that
// the loss offers. It is not safe for concurrent use.
type Mean struct {
	eval func(grad, x []float64, t int) float64
}

// NewMean returns the mean of l.
func NewMean(l Loss) *Mean {
	switch l := l.(type) {
	case *Regression:
		return &Mean{l.newMean()}
	case interface {
		Mean(grad, x []float64, t int) float64
	}:
		return &Mean{l.Mean}
	}
	return &Mean{oneByOne(l)}
}

// Eval returns the mean loss at x in round t. Unless grad is nil, it writes the
// gradient there.
func (m *Mean) Eval(grad, x []float64, t int) float64 { return m.eval(grad, x, t) }

func oneByOne(l Loss) func(grad, x []float64, t int) float64 {
	agents, scratch := l.Agents(), make([]float64, l.Size())
	return func(grad, x []float64, t int) float64 {
		var own []float64
		if grad != nil {
			own = scratch
			clear(grad)
		}
		total := 0.0
		for i := range agents {
			total += l.Eval(own, x, i, t)
			kernel.Axpy(grad, 1/float64(agents), own)
		}
		return total / float64(agents)
	}
}
