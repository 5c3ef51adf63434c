package sim

import (
	"context"
	"iter"
	"slices"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
)

// RunSeeds yields what [Run] returns, bit for bit, for n seeds counting up from
// cfg.Seed. A round of a small game is mostly overhead, so it plays several of
// those in a batch, as one block.
func RunSeeds(ctx context.Context, g game.Game, m learn.Method, cfg Config, n int) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		p := problem.Of(g)
		width, cfg := batchSize(p, m, cfg), cfg
		for left := n; left > 0; left -= width {
			count := min(left, width)
			results := runBatch(ctx, p, m, cfg, count)
			for k := range count {
				var result *Result
				var err error
				if results != nil {
					result = results[k]
				} else {
					result, err = Run(ctx, g, m, cfg)
				}
				if cfg.Seed++; !yield(result, err) {
					return
				}
			}
		}
	}
}

// batchSize returns how many runs can share a block.
func batchSize(g *problem.Problem, m learn.Method, cfg Config) int {
	switch m.(type) {
	case learn.OMD, learn.DMD, learn.Adaptive:
	default:
		return 1 // another's learner might draw on the size of its block, or a player's place in it
	}
	_, limited := g.Game.(*Limited)
	_, roads := g.Game.(interface{ Roads() *traffic.Game })
	if limited || roads || g.Constrained() || cfg.Observers != nil || len(cfg.Cohorts) > 0 || cfg.Feedback.Kind == feedback.Payoff {
		return 1
	}
	if sets := g.Sets(); len(sets) == 1 && sets.Check() == nil && tile(sets[0], 1) != nil {
		return transport.MostSeeds(sets[0].Layout())
	}
	return 1
}

// runBatch returns nil unless there are several runs and none fails. Played
// alone, a run that fails can say why.
func runBatch(ctx context.Context, g *problem.Problem, m learn.Method, cfg Config, count int) []*Result {
	if count == 1 || check(g, cfg) != nil {
		return nil
	}
	m, err := scaleStep(m, g, cfg)
	if err != nil {
		return nil
	}
	cfg.seeds = count
	all, err := Run(ctx, copies{g, count}, m, cfg)
	if err != nil {
		return nil
	}
	var results []*Result
	for actions := range slices.Chunk(all.Actions, len(all.Actions)/count) {
		result := *all
		result.Actions, result.Stretch = actions, slices.Clone(all.Stretch)
		for k, at := range all.Stretch {
			result.Stretch[k].Actions = at.Actions[len(results)*len(actions):][:len(actions)]
		}
		results = append(results, &result)
	}
	return results
}

// copies is so many copies of a game of one small family, which never meet.
type copies struct {
	game  *problem.Problem
	count int
}

func (c copies) Sets() set.Product              { return set.Product{tile(c.game.Sets()[0], c.count)} }
func (c copies) Gradient(v, x []float64, t int) { game.Evaluator(c)(v, x, t) }

func (c copies) Start(family int) []float64 {
	if start := c.game.Start(family); start != nil {
		return slices.Repeat(start, c.count)
	}
	return nil
}

func (c copies) Split([]set.Block, game.Team) game.Field {
	sets := c.game.Sets()
	f := &copiesField{size: sets.Size()}
	for range c.count {
		f.fields = append(f.fields, c.game.Split(sets.Blocks(blockSize), game.Solo{}))
	}
	return f
}

type copiesField struct {
	fields []game.Field
	size   int
}

func (f *copiesField) Gather(_ int, x []float64) {
	for k, field := range f.fields {
		field.Gather(0, x[k*f.size:][:f.size])
	}
}

func (f *copiesField) Combine(x []float64, t int) {
	for k, field := range f.fields {
		field.Combine(x[k*f.size:][:f.size], t)
	}
}

func (f *copiesField) Gradient(_ int, v, x []float64) {
	for k, field := range f.fields {
		field.Gradient(0, v[k*f.size:][:f.size], x[k*f.size:][:f.size])
	}
}
