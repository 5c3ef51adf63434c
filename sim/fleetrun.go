package sim

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/team"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/solve"
)

// A Score says how a fleet has done so far.
type Score struct {
	// Regret holds, for each agent, the whole fleet's loss at that agent's actions,
	// less its loss at each round's safe optimum.
	Regret     []float64
	Violations int     // the actions played outside the true limits
	MinSlack   float64 // the least room that any action left to any limit
	PathLength float64 // how far the optimum has moved

	// Of the latest round.
	Optimum      solve.Optimum
	Excess       []float64 // for each agent, the mean loss at its action less the optimum's
	Slack        []float64 // for each limit, the least room that any agent left
	Disagreement float64   // the largest distance of an action from the mean action

	Tracking *Tracking // nil unless the fleet has Readings

	// Members give their Status and Region, and must not be changed.
	Members []*safe.Member
}

// A FleetResult says how a fleet's play went.
type FleetResult struct {
	Score
	Actions []float64    // the agents' actions after the last update, one after another
	Rounds  int          // the rounds played
	Partial bool         // the context ended the run early
	Learner safe.Learner // with its defaults filled in
}

// RunFleet plays a fleet. Observers find its [Score] in each [Frame]. If the context
// ends first, RunFleet returns the result so far, marked as partial, and no error.
func RunFleet(ctx context.Context, f *Fleet, learner safe.Learner, cfg Config) (*FleetResult, error) {
	r, err := newFleetRun(f, learner, cfg)
	if err != nil {
		return nil, err
	}
	defer r.team.Close()

	observers := newObservers(cfg.Observers)
	play := func(s int) { r.blocks[s].play(r) }
	listen := func(s int) { r.blocks[s].listen(r) }
	for ; r.Round < cfg.Rounds && ctx.Err() == nil; r.Round++ {
		if err := r.findOptimum(ctx); err != nil {
			return nil, err
		}
		r.team.Do(len(r.blocks), play)
		r.team.Do(len(r.blocks), listen)
		for _, s := range r.blocks {
			if s.err != nil {
				return nil, s.err
			}
		}
		if r.Tracking != nil {
			r.track(r.Round >= cfg.Rounds-stretchLength(cfg.Rounds))
		}
		if r.Round >= observers.next {
			r.tally()
			if err := observers.show(&r.Frame); err != nil {
				return nil, err
			}
		}
	}
	if r.tally(); r.Tracking != nil {
		r.Tracking.Unsolved, r.Tracking.Untrue = r.optimizer.unsolved, r.optimizer.audit.remarks()
	}
	for i, m := range r.Fleet.Members {
		m.Act(r.action(i))
		m.Center(r.action(i))
	}
	return &FleetResult{Score: *r.Fleet, Actions: r.Actions, Rounds: r.Round, Partial: r.Round < cfg.Rounds, Learner: r.plan.Learner()}, nil
}

// A fleetRun is the state of a fleet in play.
type fleetRun struct {
	Frame
	fleet     *Fleet
	plan      *safe.Plan
	size      int
	truth     *fleetTruth
	optimizer *optimizer
	blocks    []*fleetBlock
	sent      []*safe.Message // by each member, in this round
	team      *team.Team
}

func newFleetRun(f *Fleet, learner safe.Learner, cfg Config) (*fleetRun, error) {
	truth, plan, err := f.plan(learner, cfg)
	if err != nil {
		return nil, err
	}
	agents, size, rows := f.Loss.Agents(), f.Loss.Size(), f.Limits.Sensors()
	if err := memory.Check("the run, with its messages in flight,", f.bytes(cfg)); err != nil {
		return nil, param.At("fleet", err)
	}
	r := &fleetRun{fleet: f, truth: truth, plan: plan, size: size, sent: make([]*safe.Message, agents)}
	if r.optimizer, err = truth.optimizer(); err != nil {
		return nil, err
	}
	if truth.gauges != nil {
		r.Tracking = &Tracking{Gauges: truth.gauges.display()}
	}
	r.Actions = make([]float64, agents*size)
	r.Fleet = &Score{
		Regret: make([]float64, agents), Excess: make([]float64, agents), Slack: make([]float64, rows),
		Members: make([]*safe.Member, agents), Tracking: r.Tracking,
	}
	for i := range agents {
		if r.Fleet.Members[i], err = plan.Member(i); err != nil {
			return nil, err
		}
	}
	for first := 0; first < agents; first += f.blockSize() {
		block, err := newFleetBlock(truth, first, r.Fleet.Members, cfg)
		if err != nil {
			return nil, err
		}
		r.blocks = append(r.blocks, block)
	}
	// A thread pays for itself with about this many multiplications in a round.
	const worthwhile = 4000
	r.team = team.New(cfg.Threads, min(len(r.blocks), agents*(size+4)*(rows+size+4)/worthwhile))
	return r, nil
}

