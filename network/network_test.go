package network_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/network"
)

func Example() {
	g, err := network.Spec{Type: "star"}.Build(4)
	if err != nil {
		panic(err)
	}
	fmt.Println(g.Neighbours(0), g.Weights(0))
	fmt.Println(g.Neighbours(3), g.Weights(3))
	// Output:
	// [1 2 3] [0.25 0.25 0.25]
	// [0] [0.25]
}

func build(t *testing.T, s network.Spec, agents int) *network.Graph {
	t.Helper()
	g, err := s.Build(agents)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func edges(g *network.Graph) (count int) {
	for i := range g.Agents() {
		count += len(g.Neighbours(i))
	}
	return count / 2
}

func TestEdgeCounts(t *testing.T) {
	for kind, want := range map[string]int{"": 9, "ring": 9, "path": 8, "star": 8, "grid": 12, "complete": 36} {
		if got := edges(build(t, network.Spec{Type: kind}, 9)); got != want {
			t.Errorf("%q has %d edges, want %d", kind, got, want)
		}
	}
	if got := edges(build(t, network.Spec{Type: "random", Degree: 10}, 2000)); got < 9600 || got > 10400 {
		t.Errorf("a random graph has %d edges, want about 10000", got)
	}
	if got := edges(build(t, network.Spec{Edges: [][]int{{0, 1}, {1, 0}, {1, 1}}}, 2)); got != 1 {
		t.Errorf("loops and repeats gave %d edges, want 1", got)
	}
}

func TestEveryGraphMixes(t *testing.T) {
	for _, kind := range []string{"ring", "path", "star", "grid", "complete", "random"} {
		for _, n := range []int{1, 2, 3, 4, 7, 10, 33} {
			g := build(t, network.Spec{Type: kind}, n)
			p := mat.NewDense(n, n, nil)
			for i := range n {
				p.Set(i, i, 1)
				for k, j := range g.Neighbours(i) {
					p.Set(i, j, g.Weights(i)[k])
					p.Set(i, i, p.At(i, i)-p.At(i, j))
				}
				if up := g.Parent(i); up >= 0 && !slices.Contains(g.Neighbours(i), up) {
					t.Errorf("%s of %d: the parent of %d is no neighbour", kind, n, i)
				}
			}
			var walks mat.Dense
			walks.Pow(p, g.Span())
			if !mat.Equal(p, p.T()) || mat.Min(p) < 0 || mat.Min(&walks) <= 0 {
				t.Errorf("%s of %d: weights must be symmetric, and join all within the span", kind, n)
			}
			var eigen mat.EigenSym
			eigen.Factorize(mat.NewSymDense(n, p.RawMatrix().Data), false)
			want := eigen.Values(nil)
			if least, greatest := g.Spectrum(); n > 1 && math.Abs(least-want[0])+math.Abs(greatest-want[n-2]) > 1e-6 {
				t.Errorf("%s of %d: spectrum [%v, %v], want [%v, %v]", kind, n, least, greatest, want[0], want[n-2])
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for want, s := range map[string]network.Spec{
		"2 pieces, agents {0, 2} and agents {1, 3}": {Edges: [][]int{{2, 0}, {1, 3}}},
		"numbered from 0 to 3":                      {Edges: [][]int{{1, 4}}},
		"edge 0 has 3 numbers":                      {Edges: [][]int{{0, 1, 2}}},
		"not both":                                  {Type: "ring", Edges: [][]int{{0, 1}}},
		`unknown value "rign"`:                      {Type: "rign"},
		"degree: must be":                           {Type: "random", Degree: -1},
	} {
		if _, err := s.Build(4); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
