package scenario

import (
	"errors"
	"fmt"
	"maps"
	"math"

	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

// fleetScenario is a whole scenario that has a fleet.
type fleetScenario struct {
	Fleet   fleetSection `json:"fleet" doc:"agents who minimise the sum of their losses under limits that they do not know"`
	Learner safe.Learner `json:"learner,omitzero" doc:"how the agents learn"`
	play
}

func (f *fleetScenario) build(s *Scenario) (err error) {
	if err := f.play.build(s); err != nil {
		return err
	}
	if s.Fleet, err = f.Fleet.build(); err != nil {
		return param.At("fleet", err)
	}
	plan, err := s.Fleet.Plan(f.Learner, s.Config)
	if err != nil {
		return err
	}
	s.Type, s.Learner, s.MethodName = "fleet", f.Learner, plan.Learner().Method
	return nil
}

type fleetSection struct {
	Agents int          `json:"agents" doc:"the number of agents"`
	Size   int          `json:"size" doc:"the coordinates of an action"`
	Graph  graphSection `json:"graph,omitzero" doc:"who talks to whom; a ring by default"`
	Links  linksSection `json:"links,omitzero" doc:"what happens to messages between neighbours"`
	Set    *set.Spec    `json:"set,omitempty" doc:"what the agents know to hold besides the limits"`
	Loss   lossSpec     `json:"loss" doc:"each agent's loss"`
	Limits fleetLimits  `json:"limits" doc:"the true readings, their limits, and what the agents know of them"`

	MaxStep param.Vector `json:"max_step,omitzero" doc:"the most that each coordinate may move in a round"`
}

type fleetLimits struct {
	limitsSection
	Params params `json:"params,omitempty" doc:"numbers, vectors and matrices that the readings can name, besides those of a formula loss"`
}

// build gives a fleet its limits. Their readings may name the params of its loss.
func (l *fleetLimits) build(f *sim.Fleet, size int, ofLoss params) (err error) {
	readings := 0
	if l.Readings != nil {
		named := ofLoss.arrays()
		maps.Copy(named, l.Params.arrays())
		if f.Readings, err = sim.ParseReadings(l.Readings, named, size); err != nil {
			return err
		}
		readings = f.Readings.Len()
	} else if l.Params != nil {
		return param.Errorf("params", "are for readings; remove them, or give readings in place of the matrix")
	}
	own, err := l.limitsSection.build(size, readings)
	f.Limits, f.Matrix, f.Offset, f.TrueNoises = own.Limits, own.Matrix, own.Offset, own.TrueNoises
	return err
}

func (f *fleetSection) build() (*sim.Fleet, error) {
	switch {
	case f.Agents < 1:
		return nil, param.Errorf("agents", "must be 1 or more, not %d", f.Agents)
	case f.Size < 1:
		return nil, param.Errorf("size", "must be 1 or more, not %d", f.Size)
	case f.Agents > param.MaxCoordinates/f.Size:
		return nil, param.Errorf("agents", "%d agents of size %d are past the limit of %d action coordinates", f.Agents, f.Size, param.MaxCoordinates)
	}
	// The run checks again, but the graph and the loss already grow with the agents.
	err := memory.Check("the fleet", float64(f.Agents)*safe.MemberBytes(f.Size, max(len(f.Limits.Matrix), len(f.Limits.Readings)), f.Graph.MeanDegree(f.Agents)))
	if err != nil {
		return nil, param.At("agents", err)
	}
	fleet := &sim.Fleet{MaxStep: f.MaxStep}
	if err := f.Limits.build(fleet, f.Size, f.Loss.Params); err != nil {
		return nil, param.At("limits", err)
	}
	if fleet.Links, err = f.Links.build(); err != nil {
		return nil, param.At("links", err)
	}
	if fleet.Graph, err = f.Graph.build(f.Agents); err != nil {
		return nil, param.At("graph", err)
	}
	if f.Set != nil {
		if fleet.Set, err = f.Set.BuildKnown(f.Size); err != nil {
			return nil, param.At("set", err)
		}
	}
	fleet.Loss, err = f.Loss.build(f.Agents, f.Size)
	return fleet, param.At("loss", err)
}

type linksSection struct {
	sim.Links
	Delay delay `json:"delay,omitzero" doc:"by how many rounds messages are late"`
}

func (l linksSection) build() (links sim.Links, err error) {
	links = l.Links
	links.Delay, err = l.Delay.resolve()
	return links, param.At("delay", err)
}

// A graphSection is a [network.Spec] whose edges may come from a file.
type graphSection struct {
	network.Spec
	File file `json:"file,omitzero" doc:"a table of edges: two agents to a row, counted from 0"`
	tableOptions
}

func (g graphSection) build(agents int) (*network.Graph, error) {
	if g.File.Name == "" {
		return g.Build(agents)
	}
	if g.Type != "" || g.Edges != nil {
		return nil, param.Errorf("file", "give only one of type, edges and file")
	}
	var err error
	if g.Edges, err = readEdges(g.File.with(g.tableOptions), agents); err != nil {
		return nil, param.At("file", err)
	}
	graph, err := g.Build(agents)
	if cause, ok := errors.AsType[*param.Error](err); ok {
		err = param.Errorf("file", "%s: %w", g.File.Name, cause.Err)
	}
	return graph, err
}

func readEdges(f file, agents int) ([][]int, error) {
	t, err := f.table()
	if err != nil {
		return nil, err
	}
	records, err := t.Edges()
	if err != nil {
		return nil, err
	}
	edges := make([][]int, len(records.Rows))
	for i, row := range records.Rows {
		if len(row) != 2 {
			return nil, fmt.Errorf("%s: the row has %d numbers; an edge is two agents, and has no weight", records.Place(i, 0), len(row))
		}
		for k, agent := range row {
			if agent != math.Trunc(agent) || agent < 0 || agent >= float64(agents) {
				return nil, fmt.Errorf("%s: there is no agent %v; they are numbered from 0 to %d", records.Place(i, k), agent, agents-1)
			}
			edges[i] = append(edges[i], int(agent))
		}
	}
	return edges, nil
}
