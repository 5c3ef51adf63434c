package cone_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/internal/numeric/cone"
)

// The golden projections come from Clarabel, an interior-point solver.
func TestGoldenProjections(t *testing.T) {
	data, err := os.ReadFile("testdata/projections.json")
	if err != nil {
		t.Fatal(err)
	}
	var golden struct {
		Cases []struct {
			Shape                             string
			Matrix, Norm, Points, Projections [][]float64
			Upper                             []float64
		}
	}
	if err := json.Unmarshal(data, &golden); err != nil {
		t.Fatal(err)
	}
	for i, c := range golden.Cases {
		z := make([]float64, len(c.Norm))
		frame, err := cone.NewFrame(nil, z)
		if err != nil {
			t.Fatal(err)
		}
		p := cone.New(frame, len(c.Upper))
		check := func(how string) {
			for j, y := range c.Points {
				p.Project(z, y)
				for k, want := range c.Projections[j] {
					if !(math.Abs(z[k]-want) <= 1e-5) {
						t.Errorf("case %d (%s, %s), point %d: z[%d] = %v, want %v", i, c.Shape, how, j, k, z[k], want)
					}
				}
			}
		}
		p.Aim(slices.Concat(c.Matrix...), slices.Concat(c.Norm...), c.Upper)
		check("any norm")
		if c.Shape != "ellipsoid" {
			p.AimRound(slices.Concat(c.Matrix...), c.Norm[0][0], c.Upper)
			check("round norm")
		}
	}
}
