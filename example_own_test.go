package tatonne_test

import (
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
)

// diagonal is the segment from (0, 0) to (1, 1).
type diagonal struct{}

func (diagonal) Size() int          { return 2 }
func (diagonal) Diameter() float64  { return math.Sqrt2 }
func (diagonal) Middle(x []float64) { x[0], x[1] = 0.5, 0.5 }

func (diagonal) Project(x, y []float64) {
	along := min(max((y[0]+y[1])/2, 0), 1)
	x[0], x[1] = along, along
}

func (diagonal) Gap(v, x []float64) float64 { return max(v[0]+v[1], 0) - v[0]*x[0] - v[1]*x[1] }

// constantStep is projected gradient ascent.
type constantStep float64

func (m constantStep) New(sets set.Family, start []float64) (learn.Learner, error) {
	l := &ascent{float64(m), sets, make([]float64, sets.Layout().Size())}
	set.Middle(l.x, sets)
	copy(l.x, start)
	return l, nil
}

type ascent struct {
	step float64
	sets set.Family
	x    []float64
}

func (l *ascent) Act(x []float64) { copy(x, l.x) }

func (l *ascent) Learn(_ int, in *learn.Arrivals) {
	for k, gradient := range in.Sum {
		l.x[k] += l.step * gradient
	}
	l.sets.Project(l.x, l.x)
}

func ExampleWithMethod() {
	agent, err := tatonne.New(tatonne.Config{Size: 2, Goal: tatonne.Minimize},
		tatonne.WithSet(diagonal{}), tatonne.WithMethod(constantStep(0.1)))
	if err != nil {
		log.Fatal(err)
	}
	for range 100 {
		round, x := agent.Act(nil)
		if _, err := agent.Observe(round, tatonne.Feedback{Gradient: []float64{x[0] - 0.1, x[1] - 0.3}}); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%.2f\n", agent.Status().Action)
	// Output: [0.20 0.20]
}

func TestOwnCodeIsRestoredOnlyWithItsOptions(t *testing.T) {
	options := []tatonne.Option{tatonne.WithSet(diagonal{}), tatonne.WithMethod(constantStep(0.01))}
	agent := must(tatonne.New(tatonne.Config{Size: 2, Goal: tatonne.Minimize}, options...))
	past := play(t, agent, 9, nil)
	if _, err := tatonne.Restore(agent.Snapshot(nil), options[0]); err == nil || !strings.Contains(err.Error(), "WithMethod") {
		t.Errorf("without its method: %v", err)
	}
	restored := must(tatonne.Restore(agent.Snapshot(nil), options...))
	if got, want := fmt.Sprint(play(t, restored, 9, past)), fmt.Sprint(play(t, agent, 9, past)); got != want {
		t.Errorf("played %s, not %s", got, want)
	}
}
