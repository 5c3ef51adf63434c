package sim

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/agent/pipeline"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
)

// A routeLearner runs the agents' pipeline for the pairs of one origin.
type routeLearner struct {
	method   learn.Method
	agents   *pipeline.Block
	arrivals learn.Arrivals
}

func (l *routeLearner) Reshape(r traffic.Revision) (err error) {
	start := make([]float64, len(r.Flows))
	for k, flow := range r.Flows {
		start[k] = max(flow, 1e-200) // entropic play cannot start on the edge
	}
	if l.agents != nil {
		err = l.agents.Reshape(r.Sets, start, r.Was)
	} else {
		l.agents, err = pipeline.New(&pipeline.Config{Sets: r.Sets, Start: start, Method: l.method})
	}
	if err != nil {
		return param.At("learner", err)
	}
	players := len(r.Sets.Total)
	l.arrivals.Count, l.arrivals.Age = slices.Grow(l.arrivals.Count[:0], players)[:players], slices.Grow(l.arrivals.Age[:0], players)[:players]
	if learner, ok := l.agents.Learner().(learn.Restrainable); ok {
		learner.Restrain(r.Stiffness)
	}
	if r.Practice > 0 {
		l.agents.Resume(start, r.Stiffness, r.Practice)
	}
	return nil
}

func (l *routeLearner) Learn(round int, flows, gradient []float64, news traffic.News) {
	l.arrivals.Sum = gradient
	kernel.Fill(l.arrivals.Count, news.Count)
	kernel.Fill(l.arrivals.Age, news.Age)
	l.agents.Learn(round, &l.arrivals)
	l.agents.Act(flows, round+1)
}

func entropic(m learn.Method) bool {
	switch m := m.(type) {
	case learn.OMD:
		return m.Regularizer == learn.Entropic
	case learn.DMD:
		return m.Regularizer == learn.Entropic
	default:
		return false
	}
}

// scaleForRoads is scaleStep and scaleCohorts for drivers, whose routes are not known
// yet. The step rests on the cost of a trip on the empty network.
func scaleForRoads(ctx context.Context, n *traffic.Network, m learn.Method, cfg Config, team game.Team) (learn.Method, map[int]Cohort, error) {
	stiffness := func(h learn.Regularizer) (float64, error) {
		cost, trips, err := n.At(0).Scales(ctx, team)
		if h == learn.Entropic {
			return cost, err
		}
		return cost / math.Sqrt(trips) / 2, err
	}
	m, err := scaleStepBy(m, stiffness, cfg)
	cohorts := maps.Clone(cfg.Cohorts)
	for class, cohort := range cohorts {
		if err == nil {
			cohort.Method, err = scaleStepBy(cohort.Method, stiffness, cfg.For(class))
			cohorts[class] = cohort
		}
	}
	return m, cohorts, err
}