// bytes estimates the memory of a run.
func (f *Fleet) bytes(cfg Config) float64 {
	agents, size, rows, links := f.Loss.Agents(), f.Loss.Size(), f.Limits.Sensors(), 0
	for i := range agents {
		links += len(neighbours(f.Graph, i))
	}
	bytes := float64(agents) * (safe.MemberBytes(size, rows, float64(links)/float64(agents)) + fleetBlockBytes/float64(f.blockSize()))
	if f.Links.Delay.Type != "" {
		bytes += transport.Memory(f.Links.model(), links, links*(2*(size+2)*(size+rows+2)+32), cfg.Rounds)
	}
	return bytes + transport.Memory(cfg.Feedback, agents, agents*(2*size+rows), cfg.Rounds)
}

func (r *fleetRun) action(i int) []float64 { return r.Actions[i*r.size : (i+1)*r.size] }

func (r *fleetRun) findOptimum(ctx context.Context) error {
	best, err := r.optimizer.at(ctx, r.Round)
	if err != nil {
		return err
	}
	kept := r.Fleet.Optimum.Action
	if kept != nil {
		r.Fleet.PathLength += floats.Distance(kept, best.Action, 2)
	}
	best.Action = append(kept[:0], best.Action...)
	r.Fleet.Optimum = best
	return nil
}

// track compares the round with its optimum. The verdict rests on those that are judged.
func (r *fleetRun) track(judged bool) {
	best := r.Fleet.Optimum.Value
	r.Tracking.note(best+stat.Mean(r.Fleet.Excess, nil), best, r.optimizer.mean.Eval(nil, r.truth.baseline, r.Round), -1)
	if excess := slices.Max(r.Fleet.Excess); judged && excess > 0 {
		mean := r.Tracking.Regret / float64(r.Round+1)
		r.Tracking.Worst = max(r.Tracking.Worst, excess/max(r.Tracking.Baseline-best, mean, excess))
	}
	for k := range r.Tracking.Gauges {
		g := &r.Tracking.Gauges[k]
		g.Least, g.Most = math.Inf(1), math.Inf(-1)
		for _, s := range r.blocks {
			g.Least, g.Most = min(g.Least, s.plant.least[k]), max(g.Most, s.plant.most[k])
		}
	}
}

// tally completes the score from what the blocks have counted.
func (r *fleetRun) tally() {
	score := r.Fleet
	score.Violations, score.MinSlack, score.Disagreement = 0, math.Inf(1), 0
	kernel.Fill(score.Slack, math.Inf(1))
	for _, s := range r.blocks {
		score.Violations, score.MinSlack = score.Violations+s.plant.violations, min(score.MinSlack, s.plant.minSlack)
		for k, least := range s.plant.least {
			score.Slack[k] = min(score.Slack[k], r.truth.slack(k, least), r.truth.slack(k, s.plant.most[k]))
		}
	}
	mean := r.blocks[0].gradients[:r.size]
	clear(mean)
	for i := range score.Members {
		kernel.Axpy(mean, 1/float64(len(score.Members)), r.action(i))
	}
	for i := range score.Members {
		score.Disagreement = max(score.Disagreement, floats.Distance(mean, r.action(i), 2))
	}
}

// line names one kind of a block's random streams.
func (f *Fleet) line(cfg Config, first, kind int) transport.Line {
	const kinds = 3
	return transport.Line{Seed: cfg.Seed, Block: kinds*(first/f.blockSize()) + kind, First: first}
}
