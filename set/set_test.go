package set_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/tatonne/tatonne/internal/system/testenv"
	"github.com/tatonne/tatonne/set"
)

func point(t *rapid.T, n int) []float64 {
	return rapid.SliceOfN(rapid.Float64Range(-20, 20), n, n).Draw(t, "point")
}

func anySet(t *rapid.T) set.Set {
	n, size := rapid.IntRange(1, 20).Draw(t, "n"), rapid.Float64Range(0.1, 30).Draw(t, "size")
	lower := point(t, n)
	upper := slices.Clone(lower)
	floats.AddConst(size, upper)
	return rapid.SampledFrom([]set.Set{
		set.Box{Lower: lower, Upper: upper}, set.Simplex{N: n, Total: size}, set.Budget{N: n, Total: size},
		set.Ball{Center: lower, Radius: size},
	}).Draw(t, "set")
}

// inside states each set's definition afresh.
func inside(s set.Set, x []float64) bool {
	const slack = 1e-12
	switch s := s.(type) {
	case set.Box:
		return floats.Min(floats.SubTo(slices.Clone(x), x, s.Lower)) >= 0 && floats.Max(floats.SubTo(slices.Clone(x), x, s.Upper)) <= 0
	case set.Simplex:
		return floats.Min(x) >= 0 && floats.Sum(x) <= s.Total+slack && floats.Sum(x) >= s.Total-slack
	case set.Budget:
		return floats.Min(x) >= 0 && floats.Sum(x) <= s.Total+slack
	default:
		ball := s.(set.Ball)
		return floats.Distance(x, ball.Center, 2) <= ball.Radius+slack
	}
}

func TestProjectionIsOptimal(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		s := anySet(t)
		y, x := point(t, s.Size()), make([]float64, s.Size())
		s.Project(x, y)
		floats.Sub(y, x)
		if gap := s.Gap(y, x); !inside(s, x) || !(gap <= 1e-9) {
			t.Errorf("projected to %v, with a gap of %v", x, gap)
		}
	})
}

func TestGapIsReachedFarAlongTheGradient(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		s := anySet(t)
		v, x, far := point(t, s.Size()), make([]float64, s.Size()), make([]float64, s.Size())
		s.Middle(x)
		s.Project(far, floats.AddScaledTo(far, x, 1e12, v))
		floats.Sub(far, x)
		if gap, reached := s.Gap(v, x), floats.Dot(v, far); !inside(s, x) || gap < reached-1e-9 || gap > reached+1e-6 {
			t.Errorf("the gap is %v, but %v is reached", gap, reached)
		}
		if floats.Norm(far, 2) > s.Diameter()+1e-9 {
			t.Errorf("%v is longer than the diameter %v", far, s.Diameter())
		}
	})
}

func TestBlocksCoverTheProduct(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(1, 9), 1, 9).Draw(t, "sizes")
		p := set.Product{
			set.Repeat(anySet(t), 3),
			set.Simplices{Shape: set.Ragged(sizes), Total: slices.Repeat([]float64{2}, len(sizes))},
		}
		y := point(t, p.Size())
		want, got := slices.Clone(y), slices.Clone(y)
		for offset, s := range p.Members() {
			s.Project(want[offset:][:s.Size()], y[offset:][:s.Size()])
		}
		for _, b := range p.Blocks(rapid.IntRange(1, 30).Draw(t, "block")) {
			b.Sets.Project(got[b.Lo:b.Hi], y[b.Lo:b.Hi])
		}
		if err := p.Check(); err != nil || !slices.Equal(got, want) {
			t.Errorf("by blocks %v, by players %v (%v)", got, want, err)
		}
	})
}

func TestCheckRefusesMalformedSets(t *testing.T) {
	for name, s := range map[string]set.Set{
		"empty box":      set.Box{Lower: []float64{1}, Upper: []float64{0}},
		"uneven bounds":  set.Box{Lower: []float64{0, 0}, Upper: []float64{1}},
		"no coordinates": set.Simplex{Total: 1},
		"negative total": set.Budget{N: 2, Total: -1},
		"inverted ball":  set.Ball{Center: []float64{0}, Radius: -1},
	} {
		if (set.Product{set.Repeat(s, 2)}).Check() == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
