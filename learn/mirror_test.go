package learn_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/tatonne/tatonne/internal/system/testenv"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
)

func numbers(t *rapid.T, label string, n int, lo, hi float64) []float64 {
	return rapid.SliceOfN(rapid.Float64Range(lo, hi), n, n).Draw(t, label)
}

// drawMirror returns a mirror onto one player's set, that set, and a modulus K of
// strong convexity of the regularizer in the Euclidean norm.
func drawMirror(t *rapid.T) (learn.Mirror, set.Set, float64) {
	n, width := rapid.IntRange(1, 12).Draw(t, "size"), rapid.Float64Range(0.1, 10).Draw(t, "width")
	box := set.Box{Lower: numbers(t, "lower", n, -5, 5)}
	for _, lower := range box.Lower {
		box.Upper = append(box.Upper, lower+width)
	}
	s := rapid.SampledFrom([]set.Set{box, set.Simplex{N: n, Total: width}, set.Budget{N: n, Total: width}}).Draw(t, "set")
	h, modulus := learn.Euclidean, 1.0
	if rapid.Bool().Draw(t, "entropic") {
		h, modulus = learn.Entropic, 1/width
	}
	mirror, err := h.Mirror(set.Repeat(s, 1))
	if err != nil {
		t.Fatal(err)
	}
	return mirror, s, modulus
}

func TestLemma41BoundsTheFenchelCoupling(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		mirror, s, modulus := drawMirror(t)
		n := s.Size()
		p, y, step := numbers(t, "p", n, -10, 10), numbers(t, "y", n, -30, 30), numbers(t, "step", n, -3, 3)
		s.Project(p, p)
		coupling := func(y []float64) float64 {
			f := make([]float64, 1)
			mirror.Coupling(f, p, y)
			return f[0]
		}
		miss := make([]float64, n)
		mirror.Map(miss, y)
		floats.Sub(miss, p)

		before, after := coupling(y), coupling(floats.AddTo(make([]float64, n), y, step))
		if least := modulus / 2 * floats.Dot(miss, miss); !(before >= least-1e-9) {
			t.Errorf("F(p, y) = %v, below K/2·|C(y) − p|² = %v", before, least)
		}
		if most := before + floats.Dot(step, miss) + floats.Dot(step, step)/(2*modulus); !(after <= most+1e-9) {
			t.Errorf("F(p, y + step) = %v, above %v", after, most)
		}
	})
}

func TestScoresInvertTheMirrorMap(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		mirror, s, _ := drawMirror(t)
		x, again := make([]float64, s.Size()), make([]float64, s.Size())
		y := numbers(t, "y", s.Size(), -4, 4)
		mirror.Map(x, y)
		if !mirror.Scores(y, x) {
			t.Fatalf("no scores for %v", x)
		}
		if mirror.Map(again, y); !floats.EqualApprox(x, again, 1e-10) {
			t.Errorf("%v came back as %v", x, again)
		}
	})
}

func TestHugeScoresStayInTheSet(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		mirror, s, _ := drawMirror(t)
		x := make([]float64, s.Size())
		if mirror.Map(x, numbers(t, "y", s.Size(), -1e300, 1e300)); !set.Contains(s, x) {
			t.Errorf("%v is not in %v", x, s)
		}
	})
}

func TestEntropicPlayCannotStartOnTheEdge(t *testing.T) {
	method := learn.DMD{Regularizer: learn.Entropic, Step: learn.Step{Scale: 1}}
	for _, s := range []set.Set{
		set.Box{Lower: []float64{0, 0}, Upper: []float64{1, 1}}, set.Simplex{N: 2, Total: 1}, set.Budget{N: 2, Total: 2},
	} {
		if _, err := method.New(set.Repeat(s, 1), []float64{1, 0}); err == nil {
			t.Errorf("%v: no error", s)
		}
	}
}

func TestScheduleFollowsItsFormula(t *testing.T) {
	power := learn.Schedule{Step: learn.Step{Scale: 3, Power: 0.6}}
	loglog := learn.Schedule{Step: learn.Step{Type: "loglog", Scale: 3}}
	for _, round := range []int{0, 1, 63, 64, 1e9, 5} {
		tau := float64(round + 16)
		got := []float64{power.At(round) * math.Pow(tau-15, 0.6), loglog.At(round) * tau * math.Log(tau) * math.Log(math.Log(tau))}
		if !floats.EqualApprox(got, []float64{3, 3}, 1e-13) {
			t.Errorf("round %d: the scales come out as %v, want 3", round, got)
		}
	}
}
