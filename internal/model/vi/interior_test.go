package vi_test

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/model/vi"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

var games = flag.Int("games", 150, "how many random games to solve")

// A planted game is monotone, has no potential, and is built around an equilibrium.
type planted struct {
	sets          set.Product
	answer, units []float64
	push          []float64 // the gradients at the answer
	slopes        []slope
	cubic         []float64
	matrix        [][]float64
	upper         []float64
}

type slope struct {
	i, j  int
	value float64
}

func (g *planted) Sets() set.Product                { return g.sets }
func (g *planted) Shared() ([][]float64, []float64) { return g.matrix, g.upper }

func (g *planted) Gradient(v, x []float64, _ int) {
	off := func(j int) float64 { return (x[j] - g.answer[j]) / g.units[j] }
	for j := range v {
		v[j] = g.push[j] - g.cubic[j]*off(j)*off(j)*off(j)/g.units[j]
	}
	for _, s := range g.slopes {
		v[s.i] -= s.value * off(s.j) / g.units[s.i]
	}
}

func scale(random *rand.Rand, powers float64) float64 {
	return math.Pow(10, powers*(2*random.Float64()-1))
}

func (g *planted) addPlayer(random *rand.Rand, unit, pay float64) {
	n := 1 + random.IntN(5)
	all := func(value float64) []float64 { return slices.Repeat([]float64{value * unit}, n) }
	s := []set.Set{
		set.Simplex{N: n, Total: unit}, set.Budget{N: n, Total: unit}, set.Ball{Center: all(1), Radius: unit},
		set.Box{Lower: all(0), Upper: all(1e9)}, set.Box{Lower: all(0), Upper: all(math.Inf(1))},
		set.Box{Lower: all(-1), Upper: all(1)}, set.Box{Lower: all(math.Inf(-1)), Upper: all(math.Inf(1))},
	}[random.IntN(7)]
	x, y := all(0), all(0)
	for k := range y {
		y[k] = unit * random.NormFloat64()
	}
	s.Project(x, y)
	firmness := float64(random.IntN(4)) // 0 makes a bound degenerate
	for k := range x {
		g.units, g.push = append(g.units, unit), append(g.push, pay*firmness*(y[k]-x[k])/unit/unit)
	}
	g.sets, g.answer = append(g.sets, set.Repeat(s, 1)), append(g.answer, x...)
}

// addRow adds a limit that is slack, just tight or binding, or an equation.
func (g *planted) addRow(random *rand.Rand, pay float64) {
	row, unit, kind := make([]float64, len(g.answer)), scale(random, 4), random.IntN(5)
	for range 1 + random.IntN(1+7*random.IntN(2)) {
		j := random.IntN(len(row))
		row[j] = unit * random.NormFloat64() / g.units[j]
	}
	upper := kernel.Dot(row, g.answer)
	if kind < 2 {
		upper += unit * scale(random, 1)
	} else if kind > 2 {
		kernel.Axpy(g.push, pay/unit*random.ExpFloat64(), row)
	}
	if g.matrix, g.upper = append(g.matrix, row), append(g.upper, upper); kind == 4 {
		opposite := make([]float64, len(row))
		kernel.Axpy(opposite, -1, row)
		g.matrix, g.upper = append(g.matrix, opposite), append(g.upper, -upper)
	}
}

func plant(random *rand.Rand) *planted {
	g, unit, pay := &planted{}, scale(random, 6), scale(random, 6)
	for range 1 + random.IntN(60) {
		g.addPlayer(random, unit*scale(random, 1), pay)
	}
	n, skew, own, cubic := len(g.answer), 10*random.Float64()*float64(random.IntN(2)), math.Pow(10, -2*random.Float64()), float64(random.IntN(2))
	for i := range n {
		j, turn := random.IntN(n), pay*skew*random.NormFloat64()
		g.slopes = append(g.slopes, slope{i, i, pay * own * scale(random, 1)}, slope{i, j, turn}, slope{j, i, -turn})
		g.cubic = append(g.cubic, pay*cubic)
	}
	for range random.IntN(n) {
		g.addRow(random, pay)
	}
	return g
}

func TestPlantedEquilibriaAreReachedFromAnyScale(t *testing.T) {
	for seed := range *games {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			g := plant(random)
			x := make([]float64, len(g.answer)+len(g.upper))
			actions := x[:len(g.answer)]
			kernel.Fill(actions, g.units[0]*scale(random, 3))
			g.sets.Project(actions, actions)
			system, _ := problem.Of(g).Constraints()
			p, err := vi.New(problem.Of(g), system, 0, g.Gradient, x)
			if err == nil {
				err = p.Interior(t.Context(), x, false)
			}
			if err != nil {
				t.Fatal(err)
			}
			for j, want := range g.answer {
				if math.Abs(x[j]-want) > 1e-2*g.units[j] {
					t.Fatalf("coordinate %d is %g, want %g", j, x[j], want)
				}
			}
		})
	}
}

// Players who count their payoffs in very different units make a game that is monotone only with weights.
func TestPayoffsInMixedUnitsTakeNoMoreSteps(t *testing.T) {
	const n = 1000
	gradients := func(powers float64) (count int) {
		random := rand.New(rand.NewPCG(1, 1))
		g := &planted{sets: set.Product{set.Repeat(set.Box{Lower: []float64{0}, Upper: []float64{1}}, n)}, push: make([]float64, n), cubic: make([]float64, n)}
		pay := make([]float64, n)
		for i := range n {
			g.answer, g.units, pay[i] = append(g.answer, random.Float64()), append(g.units, 1), scale(random, powers)
		}
		for i := range n {
			j, turn := (i+1)%n, 10*random.NormFloat64()
			g.slopes = append(g.slopes, slope{i, i, pay[i] / 10}, slope{i, j, pay[i] * turn}, slope{j, i, -pay[j] * turn})
		}
		x, game := slices.Repeat([]float64{0.5}, n), problem.Of(g)
		game.Affine = true
		system, _ := game.Constraints()
		p, err := vi.New(game, system, 0, func(v, x []float64, t int) { count++; g.Gradient(v, x, t) }, x)
		if err = cmp.Or(err, p.Interior(t.Context(), x, false)); err != nil {
			t.Fatal(err)
		}
		return count
	}
	if mixed, even := gradients(3), gradients(0); mixed > even+2 {
		t.Errorf("%d gradients, against %d", mixed, even)
	}
}
