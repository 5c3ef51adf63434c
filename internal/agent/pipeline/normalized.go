package pipeline

import (
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
)

// Normalized divides each player's gradients by its longest so far, which is all that
// a live agent knows of its objective's units. The method must make [learn.Stateful]
// learners.
type Normalized struct{ Method learn.Method }

// New implements [learn.Method].
func (m Normalized) New(sets set.Family, start []float64) (learn.Learner, error) {
	inner, err := m.Method.New(sets, start)
	if err != nil {
		return nil, err
	}
	shape := sets.Layout()
	l := &normalized{Stateful: inner.(learn.Stateful), shape: shape, longest: make([]float64, shape.Players())}
	l.scaled.Sum = make([]float64, shape.Size())
	return l, nil
}

type normalized struct {
	learn.Stateful
	shape   set.Layout
	longest []float64
	scaled  learn.Arrivals
}

func (l *normalized) Learn(t int, in *learn.Arrivals) {
	copy(l.scaled.Sum, in.Sum)
	l.scaled.Count, l.scaled.Age = in.Count, in.Age
	for i := range l.longest {
		sum := l.shape.Of(l.scaled.Sum, i)
		if l.longest[i] = max(l.longest[i], kernel.Norm(sum)/max(in.Count[i], 1)); l.longest[i] > 0 {
			kernel.Affine(sum, 1/l.longest[i], sum, 0)
		}
	}
	l.Stateful.Learn(t, &l.scaled)
}

func (l *normalized) State(field func(string, []float64)) {
	l.Stateful.State(field)
	field("longest", l.longest)
}
