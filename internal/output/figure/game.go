package figure

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

// A Recorder watches a run, and draws it when it has ended.
type Recorder interface {
	sim.Observer
	Figures(end *report.Result) []Figure
}

// mostSearched is the size past which Newton's method, started far from
// equilibrium, takes longer than a whole run.
const mostSearched = 2000

// Record returns the recorder for a run of the scenario.
func Record(ctx context.Context, s *scenario.Scenario) Recorder {
	if s.Fleet != nil {
		return newFleetRecorder(s)
	}
	if g, ok := s.Game.(*traffic.Game); ok {
		return newDaysRecorder(ctx, s, g)
	}
	if limited, ok := s.Game.(*sim.Limited); ok && limited.Gauged() {
		return &plantRecorder{newTracking(s.Config.Rounds), newActions(s.Game)}
	}
	p := problem.Of(s.Game)
	located, certified := p.Locate != nil, p.Gap != nil
	rounds, size := s.Config.Rounds, s.Game.Sets().Size()
	r := &gameRecorder{Scenario: s, plainGap: !located && !certified && size > mostSearched}
	r.gapRounds = measurementRounds(rounds, size, located || certified || r.plainGap)
	// A game that the solver cannot handle still has its other figures.
	r.judge, _ = solve.NewJudge(s.Game) // a game that has none cannot be played either
	if !hardToSolve(p) {
		r.ruler, _ = solve.NewRuler(ctx, s.Game, rounds-1)
	}
	if direct := located || r.ruler.Unique(); direct || size <= mostSearched {
		r.distanceRounds = measurementRounds(rounds, size, direct)
	}
	r.actions, r.actionRounds = newActions(s.Game), newSchedule(rounds, 900).opening(orbitRounds)
	r.weights = weights(ctx, s.Game, r.ruler)
	return r
}

// hardToSolve reports a finite game whose mixed equilibrium takes far longer to find than a run.
func hardToSolve(p *problem.Problem) bool {
	const mostStrategies = 128
	if p.Finite == nil || p.Sets().Size() <= mostStrategies {
		return false
	}
	rest, kept := p.Finite.Undominated()
	return len(kept) > mostStrategies && rest.PureEquilibrium() == nil
}

// weights returns the λ of the stability test, or nil.
func weights(ctx context.Context, g game.Game, ruler *solve.Ruler) []float64 {
	const mostStrategies = 64 // past which the test takes far longer than a run
	if _, finite := g.(*game.Finite); ruler == nil || finite && g.Sets().Size() > mostStrategies {
		return nil
	}
	verdict, err := ruler.Stability(ctx)
	if err != nil {
		return nil
	}
	return verdict.Weights
}

type gameRecorder struct {
	*scenario.Scenario
	actionRounds, gapRounds, distanceRounds schedule

	judge   *solve.Judge
	ruler   *solve.Ruler
	weights []float64 // λ, or nil if the game has none
	blocks  []set.Block

	actions            *actions
	outputs            outputs
	gap, relativeGap   chart.Series
	distance, coupling chart.Series
	plainGap           bool // the relative gap is measured only at the end
	scored             bool // the coupling is that of the learners' scores
}

func (r *gameRecorder) Next(t int) int {
	return min(r.actionRounds.next(t), r.gapRounds.next(t), r.distanceRounds.next(t))
}

func (r *gameRecorder) ReadsPrices(t int) bool { return r.gapRounds.has(t) || r.distanceRounds.has(t) }

func (r *gameRecorder) Observe(f *sim.Frame) error {
	if r.blocks == nil {
		r.blocks = slices.Clone(f.Blocks)
	}
	r.actions.add(f.Round, f.Actions)
	at := solve.Point{Actions: f.Actions, Prices: f.Prices, Round: f.Round}
	if r.gapRounds.has(f.Round) {
		r.outputs.add(float64(f.Round), game.Outputs(r.Game, f.Actions, f.Round))
		r.measureGaps(at)
	}
	if !r.distanceRounds.has(f.Round) {
		return nil
	}
	if nearest := r.measureDistance(f.Round, at); nearest != nil {
		r.coupling.Add(float64(f.Round), r.couple(f, nearest))
	}
	return nil
}

