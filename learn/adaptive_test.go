package learn_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

func ExampleAdaptive() {
	price := set.Box{Lower: []float64{0}, Upper: []float64{1000}}
	learner, err := learn.Adaptive{}.New(set.Repeat(price, 1), nil)
	if err != nil {
		panic(err)
	}
	x := make([]float64, 1)
	for t := range 500 {
		learner.Act(x)
		slope := 60 - 2*x[0] // of the revenue x·(60 − x)
		learner.Learn(t, &learn.Arrivals{Sum: []float64{slope}, Count: []float64{1}, Age: []float64{0}})
	}
	fmt.Printf("%.3f\n", x[0])
	// Output: 30.000
}

func TestAdaptiveFindsAwkwardOptima(t *testing.T) {
	for _, c := range []struct {
		name         string
		lower, upper float64
		start        []float64
		slope        func(x float64) float64
		want         float64
	}{
		{"loose bounds", -1e12, 3e12, nil, func(x float64) float64 { return 7 - x }, 7},
		{"a kink", -100, 1e9, nil, func(x float64) float64 { return math.Copysign(1, 3-x) }, 3},
		{"a slope that saturates", 0, 1e12, nil, func(x float64) float64 { return math.Tanh(2 - x) }, 2},
		{"infinite at the edge", 0, 1e4, nil, func(x float64) float64 { return 1/x - 2 }, 0.5},
		{"an infinite start", 0, 10, []float64{0}, func(x float64) float64 { return 1/x - 2 }, 0.5},
		{"undefined above", 0, 100, nil, func(x float64) float64 { return math.Sqrt(10-x) - 1 }, 9},
		{"undefined below", 0, 100, nil, func(x float64) float64 { return 1 - math.Sqrt(x-80) }, 81},
		{"a start near the optimum", 0, 2, nil, func(x float64) float64 { return 1 + 1e-13 - x }, 1},
	} {
		for _, delay := range []int{0, 7} {
			l := newLoop(learn.Adaptive{}, interval(c.lower, c.upper), c.start, delay, func(g, x []float64) { g[0] = c.slope(x[0]) })
			if got := l.play(30_000)[0]; !(math.Abs(got-c.want) < 1e-3*c.want) {
				t.Errorf("%s, %d rounds late: ended at %v, want %v", c.name, delay, got, c.want)
			}
		}
	}
}

func TestAdaptiveScalesEachCoordinateOfABox(t *testing.T) {
	curvature, box := []float64{1e-6, 1, 1e6}, set.Box{Lower: []float64{0, 0, 0}, Upper: []float64{9, 9, 9}}
	l := newLoop(learn.Adaptive{}, set.Repeat(box, 1), nil, 3, func(g, x []float64) {
		for k := range g {
			g[k] = curvature[k] * (1 - x[k])
		}
	})
	if !floats.EqualApprox(l.play(1000), []float64{1, 1, 1}, 1e-6) {
		t.Errorf("ended at %v, want ones", l.x)
	}
}

// With unit curvature and noise, no estimator's mean squared error is below 1/rounds.
func TestAdaptiveComesNearTheCramerRaoBound(t *testing.T) {
	const players, rounds = 200, 10_000
	sets := set.Repeat(set.Box{Lower: []float64{-3}, Upper: []float64{20}}, players)
	x := newLoop(learn.Adaptive{}, sets, nil, 4, toward(make([]float64, players), 1)).play(rounds)
	if excess := math.Sqrt(floats.Dot(x, x) / players * rounds); excess > 1.6 {
		t.Errorf("the error is %.2f times the bound", excess)
	}
}

func TestAdaptiveWakesAtAnyAge(t *testing.T) {
	age := 1_000_000
	if testing.Short() {
		age = 50_000
	}
	for _, before := range []float64{3, -0.1, -5, 15} { // inside, barely outside and far outside
		for _, noise := range []float64{0, 1} {
			target := []float64{before}
			l := newLoop(learn.Adaptive{}, interval(0, 10), nil, 5, toward(target, noise))
			l.play(age)
			if target[0] = 7; math.Abs(l.play(5000)[0]-7) > 0.14 {
				t.Errorf("from %v under noise %v: at %v, want 7", before, noise, l.x)
			}
		}
	}
}

