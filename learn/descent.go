package learn

import (
	"errors"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// OMD is online mirror descent: Algorithms 1 and 2 of Zhou, Mertikopoulos, Bambos,
// Glynn and Tomlin, "Multi-Agent Online Learning with Imperfect Information".
// A player acts on its scores y through the mirror map, and in round t takes
//
//	y += α_t · (the sum of the gradients that arrived)
//
// In a stable game it converges under delays that are bounded and the same for
// all players. The simulator replaces a zero Step with one scaled to the game.
type OMD struct {
	Regularizer Regularizer
	Step        Step
}

// New implements [Method].
func (m OMD) New(sets set.Family, start []float64) (Learner, error) {
	d, err := newDescent(m.Regularizer, m.Step, sets, start)
	return &online{d}, err
}

// Unstamped implements [Unstamped].
func (OMD) Unstamped() {}

type online struct{ descent }

func (l *online) Learn(t int, in *Arrivals) { kernel.Axpy(l.scores, l.steps.At(t), in.Sum) }

// DMD is delayed mirror descent, Algorithms 3 and 4 of the same paper as [OMD].
// A player keeps moving through the rounds in which nothing arrives:
//
//	y += α_t · (the mean of the latest gradients to arrive together)
//
// That lets it converge under delays that differ between players, or grow. The
// simulator replaces a zero Step with one scaled to the game.
type DMD struct {
	Regularizer Regularizer
	Step        Step
}

// New implements [Method].
func (m DMD) New(sets set.Family, start []float64) (Learner, error) {
	d, err := newDescent(m.Regularizer, m.Step, sets, start)
	l := &delayed{descent: d, latest: make([]float64, len(d.scores)), rows: kernel.RowsOf(sets.Layout())}
	if l.rows.Width != 1 {
		l.counts = make([]float64, len(d.scores))
	}
	return l, err
}

// Unstamped implements [Unstamped].
func (DMD) Unstamped() {}

type delayed struct {
	descent
	latest []float64
	rows   kernel.Rows
	counts []float64 // workspace: each player's count, for each of its coordinates
}

func (l *delayed) Learn(t int, in *Arrivals) {
	counts := in.Count
	if l.counts != nil {
		l.rows.Spread(l.counts, in.Count)
		counts = l.counts
	}
	kernel.AxpyHeld(l.scores, l.steps.At(t), l.latest, in.Sum, counts)
}

func (l *delayed) State(field func(string, []float64)) {
	l.descent.State(field)
	field("latest", l.latest)
}

// A Scored learner acts on scores through a mirror map, as those of [OMD] and
// [DMD] do.
type Scored interface {
	Learner
	// Coupling writes to f each player's Fenchel coupling of its scores with p.
	Coupling(f, p []float64)
}

// descent is what the learners of OMD and DMD share.
type descent struct {
	mirror Mirror
	scores []float64
	steps  Schedule
}

func newDescent(h Regularizer, step Step, sets set.Family, start []float64) (descent, error) {
	if err := step.Check(); err != nil {
		return descent{}, param.At("step", err)
	}
	mirror, err := h.Mirror(sets)
	if err != nil {
		return descent{}, err
	}
	scores := make([]float64, sets.Layout().Size())
	if start != nil && !mirror.Scores(scores, start) {
		return descent{}, param.At("regularizer", errEdge)
	}
	return descent{mirror, scores, Schedule{Step: step}}, nil
}

var errEdge = errors.New("entropic play cannot start on the edge of its set; move the start inside, or use euclidean")

func (d *descent) State(field func(string, []float64)) { field("scores", d.scores) }

func (d *descent) Act(x []float64)         { d.mirror.Map(x, d.scores) }
func (d *descent) Coupling(f, p []float64) { d.mirror.Coupling(f, p, d.scores) }
