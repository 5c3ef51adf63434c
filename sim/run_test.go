package sim_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func market(firms int) game.Game {
	return must(game.NewCournot(game.CournotSpec{
		Players: firms, Intercept: 100, Slope: 10 / float64(firms), Cost: param.Range(10, 20), Capacity: param.All(20),
	}))
}

func play(t *testing.T, g game.Game, m learn.Method, cfg sim.Config) []float64 {
	t.Helper()
	result, err := sim.Run(t.Context(), g, m, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return result.Actions
}

var rough = feedback.Model{
	Delay: feedback.Delay{Type: "pareto", Shape: 1, Scale: 3}, Noise: feedback.Noise{Type: "student", Sigma: 0.1, Freedom: 4},
	Loss: 0.1, Duplicate: 0.1,
}

func TestThreadsChangeNoBit(t *testing.T) {
	var drivers []game.CongestionPlayer
	for i := range 1500 {
		drivers = append(drivers, game.CongestionPlayer{Load: 1e-3, Routes: [][]string{{"a"}, {"b", "c"}, {"a", "c"}}[:1+i%3]})
	}
	for _, g := range []game.Game{
		market(5003),
		must(game.NewKelly(game.KellySpec{
			Players: 301, Resources: 13, Gain: param.Range(1, 2), Budget: param.All(1), Supply: param.All(30), Barrier: param.All(1),
		})),
		must(game.NewCongestion(game.CongestionSpec{Resources: map[string][]float64{"a": {1, 1}, "b": {0, 2}, "c": {0, 0, 1}}, Players: drivers})),
	} {
		cfg := sim.Config{Feedback: rough, Rounds: 60, Seed: 3, Threads: 1}
		alone := play(t, g, dmd(learn.Entropic), cfg)
		cfg.Threads = 4
		if !slices.Equal(alone, play(t, g, dmd(learn.Entropic), cfg)) {
			t.Errorf("%T: threads changed the result", g)
		}
		cfg.Seed++
		if slices.Equal(alone, play(t, g, dmd(learn.Entropic), cfg)) {
			t.Errorf("%T: the seed changed nothing", g)
		}
	}
}

func TestRoundsAllocateNothing(t *testing.T) {
	g, model := market(300), feedback.Model{Delay: asynchronous, Noise: noises[2], Loss: 0.1, Duplicate: 0.1}
	allocations := func(rounds int) float64 {
		return testing.AllocsPerRun(1, func() { play(t, g, dmd(learn.Euclidean), sim.Config{Feedback: model, Rounds: rounds}) })
	}
	// The peak of messages in flight still creeps up, by a chunk or two.
	if short, long := allocations(500), allocations(5000); long > short+12 {
		t.Errorf("%v allocations in 500 rounds, but %v in 5000", short, long)
	}
}

// ramp is a game of three players whose gradients are 1, until one turns to NaN.
type ramp struct{ spoiled int }

func (ramp) Sets() set.Product {
	return set.Product{set.Repeat(set.Box{Lower: []float64{0, 0}, Upper: []float64{1e9, 1e9}}, 3)}
}

func (g ramp) Gradient(v, _ []float64, t int) {
	for k := range v {
		v[k] = 1
	}
	if t == g.spoiled {
		v[3] = math.NaN()
	}
}

var unit = learn.OMD{Step: learn.Step{Scale: 1}}

func TestNonFiniteGradientNamesPlayerAndRound(t *testing.T) {
	_, err := sim.Run(t.Context(), ramp{7}, unit, sim.Config{Rounds: 10})
	if e, ok := errors.AsType[*sim.NotFiniteError](err); !ok || e.Player != 1 || e.Round != 7 {
		t.Errorf("got %v, want player 1 in round 7", err)
	}
}

// void is a ramp that is undefined from some round on.
type void struct{ ramp }

func (g void) Gradient(v, x []float64, t int) { g.ramp.Gradient(v, x, min(t, g.spoiled)) }

func TestALearnerThatCannotBackAwayNamesTheFirstBadRound(t *testing.T) {
	_, err := sim.Run(t.Context(), void{ramp{7}}, learn.Adaptive{}, sim.Config{Rounds: 100})
	if e, ok := errors.AsType[*sim.NotFiniteError](err); !ok || e.Player != 1 || e.Round != 7 {
		t.Errorf("got %v, want player 1 in round 7", err)
	}
}

func TestThePapersMethodsCountARepeatTwice(t *testing.T) {
	if x := play(t, ramp{-1}, unit, sim.Config{Rounds: 10, Feedback: feedback.Model{Duplicate: 1}}); x[0] != 20 {
		t.Errorf("moved by %v in 10 rounds, want 20", x[0])
	}
}

// watcher sees every fifth round.
type watcher func(*sim.Frame) error

func (watcher) Next(t int) int               { return (t + 4) / 5 * 5 }
func (w watcher) Observe(f *sim.Frame) error { return w(f) }

func TestObserversSeeTheActionsPlayed(t *testing.T) {
	var seen []float64
	note := watcher(func(f *sim.Frame) error {
		seen = append(seen, f.Actions[0])
		return nil
	})
	play(t, ramp{-1}, unit, sim.Config{Rounds: 15, Observers: []sim.Observer{note}})
	if want := []float64{0, 5, 10}; !slices.Equal(seen, want) {
		t.Errorf("saw %v, want %v", seen, want)
	}
}

func TestCancellingGivesAPartialResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stop := watcher(func(*sim.Frame) error {
		cancel()
		return nil
	})
	result := must(sim.Run(ctx, ramp{-1}, unit, sim.Config{Rounds: 1e9, Observers: []sim.Observer{stop}}))
	if !result.Partial || result.Actions[0] != float64(result.Rounds) {
		t.Errorf("got %+v, want a partial result that matches its rounds", result)
	}
}

