package tatonne_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A heater wants its one knob as high as it can be, and must keep a reading below 90.
type heater struct {
	*testing.T
	agent  *tatonne.Agent
	random *rand.Rand
	truth  func(x float64, t int) float64
	limit  float64
	tamper func(f *tatonne.Feedback, t int) // if not nil

	delay, time int
	late        []answered
	x           float64
}

type answered struct {
	round    int
	feedback tatonne.Feedback
}

const knob = `"size": 1, "set": {"type": "box", "lower": 0, "upper": 150}, "goal": "maximize",
	"limits": {"upper": [90], "baseline": 30, "margin": 35, "noise": 0.5, "row_norm": 1.8}`

func straight(x float64, _ int) float64 { return 25 + 0.6*x }

// best is where straight meets the limit.
const best = 65 / 0.6

func bent(x float64, t int) float64 { return 25 + 8*math.Sin(float64(t)/230) + 0.006*x*x }

func newHeater(t *testing.T, members string, truth func(float64, int) float64) *heater {
	t.Helper()
	return &heater{T: t, agent: create(t, members), random: rand.New(rand.NewPCG(8, 8)), truth: truth, limit: 90, delay: 2}
}

// run plays some rounds, none of which may be unsafe, and returns the lowest action.
func (h *heater) run(rounds int) (lowest float64) {
	h.Helper()
	lowest = math.Inf(1)
	for range rounds {
		round, x := h.agent.Act(nil)
		if h.x, lowest = x[0], min(lowest, x[0]); h.truth(h.x, h.time) > h.limit {
			h.Fatalf("round %d plays %v, which reads %v", h.time, h.x, h.truth(h.x, h.time))
		}
		f := tatonne.Feedback{Gradient: []float64{1}, Readings: []float64{h.truth(h.x, h.time) + 0.5*h.random.NormFloat64()}}
		if h.tamper != nil {
			h.tamper(&f, h.time)
		}
		if h.late, h.time = append(h.late, answered{round, f}), h.time+1; len(h.late) > h.delay {
			observe(h.T, h.agent, h.late[0].round, h.late[0].feedback)
			h.late = h.late[1:]
		}
	}
	return lowest
}

func (h *heater) wantSlack(most float64) {
	h.Helper()
	if slack := h.limit - h.truth(h.x, h.time); slack > most {
		h.Errorf("round %d plays %v, with %v to spare", h.time, h.x, slack)
	}
}

func TestRestoringAnOlderSnapshotIsSafe(t *testing.T) {
	constant := strings.Replace(knob, "1.8}", `1.8, "drift": 0, "curvature": 0}`, 1)
	for _, members := range []string{knob, constant} {
		for _, saved := range []int{20, 150, 400} {
			h := newHeater(t, members, straight)
			h.delay = 100
			h.run(saved)
			snapshot := h.agent.Snapshot(nil)
			for range 2 { // the second crash comes before another snapshot
				h.run(90)
				h.agent = must(tatonne.Restore(snapshot))
			}
			h.run(2500)
			h.wantSlack(3)
		}
	}
}

func TestRestoreAllowsForWhatDriftedMeanwhile(t *testing.T) {
	h := newHeater(t, knob, bent)
	h.run(1100) // the air is at its coldest
	snapshot := h.agent.Snapshot(nil)
	h.time += 700
	h.agent = must(tatonne.Restore(snapshot))
	h.run(100)
	h.wantSlack(5)
}

func TestRestorePlaysTheSameActionsOnConstantLimits(t *testing.T) {
	saved, restored := newHeater(t, knob, straight), newHeater(t, knob, straight)
	saved.run(300)
	restored.run(300)
	restored.agent = must(tatonne.Restore(restored.agent.Snapshot(nil)))
	if saved.run(50) != restored.run(50) || saved.x != restored.x {
		t.Errorf("plays %v, not %v", restored.x, saved.x)
	}
}

