// Package anchored is the default learner: projected gradient ascent that is pulled
// toward its own running averages, and sizes its steps from how those differ.
//
// Its parts, which docs/learners.md describes, are these:
//
//   - the anchors damp rotation (kernel.Derive)
//   - the gain rule, the horizon rule and the alarm set the step, gain/horizon (kernel.Tune)
//   - the trust region bounds each move (kernel.Cut)
//   - the search leaves ground where the gradient is 0 or undefined (search.go)
package anchored

import "github.com/tatonne/tatonne/internal/numeric/kernel"

// A Rule holds the constants. None has units. They are settings only so that
// bench/ablation can take a part away.
type Rule struct {
	kernel.Tuning

	Stride float64 // the first gradient would carry play so many times across the set in a horizon
	Shrink float64 // what is left of the gain after a move that is cut; 0 for no trust region
	Search float64 // each try goes at least so many times as far as the last; 0 for no search
}

// Default is the rule of [learn.Adaptive].
var Default = Rule{
	Tuning: kernel.Tuning{Anchor: 0.65, Fade: 0.2, Travel: 0.7, Balance: 0.25, Tether: 0.32, Stretch: 0.4, Alarm: 5},
	Stride: 8, Shrink: 0.8, Search: 3,
}

// Widest is the largest finite diameter for which squared moves stay finite.
const Widest = 1e140

const period, sparse, resolution, tiny = kernel.Period, kernel.Sparse, kernel.Resolution, kernel.Tiny