func TestBadSettingsNameTheirKey(t *testing.T) {
	for key, cfg := range map[string]sim.Config{
		"rounds":                 {},
		"feedback.loss":          {Rounds: 1, Feedback: feedback.Model{Loss: 2}},
		"feedback.delay.type":    {Rounds: 1, Feedback: feedback.Model{Delay: feedback.Delay{Max: 3}}},
		"feedback.delay.value":   {Rounds: 1, Feedback: feedback.Model{Delay: feedback.Delay{Type: "fixed", Value: 1.5}}},
		"feedback.noise.freedom": {Rounds: 1, Feedback: feedback.Model{Noise: feedback.Noise{Type: "student", Sigma: 1, Freedom: 2}}},
	} {
		_, err := sim.Run(t.Context(), ramp{}, unit, cfg)
		if e, ok := errors.AsType[*param.Error](err); !ok || e.Key != key {
			t.Errorf("got %v, want an error for %s", err, key)
		}
	}
}

func TestSeedsBatchedEqualSeedsAlone(t *testing.T) {
	games := []game.Game{market(10), market(1), market(100), commons{3}, ramp{20}}
	for _, s := range solvedGames() {
		games = append(games, s.game)
	}
	for _, g := range games {
		for _, m := range []learn.Method{omd(learn.Entropic), learn.DMD{}, learn.Adaptive{}} {
			for _, model := range []feedback.Model{
				rough, {Delay: synchronous, Noise: noises[1]},
				{Delay: feedback.Delay{Type: "replay", Values: [][]float64{{1, 40}, {0}, {3, 2, 1}, {5}}}, Noise: noises[0]},
			} {
				cfg := sim.Config{Feedback: model, Rounds: 300, Seed: 5}
				for got, err := range sim.RunSeeds(t.Context(), g, m, cfg, 7) {
					want, wantErr := sim.Run(t.Context(), g, m, cfg)
					if !reflect.DeepEqual(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
						t.Fatalf("%T, %T, %s delays, seed %d: got %v, %v; want %v, %v", g, m, model.Delay.Type, cfg.Seed, got, err, want, wantErr)
					}
					cfg.Seed++
				}
				if cfg.Seed != 12 {
					t.Fatalf("%d results, want 7", cfg.Seed-5)
				}
			}
		}
	}
}
