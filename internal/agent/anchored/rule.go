// Package anchored is the default learner: projected gradient ascent that is pulled
// toward its own running averages, and sizes its steps from how those differ.
//
// It has five parts, which docs/learners.md describes:
//
//   - the anchors damp rotation (learner.go)
//   - the gain rule and the horizon rule set the step, gain/horizon (review.go, and the kernel package)
//   - the trust region bounds each move (trust.go)
//   - the search leaves ground where the gradient is 0 or undefined (search.go)
package anchored

import "github.com/tatonne/tatonne/internal/numeric/kernel"

// A Rule holds the constants. None has units. They are settings only so that
// bench/ablation can take a part away.
type Rule struct {
	kernel.Tuning

	Stride float64 // the share of the set that the first gradient covers in a horizon
	Search float64 // each try goes so many times as far as the last; 0 for no search
}

// Default is the rule of [learn.Adaptive].
var Default = Rule{
	Tuning: kernel.Tuning{
		Anchor: 1, Delays: 0.6,
		Noise: 0.75, GainRate: 2.5, Threshold: 0.05,
		HorizonRate: 0.45, Trend: 1.45, Toss: 0.09, Swing: 6, Alarm: 8,
		Trust: 0.8,
	},
	Stride: 0.12, Search: 3,
}

// Widest is the largest finite diameter for which squared moves stay finite.
const Widest = 1e140

const period, sparse, resolution, tiny = kernel.Period, kernel.Sparse, kernel.Resolution, kernel.Tiny

// Once in a slip the reviews come a round early, so that no cycle can hide between them.
const slip = 64*period + 1
