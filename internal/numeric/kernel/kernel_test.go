package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// with runs f on the kernels of one form.
func with(form form, f func()) {
	defer func(old string) { level = choose(old) }(Name())
	level = form
	f()
}

// vectorForms lists the forms beyond Go that this processor can run.
func vectorForms() []form { return []form{avx2, avx512}[:choose("")] }

// A trial hands out random arguments, and remembers them to compare afterwards.
type trial struct {
	*rand.Rand
	n    int
	seen [][]float64
}

// normal returns n numbers, with guards on both sides that no kernel may touch.
func (c *trial) normal(n int) []float64 {
	x := make([]float64, n+16)
	for k := range x {
		x[k] = 3 * c.NormFloat64()
	}
	c.seen = append(c.seen, x)
	return x[7 : 7+n]
}

func (c *trial) any() []float64 { return c.normal(c.n) }

func (c *trial) positive(n int) []float64 {
	x := c.normal(n)
	absGo(x, x)
	return x
}

func (c *trial) note(x float64) { c.seen = append(c.seen, []float64{x}) }

// rows returns c.n rows, even or ragged, and their total length.
func (c *trial) rows() (Rows, int) {
	if c.n%2 == 0 {
		width := 1 + c.IntN(20)
		return Rows{Width: width}, width * c.n
	}
	offsets := []int{0}
	for i := range c.n {
		offsets = append(offsets, offsets[i]+1+c.IntN(20))
	}
	return Rows{Offsets: offsets}, offsets[c.n]
}

// agree checks that every vector form leaves what the Go form leaves, at every length.
func agree(t *testing.T, name string, run func(*trial)) {
	t.Helper()
	outcome := func(f form, n int) []float64 {
		c := &trial{Rand: rand.New(rand.NewPCG(1, uint64(n))), n: n}
		with(f, func() { run(c) })
		return slices.Concat(c.seen...)
	}
	for _, f := range vectorForms() {
		for n := range 75 {
			want, got := outcome(plain, n), outcome(f, n)
			for k := range want {
				if !near(got[k], want[k], 1e-12*(1+math.Abs(want[k]))) {
					t.Fatalf("%s, %v, n = %d: number %d is %v, want %v", name, f, n, k, got[k], want[k])
				}
			}
		}
	}
}

func near(a, b, tolerance float64) bool {
	return a == b || math.IsNaN(a) && math.IsNaN(b) || !math.IsInf(b, 0) && math.Abs(a-b) <= tolerance
}

func TestFormsAgree(t *testing.T) {
	for name, run := range map[string]func(*trial){
		"Add":        func(c *trial) { Add(c.any(), c.any(), c.any()) },
		"Sub":        func(c *trial) { Sub(c.any(), c.any(), c.any()) },
		"Mul":        func(c *trial) { Mul(c.any(), c.any(), c.any()) },
		"Div":        func(c *trial) { Div(c.any(), c.any(), c.any()) },
		"Affine":     func(c *trial) { Affine(c.any(), 2, c.any(), -3) },
		"AffineLess": func(c *trial) { AffineLess(c.any(), 2, c.any(), -3, c.any()) },
		"CopyRows":   func(c *trial) { CopyRows(c.normal(3*c.n+9), c.n+3, c.normal(3*c.n+3), c.n+1) },
		"Axpy":       func(c *trial) { Axpy(c.any(), 0.3, c.any()) },
		"AddProduct": func(c *trial) { AddProduct(c.any(), 0.3, c.any(), c.any()) },
		"AxpyHeld":   func(c *trial) { AxpyHeld(c.any(), 0.3, c.any(), c.any(), c.any()) },
		"Clip":       func(c *trial) { Clip(c.any(), c.any(), c.any(), c.any()) },
		"Fill":       func(c *trial) { Fill(c.any(), 7) },
		"Exp":        func(c *trial) { Exp(c.any(), c.any()) },
		"Log":        func(c *trial) { Log(c.any(), c.any()) },
		"Sqrt":       func(c *trial) { Sqrt(c.any(), c.any()) },
		"Abs":        func(c *trial) { Abs(c.any(), c.any()) },
		"Floor":      func(c *trial) { Floor(c.any(), c.any()) },
		"Logistic":   func(c *trial) { Logistic(c.any(), c.any(), c.any(), c.any()) },
		"Sum":        func(c *trial) { c.note(Sum(c.any())) },
		"Dot":        func(c *trial) { c.note(Dot(c.any(), c.any())) },
		"MatVec":     func(c *trial) { m := c.IntN(12); MatVec(c.normal(m), c.normal(m*c.n), c.any()) },
		"VecMat":     func(c *trial) { m := c.IntN(12); VecMat(c.any(), c.normal(m), c.normal(m*c.n)) },
		"AffineRows": func(c *trial) {
			AffineRows(c.normal(3*c.n), c.normal(3), c.any(), c.normal(3*c.n), c.any(), 1)
		},
		"Sums":   func(c *trial) { r, n := c.rows(); r.Sums(c.any(), c.normal(n)) },
		"Spread": func(c *trial) { r, n := c.rows(); r.Spread(c.normal(n), c.any()) },
		"Lower":  func(c *trial) { r, n := c.rows(); r.Lower(c.normal(n), c.any(), c.normal(n), 1) },
		"Share": func(c *trial) {
			r, n := c.rows()
			r.Share(c.normal(n), c.positive(n), c.any(), c.positive(c.n))
		},
		"Waterfill": func(c *trial) {
			r, n := c.rows()
			r.Waterfill(c.normal(n), c.normal(n), c.positive(c.n), 2)
			r.Waterfill(c.normal(n), c.normal(n), c.positive(c.n), math.Inf(-1))
			r.Waterfill(c.normal(n), c.normal(n), make([]float64, c.n), math.Inf(-1))
		},
	} {
		agree(t, name, run)
	}
}

func TestExpAndLogOverTheirWholeRange(t *testing.T) {
	x := []float64{0, 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), 709, 710, -708, -709, 1e300, -1e300, 0x1p-1022, math.MaxFloat64}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		x = append(x, 1400*rng.Float64()-700, math.Exp(1400*rng.Float64()-700), 1+rng.NormFloat64()*1e-6)
	}
	for _, f := range vectorForms() {
		exps, logs, small := make([]float64, len(x)), make([]float64, len(x)), []float64{0x1p-1070}
		with(f, func() { Exp(exps, x); Log(logs, x); Log(small, small) })
		for k, v := range x {
			if want := normalExp(v); !near(exps[k], want, 7e-16*want) {
				t.Fatalf("%v: exp(%v) = %v, want %v", f, v, exps[k], want)
			}
			if want := math.Log(v); !near(logs[k], want, 7e-16*math.Abs(want)) {
				t.Fatalf("%v: log(%v) = %v, want %v", f, v, logs[k], want)
			}
		}
		if want := -1070 * math.Ln2; !near(small[0], want, 1e-12) {
			t.Errorf("%v: the log of a subnormal number is %v, want %v", f, small[0], want)
		}
	}
}

func TestFiniteFindsAnyBadElement(t *testing.T) {
	for _, f := range append(vectorForms(), plain) {
		with(f, func() {
			x := slices.Repeat([]float64{math.MaxFloat64}, 45)
			for k := range x {
				x[k] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[k%3]
				if Finite(x) || !Finite(x[:k]) {
					t.Errorf("%v: wrong about %v at %d", f, x[k], k)
				}
				x[k] = -math.MaxFloat64
			}
		})
	}
}
