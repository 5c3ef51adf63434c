package sim

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/team"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// blockSize is the most coordinates in a block: few enough for a round's passes
// over it to stay in the first-level cache. Random streams are keyed by block, so
// it is part of what a seed means.
const blockSize = 1024

// Run plays a game with learners of one method. If the context ends first, Run
// returns the result so far, marked as partial, and no error.
func Run(ctx context.Context, g game.Game, m learn.Method, cfg Config) (*Result, error) {
	p := problem.Of(g)
	if err := check(p, cfg); err != nil {
		return nil, err
	}
	if roads, ok := p.Game.(interface{ Roads() *traffic.Game }); ok {
		return runDays(ctx, roads.Roads(), m, cfg)
	}
	if limited, ok := g.(interface{ plant() *Limited }); ok { // also through a struct that embeds it
		cfg.limited = limited.plant()
		if err := cfg.limited.Check(m, cfg); err != nil {
			return nil, err
		} else if cfg.limited.constraints != nil {
			return rehearse(ctx, g, m, cfg)
		}
	}
	if p.Constrained() {
		return runConstrained(ctx, p, m, cfg)
	}
	m, err := scaleStep(m, p, cfg)
	if err != nil {
		return nil, param.At("learner", err)
	}
	if cfg.Cohorts, err = scaleCohorts(p, cfg); err != nil {
		return nil, err
	}
	r, err := newRun(p, m, cfg)
	if err != nil {
		return nil, err
	}
	defer r.team.Close()

	var stopped atomic.Bool
	stopped.Store(ctx.Err() != nil)
	defer context.AfterFunc(ctx, func() { stopped.Store(true) })()

	last := newStretch(r, cfg.Rounds)
	observers, play := newObservers(append(slices.Clip(cfg.Observers), last)), r.play
	for ; r.Round < cfg.Rounds && !stopped.Load(); r.Round++ {
		if r.Round >= observers.next {
			if err := observers.show(&r.Frame); err != nil {
				return nil, err
			}
		}
		r.fallback.note(r.Actions)
		if r.gradients {
			r.field.Combine(r.Actions, r.Round)
		}
		if r.payoffs != nil {
			r.game.Payoffs(r.payoffs, r.Actions, r.Round)
		}
		r.team.Each(len(r.blocks), play)
		if r.failed.Load() {
			return nil, r.failure()
		}
		if r.exchange != nil {
			if err := r.confer(); err != nil {
				return nil, err
			}
		}
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	return &Result{
		Actions: r.Actions, Rounds: r.Round, Partial: r.Round < cfg.Rounds,
		Stretch: last.samples, Method: m, Cohorts: cfg.Cohorts, Safety: r.safety(),
	}, nil
}

// check refuses a run that is malformed or cannot fit, before it allocates.
func check(g *problem.Problem, cfg Config) error {
	if err := cfg.Check(); err != nil {
		return err
	}
	sets := g.Sets()
	if err := sets.Check(); err != nil {
		return param.At("game", err)
	}
	return cmp.Or(checkKind(g, cfg.Feedback), checkCohorts(g, cfg), param.At("game", cfg.Fits(sets.Players(), sets.Size())))
}

// checkKind refuses a kind of feedback that the game cannot give.
func checkKind(g *problem.Problem, model feedback.Model) error {
	switch {
	case model.Kind != feedback.Payoff:
	case g.Payoffs == nil:
		return param.Errorf("feedback.kind", "the game has no payoffs; use gradient")
	case g.Nonatomic:
		return param.Errorf("feedback.kind", "the players here are crowds, who compare routes and not their total cost; use gradient")
	}
	return nil
}

// A run is the state of a game in play.
type run struct {
	Frame
	game       *problem.Problem
	field      game.Field
	blocks     []block
	team       *team.Team
	workspaces []*workspace // one for each member of the team
	failed     atomic.Bool
	exchange   *exchange // nil unless players share a plant

	tolerant  bool // some learners back away from undefined feedback
	fallback  fallback
	gradients bool      // some players are told gradients
	payoffs   []float64 // this round's, if some players are told them
}

// A workspace is one thread's workspace, which serves block after block.
type workspace struct {
	gradient []float64
	scratch  transport.Scratch
}

func newRun(g *problem.Problem, m learn.Method, cfg Config) (*run, error) {
	sets := g.Sets()
	r := &run{game: g, Frame: Frame{Actions: make([]float64, sets.Size()), Blocks: sets.Blocks(blockSize)}}
	starts, err := startsOf(g, r.Blocks)
	if err != nil {
		return nil, err
	}
	largest := 0
	for b, span := range r.Blocks {
		line := transport.Line{Seed: cfg.Seed, Block: b, First: span.Player, Seeds: cfg.seeds}
		next, err := newBlock(span, starts[b], line, cfg.methodFor(span.Family, m), cfg.For(span.Family))
		if err != nil && cfg.Cohorts[span.Family].Method != nil {
			return nil, param.At(cohortKey(span.Family), err)
		} else if err != nil {
			return nil, err
		}
		r.tolerant, r.gradients = r.tolerant || next.tolerant, r.gradients || !next.payoff
		if next.payoff && r.payoffs == nil {
			r.payoffs = make([]float64, sets.Players())
		}
		next.x = r.Actions[span.Lo:span.Hi]
		next.agents.Act(next.x, 0)
		r.Learners = append(r.Learners, next.agents.Learner())
		r.blocks = append(r.blocks, next)
		largest = max(largest, len(next.x))
	}

	if g.PriceStiffness != nil {
		if setter, ok := r.Learners[len(r.Learners)-1].(learn.Restrainable); ok {
			setter.Restrain(g.PriceStiffness)
		}
	}

	r.team = team.New(cfg.Threads, min(len(r.blocks), sets.Size()/(blockSize/2)))
	for range r.team.Size() {
		r.workspaces = append(r.workspaces, &workspace{gradient: make([]float64, largest)})
	}
	r.exchange = newExchange(r, cfg)
	r.field = g.Split(r.Blocks, r.team)
	for b, block := range r.blocks {
		r.field.Gather(b, block.x)
	}
	return r, nil
}

// startsOf returns the first actions of each block, nil where the game gives none.
func startsOf(g *problem.Problem, blocks []set.Block) ([][]float64, error) {
	starts := make([][]float64, len(blocks))
	var rest []float64
	for b, block := range blocks {
		if b == 0 || block.Family != blocks[b-1].Family {
			rest = g.Start(block.Family)
			if want := g.Sets()[block.Family].Layout().Size(); rest != nil && len(rest) != want {
				return nil, fmt.Errorf("family %d starts at %d numbers, but has %d coordinates", block.Family, len(rest), want)
			}
		}
		if rest != nil {
			starts[b], rest = rest[:block.Hi-block.Lo], rest[block.Hi-block.Lo:]
		}
	}
	return starts, nil
}

// play takes block b through the round, up to its actions for the next.
func (r *run) play(member, b int) {
	block, workspace, t := &r.blocks[b], r.workspaces[member], r.Round
	if block.payoff {
		r.playPayoffs(b, workspace)
		return
	}
	v := workspace.gradient[:len(block.x)]
	r.field.Gradient(b, v, block.x)
	if !kernel.Finite(v) && !r.tolerate(b, r.Blocks[b].Sets.Layout(), "gradient", v) {
		return
	}
	if block.funnel != nil {
		block.agents.Learn(t, (*learn.Arrivals)(block.funnel.Pass(t, v, &workspace.scratch)))
		block.agents.Act(block.x, t+1)
	} else {
		r.report(block, v, workspace)
	}
	r.field.Gather(b, block.x)
}

// playPayoffs is play for a block whose feedback is payoffs.
func (r *run) playPayoffs(b int, w *workspace) {
	payoffs := r.payoffs[r.Blocks[b].Player:][:r.Blocks[b].Sets.Layout().Players()]
	if kernel.Finite(payoffs) || r.tolerate(b, set.Even(len(payoffs), 1), "payoff", payoffs) {
		r.report(&r.blocks[b], payoffs, w)
	}
	if r.gradients {
		r.field.Gather(b, r.blocks[b].x)
	}
}

// report sends a block its gradients or payoffs one by one, and has it act again.
func (r *run) report(b *block, values []float64, w *workspace) {
	if b.err = b.reports.pass(r.Round, b.x, values, &w.scratch); b.err != nil {
		r.failed.Store(true)
	}
	if r.exchange == nil || b.members == nil { // members act once they have conferred
		b.agents.Act(b.x, r.Round+1)
	}
}

// tolerate reports whether block b can learn from feedback that is not finite, and
// otherwise fails the run. The shape deals the values to the block's players.
func (r *run) tolerate(b int, shape set.Layout, quantity string, values []float64) bool {
	block := &r.blocks[b]
	if block.lapse == nil {
		block.lapse = r.blame(r.Blocks[b].Player, shape, quantity, values)
	}
	if block.tolerant {
		r.fallback.lapsed.Store(true)
	} else {
		block.err = block.lapse
		r.failed.Store(true)
	}
	return block.tolerant
}

// finish leaves the learners' own points in the profile or, if the game is undefined
// there, the latest at which it was not.
func (r *run) finish() error {
	for b, block := range r.blocks {
		block.agents.Center(block.x)
		if !kernel.Finite(block.x) {
			return r.notFinite(b, "action", block.x)
		}
		r.field.Gather(b, block.x)
	}
	if !r.tolerant {
		return nil
	}
	r.fallback.note(r.Actions)
	r.field.Combine(r.Actions, max(r.Round-1, 0))
	for b, block := range r.blocks {
		v := r.workspaces[0].gradient[:len(block.x)]
		if r.field.Gradient(b, v, block.x); kernel.Finite(v) {
			continue
		}
		if r.fallback.defined == nil {
			return cmp.Or(block.lapse, r.notFinite(b, "gradient", v))
		}
		copy(r.Actions, r.fallback.defined)
		break
	}
	return nil
}
