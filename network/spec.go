package network

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
)

// A Spec describes a graph by its type, or by its edges. The zero Spec is a ring.
type Spec struct {
	Type   string  `json:"type,omitempty" enum:"ring,path,star,grid,complete,random" doc:"the shape; ring by default"`
	Edges  [][]int `json:"edges,omitempty" doc:"pairs of neighbours, counted from 0, instead of a type"`
	Degree float64 `json:"degree,omitempty" types:"random?" doc:"the mean number of neighbours; 4 by default"`
	Seed   uint64  `json:"seed,omitempty" types:"random?" doc:"picks the graph"`
}

// defaultDegree is that of a random graph, and the most of any other but a complete one.
const defaultDegree = 4

// bytesPerEdge covers an edge as it is listed, and at both ends of a Graph.
const bytesPerEdge = 80

// Build returns the graph on this many agents. Errors are [param.Error]s.
func (s Spec) Build(agents int) (*Graph, error) {
	if agents < 1 || agents > param.MaxCoordinates {
		return nil, param.Errorf("agents", "must be from 1 to %d, not %d", param.MaxCoordinates, agents)
	}
	if s.Edges != nil {
		return s.listed(agents)
	}
	if s.Type == "" {
		s.Type = "ring"
	}
	if err := param.OneOf("type", s.Type, "ring", "path", "star", "grid", "complete", "random"); err != nil {
		return nil, err
	}
	if err := param.NonNegative.Check("degree", s.Degree); err != nil {
		return nil, err
	}
	if err := memory.Check("the graph", float64(agents)*(s.MeanDegree(agents)/2+2)*bytesPerEdge); err != nil {
		return nil, param.At("type", err)
	}
	return connect(agents, s.edges(agents))
}

// MeanDegree returns about how many neighbours an agent will have, without building the graph.
func (s Spec) MeanDegree(agents int) float64 {
	switch {
	case s.Edges != nil:
		return 2 * float64(len(s.Edges)) / float64(agents)
	case s.Type == "complete":
		return float64(agents - 1)
	}
	return min(cmp.Or(s.Degree, defaultDegree), float64(agents-1))
}

func (s Spec) listed(agents int) (*Graph, error) {
	if s.Type != "" {
		return nil, param.Errorf("type", "give either a type or the edges, not both")
	}
	if err := memory.Check("the graph", float64(2*agents+len(s.Edges))*bytesPerEdge); err != nil {
		return nil, param.At("edges", err)
	}
	edges := make([]edge, len(s.Edges))
	for k, pair := range s.Edges {
		if len(pair) != 2 {
			return nil, param.Errorf("edges", "edge %d has %d numbers; give two agents", k, len(pair))
		}
		if edges[k] = edge(pair); min(pair[0], pair[1]) < 0 || max(pair[0], pair[1]) >= agents {
			return nil, param.Errorf("edges", "an edge joins %d and %d, but the agents are numbered from 0 to %d", pair[0], pair[1], agents-1)
		}
	}
	g, err := connect(agents, edges)
	return g, param.At("edges", err)
}

func (s Spec) edges(agents int) []edge {
	if s.Type == "random" {
		return randomEdges(agents, cmp.Or(s.Degree, defaultDegree), s.Seed)
	}
	var edges []edge
	columns := int(math.Ceil(math.Sqrt(float64(agents))))
	for i := 1; i < agents; i++ {
		switch s.Type {
		case "ring", "path":
			edges = append(edges, edge{i - 1, i})
		case "star":
			edges = append(edges, edge{0, i})
		case "grid":
			if i%columns > 0 {
				edges = append(edges, edge{i - 1, i})
			}
			if i >= columns {
				edges = append(edges, edge{i - columns, i})
			}
		case "complete":
			for j := range i {
				edges = append(edges, edge{j, i})
			}
		}
	}
	if s.Type == "ring" {
		edges = append(edges, edge{agents - 1, 0})
	}
	return edges
}

// randomEdges returns a random tree, which keeps the graph in one piece, and
// joins each pair besides with the chance that gives about this mean degree.
func randomEdges(agents int, degree float64, seed uint64) []edge {
	rng := rand.New(rand.NewPCG(seed, uint64(agents)))
	order := rng.Perm(agents)
	var edges []edge
	for i := 1; i < agents; i++ {
		edges = append(edges, edge{order[rng.IntN(i)], order[i]})
	}
	if degree <= 2 || agents <= 3 {
		return edges
	}
	// Skipping geometrically costs one draw for each edge, not each pair.
	rate := -math.Log1p(-min((degree-2)/float64(agents-3), 1))
	for i := range agents {
		for j := math.Floor(rng.ExpFloat64() / rate); j < float64(i); j += 1 + math.Floor(rng.ExpFloat64()/rate) {
			edges = append(edges, edge{int(j), i})
		}
	}
	return edges
}
