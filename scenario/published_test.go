package scenario_test

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/solve"
)

func solvePublished(t *testing.T, name string, overrides ...string) (*scenario.Scenario, []float64) {
	t.Helper()
	s, err := scenario.Load("testdata/published/"+name+".yaml", overrides...)
	if err != nil {
		t.Fatal(err)
	}
	found, err := solve.Equilibrium(t.Context(), s.Game, solve.Options{})
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if !found.Settled(solve.DefaultTolerance) {
		t.Errorf("%s: the relative gap is %g", name, found.Relative)
	}
	return s, found.Actions
}

// The published values came from a penalty method, and so have few right digits.
func TestPublishedEquilibria(t *testing.T) {
	ones := func(n int) []float64 { return slices.Repeat([]float64{1}, n) }
	for name, answers := range map[string][][]float64{
		"a1":                      {append([]float64{0.3}, slices.Repeat([]float64{0.0695}, 9)...)},
		"a3":                      {{-0.38047, -0.12267, -0.99323, 0.39035, 1.16385, 0.0504, 0.01758}},
		"a4":                      {ones(7)},
		"a5":                      {{0, 0.2028, 0, 0, 0.0726, 0.0253, 0}},
		"a7":                      {slices.Concat(ones(11), []float64{1.8425}, ones(8))},
		"a11":                     {{0.75, 0.25}},
		"a12":                     {{16.0 / 3, 16.0 / 3}},
		"a13":                     {{21.1448, 16.0279, 2.726}},
		"a14":                     {slices.Repeat([]float64{0.09}, 10)},
		"a15":                     {{46.6615, 32.1529, 15.0042, 22.1049, 12.3408, 12.3408}},
		"a16":                     {{10.404, 13.0358, 15.4074, 17.3816, 18.7713}},
		"a16 game.params.cap=100": {{14.0501, 17.7984, 20.9072, 23.1114, 24.1329}},
		"a16 game.params.cap=150": {{23.5888, 28.6842, 32.0215, 33.2873, 32.4182}},
		"a16 game.params.cap=200": {{35.7853, 40.749, 42.8025, 41.9664, 38.6968}},
		"a17":                     {{0, 11, 8}},
		"kojima-shindo":           {{math.Sqrt(6) / 2, 0, 0, 0.5}, {1, 0, 3, 0}},
	} {
		words := strings.Fields(name)
		_, x := solvePublished(t, words[0], words[1:]...)
		near := func(a, b float64) bool { return math.Abs(a-b) <= 2e-4*(1+math.Abs(b)) }
		if !slices.ContainsFunc(answers, func(want []float64) bool { return slices.EqualFunc(x, want, near) }) {
			t.Errorf("%s: got %v, want one of %v", name, x, answers)
		}
	}
}

// An outlook gives player i's cost at the profile x, and its constraints' greatest
// excess. These are written apart from the formulas, with only their params in common.
type outlook func(i int, x [][]float64) (cost, excess float64)

// table holds a scenario's params, each as a matrix.
type table map[string][][]float64

func paramsOf(t *testing.T, name string) table {
	t.Helper()
	var file struct {
		Game struct{ Params map[string]yaml.Node }
	}
	text, err := os.ReadFile("testdata/published/" + name + ".yaml")
	if err != nil || yaml.Unmarshal(text, &file) != nil {
		t.Fatal(name, err)
	}
	params := table{}
	for key, n := range file.Game.Params {
		var rows [][]float64
		if n.Decode(&rows) != nil {
			rows = make([][]float64, 1)
			if err := n.Decode(&rows[0]); err != nil {
				t.Fatal(err)
			}
		}
		params[key] = rows
	}
	return params
}

func total(x ...[]float64) (sum float64) {
	for _, row := range x {
		for _, a := range row {
			sum += a
		}
	}
	return sum
}

func inner(a, b []float64) (sum float64) {
	for k := range a {
		sum += a[k] * b[k]
	}
	return sum
}

func quadratic(matrix [][]float64, left, right []float64) (sum float64) {
	for k, a := range left {
		sum += a * inner(matrix[k], right)
	}
	return sum
}

func buffer(i int, x [][]float64) (cost, excess float64) {
	own, all := x[i][0], total(x...)
	cost, excess = -own/all*(1-all), max(0.01-own, all-1)
	switch i {
	case 0:
		excess = max(0.3-own, own-0.5)
	case 4, 5:
		excess = max(excess, 0.99-all)
	case 8, 9:
		excess = max(excess, own-0.06+0.01*float64(i-8))
	}
	if 1 <= i && i <= 4 {
		cost *= 1 - all
	}
	return cost, excess
}

func (p table) curved(i int, all [][]float64) (cost, excess float64) {
	x, y, z, own, k := all[0], all[1], all[2], all[i], "123"[i:i+1]
	cost = quadratic(p["A"+k], own, own)/2 + quadratic(p["B"+k], own, slices.Concat(slices.Concat(all[:i], all[i+1:])...)) + inner(own, p["b"+k][0])
	cost += [...]float64{x[0]*x[0]*y[0]*y[0] + x[1]*x[1]*y[1]*y[1], y[0] * y[0] * z[0] * z[0], z[1] * z[1] * x[0] * x[0]}[i] / 2
	return cost, max(1-slices.Min(own), slices.Max(own)-10, [...]float64{
		max(total(x)-20, x[0]+x[1]-x[2]-y[0]+z[1]-3.7, math.Pow(x[0], 4)+z[0]*x[1]-y[0]-2),
		max(y[0]-y[1]-x[1]-x[2]+z[0]-7, (y[0]-2)*(y[0]-2)+y[1]*y[1]-x[0]*x[0]-0.75),
		max(z[1]-x[0]-x[2]+y[0]-4, 2*z[0]*z[0]-(z[1]-2)*(z[1]-2)-y[0]*z[0]-1.5),
	}[i])
}

