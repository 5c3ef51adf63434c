package scenario

import (
	"errors"
	"fmt"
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
	Agents int           `json:"agents" doc:"the number of agents"`
	Size   int           `json:"size" doc:"the coordinates of an action"`
	Graph  graphSection  `json:"graph,omitzero" doc:"who talks to whom; a ring by default"`
	Links  linksSection  `json:"links,omitzero" doc:"what happens to messages between neighbours"`
	Set    *set.Spec     `json:"set,omitempty" doc:"what the agents know to hold besides the limits"`
	Loss   lossSpec      `json:"loss" doc:"each agent's loss"`
	Limits limitsSection `json:"limits" doc:"the limits matrix·x + offset ≤ upper, and what the agents know of them"`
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
	err := memory.Check("the fleet", float64(f.Agents)*safe.MemberBytes(f.Size, len(f.Limits.Matrix), f.Graph.MeanDegree(f.Agents)))
	if err != nil {
		return nil, param.At("agents", err)
	}
	fleet := &sim.Fleet{Links: f.Links.Links}
	if err := f.Limits.build(fleet, f.Size); err != nil {
		return nil, param.At("limits", err)
	}
	if fleet.Links.Delay, err = f.Links.Delay.resolve(); err != nil {
		return nil, param.At("links.delay", err)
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

// A limitsSection is what the agents are told, with the truth beside it.
type limitsSection struct {
	safe.LimitsSpec
	Upper     param.Vector `json:"upper" doc:"the most that each reading may be"`
	Matrix    param.Matrix `json:"matrix" doc:"the true rows, which only the simulator sees"`
	Offset    param.Vector `json:"offset,omitzero" doc:"added to each true reading; 0 by default"`
	Risk      *float64     `json:"risk,omitempty" doc:"the chance that any action is ever unsafe; 0.01 by default"`
	TrueNoise *float64     `json:"true_noise,omitempty" doc:"the noise to simulate, if not the declared one"`
}

func (l *limitsSection) build(f *sim.Fleet, size int) (err error) {
	if len(l.Matrix) == 0 {
		return param.Errorf("matrix", "has no rows; give one for each limit")
	}
	if len(l.Matrix[0]) != size {
		return param.Errorf("matrix", "row 0 has %d entries, but size is %d", len(l.Matrix[0]), size)
	}
	l.LimitsSpec.Upper = make([]*float64, len(l.Matrix))
	f.Limits, f.Matrix, f.TrueNoise = l.Build(), l.Matrix, l.TrueNoise
	if f.Limits.Risk = valueOr(l.Risk, 0); l.Risk != nil && *l.Risk == 0 {
		return param.Errorf("risk", "must be a number above 0; noisy readings cannot rule out all risk")
	}
	if n := l.Upper.Len(); n > 0 && n != len(l.Matrix) {
		return param.Errorf("upper", "has %d entries, but the matrix has %d rows", n, len(l.Matrix))
	}
	if f.Limits.Upper, err = l.Upper.Expand("upper", len(l.Matrix), param.Finite); err != nil {
		return err
	}
	f.Offset, err = l.Offset.Or(0).Expand("offset", len(l.Matrix), param.Finite)
	return err
}
