package formula

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/param"
)

func normals(r *rand.Rand, count int) []float64 {
	values := make([]float64, count)
	for k := range values {
		values[k] = r.NormFloat64()
	}
	return values
}

// checkJacobian compares the Jacobian's product with a random direction to central
// differences, and its transposed product to that. It returns the number of rows
// in which differences were smooth enough to judge by.
func checkJacobian(t *testing.T, text string, r *rand.Rand, in Variables, at Point, exprs ...Expr) (judged int) {
	t.Helper()
	s := exprs[0].scope
	program, evaluate := must(s.Compile(exprs...)), must(s.Jacobian(in, NoLimit, exprs...)).Evaluator(inTurn{})
	x := at.vector(inputs(in))
	u, origin := normals(r, len(x)), slices.Clone(x)
	kernel.Axpy(x, 0.01, u)
	evaluate(at) // nothing of another point may remain
	copy(x, origin)
	j := evaluate(at)
	moved := func(h float64) []float64 {
		kernel.Axpy(x, h, u)
		dst := make([]float64, j.Rows())
		program.Run(dst, at)
		copy(x, origin)
		return dst
	}
	const h = 1e-6
	got, up, down, far, here := make([]float64, j.Rows()), moved(h), moved(-h), moved(3*h), moved(0)
	j.Mul(got, u)
	for i, slope := range got {
		want, tolerance := (up[i]-down[i])/(2*h), 1e-5+1e-8*math.Abs(here[i])
		if !near((far[i]-up[i])/(2*h), want, 1e-3) || !near((up[i]-here[i])/h, want, 1e-3) || !(math.Abs(here[i]) < 1e5) {
			continue // a kink is near, or differences are too rough here
		}
		if judged++; !near(slope, want, tolerance) && !near(slope, want, 10*math.Abs((up[i]-here[i])/h-want)) {
			t.Errorf("%s, row %d of %d in variables %d: got %v, want %v", text, i, len(got), in, slope, want)
			return judged
		}
	}
	y, back := normals(r, len(got)), make([]float64, len(x))
	j.MulT(back, y)
	if forward := kernel.Dot(y, got); kernel.Finite(got) && !near(kernel.Dot(back, u), forward, 1e-8) {
		t.Errorf("%s: the transposed product gives %v, want %v", text, kernel.Dot(back, u), forward)
	}
	return judged
}

// checkDerivatives checks a payoff's first and second derivatives for every family,
// with the params constant and varied.
func (w fixture) checkDerivatives(t *testing.T, text string, r *rand.Rand) (judged int) {
	t.Helper()
	var fixed []float64
	for _, vary := range [][]string{nil, {"w", "c", "A"}} {
		s := w.scope(t, vary...)
		var payoffs, field []Expr
		for family := range s.families {
			payoffs = append(payoffs, must(s.Payoff(text, family)))
			field = append(field, must(payoffs[family].Gradient()))
		}
		at := Point{Profile: w.profile, Params: s.Params(), Weights: normals(r, 2*w.n+2), Round: round}
		for _, exprs := range [][]Expr{payoffs, field, must(s.WeightedGradient(payoffs...))} {
			judged += checkJacobian(t, text, r, Actions, at, exprs...)
			if vary != nil {
				judged += checkJacobian(t, text, r, Params, at, exprs...)
			}
		}
		gradient, got := must(s.Compile(must(s.WeightedGradient(payoffs...))...)), make([]float64, s.size)
		gradient.Run(got, at)
		want := make([]float64, s.size)
		must(s.Jacobian(Actions, NoLimit, payoffs...)).Evaluator(nil)(at).MulT(want, at.Weights)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return near(a, b, 1e-7) }) {
			t.Errorf("%s: the weighted gradient is %v, want %v", text, got, want)
		}
		must(s.Compile(field...)).Run(got, at)
		if fixed != nil && !slices.EqualFunc(got, fixed, func(a, b float64) bool { return near(a, b, 1e-7) }) {
			t.Errorf("%s: with params varied the field is %v, want %v", text, got, fixed)
		}
		fixed = got
	}
	return judged
}

