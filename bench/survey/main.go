// Survey looks for slow corners. It times every kind of game and fleet, with each
// learner and feedback model, at three odd sizes on one thread, and prints the
// nanoseconds that a round spends on a coordinate, or on a fleet's agent. The
// subject "commands" times whole processes instead, in seconds.
//
//	go run ./bench/survey [SUBJECT...]
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
)

func main() {
	log.SetFlags(0)
	wanted := func(name string) bool { return len(os.Args) == 1 || slices.Contains(os.Args, name) }
	if chosen := slices.DeleteFunc(slices.Clone(games), func(s subject) bool { return !wanted(s.name) }); len(chosen) > 0 {
		table(chosen, late+plainLearner, gameVariants, []int{13, 5003, 50_021}, 4e6)
	}
	if wanted(fleet.name) {
		table([]subject{fleet}, "", fleetVariants, []int{5, 101, 1009}, 6e4)
	}
	if wanted("commands") {
		commands()
	}
}

// table gives each run about so much work, in coordinates or agents times rounds.
func table(subjects []subject, rest string, variants []variant, sizes []int, work float64) {
	fmt.Printf("\n| at sizes %v |", sizes)
	for _, s := range subjects {
		fmt.Printf(" %s |", s.name)
	}
	fmt.Printf("\n|---|%s\n", strings.Repeat("--:|", len(subjects)))
	for _, v := range variants {
		fmt.Printf("| %s |", v.name)
		for _, s := range subjects {
			var costs []string
			for _, n := range sizes {
				cost, err := measure(s.write(n)+rest, v, max(int(work)/n, 200))
				if err != nil {
					log.Fatalf("\n%s, %s, size %d: %v", s.name, v.name, n, err)
				}
				costs = append(costs, fmt.Sprintf("%.0f", cost/float64(n)))
			}
			fmt.Printf(" %s |", strings.Join(costs, " / "))
		}
		fmt.Println()
	}
}

// measure returns the nanoseconds of a round, with its share of setting up.
func measure(text string, v variant, rounds int) (float64, error) {
	doc, err := scenario.Parse(v.name, []byte(text), scenario.Bundle{"samples.csv": samples()})
	if err == nil {
		doc, err = doc.With(v.overrides...)
	}
	if err != nil {
		return 0, err
	}
	s, err := doc.Build()
	if err != nil {
		return 0, err
	}
	s.Config.Rounds, s.Config.Threads = rounds, 1
	start := time.Now()
	if s.Fleet != nil {
		_, err = sim.RunFleet(context.Background(), s.Fleet, s.Learner, s.Config)
	} else {
		_, err = sim.Run(context.Background(), s.Game, s.Method, s.Config)
	}
	return math.Round(float64(time.Since(start)) / float64(rounds)), err
}