func TestAdaptiveDoesNotTakeALongDelayForDrift(t *testing.T) {
	if x := newLoop(learn.Adaptive{}, interval(-3, 20), nil, 1500, toward([]float64{1}, 1)).play(100_000); math.Abs(x[0]-1) > 0.05 {
		t.Errorf("ended at %v, want 1", x)
	}
}

// The drift is a fifth of the noise. No estimator's error, 5,000 rounds on, is below 0.14.
func TestAdaptiveNoticesAChangeThatNoiseHides(t *testing.T) {
	if testing.Short() {
		t.Skip("plays 105,000 rounds")
	}
	const players = 20
	target, sets := make([]float64, players), set.Repeat(set.Box{Lower: []float64{-30}, Upper: []float64{50}}, players)
	l := newLoop(learn.Adaptive{}, sets, nil, 5, toward(target, 10))
	l.play(100_000)
	floats.AddConst(2, target)
	if miss := floats.Distance(l.play(5000), target, 2) / math.Sqrt(players); miss > 0.5 {
		t.Errorf("the root mean square error is %.2f", miss)
	}
}

func TestSpecRefusesSettingsThatWouldBeIgnored(t *testing.T) {
	if m := must(learn.Spec{}.Build()); m != (learn.Adaptive{}) {
		t.Errorf("the default is %T", m)
	}
	for key, spec := range map[string]learn.Spec{
		"step":        {Step: &learn.Step{Scale: 1}},
		"regularizer": {Method: "optimistic", Regularizer: learn.Entropic},
		"method":      {Method: "adaptve"},
	} {
		_, err := spec.Build()
		if e, ok := errors.AsType[*param.Error](err); !ok || e.Key != key {
			t.Errorf("got %v, want an error for %s", err, key)
		}
	}
	if _, err := (learn.Adaptive{}).New(interval(0, 1e300), nil); err == nil {
		t.Error("took a set whose squared moves overflow")
	}
}

// Both gradients of matching pennies are exactly 0 in the middle.
func TestAdaptiveStaysAtAnEquilibriumWhereItStarts(t *testing.T) {
	l := newLoop(learn.Adaptive{}, set.Repeat(set.Box{Lower: []float64{0}, Upper: []float64{1}}, 2), nil, 2, func(g, x []float64) {
		g[0], g[1] = x[1]-0.5, 0.5-x[0]
	})
	for range 3000 {
		if x := l.play(1); math.Hypot(x[0]-0.5, x[1]-0.5) > 1e-9 {
			t.Fatalf("round %d: played %v", l.round, x)
		}
	}
}

func TestAdaptiveRestsAfterSearchingFlatGround(t *testing.T) {
	target := math.NaN()
	l := newLoop(learn.Adaptive{}, interval(0, 10), []float64{2}, 0, func(g, x []float64) {
		if g[0] = target - x[0]; math.IsNaN(target) {
			g[0] = 0
		}
	})
	if x := l.play(1000)[0]; math.Abs(x-2) > 1e-9 {
		t.Errorf("rests at %v, not where it began", x)
	}
	if target = 7; math.Abs(l.play(300)[0]-7) > 1e-3 {
		t.Errorf("woke, and went to %v", l.x)
	}
}

func TestAdaptiveLearnsFromRareEvents(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 10 {
		l := newLoop(learn.Adaptive{}, interval(0, 10), nil, 0, func(g, x []float64) {
			if g[0] = 0; random.IntN(10) == 0 {
				g[0] = 2 - x[0] + random.NormFloat64()
			}
		})
		if x := l.play(20_000)[0]; math.Abs(x-2) > 0.2 {
			t.Errorf("ended at %v, want 2", x)
		}
	}
}

func TestAdaptiveNeedsNoBounds(t *testing.T) {
	for _, want := range []float64{1e-4, 3, 1e7} {
		if x := newLoop(learn.Adaptive{}, interval(0, math.Inf(1)), nil, 3, toward([]float64{want}, 0)).play(3000)[0]; math.Abs(x-want) > 1e-6*want {
			t.Errorf("ended at %v, want %v", x, want)
		}
	}
}