func TestJacobiansAgreeWithDifferences(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for _, n := range []int{2, 5, 40} {
		w := newFixture(n, r)
		texts := []string{
			"q[i] * q[(i + t) % n]^2", "q[i]^2 * sum(j in 0..(i + t) % n, q[j]^2)", "max(q * c)^2 * q[i]",
			"sum(j in max(i - 1, 0)..i, exp(q[i] * q[j] * sum(k in 0..j, q[k] / n)))", "log(sum(j in 0..(3 * i) % n, q[j]))",
		}
		for text := range w.cases() {
			texts = append(texts, text)
		}
		slices.Sort(texts)
		for _, text := range texts {
			if judged := w.checkDerivatives(t, text, r); judged < 10*n {
				t.Errorf("%s: only %d rows could be judged", text, judged)
			}
		}
	}
}

func TestJacobiansOfRandomFormulas(t *testing.T) {
	r, count, judged := rand.New(rand.NewPCG(5, 5)), 300, 0
	if testing.Short() {
		count = 20
	}
	for k := range count {
		w := newFixture(2+r.IntN(5), r)
		if k%25 == 0 {
			w = newFixture(34, r) // long sums are rearranged
		}
		judged += w.checkDerivatives(t, generator{r, []string{"i"}}.write(2+r.IntN(3), false), r)
	}
	if judged < 100*count {
		t.Errorf("only %d rows could be judged", judged)
	}
}

func entriesOf(j *sparse.Aggregated) int { return len(j.Direct.Values) + len(j.Aggregates.Values) }

func TestJacobiansAreLinearInThePlayers(t *testing.T) {
	const n = 3000
	s, profile := large(n)
	for _, c := range linearCost {
		jacobian := must(s.Jacobian(Actions, NoLimit, must(must(s.Payoff(c.text, c.family)).Gradient())))
		evaluate, work := jacobian.Evaluator(nil), 0.0
		for _, stage := range jacobian.program.shared {
			work += stage.work
		}
		at := Point{Profile: profile}
		if size := entriesOf(evaluate(at)); size > 30*n || work > 80*n {
			t.Errorf("%s: %d entries and %v terms for %d players", c.name, size, work, n)
		}
		if allocations := testing.AllocsPerRun(3, func() { evaluate(at) }); allocations > 0 {
			t.Errorf("%s: %v allocations", c.name, allocations)
		}
	}
}

// charging returns the field of vehicles that meet through each hour's load.
func charging(players, hours int, vary ...string) (*Scope, Expr) {
	s := must(NewScope(map[string]param.Array{
		"slope": {Values: []float64{0.5}}, "wear": {Values: must(param.Range(1, 2).Expand("wear", players, param.Finite))},
	}, vary...))
	if err := s.Family("x", players, hours); err != nil {
		panic(err)
	}
	return s, must(must(s.Payoff("sum((20 + slope * sum(j in 0..len(x) - 1, x[j]) + wear[i] * x[i]) * x[i])", 0)).Gradient())
}

func TestPlayersMeetThroughOneAggregateAnHour(t *testing.T) {
	const players, hours = 5, 24
	s, field := charging(players, hours)
	jacobian := must(s.Jacobian(Actions, NoLimit, field))
	j := jacobian.Evaluator(nil)(Point{})
	if !jacobian.Constant() || j.Aggregates.Rows() != hours || entriesOf(j) != 3*players*hours {
		t.Fatalf("%d aggregates and %d entries", j.Aggregates.Rows(), entriesOf(j))
	}
	flat := j.Flatten()
	for row := range flat.Rows() {
		columns, slopes := flat.Row(row)
		for k, column := range columns {
			wear := 1 + float64(row/hours)/(players-1)
			if want := 0.5 + when(k == row/hours, 0.5+2*wear); len(columns) != players || int(column) != k*hours+row%hours || slopes[k] != want {
				t.Fatalf("row %d has %v in columns %v", row, slopes, columns)
			}
		}
	}
}

