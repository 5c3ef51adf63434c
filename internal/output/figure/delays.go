package figure

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

// delays draws the delays that a game's players met, and is empty if all feedback
// came on time. They are a function of the seed, so it draws them again, and the
// run itself has nothing to count.
func delays(cfg sim.Config, blocks []set.Block) Figure {
	switch {
	case len(cfg.Cohorts) > 0: // their models differ, so only a sample can show them together
	case cfg.Feedback.Delay.Type == "growing":
		return growingDelays(cfg)
	case cfg.Feedback.Delay.Type == "" && cfg.Feedback.Loss == 0:
		return Figure{}
	}
	sample := sampleDelays(cfg, blocks)
	if len(sample.delays) == 0 || len(cfg.Cohorts) > 0 && len(sample.delays) == sample.sent && slices.Max(sample.delays) == 0 {
		return Figure{}
	}
	mean, longest := stat.Mean(sample.delays, nil), slices.Max(sample.delays)
	caption := "Of all " + report.Count(sample.sent, "message")
	if sample.sent < cfg.Rounds*sample.players {
		caption = "Of the first " + report.Count(sample.sent, "message")
	}
	if missing := sample.sent - len(sample.delays); missing > 0 {
		caption += fmt.Sprintf(", %d never arrived, being lost or due after the end. The rest were", missing)
	} else {
		caption += ", none was lost. They were"
	}
	caption += fmt.Sprintf(" late by %.3g rounds on average, and %.0f at most.", mean, longest)

	f := Figure{Name: "delays", Caption: caption, Chart: chart.Chart{
		Title: "Delays met", X: chart.Axis{Label: "rounds late", Whole: true}, Y: chart.Axis{Label: "messages", Whole: true},
	}}
	if heavyTail := longest > 20*(mean+1); heavyTail {
		f.Caption += " Each bar reaches up to the next."
		f.X.Log, f.Y.Log, f.Series = true, true, []chart.Series{octaves(sample.delays, longest)}
	} else {
		f.Series = []chart.Series{histogram(sample.delays, true)}
	}
	return f
}

// A delaySample holds the delays of a run's first messages.
type delaySample struct {
	players, sent int
	delays        []float64 // of those that arrived
}

func sampleDelays(cfg sim.Config, blocks []set.Block) delaySample {
	const enough = 1 << 18
	var c delaySample
	for _, block := range blocks {
		c.players += block.Sets.Layout().Players()
	}
	rounds, scratch := min(cfg.Rounds, enough/max(c.players, 1)+1), new(transport.Scratch)
	for b, block := range blocks {
		if c.sent > 2*enough {
			break
		}
		transit := transport.NewTransit(cfg.For(block.Family).Feedback, transport.Line{Seed: cfg.Seed, Block: b, First: block.Player, Players: block.Sets.Layout().Players()})
		for t := range rounds {
			drawn, _ := transit.Draw(t, scratch)
			c.sent += len(drawn)
			for _, delay := range drawn {
				if delay < float64(cfg.Rounds-t) {
					c.delays = append(c.delays, delay)
				}
			}
		}
	}
	return c
}

// octaves counts delays in bins that begin at 0, 1, 2, 4 and so on.
func octaves(delays []float64, longest float64) chart.Series {
	s := chart.Series{Mark: chart.Bars}
	for k := range bits.Len(uint(longest)) + 1 {
		s.Add(math.Floor(math.Ldexp(1, k-1)), 0)
	}
	for _, delay := range delays {
		s.Y[bits.Len(uint(delay))]++
	}
	return s
}

func growingDelays(cfg sim.Config) Figure {
	transit, scratch := transport.NewTransit(feedback.Model{Delay: cfg.Feedback.Delay}, transport.Line{Players: 1}), new(transport.Scratch)
	var s chart.Series
	for _, t := range newSchedule(cfg.Rounds, 200) {
		drawn, _ := transit.Draw(t, scratch)
		s.Add(float64(t), drawn[0])
	}
	caption := "How late the messages sent in each round were due. Those due after the end never arrived."
	return overTime("delays", "Delays met", caption, chart.Axis{Label: "rounds late", Log: true, Whole: true}, s)
}
