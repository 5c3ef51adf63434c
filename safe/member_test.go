package safe_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

func TestMembersReachTheOptimum(t *testing.T) {
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			for _, agents := range []int{1, 2, 5} {
				for _, margin := range []float64{0, 0.5} {
					c := config(method, agents)
					if c.Limits.Margin = margin; margin > 0 {
						c.Limits.BaselineReadings = nil
					}
					r := newRig(t, c)
					r.lost = 0.2
					r.play(1000)
					r.wantNear(map[string]float64{safe.Adaptive: 0.05, safe.OGD: 0.35}[method])
					if s := r.members[0].Status(); s.Phase != safe.Descending || s.Doubts != 0 || s.Missing != nil {
						t.Errorf("%d agents, margin %v: %+v", agents, margin, s)
					}
				}
			}
		})
	}
}

func TestRegionLiesWithinTheLimits(t *testing.T) {
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			r := newRig(t, config(method, 3))
			if reach := r.members[0].Region().Reach([]float64{2, 0}); math.Abs(reach-0.25) > 1e-6 {
				t.Errorf("at first the region reaches %v, want the ball's 0.25", reach)
			}
			r.play(500)
			for angle := 0.0; angle < 2*math.Pi; angle += 0.1 {
				y, x := math.Sincos(angle)
				edge := 1 / max(math.Abs(x), math.Abs(y))
				if reach := r.members[0].Region().Reach([]float64{x, y}); reach > edge || reach < 0.8*edge {
					t.Errorf("angle %.1f: the region reaches %v, and the limits %v", angle, reach, edge)
				}
			}
		})
	}
}

// A member that aims far away plays the edge of its region.
func TestRegionUnderAMarginIsWhatMayBePlayed(t *testing.T) {
	c := constant(config(safe.Adaptive, 1))
	c.Limits.BaselineReadings, c.Limits.Margin = nil, 0.05
	r := newRig(t, c)
	r.play(64) // the next round goes straight toward the aim
	m, x := r.members[0], r.actions[0]
	r.check(m.Steer([]float64{8.5, 10}))
	m.Project(x, []float64{8.5, 10})
	direction := []float64{x[0] - 10, x[1] - 10}
	m.Send()
	reach := m.Region().Reach(direction)
	if m.Act(x); reach > 1 || math.Abs(10+reach*direction[0]-x[0]) > 1e-6 {
		t.Errorf("the region reaches %v of %v, and the member plays %v", reach, direction, x)
	}
}

func TestMissingMemberIsNamedAndCatchesUp(t *testing.T) {
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			r := newRig(t, config(method, 3))
			r.members[2] = nil
			r.play(300)
			if missing := r.members[1].Status().Missing; !slices.Equal(missing, []int{2}) {
				t.Errorf("missing %v, want [2]", missing)
			}
			r.members[2] = must(r.plan.Member(2))
			r.play(600)
			r.wantNear(0.15)
			if missing := r.members[1].Status().Missing; missing != nil {
				t.Errorf("missing %v, want none", missing)
			}
		})
	}
}

func TestMemberThatLostItsStateCatchesUp(t *testing.T) {
	restarts := []int{62, 400, 30, 61, 63, 70, 85}
	if testing.Short() {
		restarts = restarts[:1]
	}
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			for _, round := range restarts {
				for victim := range 3 {
					r := newRig(t, config(method, 3))
					r.play(round)
					r.members[victim] = must(r.plan.Member(victim))
					r.play(300)
					r.wantNear(0.15)
				}
			}
		})
	}
}

func TestTenfoldNoiseIsNoticed(t *testing.T) {
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			r := newRig(t, config(method, 3))
			r.noise *= 10
			r.play(600)
			s := r.members[0].Status()
			if s.Doubts != safe.Noisier || s.Noise < 0.1 || s.Noise > 0.15 || !strings.Contains(s.Warnings()[0], "more noise") {
				t.Errorf("got %+v, want only a doubt about noise, near 0.1", s)
			}
		})
	}
}

func TestOtherPlansAreDetected(t *testing.T) {
	for name, change := range map[string]func(*safe.Config){
		"upper":    func(c *safe.Config) { c.Limits.Upper[0] = 12 },
		"baseline": func(c *safe.Config) { c.Limits.Baseline = param.All(10.1) },
		"noise":    func(c *safe.Config) { c.Limits.Noise = 0.02 },
		"method":   func(c *safe.Config) { c.Learner.Method = safe.OGD },
		"graph":    func(c *safe.Config) { c.Graph = config(safe.Adaptive, 3).Graph },
		"set":      func(c *safe.Config) { c.Set = set.Ball{Center: []float64{10, 10}, Radius: 3} },
	} {
		other := config(safe.Adaptive, 2)
		change(&other)
		m := newRig(t, config(safe.Adaptive, 2)).members[0]
		if err := m.Receive(newRig(t, other).members[1].Send()); !errors.Is(err, safe.ErrMismatch) {
			t.Errorf("%s: got %v, want a mismatch", name, err)
		}
		if s := m.Status(); !slices.Equal(s.Mismatched, []int{1}) || !slices.Equal(s.Missing, []int{1}) {
			t.Errorf("%s: got %+v, want agent 1 mismatched and missing", name, s)
		}
	}
}

