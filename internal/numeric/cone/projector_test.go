package cone_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/cone"
	"github.com/tatonne/tatonne/set"
)

var seeds = flag.Int("seeds", 3, "random regions of each kind")

// A region is a set of estimated limits within a known set.
type region struct {
	size  int
	a, m  [][]float64
	width float64 // if m is width·I, else −1
	s     []float64
	frame *cone.Frame
}

func gaussian(r *rand.Rand, n int, scale float64) []float64 {
	v := make([]float64, n)
	for k := range v {
		v[k] = scale * r.NormFloat64()
	}
	return v
}

func axis(n, k int, length float64) []float64 {
	v := make([]float64, n)
	v[k] = length
	return v
}

var (
	rowKinds   = []string{"random", "repeated", "nearly parallel", "one corner", "box", "few", "uneven"}
	normKinds  = []string{"zero", "narrow", "wide", "oval", "ill-conditioned", "singular"}
	knownKinds = []string{"none", "box corner", "simplex", "budget", "ball", "polytope"}
)

func newRegion(tb testing.TB, r *rand.Rand, rows, norm, known string) *region {
	tb.Helper()
	g := &region{}
	g.drawFrame(tb, r, known)
	g.drawRows(r, rows)
	g.drawNorm(r, norm)
	return g
}

func (g *region) drawFrame(tb testing.TB, r *rand.Rand, kind string) {
	tb.Helper()
	n := 2 + r.IntN(7)
	var known set.Set
	var err error
	baseline := make([]float64, n)
	switch kind {
	case "none":
		baseline = baseline[1:]
	case "box corner":
		known = set.Box{Lower: make([]float64, n), Upper: slices.Repeat([]float64{0.7}, n)}
	case "simplex":
		known, baseline[0] = set.Simplex{N: n, Total: 2}, 2
	case "budget":
		known, baseline[0] = set.Budget{N: n, Total: 1}, 0.5
	case "ball":
		center := gaussian(r, n, 0.3)
		known = set.Ball{Center: center, Radius: floats.Norm(center, 2) * float64(1+r.IntN(2))}
	case "polytope":
		matrix, upper := make([][]float64, 2*n), make([]float64, 2*n)
		for k := range matrix {
			matrix[k], upper[k] = gaussian(r, n, 1), float64(r.IntN(2))
			matrix[k][0] = -math.Abs(matrix[k][0])
		}
		if known, err = set.NewPolyhedron(matrix, upper); err != nil {
			tb.Fatal(err)
		}
	}
	if g.frame, err = cone.NewFrame(known, baseline); err != nil {
		tb.Fatal(err)
	}
	g.size = g.frame.Size()
}

func (g *region) drawRows(r *rand.Rand, kind string) {
	n, count := g.size, 4*g.size
	if kind == "few" {
		count = 1 + r.IntN(2)
	}
	corner := gaussian(r, n, 1)
	for k := range count {
		row, s := gaussian(r, n, 1), 0.5+r.Float64()
		switch {
		case kind == "repeated" && k%3 > 0:
			row, s = g.a[k-1], g.s[k-1]
		case kind == "nearly parallel" && k%4 > 0:
			floats.AddScaledTo(row, g.a[k-1], math.Pow(10, -3-12*r.Float64()), slices.Clone(row))
			s = g.s[k-1]
		case kind == "one corner":
			floats.AddScaled(row, (1-floats.Dot(row, corner))/floats.Dot(corner, corner), corner)
			s = 1
		case kind == "box":
			row, s = axis(n, k/2%n, float64(1-k%2*2)), 1
		case kind == "uneven":
			scale := math.Pow(10, -4*r.Float64())
			floats.Scale(scale*float64(min(k, 1)), row)
			s *= scale
		}
		g.a, g.s = append(g.a, row), append(g.s, s)
	}
}

func (g *region) drawNorm(r *rand.Rand, kind string) {
	n := g.size
	g.m, g.width = nil, -1
	if width, isotropic := map[string]float64{"zero": 0, "narrow": 0.05, "wide": 5}[kind]; isotropic {
		g.width = width
	}
	for k := range n {
		switch {
		case g.width >= 0:
			g.m = append(g.m, axis(n, k, g.width))
		case kind == "oval":
			g.m = append(g.m, gaussian(r, n, 0.2))
		case kind == "ill-conditioned":
			g.m = append(g.m, gaussian(r, n, 10*math.Pow(1e-6, float64(k)/float64(n))))
		case k%2 == 0:
			g.m = append(g.m, gaussian(r, n, 0.5))
		}
	}
}

