package transport

import (
	"math"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// invert turns uniform numbers into random delays, in place.
func invert(d *feedback.Delay, u []float64) {
	switch d.Type {
	case "uniform":
		kernel.Affine(u, d.Max-d.Min+1, u, d.Min)
	case "geometric":
		kernel.Log(u, u)
		kernel.Affine(u, -1/math.Log1p(1/d.Mean), u, 0)
	case "pareto":
		kernel.Log(u, u)
		kernel.Affine(u, -1/d.Shape, u, 0)
		kernel.Exp(u, u)
		kernel.Affine(u, d.Scale, u, -d.Scale)
	}
	kernel.Floor(u, u)
}

// fixedDelays writes round t's delays, which are not random, for the players from first on.
func fixedDelays(d *feedback.Delay, delays []float64, first, t int) {
	switch d.Type {
	case "replay":
		for i := range delays {
			row := d.Values[(first+i)%len(d.Values)]
			delays[i] = row[t%len(row)]
		}
	case "growing":
		delay := d.Scale * min(math.Pow(float64(t), d.Power), math.MaxFloat64)
		if d.Log {
			delay *= math.Log(float64(t + 1))
		}
		kernel.Fill(delays, math.Floor(delay))
	default:
		kernel.Fill(delays, d.Value)
	}
}

// SampleDelays returns a fixed sample of the delays that a run of so many rounds meets,
// leaving out messages due after its end, and the share of messages that it kept.
func SampleDelays(d feedback.Delay, rounds int) (delays []float64, kept float64) {
	const times, players = 64, 16
	transit, scratch := NewTransit(feedback.Model{Delay: d}, Line{Players: players}), new(Scratch)
	for k := range times {
		t := int((float64(k) + 0.5) / times * float64(rounds))
		drawn, _ := transit.Draw(t, scratch)
		for _, delay := range drawn {
			if delay < float64(rounds-t) {
				delays = append(delays, delay)
			}
		}
	}
	return delays, float64(len(delays)) / (times * players)
}
