// Package network says who in a fleet talks to whom, and with what weight each
// agent averages its neighbours.
package network

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Graph is a connected, undirected graph of agents. It never changes, and the
// slices that its methods return must not be changed.
type Graph struct {
	neighbours [][]int
	weights    [][]float64
	parent     []int
	depth      int
}

type edge [2]int

// connect ignores loops and repeated edges.
func connect(agents int, edges []edge) (*Graph, error) {
	g := &Graph{neighbours: make([][]int, agents), weights: make([][]float64, agents)}
	for _, e := range edges {
		if i, j := e[0], e[1]; i != j {
			g.neighbours[i], g.neighbours[j] = append(g.neighbours[i], j), append(g.neighbours[j], i)
		}
	}
	for i, list := range g.neighbours {
		slices.Sort(list)
		g.neighbours[i] = slices.Compact(list)
	}
	if pieces := g.pieces(); len(pieces) > 1 {
		return nil, fmt.Errorf("the graph is in %d pieces, %s; add edges that join them", len(pieces), describe(pieces))
	}
	for i, list := range g.neighbours {
		g.weights[i] = make([]float64, len(list))
		for k, j := range list {
			g.weights[i][k] = 1 / float64(1+max(len(list), len(g.neighbours[j])))
		}
	}
	g.plantTree()
	return g, nil
}

// Agents returns the number of agents.
func (g *Graph) Agents() int { return len(g.neighbours) }

// Neighbours returns the neighbours of agent i, in ascending order.
func (g *Graph) Neighbours(i int) []int { return g.neighbours[i] }

// Weights returns the Metropolis weight 1/(1 + the larger degree) of each of
// agent i's neighbours. The agent's own weight is what is left of 1.
func (g *Graph) Weights(i int) []float64 { return g.weights[i] }

// Parent returns the parent of agent i in a shallow spanning tree, or −1 at the root.
func (g *Graph) Parent(i int) int { return g.parent[i] }

// Span returns a bound on the hops between any two agents: at most twice the diameter.
func (g *Graph) Span() int { return min(2*g.depth, g.Agents()-1) }

const unseen = -2

// search visits the agents that root can reach, nearest first, and records how.
func (g *Graph) search(root int, parent []int) (order []int) {
	order, parent[root] = []int{root}, -1
	for next := 0; next < len(order); next++ {
		for _, j := range g.neighbours[order[next]] {
			if parent[j] == unseen {
				order, parent[j] = append(order, j), order[next]
			}
		}
	}
	return order
}

// plantTree roots the tree halfway along a longest path that two searches find.
func (g *Graph) plantTree() {
	longestFrom := func(root int) (path []int) {
		g.parent = slices.Repeat([]int{unseen}, g.Agents())
		order := g.search(root, g.parent)
		for i := order[len(order)-1]; i >= 0; i = g.parent[i] {
			path = append(path, i)
		}
		return path
	}
	path := longestFrom(longestFrom(0)[0])
	g.depth = len(longestFrom(path[len(path)/2])) - 1
}

func (g *Graph) pieces() (pieces [][]int) {
	parent := slices.Repeat([]int{unseen}, g.Agents())
	for i := range parent {
		if parent[i] == unseen {
			pieces = append(pieces, g.search(i, parent))
		}
	}
	return pieces
}

// describe names the first few agents of the first few pieces.
func describe(pieces [][]int) string {
	return abridge(pieces, " and ", func(piece []int) string {
		slices.Sort(piece)
		return "agents {" + abridge(piece, ", ", strconv.Itoa) + "}"
	})
}

func abridge[T any](items []T, separator string, name func(T) string) string {
	const shown = 8
	var names []string
	for _, item := range items[:min(len(items), shown)] {
		names = append(names, name(item))
	}
	if len(items) > shown {
		names = append(names, strconv.Itoa(len(items)-shown)+" more")
	}
	return strings.Join(names, separator)
}
