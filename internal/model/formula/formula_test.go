package formula

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/param"
)

// A fixture has a family q of n numbers, a family x of n pairs, one player y with
// three numbers and one z with one.
type fixture struct {
	n       int
	c, a    []float64 // a vector, and an n×n matrix
	profile []float64
}

func newFixture(n int, r *rand.Rand) fixture {
	draw := func(count int) []float64 {
		values := make([]float64, count)
		for k := range values {
			values[k] = 0.5 + r.Float64()
		}
		return values
	}
	return fixture{n, draw(n), draw(n * n), draw(3*n + 4)}
}

func (w fixture) q(i int) float64    { return w.profile[i] }
func (w fixture) x(i, k int) float64 { return w.profile[w.n+2*i+k] }
func (w fixture) y(k int) float64    { return w.profile[3*w.n+k] }
func (w fixture) z() float64         { return w.profile[3*w.n+3] }

func (w fixture) scope(tb testing.TB, vary ...string) *Scope {
	tb.Helper()
	group := make([]float64, w.n)
	for i := range group {
		group[i] = float64(i / 3)
	}
	s, err := NewScope(map[string]param.Array{
		"n": {Values: []float64{float64(w.n)}}, "c": {Values: w.c}, "A": {Values: w.a, Columns: w.n},
		"group": {Values: group}, "w": {Values: []float64{2, 3}}, "row": {Values: []float64{4, 5}, Columns: 2},
	}, vary...)
	if err != nil {
		tb.Fatal(err)
	}
	for f, shape := range [][2]int{{w.n, 1}, {w.n, 2}, {0, 3}, {0, 1}} {
		if err := s.Family("qxyz"[f:f+1], shape[0], shape[1]); err != nil {
			tb.Fatal(err)
		}
	}
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func values(p *Program, at Point) []float64 {
	dst := make([]float64, p.outputs[0].size)
	p.Run(dst, at)
	return dst
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

func sum(first, last int, term func(j int) float64) (total float64) {
	for j := first; j <= last; j++ {
		total += term(j)
	}
	return total
}

const round = 7

// cases pairs formulas with the same arithmetic in Go.
func (w fixture) cases() map[string]func(i int) float64 {
	n, q, x, y, c := w.n, w.q, w.x, w.y, w.c
	all := func(term func(j int) float64) float64 { return sum(0, n-1, term) }
	a := func(i, j int) float64 { return w.a[i*n+j] }
	square := func(x float64) float64 { return x * x }
	return map[string]func(int) float64{
		"-2^2 + 2^3^2 - 2^-1 - 8/4/2 + 1e1 + .5 + 1. - -7 % 3": func(int) float64 { return -4 + 512 - 0.5 - 1 + 10 + 0.5 + 1 - 2 },
		"2 × q[i]**2 − z[0] · pi":                              func(i int) float64 { return 2*square(q(i)) - w.z()*math.Pi },
		"q[i] * (100 - sum(q) - c[i])":                         func(i int) float64 { return q(i) * (100 - all(q) - c[i]) },
		"q[i] * q[0] * q[n - 1] + t * i":                       func(i int) float64 { return q(i)*q(0)*q(n-1) + float64(round*i) },
		"q[i]^c[i] * c[i]^q[i] / q[i]^-3":                      func(i int) float64 { return math.Pow(q(i), c[i]+3) * math.Pow(c[i], q(i)) },
		"q[i] * q[(i + 1) % n] * q[max(i - 1, 0)]":             func(i int) float64 { return q(i) * q((i+1)%n) * q(max(i-1, 0)) },
		"q[i] * q[n - 1 - i] * c[t % n] * q[min(t, n - 1)]":    func(i int) float64 { return q(i) * q(n-1-i) * c[round%n] * q(min(round, n-1)) },
		"q[i] * dot(A[i], q) + dot(q, dot(A, q))": func(i int) float64 {
			return q(i)*all(func(j int) float64 { return a(i, j) * q(j) }) + all(func(j int) float64 { return all(func(k int) float64 { return q(j) * a(j, k) * q(k) }) })
		},
		"dot(q, A)[i] * n[i] * row[i][1]": func(i int) float64 { return all(func(j int) float64 { return q(j) * a(j, i) }) * float64(n) * 5 },
		"sum((y[1..2] - y[0..1])^2) * sum(x[i][1..1]) * sum(q[0..n - 1]^2)": func(i int) float64 {
			return (square(y(1)-y(0)) + square(y(2)-y(1))) * x(i, 1) * all(func(j int) float64 { return square(q(j)) })
		},
		"sum(y[i % 2..i % 2 + 1]^2) * y[t % 2..t % 2 + 1][1]": func(i int) float64 {
			return (square(y(i%2)) + square(y(i%2+1))) * y(round%2+1)
		},
		"dot([q[i] * sum(k in 0..j, y[k]) for j in 1..2], x[i]) + sum([x[j] * q[j] for j in 0..n - 1][i..i])": func(i int) float64 {
			return q(i)*((y(0)+y(1))*x(i, 0)+(y(0)+y(1)+y(2))*x(i, 1)) + q(i)*(x(i, 0)+x(i, 1))
		},
		"q[i] * sum(j in 0..n - 1 if j < n - 1 and group[j + 1] == group[i] and j != i, q[j + 1] * log(abs(i - j) * q[j] + 1 - min(n - 1, 1)))": func(i int) float64 {
			return q(i) * all(func(j int) float64 {
				if j == n-1 || (j+1)/3 != i/3 || j == i {
					return 0
				}
				return q(j+1) * math.Log(math.Abs(float64(i-j))*q(j))
			})
		},
		"q[i] * dot([c, 2 * c], x)[1][1]": func(i int) float64 { return q(i) * all(func(j int) float64 { return 2 * c[j] * x(j, 1) }) },
		"sum((q - q[i])^2)":               func(i int) float64 { return all(func(j int) float64 { return square(q(j) - q(i)) }) },
		"sum(q[i] / (q[i] + q))":          func(i int) float64 { return all(func(j int) float64 { return q(i) / (q(i) + q(j)) }) },
		"sum(j in 1..n - 1, (q[j] - q[j - 1])^2)": func(int) float64 {
			return sum(1, n-1, func(j int) float64 { return square(q(j) - q(j-1)) })
		},
		"sum(j in 0..n - 1, q[j] * q[(j + 1) % n] * q[group[j]]^2)": func(int) float64 {
			return all(func(j int) float64 { return q(j) * q((j+1)%n) * square(q(j/3)) })
		},
		"sum(j in 0..floor((n - 1) / 2), q[2 * j]^2)": func(int) float64 { return sum(0, (n-1)/2, func(j int) float64 { return square(q(2 * j)) }) },
		"sum(j in 0..i, q[j]) * sum(j in i + 1..n - 1, q[j]^2)": func(i int) float64 {
			return sum(0, i, q) * sum(i+1, n-1, func(j int) float64 { return square(q(j)) })
		},
		"sum(j in 0..i, q[i - j] * q[j])":                    func(i int) float64 { return sum(0, i, func(j int) float64 { return q(i-j) * q(j) }) },
		"sum(j in max(i - 1, 0)..min(i + 1, n - 1), q[j])^2": func(i int) float64 { return square(sum(max(i-1, 0), min(i+1, n-1), q)) },
		"sum(j in 0..n - 1, sum(k in 0..j - 1, q[j] * q[k] * c[k]))": func(int) float64 {
			return all(func(j int) float64 { return sum(0, j-1, func(k int) float64 { return q(j) * q(k) * c[k] }) })
		},
		"sum(i in 0..1, sum(j in 0..n - 1, x[j][i])^2)": func(int) float64 {
			return sum(0, 1, func(k int) float64 { return square(all(func(j int) float64 { return x(j, k) })) })
		},
		"dot(w, x[i] / sum(j in 0..n - 1, x[j])) - sum(x * w) * x[i][1]": func(i int) float64 {
			first, second := all(func(j int) float64 { return x(j, 0) }), all(func(j int) float64 { return x(j, 1) })
			return 2*x(i, 0)/first + 3*x(i, 1)/second - (2*first+3*second)*x(i, 1)
		},
		"sum((y - 0.3)^2) + y[0] * q[0] / 100 + len(y)": func(int) float64 {
			return sum(0, 2, func(k int) float64 { return square(y(k) - 0.3) }) + y(0)*q(0)/100 + 3
		},
		"dot([1, z, y[2]], y) + [[1, 2], [3, 4]][1][0]": func(int) float64 { return y(0) + w.z()*y(1) + y(2)*y(2) + 3 },
		"max(y) * min(x[i]) + max(q[i], 1, z) + sum(min(y, 1))": func(i int) float64 {
			return max(y(0), y(1), y(2))*min(x(i, 0), x(i, 1)) + max(q(i), 1, w.z()) + sum(0, 2, func(k int) float64 { return min(y(k), 1) })
		},
		"exp(q[i]) + log(z) * sqrt(x[i][0]) - abs(sin(5 * q[i])) * cos(z) / tanh(y[1])": func(i int) float64 {
			return math.Exp(q(i)) + math.Log(w.z())*math.Sqrt(x(i, 0)) - math.Abs(math.Sin(5*q(i)))*math.Cos(w.z())/math.Tanh(y(1))
		},
	}
}

func TestValuesAndDerivatives(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	sizes := []int{1, 2, 5, 40, tile + 30}
	if testing.Short() {
		sizes = sizes[:4]
	}
	for _, n := range sizes {
		w := newFixture(n, r)
		s := w.scope(t)
		for text, want := range w.cases() {
			if n == 1 && strings.Contains(text, "A") { // a 1×1 matrix is a number, which the cases do not expect
				continue
			}
			got := values(must(s.Compile(must(s.Payoff(text, 0)))), Point{Profile: w.profile, Round: round})
			for _, i := range []int{0, n / 2, n - 1} {
				if !near(got[i], want(i), 1e-11) {
					t.Errorf("%s, player %d of %d: got %v, want %v", text, i, n, got[i], want(i))
				}
			}
			for family := range 2 {
				w.checkGradient(t, s, text, family)
			}
		}
	}
}

// checkGradient compares a family's gradients with central differences, and with
// the gradients computed a few players at a time.
func (w fixture) checkGradient(t *testing.T, s *Scope, text string, family int) {
	t.Helper()
	payoff := must(s.Payoff(text, family))
	payoffs, gradient := must(s.Compile(payoff)), must(s.Compile(must(payoff.Gradient())))
	at, a := Point{Profile: w.profile, Round: round}, s.families[family]
	got := values(gradient, at)
	m := gradient.NewMachine(inTurn{})
	m.Prepare(at)
	for _, i := range []int{0, a.rows / 2, max(a.rows-2, 0)} {
		own := w.profile[a.offset+i*a.columns:][:min(2, a.rows-i)*a.columns]
		block := make([]float64, len(own))
		m.Block(0, block, own, i)
		for k, old := range own {
			slope := func(h float64) (slope, size float64) {
				own[k] = old + h
				up := values(payoffs, at)[i+k/a.columns]
				own[k] = old - h
				down := values(payoffs, at)[i+k/a.columns]
				own[k] = old
				return (up - down) / (2 * h), math.Abs(up)
			}
			want, size := slope(1e-5)
			if coarse, _ := slope(3e-5); !near(coarse, want, 1e-6) && size < 1e3 || !(size < 1e7) {
				continue // a kink is near, or differences are too rough here
			}
			if exact := got[i*a.columns+k]; !near(exact, want, 1e-5+size*1e-9) || !near(block[k], exact, 1e-12) {
				t.Errorf("%s, family %d of %d, coordinate %d: got %v and in a block %v, want %v", text, family, w.n, i*a.columns+k, exact, block[k], want)
				return
			}
		}
	}
}

type inTurn struct{}

func (inTurn) Do(n int, task func(int)) {
	for i := range n {
		task(n - 1 - i)
	}
}

// A generator writes random formulas that are defined for positive actions.
type generator struct {
	*rand.Rand
	indices []string
}

func (a generator) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

func (a generator) index() string {
	j := a.pick(a.indices...)
	return a.pick(j, j, j, "0", "n - 1 - "+j, "("+j+" + 1) % n", "max("+j+" - 1, 0)", "group["+j+"]", "("+j+" + "+a.pick(a.indices...)+") % n")
}

func (a generator) write(depth int, vector bool) string {
	if depth == 0 {
		if vector {
			return a.pick("q", "q", "c", "A["+a.index()+"]", "dot(x, w)")
		}
		return a.pick("q["+a.index()+"]", "q["+a.index()+"]", "x["+a.index()+"]["+a.pick("0", "1")+"]", "y[1]", "z", "c["+a.index()+"]", "2", "sum(y)")
	}
	left := a.write(depth-1, vector)
	switch kind := a.IntN(8); {
	case kind < 4:
		form := a.pick("(%s + %s)", "(%s - %s)", "%s * %s", "%s * %s", "%s / (1 + (%s)^2)", "max(%s, 0.9 * %s)", "(2 + sin(%s))^tanh(%s)")
		return fmt.Sprintf(form, left, a.write(a.IntN(depth), vector && a.IntN(2) == 0))
	case kind < 6 && len(a.indices) < 3:
		j, outer := fmt.Sprint("j", len(a.indices)), a.pick(a.indices...)
		span := a.pick("0..n - 1", "0..n - 1", "1..n - 2", "0.."+outer, outer+" + 1..n - 1", "max("+outer+" - 1, 0).."+outer)
		return fmt.Sprintf("sum(%s in %s, %s) / n", j, span, generator{a.Rand, append(a.indices, j)}.write(depth-1, vector))
	case kind == 6 && !vector:
		return fmt.Sprintf(a.pick("sum(%s) / n", "dot(q, %s) / n", "max(%s)", "min(%s)"), a.write(depth-1, true))
	}
	return fmt.Sprintf(a.pick("(%s)^2", "cos(%s)", "exp(tanh(%s))", "log(2 + sin(%s))", "sqrt(1 + (%s)^2)", "abs(%s - 0.1)", "(-%s)"), left)
}

func TestRandomFormulasAgreeWithDifferences(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	count := 600
	if testing.Short() {
		count = 60
	}
	for k := range count {
		w := newFixture(2+r.IntN(5), r)
		if k%20 == 0 {
			w = newFixture(34, r) // long sums are rearranged
		}
		s, text := w.scope(t), generator{r, []string{"i"}}.write(2+r.IntN(3), false)
		for family := range s.families {
			w.checkGradient(t, s, text, family)
		}
	}
}