func segment(i int, all [][]float64) (cost, excess float64) {
	x, y, z := all[0][0], all[1][0], all[2][0]
	if i == 2 {
		return (z - 1.5*x) * (z - 1.5*x), max(-z, z-2)
	}
	return [...]float64{-x, (y - 0.5) * (y - 0.5)}[i], max(-all[i][0], z-x-y, x+y-1)
}

func (p table) links(i int, x [][]float64) (cost, excess float64) {
	if least := slices.Min(x[i]); least < -allowedExcess {
		return total(x[i]), -least
	}
	gain, bits := p["gain"][7*i:], 0.0
	for k, power := range x[i] {
		noise := 0.3162 * 0.3162
		for j := range x {
			if j != i {
				noise += gain[j][k] * x[j][k]
			}
		}
		bits += math.Log2(1 + gain[i][k]*power/noise)
	}
	return total(x[i]), float64(len(x[i])) - bits
}

func (p table) economy(i int, x [][]float64) (cost, excess float64) {
	kinds, own, price := p["kind"][0], x[i], x[len(x)-1]
	firms, negative := len(x)-1-len(kinds), -slices.Min(own)
	if i < firms {
		return -inner(price, own), max(negative, inner(own, own)-10*float64(i+1))
	}
	if i == len(x)-1 {
		for j, bundle := range x[:i] {
			if j < firms {
				cost += inner(price, bundle)
			} else {
				cost += inner(price, p["endowment"][int(kinds[j-firms])]) - inner(price, bundle)
			}
		}
		return cost, max(negative, math.Abs(total(price)-1))
	}
	kind, number := int(kinds[i-firms]), float64(i+1)
	a, b := p["a"], p["b"][kind]
	if a == nil {
		cost = quadratic(p["Q"][kind*len(own):], own, own)/2 - inner(b, own) - float64(1+kind)*number*total(own)
	}
	for k := 0; a != nil && k < len(own); k++ {
		cost -= (a[kind][k] + number) * math.Log(own[k]+b[k]+float64(2-kind)*number)
	}
	return cost, max(negative, inner(price, own)-inner(price, p["endowment"][kind]))
}

// nodes is for two firms, each with a row for its large plant and one for its small one.
func nodes(i int, x [][]float64) (cost, excess float64) {
	var price [3]float64
	for k := range price {
		price[k] = [...]float64{40, 35, 32}[k] * (1 - (x[0][k]+x[0][3+k]+x[1][k]+x[1][3+k])/[...]float64{500, 400, 600}[k])
		cost += (15 - price[k]) * (x[i][k] + x[i][3+k])
	}
	return cost, max(-slices.Min(x[i]), total(x[i][:3])-100, total(x[i][3:])-50, slices.Max(price[:])-slices.Min(price[:])-1)
}

const allowedExcess = 1e-8

// bestReply returns the least cost that player i can reach within 100 of its action,
// by the ellipsoid method on differences.
func bestReply(view outlook, i int, profile [][]float64) float64 {
	x, n, best := slices.Clone(profile), len(profile[i]), math.Inf(1)
	center, cut, move, axes := slices.Clone(x[i]), make([]float64, n), make([]float64, n), make([][]float64, n)
	for k := range axes {
		axes[k] = make([]float64, n)
		axes[k][k], center[k] = 100, center[k]+0.1*float64(k+1)
	}
	x[i] = center
	for range 45 * n * (n + 1) {
		cost, excess := view(i, x)
		feasible := excess <= allowedExcess
		if feasible {
			best = min(best, cost)
		}
		clear(cut)
		for k, was := range center {
			center[k] = was + 1e-7
			upCost, upExcess := view(i, x)
			center[k] = was - 1e-7
			downCost, downExcess := view(i, x)
			slope := upExcess - downExcess
			if center[k] = was; feasible {
				slope = upCost - downCost
			}
			for j := range cut {
				cut[j] += slope * axes[k][j]
			}
		}
		length, size := math.Sqrt(inner(cut, cut)), float64(max(n, 2))
		if !(length > 0) {
			break
		}
		grow := size / math.Sqrt(size*size-1)
		for k, row := range axes {
			move[k] = inner(row, cut) / length
			center[k] -= move[k] / (size + 1)
			for j := range row {
				row[j] = grow*row[j] + (size/(size+1)-grow)*move[k]*cut[j]/length
			}
		}
	}
	return best
}

// These have many equilibria, or none that was published.
func TestPublishedGamesLeaveNoBetterReply(t *testing.T) {
	for _, name := range []string{"a2", "a6", "a8", "a9a", "a9b", "a10a", "a10b", "a10c", "a10d", "a10e", "a18"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, actions := solvePublished(t, name)
			p, x := paramsOf(t, name), s.Game.Sets().Split(actions)
			view := map[string]outlook{"a2": buffer, "a6": p.curved, "a8": segment, "a9": p.links, "a10": p.economy, "a18": nodes}[strings.TrimRight(name, "abcde")]
			if name == "a18" {
				x = [][]float64{actions[:6], actions[6:]}
			}
			for i := range x {
				cost, excess := view(i, x)
				best := bestReply(view, i, x)
				// A search that ends far above the cost has proved nothing.
				if gain := (cost - best) / (1 + math.Abs(cost)); !(excess <= allowedExcess && gain <= 1e-6 && gain >= -1e-3) {
					t.Errorf("%s: player %d has cost %v and excess %g; its best reply costs %v", name, i, cost, excess, best)
				}
			}
		})
	}
}
