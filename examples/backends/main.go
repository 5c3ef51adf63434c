// Backends splits traffic over three backends from their latency reports, which
// come late, out of order and with noise. Midway one backend slows down, and the
// split follows.
//
//	go run ./examples/backends
package main

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/set"
)

const rounds = 4000

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) error {
	// An action is the shares of the traffic. Treating the latencies as the gradient
	// moves traffic off slow backends until all that are in use are equally fast.
	agent, err := tatonne.New(tatonne.Config{Size: 3, Set: set.Spec{Type: "simplex"}, Goal: tatonne.Minimize})
	if err != nil {
		return err
	}
	pool := newPool()
	var round int
	var shares []float64
	for range rounds {
		round, shares = agent.Act(shares)
		if round == rounds/2 {
			pool.load[0] *= 4
			fmt.Fprintln(out, "backend 0 slows down")
		}
		for _, report := range pool.serve(round, shares) {
			if _, err := agent.Observe(report.round, tatonne.Feedback{Gradient: report.latencies}); err != nil {
				return err
			}
		}
		if round == 0 || (round+1)%(rounds/4) == 0 {
			fmt.Fprintf(out, "round %4d: shares %.2f, latencies %.0f ms\n", round, shares, pool.latencies(shares))
		}
	}
	return nil
}

// A pool stands in for real backends, and for the monitoring that reports on them.
type pool struct {
	idle, load []float64 // a latency is idle + load·share, in milliseconds
	due        map[int][]report
	random     *rand.Rand
}

type report struct {
	round     int
	latencies []float64
}

func newPool() *pool {
	return &pool{
		idle: []float64{10, 20, 30}, load: []float64{50, 100, 100},
		due: map[int][]report{}, random: rand.New(rand.NewPCG(1, 2)),
	}
}

func (p *pool) latencies(shares []float64) []float64 {
	latencies := make([]float64, len(shares))
	for i, share := range shares {
		latencies[i] = p.idle[i] + p.load[i]*share
	}
	return latencies
}

// serve carries a round's traffic, and returns the reports that arrive in it. They
// take up to nine rounds, and one in twenty is lost.
func (p *pool) serve(round int, shares []float64) []report {
	measured := p.latencies(shares)
	for i := range measured {
		measured[i] += 2 * p.random.NormFloat64()
	}
	if arrival := round + p.random.IntN(10); p.random.IntN(20) > 0 {
		p.due[arrival] = append(p.due[arrival], report{round, measured})
	}
	defer delete(p.due, round)
	return p.due[round]
}