func TestBadSensorsCostAShortDipAtMost(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	manual := func(t int) bool { return t >= 700 && t < 705 }
	for name, tamper := range map[string]func(*tatonne.Feedback, int){
		"zeros": func(f *tatonne.Feedback, t int) {
			if t%500 == 200 {
				f.Readings[0] = 0
			}
		},
		"manual control": func(f *tatonne.Feedback, t int) {
			if manual(t) {
				f.Action, f.Readings[0] = []float64{30}, straight(30, t)
			}
		},
		"manual control, untold": func(f *tatonne.Feedback, t int) {
			if manual(t) {
				f.Readings[0] = straight(30, t)
			}
		},
		"heavy tails": func(f *tatonne.Feedback, _ int) {
			f.Readings[0] += 0.3 * random.NormFloat64() / floats.Norm([]float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}, 2)
		},
		"gaps": func(f *tatonne.Feedback, t int) {
			if t%3 > 0 {
				f.Readings[0] = math.NaN()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			h, low := newHeater(t, knob, straight), 0
			h.tamper = tamper
			h.run(150)
			for range 2000 {
				if h.run(1) < 0.95*best {
					low++
				}
			}
			if h.wantSlack(3); low > 100 {
				t.Errorf("%d rounds were low", low)
			}
		})
	}
}

func TestSilenceLeadsToTheBaselineAndBack(t *testing.T) {
	for _, truth := range []func(float64, int) float64{straight, bent} {
		h := newHeater(t, knob, truth)
		h.run(1100)
		h.delay, h.late = math.MaxInt, nil
		h.run(20_000)
		if s := h.agent.Status(); h.x != 30 || *s.Retreat != 1 || !strings.Contains(strings.Join(s.Warnings, ""), "not answered") {
			t.Errorf("plays %v with %+v", h.x, s)
		}
		h.delay, h.late = 2, nil
		h.run(300)
		if h.wantSlack(5); h.agent.Status().Warnings != nil {
			t.Error(h.agent.Status().Warnings)
		}
	}
}

func TestPayoffsAloneServeOnLimitsThatMove(t *testing.T) {
	for peak, want := range map[float64]float64{200: 95, 70: 66} { // beyond the limit, and within it
		h, mean := newHeater(t, knob+`, "feedback": {"kind": "payoff"}, "seed": 3`, bent), 0.0
		h.tamper = func(f *tatonne.Feedback, _ int) {
			f.Gradient, f.Payoff = nil, new(h.random.NormFloat64()-(h.x-peak)*(h.x-peak))
		}
		h.run(1000)
		for range 1500 {
			mean += h.run(1) / 1500
		}
		if mean < want || mean > peak+4 {
			t.Errorf("with a peak at %v it plays %v in the mean", peak, mean)
		}
	}
}

func TestStatusShowsWhatIsBelieved(t *testing.T) {
	h := newHeater(t, knob, bent)
	h.run(1000)
	b := h.agent.Status().Limits[0]
	if math.Abs(b.Reading-bent(h.x, h.time)) > 1.5 || *b.Slack != 90-b.Reading || math.Abs(b.Slopes[0]-0.012*h.x) > 0.3 {
		t.Errorf("at %v it believes %+v", h.x, b)
	}
}

func TestChangedLimitsHoldFromTheNextAction(t *testing.T) {
	for _, truth := range []func(float64, int) float64{straight, bent} {
		h := newHeater(t, knob, truth)
		h.run(500)
		for _, h.limit = range []float64{70, 100, 60} {
			if err := h.agent.Change(tatonne.Change{Upper: []float64{h.limit}}); err != nil {
				t.Fatal(err)
			}
			h.agent = restore(t, h.agent.Snapshot(nil))
			h.run(60)
			h.wantSlack(6)
		}
		if now, then := h.agent.Config(), h.agent.Created(); now.Limits.Upper[0] != 60 || then.Limits.Upper[0] != 90 {
			t.Errorf("the limit is %v, and was %v", now.Limits.Upper, then.Limits.Upper)
		}
	}
}

func TestChangedSetsAndStepsHoldFromTheNextAction(t *testing.T) {
	for name, members := range kinds {
		agent := create(t, members)
		past := play(t, agent, 300, nil)
		for _, s := range []set.Spec{{Type: "box", Lower: param.All(-1), Upper: param.List(0.25, 3)}, {Type: "ball", Radius: 0.2}} {
			if err := agent.Change(tatonne.Change{Set: s, MaxStep: param.All(0.1)}); err != nil {
				if name != "omd" { // whose regularizer has no form on a ball
					t.Errorf("%s: %v", name, err)
				}
				continue
			}
			from := len(past)
			past = play(t, restore(t, agent.Snapshot(nil)), 1, past)[:from]
			past = play(t, agent, 300, past)
			for i := from; i < len(past); i++ {
				if step := floats.Distance(past[i], past[i-1], math.Inf(1)); !set.Contains(must(s.Build(2)), past[i]) || i > from && step > 0.1+1e-9 {
					t.Fatalf("%s, on a %s: round %d plays %v after %v", name, s.Type, i, past[i], past[i-1])
				}
			}
			if x := past[len(past)-1]; x[0] < 0.1 {
				t.Errorf("%s, on a %s: ends at %v", name, s.Type, x)
			}
		}
	}
}