func (g *region) aim(p *cone.Projector) *cone.Projector {
	if p == nil {
		p = cone.New(g.frame, len(g.s))
	}
	if g.width >= 0 {
		p.AimRound(slices.Concat(g.a...), g.width, g.s)
	} else {
		p.Aim(slices.Concat(g.a...), slices.Concat(g.m...), g.s)
	}
	return p
}

// target returns the i-th of a run of points that jump, creep and fly off.
func (g *region) target(r *rand.Rand, i int, last []float64) []float64 {
	switch i % 8 {
	case 1, 2:
		return floats.AddScaledTo(make([]float64, g.size), last, 1, gaussian(r, g.size, 0.05))
	case 3:
		return slices.Repeat([]float64{3}, g.size)
	case 4:
		return axis(g.size, r.IntN(g.size), 5)
	case 5:
		return gaussian(r, g.size, math.Pow(10, 8*r.Float64()))
	case 6:
		return gaussian(r, g.size, math.Pow(10, 40*r.Float64()))
	default:
		return gaussian(r, g.size, 2)
	}
}

func source(seed uint64, rows, norm, known string) *rand.Rand {
	kind := 100*slices.Index(rowKinds, rows) + 10*slices.Index(normKinds, norm) + slices.Index(knownKinds, known)
	return rand.New(rand.NewPCG(seed, uint64(kind)))
}

func eachKind(t *testing.T, test func(t *testing.T, r *rand.Rand, g *region, rows, norm string)) {
	t.Helper()
	count := *seeds
	if testing.Short() {
		count = 1
	}
	for _, rows := range rowKinds {
		for _, norm := range normKinds {
			for _, known := range knownKinds {
				t.Run(fmt.Sprint(rows, "/", norm, "/", known), func(t *testing.T) {
					for seed := range count {
						r := source(uint64(seed), rows, norm, known)
						test(t, r, newRegion(t, r, rows, norm, known), rows, norm)
					}
				})
			}
		}
	}
}

func TestProjectionsAreSafeAndOptimal(t *testing.T) {
	eachKind(t, checkProjections)
}

// In these regions rounding spoils the first search, under some kernels at least.
func TestSpoiltWalksAreTakenUpAgain(t *testing.T) {
	for _, c := range []struct {
		rows, norm, known string
		seed              uint64
	}{
		{"repeated", "ill-conditioned", "none", 27},
		{"nearly parallel", "ill-conditioned", "none", 50},
		{"few", "ill-conditioned", "polytope", 33},
		{"nearly parallel", "singular", "none", 47},
		{"few", "singular", "none", 40},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			r := source(c.seed, c.rows, c.norm, c.known)
			checkProjections(t, r, newRegion(t, r, c.rows, c.norm, c.known), c.rows, c.norm)
		})
	}
}

func checkProjections(t *testing.T, r *rand.Rand, g *region, rows, norm string) {
	t.Helper()
	p, z := g.aim(nil), make([]float64, g.size)
	var y []float64
	var found [][]float64
	for i := range 16 {
		if i == 9 {
			g.drawNorm(r, norm)
			floats.Scale(0.9, g.s)
			g.aim(p)
			found = nil
		}
		y = g.target(r, i, y)
		p.Project(z, y)
		if k := g.broken(z); k >= 0 {
			t.Fatalf("point %d breaks limit %d", i, k)
		}
		length := floats.Norm(z, 2)
		if room := g.frame.Room(z); !(room >= -1e-11*(1+length)) {
			t.Fatalf("point %d is %g outside the known set", i, -room)
		}
		// Rounding rules far from the origin, and where tiny rows meet a norm that
		// is nearly singular. Only safety is promised there.
		if length > 1e6 || rows == "uneven" && (norm == "singular" || norm == "ill-conditioned") {
			continue
		}
		found = append(found, slices.Clone(z))
		for _, other := range found {
			if gain := shortcut(y, z, other); !(gain <= 1e-5*(1+length)) {
				t.Fatalf("point %d: a safe point is %.3g nearer", i, gain)
			}
		}
		// Near the cone's tip, the normals turn too fast to be checked.
		residual, margin := g.residual(z, y)
		if norm == "singular" && margin < 1e-5*(1+length) {
			continue
		}
		if !(residual <= 1e-6*(1+floats.Norm(y, 2))) {
			t.Fatalf("point %d: residual %.3g, with |y| = %.3g, |z| = %.3g, margin %.3g", i, residual, floats.Norm(y, 2), length, margin)
		}
	}
}

