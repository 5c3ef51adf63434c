package problem_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/set"
)

// aims is a game in which each player wants to be near its own number.
type aims []float64

func (g aims) Sets() set.Product { return intervals(len(g), 10) }

func (g aims) Gradient(v, x []float64, _ int) {
	for j, aim := range g {
		v[j] = aim - x[j]
	}
}

func (g aims) Payoffs(u, x []float64, _ int) {
	for j, aim := range g {
		u[j] = -(aim - x[j]) * (aim - x[j]) / 2
	}
}

func under(g game.Game, system *constraint.System) *problem.Problem {
	p := problem.Of(g)
	p.Constraints = func() (*constraint.System, error) { return system, nil }
	return p
}

// disc returns |x| ≤ radius, in so many coordinates.
func disc(size int, radius float64) *constraint.System {
	return set.Ball{Center: make([]float64, size), Radius: radius}.Constraints()
}

// Under |x|² ≤ r² at a price p, each plays its aim over 1 + 2p.
func TestANonlinearConstraint(t *testing.T) {
	settles(t, under(aims{6, 8}, disc(2, 5)), []float64{3, 4}, []float64{0.5})
	settles(t, under(aims{3, 4}, disc(2, 6)), []float64{3, 4}, []float64{0})
	const many = 1600 // past the dense solver, and one block
	settles(t, under(aims(slices.Repeat([]float64{8}, many)), disc(many, 80)), slices.Repeat([]float64{2}, many), []float64{1.5})
}

// Only the owner of x₀ + x₁ ≤ 10 gives way.
func TestOnlyOwnersPay(t *testing.T) {
	for owner, want := range [][]float64{{2, 8}, {6, 4}} {
		system := must(constraint.FromDense([][]float64{{1, 1}}, []float64{10}, 2))
		system.Owners = []constraint.Owner{{Lo: owner, Hi: owner + 1}}
		settles(t, under(aims{6, 8}, system), want, []float64{4})
	}
}

func TestSparseRowsAcrossBlocks(t *testing.T) {
	const players, pairs = 1200, 5
	system := &constraint.System{Jacobian: sparse.Matrix{Columns: players}}
	want := slices.Repeat([]float64{6}, players)
	for k := range int32(pairs) {
		system.Append(sparse.Vector{Index: []int32{k, players - 1 - k}, Values: []float64{1, 2}}, 13)
		want[k], want[players-1-k] = 5, 4
	}
	settles(t, under(aims(slices.Repeat([]float64{6}, players)), system), want, slices.Repeat([]float64{1}, pairs))
}

func TestPricedPayoffsHaveThePricedGradients(t *testing.T) {
	owned := disc(2, 5)
	owned.Owners = []constraint.Owner{{Lo: 1, Hi: 2}}
	for k, inner := range []*problem.Problem{
		problem.Of(market("sum(q) <= 6", "q[0] <= 90")), under(aims{6, 8}, disc(2, 5)), under(aims{6, 8}, owned),
	} {
		t.Run(fmt.Sprint(k), func(t *testing.T) {
			g := must(problem.NewPriced(t.Context(), inner)).Problem()
			sets := g.Sets()
			x, v := []float64{5, 4, 2.5, 3, 2}[:sets.Size()], make([]float64, sets.Size())
			g.Gradient(v, x, 0)
			for j := range x {
				const h = 1e-4
				var sides [2][4]float64
				for side := range sides {
					moved := slices.Clone(x)
					moved[j] += h * float64(2*side-1)
					g.Payoffs(sides[side][:sets.Players()], moved, 0)
				}
				if want := (sides[1][sets.Owner(j)] - sides[0][sets.Owner(j)]) / (2 * h); math.Abs(v[j]-want) > 1e-6 {
					t.Errorf("coordinate %d: gradient %v, difference %v", j, v[j], want)
				}
			}
		})
	}
}
