package learn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/tatonne/tatonne/internal/system/testenv"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
)

// A loop drives a block of learners whose gradients are a fixed number of rounds late.
type loop struct {
	learner  learn.Learner
	gradient func(g, x []float64)
	round    int
	x        []float64
	queue    [][]float64 // the gradients in flight
	in       learn.Arrivals
}

func newLoop(m learn.Method, sets set.Family, start []float64, delay int, gradient func(g, x []float64)) *loop {
	size, players := sets.Layout().Size(), sets.Layout().Players()
	l := &loop{learner: must(m.New(sets, start)), gradient: gradient, x: make([]float64, size)}
	l.in = learn.Arrivals{Count: make([]float64, players), Age: make([]float64, players)}
	for range delay + 1 {
		l.queue = append(l.queue, make([]float64, size))
	}
	l.learner.Act(l.x)
	return l
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// play returns the actions after so many more rounds.
func (l *loop) play(rounds int) []float64 {
	n := len(l.queue)
	for range rounds {
		l.gradient(l.queue[l.round%n], l.x)
		if l.round == n-1 {
			floats.AddConst(1, l.in.Count)
			floats.AddConst(float64(n-1), l.in.Age)
		}
		l.in.Sum = l.queue[(l.round+1)%n]
		l.learner.Learn(l.round, &l.in)
		l.learner.Act(l.x)
		l.round++
	}
	return l.x
}

// toward returns the gradient of −|x − target|²/2, with seeded noise.
func toward(target []float64, noise float64) func(g, x []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	return func(g, x []float64) {
		for k := range g {
			g[k] = target[k] - x[k] + noise*random.NormFloat64()
		}
	}
}

func interval(lower, upper float64) set.Family {
	return set.Repeat(set.Box{Lower: []float64{lower}, Upper: []float64{upper}}, 1)
}

// setsIn returns a set of three coordinates of each type, in the given units.
func setsIn(unit float64) map[string]set.Set {
	return map[string]set.Set{
		"box":      set.Box{Lower: []float64{-unit, 0, unit}, Upper: []float64{3 * unit, unit, unit}},
		"simplex":  set.Simplex{N: 3, Total: unit},
		"budget":   set.Budget{N: 3, Total: 2 * unit},
		"ball":     set.Ball{Center: []float64{unit, 0, 0}, Radius: 2 * unit},
		"polytope": must(set.NewPolytope([][]float64{{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {1, 2, 3}}, []float64{0, 0, 0, 2 * unit})),
	}
}

// forEach runs a test of the default method on each type of set.
func forEach(t *testing.T, test func(t *testing.T, m learn.Method, shape string)) {
	t.Helper()
	for shape := range setsIn(1) {
		t.Run(shape, func(t *testing.T) { test(t, learn.Adaptive{}, shape) })
	}
}

// The optimum of a round quadratic is the projection of its centre.
func TestRoundQuadraticThreeRoundsLate(t *testing.T) {
	forEach(t, func(t *testing.T, m learn.Method, shape string) {
		t.Helper()
		s := setsIn(1)[shape]
		for _, target := range [][]float64{{0.5, 0.3, 0.2}, {2, -1, 0.7}, {-3, 4, 3.5}} {
			want := make([]float64, 3)
			s.Project(want, target)
			l := newLoop(m, set.Repeat(s, 1), nil, 3, toward(target, 0))
			if floats.Distance(l.play(300), want, 2) > 0.01*floats.Norm(want, 2) {
				t.Errorf("after 300 rounds at %v, want %v", l.x, want)
			}
			if floats.Distance(l.play(3000), want, 2) > 1e-8 {
				t.Errorf("ended at %v, want %v", l.x, want)
			}
		}
	})
}

func TestUnitsChangeNothing(t *testing.T) {
	forEach(t, func(t *testing.T, m learn.Method, shape string) {
		t.Helper()
		end := func(action, payoff float64) []float64 {
			gradient, plain := toward([]float64{0.5, 0.3, 0.4}, 0.1), make([]float64, 3)
			x := newLoop(m, set.Repeat(setsIn(action)[shape], 1), nil, 2, func(g, x []float64) {
				gradient(g, floats.ScaleTo(plain, 1/action, x))
				floats.Scale(payoff/action, g)
			}).play(500)
			return floats.ScaleTo(plain, 1/action, x)
		}
		want := end(1, 1)
		for _, units := range [][2]float64{{0x1p20, 1}, {0x1p-20, 0x1p20}, {1, 0x1p-20}} {
			if got := end(units[0], units[1]); !floats.EqualApprox(got, want, 1e-9) {
				t.Errorf("in units %g ended at %v, want %v", units, got, want)
			}
		}
	})
}

func TestStateRestoresExactly(t *testing.T) {
	forEach(t, func(t *testing.T, m learn.Method, shape string) {
		t.Helper()
		sets, target := set.Repeat(setsIn(1)[shape], 2), []float64{0.5, 0.3, 0.4, 2, -1, 0}
		whole, broken := newLoop(m, sets, nil, 5, toward(target, 1)), newLoop(m, sets, nil, 5, toward(target, 1))
		for range 150 {
			restored := must(m.New(sets, nil)).(learn.Stateful)
			saved := map[string][]float64{}
			broken.learner.(learn.Stateful).State(func(name string, values []float64) { saved[name] = slices.Clone(values) })
			restored.State(func(name string, values []float64) { copy(values, saved[name]) })
			broken.learner = restored
			if want := whole.play(3); !slices.Equal(broken.play(3), want) {
				t.Fatalf("round %d: %v, want %v", whole.round, broken.x, want)
			}
		}
	})
}

func TestLearningAllocatesNothing(t *testing.T) {
	forEach(t, func(t *testing.T, m learn.Method, shape string) {
		t.Helper()
		if shape == "polytope" && testing.Short() {
			t.Skip("the race detector empties the pool of a polytope's workspaces")
		}
		l := newLoop(m, set.Repeat(setsIn(1)[shape], 1), nil, 1, toward([]float64{2, -1, 0.7}, 1))
		if n := testing.AllocsPerRun(5, func() { l.play(100) }); n > 0 {
			t.Errorf("%v allocations in 100 rounds", n)
		}
	})
}

func TestAnyFeedbackLeavesPlayInTheSet(t *testing.T) {
	forEach(t, func(t *testing.T, m learn.Method, shape string) {
		t.Helper()
		s, values := setsIn(1)[shape], []float64{0, 1, -1, 1e-300, 1e300, -1e300, 1e9, -1e-9, math.NaN(), math.Inf(1), math.Inf(-1)}
		testenv.Property(t, func(t *rapid.T) {
			script, next := rapid.SliceOfN(rapid.SampledFrom(values), 1, 40).Draw(t, "gradients"), 0
			l := newLoop(m, set.Repeat(s, 1), nil, 1, func(g, _ []float64) {
				for k := range g {
					g[k], next = script[next/2%len(script)], next+1
				}
			})
			for range 60 {
				if !set.Contains(s, l.play(1)) {
					t.Fatalf("round %d: played %v", l.round, l.x)
				}
			}
		})
	})
}
