package experiment

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

// A Run is the outcome of one cell on one seed. Sweep folders and workers hold it
// as JSON, so its numbers are all finite.
type Run struct {
	Index int    `json:"run"`
	Seed  uint64 `json:"seed"`
	// Metrics has gap, relative_gap, distance and settled (1 or 0) for a game,
	// regret (the agents' mean) for a fleet, and violations and min_slack under limits.
	// The game's outputs are metrics too.
	Metrics map[string]float64 `json:"metrics,omitempty"`
	// Equilibrium is the one that the run settled at, in a small game that may have several.
	Equilibrium []float64 `json:"equilibrium,omitempty"`
	// Curve has pairs of the rounds played and the relative gap, or the regret.
	Curve [][2]float64 `json:"curve,omitempty"`
	Error string       `json:"error,omitempty"` // why the run failed; it then has nothing else
}

// metricNames lists the metrics in the order of a table's columns.
var metricNames = []string{"gap", "relative_gap", "distance", "settled", "regret", "violations", "min_slack",
	"settled_since", "time_lost"}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (r *Run) measure(name string, value float64) {
	if r.Metrics == nil {
		r.Metrics = map[string]float64{}
	}
	if finite(value) {
		r.Metrics[name] = value
	}
}

func (r *Run) plot(rounds int, value float64) {
	if finite(value) {
		r.Curve = append(r.Curve, [2]float64{float64(rounds), value})
	}
}

// dryRun sets up a run of no rounds, and returns the size of a round.
func dryRun(s *scenario.Scenario) (size int, err error) {
	over, cancel := context.WithCancel(context.Background())
	cancel()
	switch g := s.Game.(type) {
	case nil:
		size = s.Fleet.Loss.Agents() * s.Fleet.Loss.Size() * s.Fleet.Limits.Sensors()
		_, err = sim.RunFleet(over, s.Fleet, s.Learner, s.Config)
	case *traffic.Game: // its start may take long, and any learner suits it
		size, err = 100*len(g.Network().Links()), s.Config.Check()
	default:
		size = g.Sets().Size()
		if err = param.At("game", solve.Feasible(context.Background(), g)); err == nil { // which a run that is over would skip
			_, err = sim.Run(over, g, s.Method, s.Config)
		}
	}
	if _, failed := errors.AsType[*sim.NotFiniteError](err); failed {
		return size, nil // the settings are sound, so this is a result to record
	}
	if err != nil && s.Document != nil {
		err = s.Locate(err)
	}
	return size, err
}

// prepared holds a cell that is ready to run.
type prepared struct {
	*scenario.Scenario
	judge   *solve.Judge // nil for a fleet
	ruler   *solve.Ruler // nil for a fleet, or a game that the solver cannot handle
	several bool         // the game may have several equilibria, and is small enough to tell them apart
	noRuler error        // why not
}

func prepare(ctx context.Context, cell Cell) (*prepared, error) {
	s, err := cell.Source.Build()
	if err != nil || s.Game == nil {
		return &prepared{Scenario: s}, err
	}
	t := &prepared{Scenario: s}
	if t.judge, err = solve.NewJudge(s.Game); err != nil {
		return t, err
	}
	if ruler, err := solve.NewRuler(ctx, s.Game, s.Config.Rounds-1); err == nil {
		t.ruler, t.several = ruler, !ruler.Unique() && problem.Of(s.Game).Locate == nil && s.Game.Sets().Size() <= mostTold
	} else {
		t.noRuler = err
	}
	return t, ctx.Err()
}

// play yields the runs of n seeds. Those cut short by the context are worthless.
func (t *prepared) play(ctx context.Context, p *Plan, cfg sim.Config, n int) iter.Seq2[Run, error] {
	return func(yield func(Run, error) bool) {
		var run Run
		if p.Curves {
			cfg.Observers = append(slices.Clip(cfg.Observers), curveRecorder{t, &run})
		}
		finish := func(headline string, err error) bool {
			done := run
			if value, ok := done.Metrics[headline]; ok && p.Curves {
				done.plot(cfg.Rounds, value)
			}
			run = Run{}
			return yield(done, err)
		}
		if t.Game == nil {
			for ; n > 0 && finish("regret", t.playFleet(ctx, cfg, &run)); n-- {
				cfg.Seed++
			}
			return
		}
		for end, err := range sim.RunSeeds(ctx, t.Game, t.Method, cfg, n) {
			if err == nil && !end.Partial {
				err = t.evaluate(ctx, end, cmp.Or(p.Tolerance, t.Tolerance), &run)
			}
			if !finish("relative_gap", err) {
				return
			}
		}
	}
}

func (t *prepared) playFleet(ctx context.Context, cfg sim.Config, run *Run) error {
	end, err := sim.RunFleet(ctx, t.Fleet, t.Learner, cfg)
	if err != nil {
		return err
	}
	run.measure("regret", stat.Mean(end.Regret, nil))
	run.measure("violations", float64(end.Violations))
	run.measure("min_slack", end.MinSlack)
	return nil
}

func (t *prepared) evaluate(ctx context.Context, end *sim.Result, tolerance float64, run *Run) error {
	at := solve.Point{Actions: end.Actions, Prices: end.Prices, Round: end.Rounds - 1}
	c, err := t.judge.Certify(ctx, end.Play(t.Config))
	if err != nil {
		return err
	}
	run.measure("gap", c.Gap)
	run.measure("relative_gap", c.Relative)
	if t.several {
		if nearest := t.ruler.Nearest(at); nearest != nil {
			if run.measure("distance", solve.Distance(at.Actions, nearest)); c.Settled(tolerance) {
				run.Equilibrium = rounded(nearest)
			}
		}
	} else if t.ruler != nil {
		run.measure("distance", t.ruler.Distance(at))
	}
	run.measure("settled", 0)
	if c.Settled(tolerance) {
		run.measure("settled", 1)
	}
	if end.Days != nil {
		run.measureDays(end.Days, tolerance)
	} else {
		run.measureOutputs(game.Outputs(t.Game, at.Actions, at.Round))
	}
	if end.Safety != nil {
		run.measure("violations", float64(end.Safety.Violations))
		run.measure("min_slack", end.Safety.MinSlack)
	}
	return nil
}

// measureDays adds what is particular to traffic.
func (r *Run) measureDays(d *sim.Days, tolerance float64) {
	r.measure("settled", 0)
	if since, settled := d.SettledSince(tolerance); settled {
		r.measure("settled", 1)
		r.measure("settled_since", float64(since))
	}
	r.measure("relative_gap", d.Worst())
	r.measure("time_lost", d.TimeLost)
	r.measureOutputs(d.Assignment.Outputs())
}

// A curveRecorder draws a run's curve, through six rounds in each power of ten.
type curveRecorder struct {
	*prepared
	run *Run
}

func (curveRecorder) Next(t int) int {
	for decade := 1; ; decade *= 10 {
		for _, tenths := range [...]int{10, 15, 20, 30, 50, 70} {
			if round := decade * tenths / 10; round >= t {
				return round
			}
		}
	}
}

func (t curveRecorder) Observe(f *sim.Frame) error {
	if f.Fleet != nil {
		// The score already counts this round, which is one more than were played before it.
		excess := float64(len(f.Fleet.Excess)) * stat.Mean(f.Fleet.Excess, nil)
		t.run.plot(f.Round, stat.Mean(f.Fleet.Regret, nil)-excess)
	} else if c, err := t.judge.Certify(context.Background(), f.Play(t.Config)); err == nil {
		t.run.plot(f.Round, c.Relative) // play may pass through points where the gap is undefined
	}
	return nil
}
