// Ablation shows what each part of the default learner earns, by playing random games
// without it. It prints a table of docs/learners.md, in which no figure depends on the
// machine:
//
//	go run ./bench/ablation [-games N] [-seed N]
package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/tatonne/tatonne/internal/agent/anchored"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

// floor is the distance below which all results count as equal.
const floor = 1e-9

var variants = []struct {
	name   string
	change func(*anchored.Rule)
}{
	{"the whole rule", func(*anchored.Rule) {}},
	{"no anchors", func(r *anchored.Rule) { r.Anchor = 0 }},
	{"no travel", func(r *anchored.Rule) { r.Travel = 0 }},
	{"no balance", func(r *anchored.Rule) { r.Balance = 0 }},
	{"no horizon rule", func(r *anchored.Rule) { r.Stretch = 0 }},
	{"no alarm", func(r *anchored.Rule) { r.Alarm = math.MaxFloat64 }},
	{"no peak", func(r *anchored.Rule) { r.Fade = math.MaxFloat64 }},
	{"no trust region", func(r *anchored.Rule) { r.Shrink = 0 }},
	{"no search", func(r *anchored.Rule) { r.Search = 0 }},
}

func main() {
	games := flag.Int("games", 40, "the `games` of each family")
	seed := flag.Uint64("seed", 1, "picks the games")
	flag.Parse()
	fmt.Print("| |")
	for _, f := range families {
		fmt.Printf(" %s |", f.name)
	}
	fmt.Printf("\n|---|%s\n", strings.Repeat("--:|", len(families)))
	for _, v := range variants {
		rule := anchored.Default
		v.change(&rule)
		fmt.Printf("| %s |", v.name)
		for _, f := range families {
			fmt.Printf(" %.1e |", mean(f.draw, method(rule), *games, *seed))
		}
		fmt.Println()
	}
}

// mean returns the geometric mean of the distances at which play ends.
func mean(draw func(dice) trial, m learn.Method, games int, seed uint64) float64 {
	logs := 0.0
	for k := range games {
		t := draw(dice{rand.New(rand.NewPCG(uint64(k), 1000+seed))})
		logs += math.Log(max(t.distance(m), floor))
	}
	return math.Exp(logs / float64(games))
}

func (t trial) distance(m learn.Method) float64 {
	end := must(sim.Run(context.Background(), t.game, m, t.config))
	if t.equilibrium == nil {
		return must(solve.Certify(t.game, solve.Point{Actions: end.Actions})).Relative
	}
	return solve.Distance(end.Actions, t.equilibrium)
}

// A method is [learn.Adaptive] with other constants.
type method anchored.Rule

func (method) Tolerant() {}

func (m method) New(sets set.Family, start []float64) (learn.Learner, error) {
	rule := anchored.Rule(m)
	return learner{rule.New(sets, start)}, nil
}

type learner struct{ *anchored.Learner }

func (l learner) Learn(t int, in *learn.Arrivals) { l.Learner.Learn(t, in.Sum, in.Count, in.Age) }
