package cone_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/cone"
	"github.com/tatonne/tatonne/set"
)

func TestFrames(t *testing.T) {
	line, err := set.NewPolytope([][]float64{{1, 2}, {-1, -2}, {-1, 0}, {0, -1}}, []float64{2, -2, 0, 0})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name     string
		known    set.Set
		baseline []float64
		size     int
		inradius float64
	}{
		{"box corner", set.Box{Lower: []float64{0, 0}, Upper: []float64{1, 4}}, []float64{0, 4}, 2, 0.5},
		{"flat box", set.Box{Lower: []float64{0, 3}, Upper: []float64{1, 3}}, []float64{0.2, 3}, 1, 0.5},
		{"simplex", set.Simplex{N: 3, Total: 1}, []float64{0.1, 0.2, 0.7}, 2, 1 / math.Sqrt(6)},
		{"budget", set.Budget{N: 2, Total: 1}, []float64{0, 0}, 2, 1 / (2 + math.Sqrt2)},
		{"ball", set.Ball{Center: []float64{3, 4}, Radius: 5}, []float64{0, 0}, 2, 5},
		{"equality", line, []float64{2, 0}, 1, math.Sqrt(5) / 2},
		{"point", set.Simplex{N: 1, Total: 2}, []float64{2}, 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			frame, err := cone.NewFrame(c.known, c.baseline)
			if err != nil {
				t.Fatal(err)
			}
			center, radius := frame.Inner()
			if frame.Size() != c.size || c.size > 0 && (radius < 0.89*c.inradius || radius > 1.000001*c.inradius) {
				t.Fatalf("size %d and radius %v, want %d and nearly %v", frame.Size(), radius, c.size, c.inradius)
			}
			// A point of the inner ball comes back from its action: nothing was clipped.
			r, x, back := rand.New(rand.NewPCG(1, 1)), make([]float64, len(c.baseline)), make([]float64, c.size)
			for range 20 {
				z := gaussian(r, c.size, 1)
				floats.AddScaledTo(z, center, radius/floats.Norm(z, 2), z)
				frame.Action(x, z)
				floats.Sub(x, c.baseline)
				if frame.Reduce(back, x); !floats.EqualApprox(back, z, 1e-12) {
					t.Fatalf("%v came back as %v", z, back)
				}
			}
			p := cone.New(frame, 1)
			p.AimRound(make([]float64, c.size), 1, []float64{0.01})
			if p.Project(back, gaussian(r, c.size, 1)); floats.Norm(back, 2) > 0.01 {
				t.Errorf("projected to %v", back)
			}
		})
	}
}

func TestBaselineOutsideTheKnownSet(t *testing.T) {
	if _, err := cone.NewFrame(set.Simplex{N: 2, Total: 1}, []float64{0.5, 0.5001}); err == nil {
		t.Error("no error")
	}
}
