package kernel

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestFormsDrawTheSameBits(t *testing.T) {
	draw := func(f form) (all []float64) {
		with(f, func() {
			s := NewStream(7, 3, Noise)
			for _, n := range []int{0, 1, 31, 32, 45, 200_000} {
				x := make([]float64, 2*n)
				s.Uniforms(x[:n])
				s.Normals(x[n:])
				all = append(all, x...)
			}
		})
		return all
	}
	want := draw(plain)
	for _, f := range vectorForms() {
		if !slices.Equal(draw(f), want) {
			t.Errorf("%v draws other numbers than Go", f)
		}
	}
}

func TestGeneratorIsXoshiro256PlusPlus(t *testing.T) {
	// From the state (1, 2, 3, 4), as in the authors' reference implementation.
	state := [4][8]uint64{{1}, {2}, {3}, {4}}
	for k, want := range []uint64{41943041, 58720359, 3588806011781223, 3591011842654386} {
		if got := next(&state, 0); got != want {
			t.Errorf("output %d is %d, want %d", k, got, want)
		}
	}
}

// flat fails unless counts that should be equal pass a χ² test at level 1e-5.
func flat(t *testing.T, name string, counts []float64) {
	t.Helper()
	expected := slices.Repeat([]float64{stat.Mean(counts, nil)}, len(counts))
	p := distuv.ChiSquared{K: float64(len(counts) - 1)}.CDF(stat.ChiSquare(counts, expected))
	if !(p > 1e-5 && p < 1-1e-5) {
		t.Errorf("%s: the χ² statistic is at quantile %v", name, p)
	}
}

// quantiles returns draws that are uniform if the stream is sound.
func quantiles(s *Stream, normal bool) []float64 {
	x := make([]float64, 1<<18)
	if !normal {
		s.Uniforms(x)
		return x
	}
	s.Normals(x)
	for k := range x {
		x[k] = distuv.UnitNormal.CDF(x[k])
	}
	return x
}

func TestDrawsAreDistributedAndIndependent(t *testing.T) {
	const side = 32
	pairs := func(name string, a, b []float64) {
		counts := make([]float64, side*side)
		for k := range b {
			counts[int(a[k]*side)*side+int(b[k]*side)]++
		}
		flat(t, name, counts)
	}
	for _, normal := range []bool{false, true} {
		x := quantiles(NewStream(1, 0, Noise), normal)
		counts := make([]float64, 4096)
		for _, u := range x {
			counts[int(u*4096)]++
		}
		flat(t, "one draw", counts)
		for _, lag := range []int{1, 2, 8, 16, 32} { // neighbours, lanes, Box–Muller pairs, groups
			pairs("lagged draws", x, x[lag:])
		}
		pairs("seeds", x, quantiles(NewStream(2, 0, Noise), normal))
		pairs("blocks", x, quantiles(NewStream(1, 1, Noise), normal))
		pairs("purposes", x, quantiles(NewStream(1, 0, Delays), normal))
	}
}

func TestNormalTails(t *testing.T) {
	batches := 10_000
	if testing.Short() || level == plain {
		batches = 500
	}
	s, x := NewStream(5, 0, Noise), make([]float64, 10_000)
	var beyond [2][8]float64 // by sign, the draws past each half-integer from 2 on
	for range batches {
		s.Normals(x)
		for _, z := range x {
			for k := 0; k < 8 && math.Abs(z) > 2+float64(k)/2; k++ {
				beyond[math.Float64bits(z)>>63][k]++
			}
		}
	}
	for _, side := range beyond {
		for k, got := range side {
			want := float64(batches*len(x)) * distuv.UnitNormal.Survival(2+float64(k)/2)
			if math.Abs(got-want) > 4*math.Sqrt(want)+1 {
				t.Errorf("%v draws past %v, want about %.1f", got, 2+float64(k)/2, want)
			}
		}
	}
	if far, _ := boxMuller(0, 0); math.Abs(far-math.Sqrt(80*math.Ln2)) > 1e-5 {
		t.Errorf("the farthest draw is %v, want √(−2 ln 2^−40)", far)
	}
}
