package transport

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tatonne/tatonne/feedback"
)

const sampleSize = 200_000

// follows checks the share of a sample at or below each point.
func follows(t *testing.T, name string, sample []float64, cdf func(float64) float64, points ...float64) {
	t.Helper()
	n := float64(len(sample))
	for _, x := range points {
		got := 0.0
		for _, v := range sample {
			if v <= x {
				got++
			}
		}
		if p := cdf(x); math.Abs(got-n*p) > 4.5*math.Sqrt(n*p*(1-p)) {
			t.Errorf("%s: a share of %v is at most %v, want %v", name, got/n, x, p)
		}
	}
}

func draw(m feedback.Model, line Line, rounds int) (delays, repeats []float64) {
	transit, scratch := NewTransit(m, line), new(Scratch)
	for t := range rounds {
		first, second := transit.Draw(t, scratch)
		delays, repeats = append(delays, first...), append(repeats, second...)
	}
	return delays, repeats
}

func TestRandomDelaysFollowTheirLaws(t *testing.T) {
	for _, c := range []struct {
		delay feedback.Delay
		cdf   func(float64) float64
	}{
		{feedback.Delay{Type: "uniform", Min: 2, Max: 11}, func(d float64) float64 { return min(max(d-1, 0)/10, 1) }},
		{feedback.Delay{Type: "geometric", Mean: 4}, func(d float64) float64 { return 1 - math.Pow(0.8, d+1) }},
		{feedback.Delay{Type: "geometric"}, func(float64) float64 { return 1 }},
		{feedback.Delay{Type: "pareto", Shape: 1.5, Scale: 2}, func(d float64) float64 { return 1 - math.Pow(1+(d+1)/2, -1.5) }},
	} {
		for _, players := range []int{10, 1000} {
			delays, _ := draw(feedback.Model{Delay: c.delay}, Line{Players: players}, sampleSize/players)
			follows(t, c.delay.Type, delays, c.cdf, 0, 1, 2, 5, 10, 11, 30, 500)
		}
	}
}

func TestSynchronousDelaysAreSharedAcrossBlocks(t *testing.T) {
	m := feedback.Model{Delay: feedback.Delay{Type: "geometric", Mean: 9, Synchronous: true}}
	few, _ := draw(m, Line{Players: 1}, 600)
	many, _ := draw(m, Line{Block: 4, Players: 300}, 600)
	for k, delay := range many {
		if delay != few[k/300] {
			t.Fatalf("round %d: delays %v and %v", k/300, few[k/300], delay)
		}
	}
	if slices.Min(few) == slices.Max(few) {
		t.Error("the delay never changed")
	}
}

func TestLossAndRepeatsHaveTheirChances(t *testing.T) {
	m := feedback.Model{Delay: feedback.Delay{Type: "uniform", Max: 9}, Loss: 0.2, Duplicate: 0.1}
	delays, repeats := draw(m, Line{Players: 100}, sampleSize/100)
	follows(t, "first copies", delays, func(float64) float64 { return 0.8 }, 9)
	follows(t, "repeats", repeats, func(float64) float64 { return 0.8 * 0.1 }, 9)

	lossless, _ := draw(feedback.Model{Delay: m.Delay}, Line{Players: 100}, sampleSize/100)
	for k, delay := range delays {
		if repeats[k] < delay || delay != lossless[k] && !math.IsInf(delay, 1) {
			t.Fatalf("message %d: delay %v, %v without loss, and %v for its repeat", k, delay, lossless[k], repeats[k])
		}
	}
}

func TestNoiseFollowsItsLaw(t *testing.T) {
	const value, root3 = -5.0, 1.7320508075688772
	for noise, cdf := range map[feedback.Noise]func(float64) float64{
		{Type: "gaussian", Sigma: 2}:                   distuv.Normal{Mu: value, Sigma: 2}.CDF,
		{Type: "gaussian", Sigma: 0.4, Relative: true}: distuv.Normal{Mu: value, Sigma: 2}.CDF,
		{Type: "uniform", Sigma: 2}:                    distuv.Uniform{Min: value - 2*root3, Max: value + 2*root3}.CDF,
		{Type: "student", Sigma: 2, Freedom: 3}:        distuv.StudentsT{Mu: value, Sigma: 2 / root3, Nu: 3}.CDF,
		{Type: "student", Sigma: 2, Freedom: 1e300}:    distuv.Normal{Mu: value, Sigma: 2}.CDF,
	} {
		sample := slices.Repeat([]float64{value}, sampleSize)
		noiser, scratch := NewNoiser(noise, Line{Seed: 1}), new(Scratch)
		for message := range slices.Chunk(sample, 500) {
			noiser.Add(message, scratch)
		}
		follows(t, noise.Type, sample, cdf, -35, -12, -8, -5.5, -5, -4, 1, 15)
	}
}
