//go:build unix

// Survey looks for slow corners. It takes the processor time of each feature at three sizes,
// through Go, the command, HTTP and Python, and prints the tables of docs/performance.md.
// Run it from the root of the repository:
//
//	go run ./bench/survey [-python PATH] [games|fleets|agents|commands|questions]...
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
)

var interpreter = flag.String("python", "python3", "a Python with NumPy and pandas")

func main() {
	log.SetFlags(0)
	flag.Parse()
	defer os.RemoveAll(install())
	for _, study := range []struct {
		name  string
		print func()
	}{
		{"games", func() {
			table("%.0f", []int{13, 5003, 50_021}, gameVariants, rounds(late+plainLearner, 4e6, games...)...)
		}},
		{"fleets", func() { table("%.0f", []int{5, 101, 1009}, fleetVariants, rounds("", 6e4, fleet)...) }},
		{"agents", agents},
		{"commands", commands},
		{"questions", questions},
	} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), study.name) {
			study.print()
		}
	}
}

// A column measures each row of a table at a size, or gives NaN where that does not apply.
type column[Row any] struct {
	name    string
	measure func(row Row, size int) float64
}

func table[Row fmt.Stringer](format string, sizes []int, rows []Row, columns ...column[Row]) {
	fmt.Printf("\n| at sizes %v |", sizes)
	for _, c := range columns {
		fmt.Printf(" %s |", c.name)
	}
	fmt.Printf("\n|---|%s\n", strings.Repeat("--:|", len(columns)))
	for _, row := range rows {
		fmt.Printf("| %s |", row)
		for _, c := range columns {
			var costs []string
			for _, n := range sizes {
				if cost := c.measure(row, n); !math.IsNaN(cost) {
					costs = append(costs, fmt.Sprintf(format, cost))
				}
			}
			fmt.Printf(" %s |", strings.Join(costs, " / "))
		}
		fmt.Println()
	}
}

// rounds returns, for each subject, the nanoseconds that a round spends on a coordinate or a
// fleet's agent, with its share of setting up. Each run has about so much work, in those times rounds.
func rounds(rest string, work int, subjects ...subject) (columns []column[variant]) {
	for _, subject := range subjects {
		columns = append(columns, column[variant]{subject.name, func(v variant, n int) float64 {
			doc := must(scenario.Parse(v.name, []byte(subject.write(n)+rest), scenario.Bundle{"samples.csv": samples()}))
			s := must(must(doc.With(v.overrides...)).Build())
			s.Config.Rounds, s.Config.Threads = max(work/n, 200), 1
			start := spent(syscall.RUSAGE_SELF)
			if s.Fleet != nil {
				must(sim.RunFleet(context.Background(), s.Fleet, s.Learner, s.Config))
			} else {
				must(sim.Run(context.Background(), s.Game, s.Method, s.Config))
			}
			return 1e9 * (spent(syscall.RUSAGE_SELF) - start) / float64(s.Config.Rounds*n)
		}})
	}
	return columns
}

// spent returns the seconds of processor time of this process, or of its children that have ended.
// Other programs disturb that less than they do the clock.
func spent(who int) float64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(who, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// check panics, so that the server and the folder are still cleared away.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
