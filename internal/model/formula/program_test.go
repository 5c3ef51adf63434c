package formula

import (
	"reflect"
	"testing"

	"github.com/tatonne/tatonne/param"
)

// large returns a scope with n players q, and n players x of four numbers each.
func large(n int) (*Scope, []float64) {
	c := must(param.Range(1, 2).Expand("c", n, param.Finite))
	s := must(NewScope(map[string]param.Array{"n": {Values: []float64{float64(n)}}, "c": {Values: c}}))
	if s.Family("q", n, 1) != nil || s.Family("x", n, 4) != nil {
		panic("names taken")
	}
	return s, must(param.Range(1, 3).Expand("x", 5*n, param.Finite))
}

var linearCost = []struct {
	name, text string
	family     int
}{
	{"cournot", "q[i] * (100 - 0.0001 * sum(q) - c[i])", 0},
	{"power", "q[i] * (5000 / sum(q))^(1/1.1) - q[i]^((c[i] + 1) / c[i])", 0},
	{"contest", "q[i]^0.7 / sum(q^0.7) - c[i] * q[i]", 0},
	{"ring", "-(q[i] - q[(i + 1) % n])^2 - (q[i] - q[max(i - 1, 0)])^2 + q[i] * q[0]", 0},
	{"window", "log(sum(j in max(i - 2, 0)..min(i + 2, n - 1), q[j])) - q[i]", 0},
	{"potential", "sum(j in 0..n - 1, q[j] * q[(j + 1) % n] * q[floor(j / 3)])", 0},
	{"spread", "-sum(c * (q - q[i])^2) - sum(j in 0..n - 1, sum(k in 0..n - 1, q[j] * q[k]))", 0},
	{"queue", "log(sum(j in 0..i, q[j])) - q[i] * sum(j in i + 1..n - 1, q[j])", 0},
	{"auction", "c[i] * sum(x[i] / (1 + sum(j in 0..n - 1, x[j]))) - sum(x[i])", 1},
}

func TestWorkIsLinearInThePlayers(t *testing.T) {
	const n = 3000
	s, profile := large(n)
	for _, c := range linearCost {
		payoff := must(s.Payoff(c.text, c.family))
		for _, e := range []Expr{payoff, must(payoff.Gradient())} {
			p, work := must(s.Compile(e)), 0.0
			for _, stage := range p.shared {
				work += stage.work
			}
			if work > 40*n {
				t.Errorf("%s: %v terms for %d players", c.name, work, n)
			}
			m, dst := p.NewMachine(inTurn{}), make([]float64, p.outputs[0].size)
			a := s.families[c.family]
			allocations := testing.AllocsPerRun(3, func() {
				m.Prepare(Point{Profile: profile})
				m.Block(0, dst, profile[a.offset:][:a.rows*a.columns], 0)
			})
			if allocations > 0 {
				t.Errorf("%s: %v allocations a round", c.name, allocations)
			}
		}
	}
}

func TestSumsCutIntoParts(t *testing.T) {
	for text, c := range map[string]struct {
		n    int
		want func(q []float64) float64 // for player 0
	}{
		"sum(1 / (q[i] + q))":              {700, func(q []float64) float64 { return sum(0, 699, func(j int) float64 { return 1 / (q[0] + q[j]) }) }},
		"sum(j in 9..n - 1 - t % 9, q[j])": {70000, func(q []float64) float64 { return sum(9, 69999-round, func(j int) float64 { return q[j] }) }},
	} {
		s, profile := large(c.n)
		p, at := must(s.Compile(must(s.Payoff(text, 0)))), Point{Profile: profile, Round: round}
		m, got := p.NewMachine(inTurn{}), make([]float64, c.n)
		m.Prepare(at)
		m.Block(0, got, profile[:c.n], 0)
		if parts := p.shared[len(p.shared)-1].parts(); parts < 2 || !near(got[0], c.want(profile), 1e-12) || !reflect.DeepEqual(got, values(p, at)) {
			t.Errorf("%s in %d parts: got %v, want %v, and the same bits without a team", text, parts, got[0], c.want(profile))
		}
	}
}

// While a block takes its gradient, other blocks already write their next actions.
func TestBlocksDoNotReadTheProfile(t *testing.T) {
	for _, c := range linearCost {
		s, profile := large(6)
		a := s.families[c.family]
		p := must(s.Compile(must(must(s.Payoff(c.text, c.family)).Gradient())))
		want := values(p, Point{Profile: profile})[2*a.columns : 4*a.columns]
		own, got := append([]float64{}, profile[a.offset+2*a.columns:][:len(want)]...), make([]float64, len(want))
		m := p.NewMachine(nil)
		m.Prepare(Point{Profile: profile})
		clear(profile)
		if m.Block(0, got, own, 2); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", c.name, got, want)
		}
	}
}

func TestWhatIsNotChosenMayBeUndefined(t *testing.T) {
	w, s := smallScope(t)
	clear(w.profile)
	for text, want := range map[string]float64{
		"sqrt(max(q[i] - 1, 0))": 0, "max(sqrt(q[i]), 1)": 0, "q[i]^(c[i] - c[i])": 0, "q[i]^1.5": 0,
		"q[i] + sqrt(q[(i + 1) % n])": 1, "max(q[i], 0)": 0.5, "abs(q[i])": 0,
		"q[i] + sum(j in i + 1..n - 1, sqrt(q[j]))": 1,
	} {
		if got := values(must(s.Compile(must(must(s.Payoff(text, 0)).Gradient()))), Point{Profile: w.profile}); got[1] != want {
			t.Errorf("%s at 0: got slope %v, want %v", text, got[1], want)
		}
	}
}

func TestTraits(t *testing.T) {
	_, s := smallScope(t)
	for text, want := range map[string][3]bool{ // an affine gradient, smooth, convex
		"z * t + sum(c * q)":                  {true, true, true},
		"(2 + sin(t)) * sum(c * (q - 1)^2)":   {true, true, true},
		"sin(t) * z^2":                        {true, true, false},
		"q[i] * (9 - sum(q)) + exp(y[0])":     {true, true, false},
		"z^4 - log(z) + log(1 + exp(sum(y)))": {false, true, true},
		"sqrt(1 + sum((y - z)^2))":            {false, true, true},
		"z^3":                                 {false, true, false},
		"(z^2 - 1)^2":                         {false, true, false},
		"log(1 + z^2)":                        {false, true, false},
		"abs(z) + max(z^2, y[0]) - min(z, 1)": {false, false, true},
		"1 - abs(z)":                          {false, false, false},
	} {
		e := must(s.Payoff(text, 3))
		if got := [3]bool{must(e.Gradient()).Affine(), e.Smooth(), e.Convex()}; got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func BenchmarkGradient(b *testing.B) {
	for _, c := range linearCost {
		for _, n := range []int{5, 100_000} {
			s, profile := large(n)
			a := s.families[c.family]
			m := must(s.Compile(must(must(s.Payoff(c.text, c.family)).Gradient()))).NewMachine(nil)
			players := min(n, 1000/a.columns)
			dst := make([]float64, players*a.columns)
			b.Run(c.name+"/"+map[int]string{5: "few", 100_000: "many"}[n], func(b *testing.B) {
				for b.Loop() {
					m.Prepare(Point{Profile: profile})
					for first := 0; first < n; first += players {
						m.Block(0, dst, profile[a.offset+first*a.columns:][:len(dst)], first)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/player")
			})
		}
	}
}