// Under x₀ ≤ 0.3, the least |x − (2, 0.5)|² is at (0.3, 0.5).
func TestBoundsForARoundHoldAndLeaveNoWindup(t *testing.T) {
	for _, name := range []string{"adaptive", "dmd", "ball", "polytope", "limits", "constant", "declared", "safe-ogd"} {
		agent := create(t, kinds[name])
		c, x := agent.Config(), []float64(nil)
		for range 1000 {
			round, action, err := agent.ActWithin(x, nil, []float64{0.3, math.Inf(1)})
			if x = action; err != nil || x[0] > 0.3 {
				t.Fatalf("%s plays %v: %v", name, x, err)
			}
			observe(t, agent, round, answer(&c, round, x))
		}
		if math.Abs(x[1]-0.5) > 0.05 || x[0] < 0.25 {
			t.Errorf("%s ends at %v", name, x)
		}
		if _, x = agent.Act(x); x[0] > 2.5 {
			t.Errorf("%s leaps to %v once it may", name, x)
		}
	}
}

func TestALogGivesAWarmStartButNotItsLevels(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	var log []tatonne.Feedback
	for i := range 300 {
		x := 70 + 35*math.Sin(float64(i)/10)
		log = append(log, tatonne.Feedback{Action: []float64{x}, Gradient: []float64{1}, Readings: []float64{straight(x, 0) + 0.5*random.NormFloat64()}})
	}
	for _, warmer := range []float64{0, 10} {
		cold, warm := newHeater(t, knob, func(x float64, t int) float64 { return straight(x, t) + warmer }), newHeater(t, knob, nil)
		if warm.truth = cold.truth; warm.agent.History(log) != nil || warm.agent.Status().Phase != "descending" {
			t.Fatal(warm.agent.Status())
		}
		cold.run(25)
		if warm.run(25); warm.x < cold.x+5 {
			t.Errorf("%v warmer: at %v with the log, and %v without", warmer, warm.x, cold.x)
		}
		warm.run(500)
		warm.wantSlack(3)
	}
}

// The same plant in other units is played the same, but for rounding.
func TestUnitsChangeNothing(t *testing.T) {
	run := func(knobs, sensors []float64) (shares []float64) {
		c := parse(t, `"size": 2, "goal": "maximize", "limits": {"baseline": 0}`)
		c.Set = set.Spec{Type: "box", Lower: param.All(0), Upper: param.List(knobs...)}
		l, random := c.Limits, rand.New(rand.NewPCG(2, 2))
		for _, unit := range sensors {
			l.Upper, l.Margins, l.Noises = append(l.Upper, unit), append(l.Margins, 0.8*unit), append(l.Noises, 0.01*unit)
			l.Slopes = append(l.Slopes, []float64{3 * unit / knobs[0], 3 * unit / knobs[1]})
		}
		agent := must(tatonne.New(c))
		for range 150 {
			round, x := agent.Act(nil)
			shares = floats.DivTo(x, x, knobs)
			readings := []float64{x[0] + x[1]*x[1] + 0.01*random.NormFloat64(), 2*x[1] + 0.01*random.NormFloat64()}
			observe(t, agent, round, tatonne.Feedback{Gradient: []float64{1 / knobs[0], 2 / knobs[1]}, Readings: floats.MulTo(readings, readings, sensors)})
		}
		return shares
	}
	plain, mixed := run([]float64{1, 1}, []float64{1, 1}), run([]float64{64, 1e4}, []float64{0.05, 900})
	if floats.Distance(plain, mixed, 2) > 1e-3 || floats.Distance(plain, []float64{0.75, 0.5}, 2) > 0.15 {
		t.Errorf("ends at %v of each range in plain units, and %v in mixed ones", plain, mixed)
	}
}