func TestDerivativesInParams(t *testing.T) {
	s, field := charging(2, 2, "wear", "slope")
	at := Point{Profile: []float64{1, 2, 3, 4}, Params: []float64{10, 20, 3}}
	if got, want := values(must(s.Compile(field)), at), []float64{55, 84, 161, 210}; !slices.Equal(got, want) {
		t.Errorf("the field is %v, want %v", got, want)
	}
	flat := must(s.Jacobian(Params, NoLimit, field)).Evaluator(nil)(at).Flatten()
	// Each row has 2·x in its own wear, and the load plus x in the slope.
	if !slices.Equal(flat.Index, []int32{0, 2, 0, 2, 1, 2, 1, 2}) || !slices.Equal(flat.Values, []float64{2, 5, 4, 8, 6, 7, 8, 10}) {
		t.Errorf("got %+v", flat)
	}
}

func TestSlopeInAnExponentOfZero(t *testing.T) {
	s := must(NewScope(map[string]param.Array{"p": {Values: []float64{0}}}, "p"))
	if err := s.Family("z", 0, 1); err != nil {
		t.Fatal(err)
	}
	j := must(s.Jacobian(Params, NoLimit, must(must(s.Payoff("z^p", 0)).Gradient()))).Evaluator(nil)(Point{Profile: []float64{4}, Params: s.Params()})
	if got := j.Direct.Values; !slices.Equal(got, []float64{0.25}) {
		t.Errorf("got %v, want 1/z", got)
	}
}

func TestZeroCoefficientsAreLeftOut(t *testing.T) {
	w, s := smallScope(t)
	e := must(s.Expression("dot([[0, 1, 0], [2, 0, 0]], exp(y))"))
	j := must(s.Jacobian(Actions, NoLimit, e)).Evaluator(nil)(Point{Profile: w.profile})
	if !slices.Equal(j.Direct.Index, []int32{16, 15}) || !near(j.Direct.Values[1], 2*math.Exp(w.y(0)), 1e-14) {
		t.Errorf("got %+v", j.Direct)
	}
}

// A total that is written out, and that many formulas share, is an aggregate too.
func TestSharedLongTermsAreAggregates(t *testing.T) {
	s, profile := large(50)
	terms := make([]string, 50)
	for k := range terms {
		terms[k] = fmt.Sprintf("q[%d]", k)
	}
	total := strings.Join(terms, " + ")
	j := must(s.Jacobian(Actions, NoLimit, must(s.Expression("q * ("+total+")")))).Evaluator(nil)(Point{Profile: profile})
	if j.Aggregates.Rows() != 1 || entriesOf(j) != 150 {
		t.Errorf("%d aggregates and %d entries", j.Aggregates.Rows(), entriesOf(j))
	}
}

func TestJacobianStopsAtItsLimit(t *testing.T) {
	s, _ := large(50_000)
	field := must(must(s.Payoff("sum(q[i] / (q[i] + q))", 0)).Gradient())
	if _, err := s.Jacobian(Actions, 1e6, field); err == nil || !strings.Contains(err.Error(), "limit of 1000000") {
		t.Errorf("got %v", err)
	}
}

func TestParamsThatCannotBeVaried(t *testing.T) {
	w, _ := smallScope(t)
	_, err := w.scope(t, "group").Payoff("q[group[i]]", 0)
	checkMistake(t, "q[group[¦i]]", "a param that is varied", err)
	params := map[string]param.Array{"tax": {Values: []float64{1}}}
	for want, vary := range map[string][]string{`did you mean "tax"`: {"taxx"}, "twice": {"tax", "tax"}} {
		if _, err := NewScope(params, vary...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", vary, err, want)
		}
	}
}

func BenchmarkJacobian(b *testing.B) {
	b.Run("charging/build", func(b *testing.B) {
		for b.Loop() {
			s, field := charging(10_000, 24)
			must(s.Jacobian(Actions, NoLimit, field))
		}
	})
	for _, c := range linearCost {
		s, profile := large(100_000)
		field := must(must(s.Payoff(c.text, c.family)).Gradient())
		b.Run(c.name+"/build", func(b *testing.B) {
			for b.Loop() {
				must(s.Jacobian(Actions, NoLimit, field))
			}
		})
		b.Run(c.name+"/evaluate", func(b *testing.B) {
			evaluate := must(s.Jacobian(Actions, NoLimit, field)).Evaluator(nil)
			for b.Loop() {
				evaluate(Point{Profile: profile})
			}
		})
	}
}
