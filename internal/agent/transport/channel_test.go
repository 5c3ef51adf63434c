package transport

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/system/testenv"
	"github.com/tatonne/tatonne/set"
)

// literal sums up a run's arrivals in the plainest way: a table with a row for
// each round, of sums, then counts, then ages.
func literal(m feedback.Model, shape set.Layout, rounds int, value func(t, k int) float64) [][]float64 {
	n, players := shape.Size(), shape.Players()
	table := make([][]float64, rounds)
	for t := range table {
		table[t] = make([]float64, n+2*players)
	}
	transit, scratch := NewTransit(m, Line{Players: players}), new(Scratch)
	for t := range rounds {
		first, second := transit.Draw(t, scratch)
		for k, delay := range slices.Concat(first, second) {
			if i := k % players; delay < float64(rounds-t) {
				row := table[t+int(delay)]
				for c := shape.Offset(i); c < shape.Offset(i+1); c++ {
					row[c] += value(t, c)
				}
				row[n+i]++
				row[n+players+i] += delay
			}
		}
	}
	return table
}

func TestChannelDeliversEveryMessageInItsRound(t *testing.T) {
	delays := []feedback.Delay{
		{}, {Type: "fixed", Value: 255}, {Type: "fixed", Value: 256}, {Type: "fixed", Value: 1e300},
		{Type: "uniform", Min: 2, Max: 9}, {Type: "uniform", Max: 700, Synchronous: true}, {Type: "geometric", Mean: 200},
		{Type: "pareto", Shape: 0.3, Scale: 2}, {Type: "growing", Scale: 0.2, Power: 1, Log: true},
		{Type: "replay", Values: [][]float64{{0, 300}, {5}}},
	}
	value := func(t, k int) float64 { return float64(t*100 + k) }
	testenv.Property(t, func(t *rapid.T) {
		chance := rapid.SampledFrom([]float64{0, 0.3})
		m := feedback.Model{Delay: rapid.SampledFrom(delays).Draw(t, "delay"), Loss: chance.Draw(t, "loss"), Duplicate: chance.Draw(t, "duplicate")}
		widest := rapid.SampledFrom([]int{1, 3, 20}).Draw(t, "widest")
		most := rapid.SampledFrom([]int{3, 140}).Draw(t, "players")
		shape := set.Ragged(rapid.SliceOfN(rapid.IntRange(1, widest), most-2, most).Draw(t, "sizes"))
		rounds, n, players := rapid.SampledFrom([]int{1, 40, 900}).Draw(t, "rounds"), shape.Size(), shape.Players()

		summed, single, scratch := NewFunnel(m, Line{}, shape, rounds, true), NewChannel(m, Line{}, shape, rounds), new(Scratch)
		for round, want := range literal(m, shape, rounds, value) {
			v, pieced := make([]float64, n), make([]float64, len(want))
			for k := range v {
				v[k] = value(round, k)
			}
			tally := summed.Pass(round, v, scratch)
			got := slices.Concat(tally.Sum, tally.Count, tally.Age)
			single.Send(round, v, scratch)
			single.Deliver(round, func(player, sent int, values []float64) {
				for k, x := range values {
					pieced[shape.Offset(player)+k] += x
				}
				pieced[n+player]++
				pieced[n+players+player] += float64(round - sent)
			})
			if !slices.Equal(got, want) || !slices.Equal(pieced, want) {
				t.Fatalf("round %d: collected %v and delivered %v, want %v", round, got, pieced, want)
			}
		}
	})
}

func TestMessagesWaitOutLapsOfTheFarWheel(t *testing.T) {
	const late = nearSlots*farSlots + 300
	c := NewChannel(feedback.Model{Delay: feedback.Delay{Type: "fixed", Value: late}}, Line{}, set.Even(1, 1), late+3)
	var arrivals []int
	scratch := new(Scratch)
	for round := range late + 3 {
		c.Send(round, []float64{1}, scratch)
		c.Deliver(round, func(_, sent int, _ []float64) { arrivals = append(arrivals, round, sent) })
	}
	if want := []int{late, 0, late + 1, 1, late + 2, 2}; !slices.Equal(arrivals, want) {
		t.Errorf("got (round, sent) %v, want %v", arrivals, want)
	}
}

func TestMemoryFollowsTheMessagesInFlight(t *testing.T) {
	// One message in a thousand takes long, or never comes: under 20 are in flight.
	row := make([]float64, 1000)
	row[3], row[500] = 15_000, 1e15
	const rounds = 100_000
	m, v, scratch := feedback.Model{Delay: feedback.Delay{Type: "replay", Values: [][]float64{row}}}, []float64{1}, new(Scratch)
	allocations := testing.AllocsPerRun(1, func() {
		c := NewChannel(m, Line{}, set.Even(1, 1), rounds)
		for round := range rounds {
			c.Send(round, v, scratch)
			c.Deliver(round, func(int, int, []float64) {})
		}
	})
	if allocations > 60 {
		t.Errorf("%v allocations", allocations)
	}
}