func (r *gameRecorder) measureGaps(at solve.Point) {
	if r.plainGap {
		r.gap.Add(float64(at.Round), solve.Gap(r.Game, at))
	} else if c, err := r.judge.Certify(context.Background(), solve.Play{End: at, Noise: r.Config.Noise()}); err == nil { // play may pass through points where the gap is undefined
		r.addGaps(at.Round, c.Gap, c.Relative)
	}
}

func (r *gameRecorder) addGaps(played int, gap, relative float64) {
	r.gap.Add(float64(played), max(gap, 0))
	r.relativeGap.Add(float64(played), max(relative, 0))
}

// measureDistance returns the nearest equilibrium, if one is known.
func (r *gameRecorder) measureDistance(played int, at solve.Point) (nearest []float64) {
	if r.ruler == nil {
		return nil
	}
	if nearest = r.ruler.Nearest(at); nearest != nil {
		r.distance.Add(float64(played), solve.Distance(at.Actions, nearest))
	}
	return nearest
}

// couple returns the weighted Fenchel coupling with an equilibrium. Learners that
// keep no scores get its Euclidean form, half the squared distance.
func (r *gameRecorder) couple(f *sim.Frame, equilibrium []float64) float64 {
	sum := 0.0
	for b, block := range f.Blocks {
		shape, x, p := block.Sets.Layout(), f.Actions[block.Lo:block.Hi], equilibrium[block.Lo:block.Hi]
		each := make([]float64, shape.Players())
		if learner, ok := f.Learners[b].(learn.Scored); ok {
			learner.Coupling(each, p)
			r.scored = true
		} else {
			for i := range each {
				d := floats.Distance(shape.Of(x, i), shape.Of(p, i), 2)
				each[i] = d * d / 2
			}
		}
		if r.weights != nil {
			floats.Mul(each, r.weights[block.Player:][:len(each)])
		}
		sum += floats.Sum(each)
	}
	return max(sum, 0)
}

func (r *gameRecorder) Figures(end *report.Result) []Figure {
	rounds := r.Config.Rounds
	r.addGaps(rounds, end.Gap, end.RelativeGap)
	var nearest []float64
	if r.distanceRounds != nil {
		nearest = r.measureDistance(rounds, end.Point)
	}
	r.actions.add(rounds, end.Point.Actions)
	distance := r.distanceFigure("From the actions played to the nearest equilibrium that the solver finds, over its size.")
	r.outputs.add(float64(rounds), end.Outputs)
	figures := []Figure{r.gapFigure(), distance, r.couplingFigure(), r.actions.figure(nearest), r.actions.orbit(nearest), delays(r.Config, r.blocks)}
	return drawable(append(figures, r.outputs.overTime()...)...)
}

func (r *gameRecorder) gapFigure() Figure {
	caption := "Both are 0 at an equilibrium. The gap is in units of payoff; the verdict rests on the relative gap."
	if r.Config.Feedback.Kind == feedback.Payoff {
		caption += " They count the players' probes, except at the last point."
	}
	r.relativeGap.Name, r.gap.Name, r.gap.Color = "relative gap", "gap", chart.Orange
	tolerance := chart.Series{
		Name: "tolerance", Mark: chart.Dashed, Color: chart.Gray,
		X: []float64{0, float64(r.Config.Rounds)}, Y: []float64{r.Tolerance, r.Tolerance},
	}
	return overTime("gap", "Gap", caption, logarithmic("gap"), r.gap, r.relativeGap, tolerance)
}

func (r *gameRecorder) distanceFigure(caption string) Figure {
	if problem.Of(r.Game).Varies {
		caption += " The game changes, and this is the equilibrium of its last round."
	}
	return overTime("distance", "Distance to equilibrium", caption, logarithmic("relative distance"), r.distance)
}

func (r *gameRecorder) couplingFigure() Figure {
	caption := "The energy that the proofs of convergence drive to 0: the coupling of the scores with that equilibrium"
	if !r.scored {
		caption = "This learner keeps no scores, so this is the Euclidean form: half the squared distance to that equilibrium"
	}
	if r.weights != nil {
		caption += ", with the weights λ of the stability test."
	} else {
		caption += ". No weights λ are known to pass the stability test, so all are 1."
	}
	return overTime("coupling", "λ-Fenchel coupling", caption, logarithmic("λ-Fenchel coupling"), r.coupling)
}
