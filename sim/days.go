package sim

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/internal/numeric/team"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// Days says how the traffic of a run got to where it ended.
type Days struct {
	// TimeLost is the time that all vehicles took in all rounds, less what they would have
	// taken at each round's equilibrium. It is NaN if the run was cut short.
	TimeLost float64
	// The network and the flows after the last update, and how many routes carry those.
	Network    *traffic.Network
	Assignment *traffic.Assignment
	Routes     int

	peaks []peak // each relative gap that no later one reaches, in order
}

type peak struct {
	round int
	gap   float64
}

func (d *Days) note(round int, gap float64) {
	for len(d.peaks) > 0 && !(d.peaks[len(d.peaks)-1].gap > gap) {
		d.peaks = d.peaks[:len(d.peaks)-1]
	}
	d.peaks = append(d.peaks, peak{round, gap})
}

// judgedFrom returns the round at which the last stretch of play begins.
func (d *Days) judgedFrom() int {
	rounds := d.peaks[len(d.peaks)-1].round
	return rounds - stretchLength(rounds)
}

// Worst returns the largest relative gap in the last stretch of play, which is about a tenth of it.
func (d *Days) Worst() float64 {
	k, _ := slices.BinarySearchFunc(d.peaks, d.judgedFrom(), func(p peak, round int) int { return cmp.Compare(p.round, round) })
	return d.peaks[k].gap
}

// SettledSince returns the first round from which the relative gap stays within the
// tolerance, and whether it does so throughout the last stretch.
func (d *Days) SettledSince(tolerance float64) (round int, settled bool) {
	for _, p := range d.peaks {
		if !(p.gap <= tolerance) {
			round = p.round + 1
		}
	}
	return round, round <= d.judgedFrom()
}

// A days is the state of a road network in play. Each class is a family of the game, and
// its message in each round is a report of every link's cost.
type days struct {
	Frame
	Days
	game     *traffic.Game
	team     *team.Team
	funnels  []*transport.Funnel
	report   []float64
	scratch  transport.Scratch
	timeUsed float64
}

func runDays(ctx context.Context, g *traffic.Game, m learn.Method, cfg Config) (*Result, error) {
	d := &days{game: g, team: team.New(cfg.Threads, math.MaxInt), Frame: Frame{Actions: make([]float64, g.Sets().Size()), Blocks: g.Sets().Blocks(1)}}
	defer d.team.Close()
	result := &Result{Actions: d.Actions, Method: m, Cohorts: cfg.Cohorts}
	err := d.begin(ctx, result, cfg)
	if err == nil {
		err = d.play(ctx, cfg)
	}
	if result.Rounds = d.Round; d.peaks != nil {
		d.Network, d.Assignment = d.Roads.Measured()
		d.TimeLost = math.NaN()
	}
	if err == nil {
		d.TimeLost, err = d.timeLost(ctx)
	}
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	if result.Partial = err != nil; d.peaks != nil {
		result.Days = new(d.Days) // without the rest of the run's memory
	}
	return result, nil
}

// begin also fills in the defaults of the result's methods.
func (d *days) begin(ctx context.Context, result *Result, cfg Config) (err error) {
	if result.Method, cfg.Cohorts, err = scaleForRoads(ctx, d.game.Network(), result.Method, cfg, d.team); err != nil {
		return err
	}
	result.Cohorts = cfg.Cohorts
	drivers, inFlight := make([]traffic.Drivers, len(d.game.Sets())), 0.0
	for class := range drivers {
		model, method := cfg.For(class).Feedback, cfg.methodFor(class, result.Method)
		drivers[class] = traffic.Drivers{
			NewLearner: func() traffic.Learner { return &routeLearner{method: method} }, Noise: model.Noise.Sigma, Relative: model.Noise.Relative,
			Interior: entropic(method),
		}
		inFlight += transport.Memory(model, 1, len(d.game.Network().Links()), cfg.Rounds)
	}
	if err := memory.Check("the run, with its reports in flight,", inFlight); err != nil {
		return param.At("feedback", err)
	}
	if d.Roads, err = d.game.Begin(ctx, drivers, d.team); err != nil {
		return err
	}
	d.report = make([]float64, d.Roads.ReportSize())
	for class := range drivers {
		model := cfg.For(class).Feedback
		if _, unstamped := cfg.methodFor(class, result.Method).(learn.Unstamped); !unstamped {
			model.Duplicate = 0 // a repeat never comes first, so its learner would drop it
		}
		line := transport.Line{Seed: cfg.Seed, Block: class, First: class}
		d.funnels = append(d.funnels, transport.NewFunnel(model, line, set.Even(1, len(d.report)), cfg.Rounds, true))
	}
	return nil
}

// play leaves in the frame the last flows that it measured.
func (d *days) play(ctx context.Context, cfg Config) error {
	observers := newObservers(cfg.Observers)
	for round := 0; ; round++ {
		gap, time, err := d.Roads.Measure(ctx)
		if err != nil {
			return err
		}
		d.Round, d.Routes = round, d.Roads.RouteCount()
		d.Roads.Profile(d.Actions)
		if d.note(round, gap); round == cfg.Rounds {
			return nil
		}
		if d.timeUsed += time; round >= observers.next {
			if err := observers.show(&d.Frame); err != nil {
				return err
			}
		}
		for class, funnel := range d.funnels {
			d.Roads.Report(class, d.report)
			heard := funnel.Pass(round, d.report, &d.scratch)
			d.Roads.Hear(class, traffic.News{Sum: heard.Sum, Count: heard.Count[0], Age: heard.Age[0]})
		}
		if err := d.Roads.Advance(ctx, round+1 == cfg.Rounds); err != nil {
			return err
		}
	}
}

// timeLost solves each network that was played. No driver hears of that.
func (d *days) timeLost(ctx context.Context) (float64, error) {
	lost, n := d.timeUsed, d.game.Network()
	for round := 0; round < d.Round; {
		a, err := n.At(round).Solve(ctx, 1e-10, d.team)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return math.NaN(), err
		}
		next, ok := n.NextChange(round)
		if !ok || next > d.Round {
			next = d.Round
		}
		lost, round = lost-float64(next-round)*a.TotalTime, next
	}
	return lost, nil
}
