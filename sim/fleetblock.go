package sim

import (
	"cmp"
	"math"

	"github.com/tatonne/tatonne/internal/agent/pipeline"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// blockSize returns the most members that one thread serves at a time. Random
// streams are keyed by block, so it is part of what a seed means.
func (f *Fleet) blockSize() int { return min(max(f.Loss.Agents()/16, 5), 64) }

// fleetBlockBytes is the memory of a block's channel and random streams.
const fleetBlockBytes = 40 << 10

// A fleetBlock is some consecutive members of a fleet, with their feedback and links.
type fleetBlock struct {
	first, count int
	mean         *loss.Mean

	agents    *pipeline.Block
	gradients []float64
	plant     *plant
	reports   *reports
	links     links
	scratch   transport.Scratch
	err       error
}

func newFleetBlock(t *fleetTruth, first int, members []*safe.Member, cfg Config) (*fleetBlock, error) {
	f := t.fleet
	count, size := min(f.blockSize(), len(members)-first), f.Loss.Size()
	agents, err := pipeline.New(&pipeline.Config{Members: members[first:][:count], Minimize: true})
	s := &fleetBlock{
		first: first, count: count, mean: loss.NewMean(f.Loss), agents: agents, gradients: make([]float64, count*size),
		plant: newPlant(t.truth, t.sensor(), f.line(cfg, first, 1)), links: newLinks(f.Graph, f.Links, f.line(cfg, first, 2), count, cfg.Rounds),
	}
	s.reports = newReports(agents, set.Even(count, size), s.plant, f.line(cfg, first, 0), cfg)
	return s, err
}

// play takes the block through a round, up to the messages that it sends.
func (s *fleetBlock) play(r *fleetRun) {
	x := r.Actions[s.first*r.size:][:len(s.gradients)]
	s.agents.Act(x, r.Round)
	for i := range s.count {
		s.evaluate(r, s.gradients[i*r.size:][:r.size], r.action(s.first+i), s.first+i)
	}
	s.fail(param.At("fleet", s.reports.pass(r.Round, x, s.gradients, &s.scratch)))
	for i := s.first; i < s.first+s.count; i++ {
		r.sent[i] = r.Fleet.Members[i].Send()
	}
}

func (s *fleetBlock) fail(err error) { s.err = cmp.Or(s.err, err) }

// evaluate writes an agent's gradient at x, and adds to its regret.
func (s *fleetBlock) evaluate(r *fleetRun, gradient, x []float64, agent int) {
	score := r.Fleet
	r.fleet.Loss.Eval(gradient, x, agent, r.Round)
	excess := s.mean.Eval(nil, x, r.Round) - score.Optimum.Value
	if !kernel.Finite(gradient) || math.IsNaN(excess-excess) {
		s.fail(param.Errorf("fleet.loss", "is not finite, or has no gradient, at %.6g, which agent %d plays in round %d", x, agent, r.Round))
	}
	score.Excess[agent] = excess
	score.Regret[agent] += float64(len(score.Members)) * excess
}

// listen hands the block's members the messages that reach them in this round.
func (s *fleetBlock) listen(r *fleetRun) {
	if err := s.links.carry(r.Round, r.sent, r.Fleet.Members, &s.scratch); err != nil {
		s.fail(err)
	}
}