func TestBadInputChangesNothing(t *testing.T) {
	r := newRig(t, config(safe.Adaptive, 3))
	r.play(50)
	m, x, inf := r.members[0], r.actions[0], math.Inf(1)
	before := must(m.AppendBinary(nil))
	for want, err := range map[string]error{
		"readings: must be finite":       m.Observe(1, x, x, []float64{1, 2, inf, 4}),
		"gradient: has 3 entries, not 2": m.Observe(1, x, []float64{1, 2, 3}, nil),
		"round 50 has not been played":   m.Observe(50, x, x, nil),
		"action: has 0 entries":          m.Steer(nil),
		"no neighbour":                   m.Receive(r.members[2].Send()),
		"damaged":                        m.UnmarshalBinary(before[:len(before)-1]),
		"it is of agent 1":               m.UnmarshalBinary(must(r.members[1].AppendBinary(nil))),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if !bytes.Equal(before, must(m.AppendBinary(nil))) {
		t.Error("the member changed")
	}
}

func TestSteering(t *testing.T) {
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			r := newRig(t, constant(config(method, 1)))
			m, x := r.members[0], r.actions[0]
			for range 300 {
				r.check(m.Steer([]float64{10.5, 0}))
				r.turn(m, x)
				m.Send()
			}
			r.check(m.Steer([]float64{10.5, 9.5}))
			m.Act(x)
			if math.Abs(x[0]-10.5)+math.Abs(x[1]-9.5) > 1e-12 {
				t.Errorf("plays %v, want (10.5, 9.5)", x)
			}
		})
	}
}

func TestRoundsDoNotAllocate(t *testing.T) {
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			r := newRig(t, config(method, 2))
			r.play(300)
			var buffer []byte
			var message safe.Message
			readings, gradient := make([]float64, 4), []float64{-2, 0}
			// The count is of the whole process, so a mean keeps the runtime's own out of it.
			if allocations := testing.AllocsPerRun(5, func() {
				for range 300 {
					for i, m := range r.members {
						x := r.actions[i]
						round := m.Act(x)
						readings[0], readings[1], readings[2], readings[3] = x[0], x[1], -x[0], -x[1]
						r.check(m.Observe(round, x, gradient, readings))
						buffer = must(m.Send().AppendBinary(buffer[:0]))
						r.check(message.UnmarshalBinary(buffer))
						r.check(r.members[1-i].Receive(&message))
						buffer = must(m.AppendBinary(buffer[:0]))
					}
				}
			}); allocations > 0 {
				t.Errorf("%v allocations in 300 rounds", allocations)
			}
		})
	}
}

func TestPlanErrors(t *testing.T) {
	for want, change := range map[string]func(*safe.Config){
		"limits.upper.2: the baseline is not strictly safe: row 2": func(c *safe.Config) { c.Limits.Upper[2] = -10 },
		"limits.baseline_readings: has 1 entries":                  func(c *safe.Config) { c.Limits.BaselineReadings = []float64{1} },
		"limits.margin: missing":                                   func(c *safe.Config) { c.Limits.BaselineReadings = nil },
		"limits.margin: give either":                               func(c *safe.Config) { c.Limits.Margin = 1 },
		"limits.radius: missing":                                   func(c *safe.Config) { c.Limits.Radius = 0 },
		"limits.risk: must be":                                     func(c *safe.Config) { c.Limits.Risk = 1 },
		"limits.row_norm: must be":                                 func(c *safe.Config) { c.Limits.RowNorm = 0 },
		"limits.baseline: ":                                        func(c *safe.Config) { c.Set = set.Ball{Center: []float64{0, 0}, Radius: 1} },
		"learner.explore: adaptive takes no settings":              func(c *safe.Config) { c.Learner.Explore = 5 },
		"rounds: safe-ogd needs":                                   func(c *safe.Config) { c.Learner.Method, c.Rounds = safe.OGD, 0 },
		"size: an estimate of the limits needs":                    func(c *safe.Config) { c.Size = 10_000_000 },
	} {
		c := config(safe.Adaptive, 2)
		change(&c)
		if _, err := safe.NewPlan(c); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