func TestRestoredProjectorGivesTheSameBits(t *testing.T) {
	eachKind(t, func(t *testing.T, r *rand.Rand, g *region, _, _ string) {
		t.Helper()
		unbroken, restored := g.aim(nil), g.aim(nil)
		z, again := make([]float64, g.size), make([]float64, g.size)
		for i := range 4 {
			if i == 2 {
				floats.Scale(0.9, g.s)
				g.aim(unbroken)
			}
			state := unbroken.AppendState(nil)
			if i > 0 {
				restored = g.aim(nil)
			}
			if err := restored.LoadState(state); err != nil {
				t.Fatal(err)
			}
			y := gaussian(r, g.size, 2)
			unbroken.Project(z, y)
			restored.Project(again, y)
			if !slices.Equal(z, again) {
				t.Fatalf("point %d: %v after restoring, but %v", i, again, z)
			}
		}
	})
}

func TestDamagedStateIsRefused(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	p := newRegion(t, r, "random", "narrow", "none").aim(nil)
	state := p.AppendState(nil)
	for _, damaged := range [][]byte{nil, state[:len(state)-1], slices.Repeat([]byte{0xff}, len(state))} {
		if p.LoadState(damaged) == nil {
			t.Errorf("%d damaged bytes were accepted", len(damaged))
		}
	}
}

func TestTargetsThatAreNotFiniteGiveTheBaseline(t *testing.T) {
	g := newRegion(t, rand.New(rand.NewPCG(1, 1)), "random", "oval", "budget")
	p := g.aim(nil)
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		z := axis(g.size, 0, bad)
		if p.Project(z, z); floats.Norm(z, 2) != 0 {
			t.Errorf("%v gave %v", bad, z)
		}
	}
}

func TestNoAllocation(t *testing.T) {
	for _, known := range knownKinds {
		r := rand.New(rand.NewPCG(1, 1))
		g := newRegion(t, r, "random", "oval", known)
		p, z, a, m := g.aim(nil), make([]float64, g.size), slices.Concat(g.a...), slices.Concat(g.m...)
		y, other := gaussian(r, g.size, 5), gaussian(r, g.size, 5)
		if n := testing.AllocsPerRun(5, func() {
			p.Aim(a, m, g.s)
			p.Project(z, y)
			p.AimRound(a, 0.1, g.s)
			p.Project(z, other)
		}); n > 0 {
			t.Errorf("%s: %v allocations", known, n)
		}
	}
}

// BenchmarkProject follows noisy steps toward a point outside a cut box.
func BenchmarkProject(b *testing.B) {
	for _, size := range []int{2, 5, 20, 200} {
		for _, norm := range []string{"narrow", "oval"} {
			b.Run(fmt.Sprint(norm, "/", size), func(b *testing.B) {
				r := rand.New(rand.NewPCG(1, 1))
				g := &region{size: size}
				g.frame, _ = cone.NewFrame(nil, make([]float64, size))
				for k := range 3 * size {
					row, s := axis(size, k%size, float64(1-k/size*2)), 1.0
					if k >= 2*size {
						row, s = gaussian(r, size, 1/math.Sqrt(float64(size))), 0.8
					}
					floats.Add(row, gaussian(r, size, 0.01/float64(size)))
					g.a, g.s = append(g.a, row), append(g.s, s)
				}
				g.drawNorm(r, norm)
				for _, row := range g.m {
					floats.Scale(1/float64(size), row)
				}
				p, z, pull := g.aim(nil), make([]float64, size), gaussian(r, size, 1)
				center := slices.Clone(pull)
				p.Project(center, center)
				targets := make([][]float64, 256)
				for i := range targets {
					targets[i] = gaussian(r, size, 0.04)
					floats.AddScaled(targets[i], 0.96, center)
					floats.AddScaled(targets[i], 0.04, pull)
				}
				for i := 0; b.Loop(); i++ {
					p.Project(z, targets[i%len(targets)])
				}
			})
		}
	}
}
