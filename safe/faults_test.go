package safe_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// spike plays a round in which one reading of agent 0 is off by so much.
func (r *rig) spike(by float64) {
	r.misread = func(readings, _ []float64) { readings[0], by = readings[0]+by, 0 }
	r.play(1)
	r.misread = nil
}

func TestOneWildReadingIsForgiven(t *testing.T) {
	for _, method := range methods {
		for _, round := range []int{3, 300} {
			for _, by := range []float64{1e9, -3} {
				t.Run(fmt.Sprint(method, round, by), func(t *testing.T) {
					r := newRig(t, config(method, 2))
					r.play(round)
					r.spike(by)
					r.play(300)
					r.wantNear(0.15)
					if s := r.members[0].Status(); s.Doubts != 0 || s.Retreat != 0 || s.Spikes < 1 || !strings.Contains(s.Warnings()[0], "set aside") {
						t.Errorf("later: %+v, want one spike and no doubt", s)
					}
				})
			}
		}
	}
}

func TestWildReadingsFarApartAreForgivenToo(t *testing.T) {
	r := newRig(t, constant(config(safe.Adaptive, 2)))
	for range 3 {
		r.play(200)
		r.spike(5)
	}
	r.play(5)
	r.wantNear(0.05)
	if s := r.members[1].Status(); s.Doubts != 0 || s.Retreat != 0 {
		t.Errorf("got %+v, want the neighbour undisturbed", s)
	}
}

// The first limit comes halfway to the baseline for a while.
func TestAFleetFollowsAJumpAndItsReturn(t *testing.T) {
	for name, c := range map[string]safe.Config{
		"default": config(safe.Adaptive, 3), "constant": constant(config(safe.Adaptive, 3)), "safe-ogd": config(safe.OGD, 3),
	} {
		t.Run(name, func(t *testing.T) {
			r, unsafe := newRig(t, c), 0
			r.play(500)
			r.misread = func(readings, x []float64) {
				if readings[0] += 0.5; x[0] > 10.5 {
					unsafe++
				}
			}
			if r.play(300); unsafe > 4*len(r.members) || r.actions[0][0] < 10.4 {
				t.Errorf("%d unsafe actions, and then %v", unsafe, r.actions[0])
			}
			r.misread = nil
			r.play(300)
			r.wantNear(0.2)
			if s := r.members[0].Status(); !s.Moving || (s.Doubts&safe.Moved != 0) != (name != "default") {
				t.Errorf("got %+v, want a doubt only of limits that were taken to be constant", s)
			}
		})
	}
}

func TestRoundingRaisesNoDoubt(t *testing.T) {
	for _, method := range methods {
		t.Run(method+" with a large offset", func(t *testing.T) {
			const offset = 1e11
			c := config(method, 2)
			c.Limits.Noise = 0
			floats.AddConst(offset, c.Limits.Upper)
			floats.AddConst(offset, c.Limits.BaselineReadings)
			r := newRig(t, c)
			r.misread = func(readings, _ []float64) { floats.AddConst(offset, readings) }
			r.wantCalm()
		})
		t.Run(method+" with a margin and a distant limit", func(t *testing.T) {
			c := config(method, 2)
			c.Limits.Upper[3], c.Limits.BaselineReadings, c.Limits.Margin = 1e13, nil, 1
			newRig(t, c).wantCalm()
		})
	}
}

func (r *rig) wantCalm() {
	r.Helper()
	r.play(1000)
	if s := r.members[0].Status(); s.Warnings() != nil || s.Phase != safe.Descending {
		r.Errorf("got %+v, want a descent with no warning", s)
	}
}

// A point outside the known set, once drawn back into it, could be past a limit.
func TestNeighboursPointCannotMakePlayUnsafe(t *testing.T) {
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			c := config(method, 2)
			c.Set, c.Limits.Radius = set.Box{Lower: []float64{9, 9.9}, Upper: []float64{11, 11}}, 10
			c.Limits.Upper[0], c.Limits.BaselineReadings[0] = 20.5, 20
			c.Limits.Upper[3] = 0
			r, worst := newRig(t, c), 0.0
			r.misread = func(readings, x []float64) { readings[0], worst = readings[0]+x[1], math.Max(worst, x[0]+x[1]) }
			r.play(300)
			for range 50 {
				r.check(r.members[1].Steer([]float64{14, 5}))
				r.check(r.members[0].Receive(r.members[1].Send()))
				r.turn(r.members[0], r.actions[0])
			}
			if worst > 20.5 {
				t.Errorf("played a sum of %v, past the limit of 20.5", worst)
			}
		})
	}
}

func TestOGDStepIgnoresALooseRadius(t *testing.T) {
	c := config(safe.OGD, 2)
	c.Limits.Radius = 1e6
	r := newRig(t, c)
	r.play(500)
	r.wantNear(0.2)
}