// Neither the search at a start that is right nor the leaps off flat ground may leave
// the learner too cautious to follow a change.
func TestAdaptiveWakesAfterAnAwkwardStart(t *testing.T) {
	for name, slope := range map[string]func(miss float64) float64{
		"an equilibrium": func(miss float64) float64 { return miss },
		"flat ground":    func(miss float64) float64 { return math.Min(miss, 1) * math.Exp(min(miss, 0)) },
	} {
		target := map[string]float64{"an equilibrium": 50, "flat ground": 4}[name]
		l := newLoop(learn.Adaptive{}, interval(0, 100), nil, 2, func(g, x []float64) { g[0] = slope(target - x[0]) })
		if x := l.play(5000)[0]; math.Abs(x-target) > 1e-9 {
			t.Errorf("from %s: ended at %v, want %v", name, x, target)
		}
		if target += 3; math.Abs(l.play(600)[0]-target) > 1e-3 {
			t.Errorf("from %s: woke, and went to %v, not %v", name, l.x, target)
		}
	}
}

// A step that is too long rings with a period of 4·delay + 2 rounds, which reviews at
// even intervals could take for rest.
func TestAdaptiveCalmsASwingOfAnyPeriod(t *testing.T) {
	for delay := range 15 {
		for _, target := range []float64{0.499, 0.48, 0.4, 0.1} {
			if x := newLoop(learn.Adaptive{}, interval(0, 1), nil, delay, toward([]float64{target}, 0)).play(60 * (13 + delay))[0]; math.Abs(x-target) > 1e-4 {
				t.Errorf("%d rounds late: ended at %v, want %v", delay, x, target)
			}
		}
	}
}

// Scores beyond a bound that has since moved away must not throw play across the set.
func TestAdaptiveWalksToABoundThatMoved(t *testing.T) {
	push := func(g, _ []float64) { g[0] = 1 }
	held, freed := newLoop(learn.Adaptive{}, interval(0, 1), nil, 0, push), newLoop(learn.Adaptive{}, interval(0, 2), nil, 0, push)
	held.play(100)
	saved := map[string][]float64{}
	held.learner.(learn.Stateful).State(func(name string, values []float64) { saved[name] = values })
	freed.learner.(learn.Stateful).State(func(name string, values []float64) { copy(values, saved[name]) })
	if x := freed.play(1)[0]; x <= 1 || x > 1.2 {
		t.Errorf("moved from 1 to %v", x)
	}
}

// Whether a round takes the short way or the long depends on a player's neighbours.
func TestAdaptivePlaysAloneAsInABlock(t *testing.T) {
	const players = 150
	for _, spread := range []float64{0, 0.01} {
		boxes, targets := set.Boxes{Shape: set.Even(players, 1), Lower: make([]float64, players)}, make([]float64, players)
		for k := range targets {
			boxes.Upper, targets[k] = append(boxes.Upper, 1+spread*float64(k)), 2*math.Sin(float64(k))
		}
		for k, got := range newLoop(learn.Adaptive{}, boxes, nil, 2, toward(targets, 0)).play(70) {
			if want := newLoop(learn.Adaptive{}, interval(0, boxes.Upper[k]), nil, 2, toward(targets[k:], 0)).play(70)[0]; got != want {
				t.Errorf("player %d is at %v, but alone at %v", k, got, want)
			}
		}
	}
}

func TestAdaptiveSoonLeavesFlatGround(t *testing.T) {
	l := newLoop(learn.Adaptive{}, interval(0, 1000), nil, 0, func(g, x []float64) {
		if g[0] = 0; x[0] < 300 {
			g[0] = 200 - x[0]
		}
	})
	if x := l.play(350)[0]; math.Abs(x-200) > 1 {
		t.Errorf("after 350 rounds at %v, want 200", x)
	}
}

func TestAdaptiveCrossesNoSetInAFewRounds(t *testing.T) {
	const size = 50
	ball := set.Ball{Center: make([]float64, size), Radius: 1}
	l := newLoop(learn.Adaptive{}, set.Repeat(ball, 1), nil, 0, func(g, _ []float64) {
		for k := range g {
			g[k] = 1
		}
	})
	if x := l.play(1); !(x[0] > 0) || x[0]*math.Sqrt(size) > 1.001*ball.Diameter()/13 {
		t.Errorf("each coordinate first moves by %v", x[0])
	}
}
