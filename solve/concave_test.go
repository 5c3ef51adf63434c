package solve_test

import (
	"math"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

func stationary(g game.Game, x []float64) bool {
	return must(solve.Certify(g, solve.Point{Actions: x})).Stationary
}

func TestOneConvexPayoffAmongManyIsFound(t *testing.T) {
	const players = 1001
	for odd, want := range map[int]bool{-1: false, 37: true, 998: true} {
		g := custom{sets: intervals(players, -1, 1), gradient: func(v, x []float64) {
			total := sum(x)
			for i := range x {
				if v[i] = -total - x[i]; i == odd {
					v[i] += 2.1 * x[i]
				}
			}
		}}
		if got := stationary(g, make([]float64, players)); got != want {
			t.Errorf("with player %d convex, Stationary is %t", odd, got)
		}
	}
}

func TestANarrowSaddleIsFound(t *testing.T) {
	const size = 6
	box := set.Box{Lower: fill(size, func(int) float64 { return -1 }), Upper: fill(size, func(int) float64 { return 1 })}
	for coupling, want := range map[float64]bool{0.9: false, 1: false, 1.02: true} {
		g := custom{sets: set.Product{set.Repeat(box, 1)}, gradient: func(v, x []float64) {
			copy(v, scaled(-1, x))
			v[0], v[1] = v[0]+coupling*x[1], v[1]+coupling*x[0]
		}}
		for _, at := range []float64{0, 1} {
			if got := stationary(g, fill(size, func(int) float64 { return at })); got != want {
				t.Errorf("with a coupling of %v, at %v, Stationary is %t", coupling, at, got)
			}
		}
	}
}

func TestSolvingFindsANarrowBump(t *testing.T) {
	// The payoff is −x² + 3·exp(−(300(x − 0.63))²).
	g := scalar(-1, 1, func(x float64) float64 {
		u := 300 * (x - 0.63)
		return -2*x - 1800*u*math.Exp(-u*u)
	})
	if s := solved(t, g); !s.Stationary {
		t.Errorf("%v is called an equilibrium outright", s.Actions)
	}
}

func TestAWitnessHasNoMinimumForAnEquilibrium(t *testing.T) {
	for _, x := range judged(t, linear([]float64{2}), solve.Refuted).Witness.Equilibria {
		if math.Abs(x[0]) != 1 {
			t.Errorf("%v does not maximize x²", x)
		}
	}
}

func TestABarelyIndefiniteHessianIsNotProved(t *testing.T) {
	g := linear([]float64{-1, 1 + 1e-10}, []float64{1 + 1e-10, -1})
	if must(solve.Stability(t.Context(), g)).Stability == solve.Proved {
		t.Error("proved, though (1, 1) and (−1, −1) are equilibria")
	}
}

// misplaced is a market whose own solver errs by a factor.
type misplaced struct {
	*game.Cournot
	factor float64
}

func (g misplaced) Locate(z, x []float64) error {
	err := g.Cournot.Locate(z, x)
	copy(z, scaled(g.factor, z))
	return err
}

func (misplaced) Inherits() bool { return true }

func TestALocatorCannotCertifyItself(t *testing.T) {
	for factor, want := range map[float64]float64{0: 1, 0.9: 0.1, 1 + 1e-8: 1e-8} {
		s := must(solve.Equilibrium(t.Context(), misplaced{trio(1, 1, 50), factor}, solve.Options{}))
		between(t, "relative gap", s.Relative, want/2, want*2)
	}
}