func TestBadRequestsChangeNothing(t *testing.T) {
	act := func(lower, upper []float64) func(*tatonne.Agent) error {
		return func(a *tatonne.Agent) error {
			_, _, err := a.ActWithin(nil, lower, upper)
			return err
		}
	}
	change := func(c tatonne.Change) func(*tatonne.Agent) error {
		return func(a *tatonne.Agent) error { return a.Change(c) }
	}
	history := func(samples ...tatonne.Feedback) func(*tatonne.Agent) error {
		return func(a *tatonne.Agent) error { return a.History(samples) }
	}
	two := []float64{0, 0}
	for _, c := range []struct {
		kind, key string
		request   func(*tatonne.Agent) error
	}{
		{"limits", "upper", act(nil, two[:1])},
		{"limits", "upper.1", act(two, []float64{1, -1})},
		{"limits", "lower.0", act([]float64{math.NaN(), 0}, nil)},
		{"limits", "lower", act([]float64{6, 0}, nil)},
		{"polytope", "lower", act([]float64{1.5, 1.5}, nil)},
		{"limits", "limits.upper", change(tatonne.Change{Upper: two[:1]})},
		{"limits", "limits.upper.1", change(tatonne.Change{Upper: []float64{1, 0}})},
		{"margin", "limits.upper.0", change(tatonne.Change{Upper: []float64{0.4, 1}})},
		{"margin", "limits.lower.0", change(tatonne.Change{Lower: []float64{2, 0}})},
		{"adaptive", "limits.upper", change(tatonne.Change{Upper: two})},
		{"adaptive", "max_step", change(tatonne.Change{MaxStep: param.All(-1)})},
		{"limits", "set", change(tatonne.Change{Set: set.Spec{Type: "box", Lower: param.All(1), Upper: param.All(2)}})},
		{"limits", "samples", history()},
		{"limits", "samples.1.readings", history(tatonne.Feedback{Action: two, Readings: two}, tatonne.Feedback{Action: two})},
		{"adaptive", "samples.0.gradient", history(tatonne.Feedback{Action: two})},
	} {
		agent := create(t, kinds[c.kind])
		play(t, agent, 5, nil)
		before := agent.Snapshot(nil)
		if err := c.request(agent); keyOf(err) != c.key || !bytes.Equal(before, agent.Snapshot(nil)) {
			t.Errorf("%s: got %v, want an error in %s that changes nothing", c.kind, err, c.key)
		}
	}
}

// BenchmarkTrackingRound plays 12 coordinates under 6 limits that bend and drift.
func BenchmarkTrackingRound(b *testing.B) {
	for name, missing := range map[string]float64{"whole": 0, "gaps": 0.05} {
		b.Run(name, func(b *testing.B) {
			agent := create(b, `"size": 12, "set": {"type": "box", "lower": 0, "upper": 1}, "goal": "maximize",
				"limits": {"upper": [1, 1, 1, 1, 1, 1], "baseline": 0, "margin": 0.8, "row_norm": 3, "noise": 0.01}`)
			random, x := rand.New(rand.NewPCG(1, 1)), []float64(nil)
			f := tatonne.Feedback{Gradient: slices.Repeat([]float64{1}, 12), Readings: make([]float64, 6)}
			for b.Loop() {
				var round int
				round, x = agent.Act(x)
				for k := range f.Readings {
					f.Readings[k] = 0.1*math.Sin(float64(round+100*k)/200) + x[k]*x[k] + 0.5*x[k+6] + 0.05*floats.Sum(x) + 0.01*random.NormFloat64()
					if f.Gradient[k+6] = 1 - x[k+6]; random.Float64() < missing {
						f.Readings[k] = math.NaN()
					}
				}
				if _, err := agent.Observe(round, f); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// A log or a gateway may hold a placeholder where an action should be.
func TestARemoteActionDoesNotLoosenTheLimits(t *testing.T) {
	for _, kind := range []string{"limits", "margin", "constant", "declared"} {
		for _, placeholder := range []float64{-9999, math.MaxFloat32} {
			agent := create(t, kinds[kind])
			c, remote := agent.Config(), []float64{placeholder, 0}
			if err := agent.History([]tatonne.Feedback{{Action: remote, Readings: []float64{0, 0}}}); err != nil {
				t.Fatal(err)
			}
			most := 0.0
			for range 1000 {
				round, x := agent.Act(nil)
				f := answer(&c, round, x)
				if most = max(most, x[0], x[1]); round == 30 {
					f.Action = remote
				}
				observe(t, agent, round, f)
			}
			if most > 1 || most < 0.7 {
				t.Errorf("%s, after %g: the highest reading is %v, and its limit is 1", kind, placeholder, most)
			}
		}
	}
}
