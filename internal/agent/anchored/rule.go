// Package anchored is the default learner: projected gradient ascent that is pulled
// toward its own running averages, and sizes its steps from how those differ.
//
// It has five parts, which docs/learners.md describes:
//
//   - the anchors damp rotation (learner.go)
//   - the gain rule and the horizon rule set the step, gain/horizon (review.go)
//   - the trust region bounds each move (trust.go)
//   - the search leaves ground where the gradient is 0 or undefined (search.go)
package anchored

// A Rule holds the constants. None has units. They are settings only so that
// bench/learning can take a part away.
type Rule struct {
	Anchor float64 // an average over n rounds pulls play by Anchor/n of the way in each
	Delays float64 // the shortest horizon is a period and so many mean delays

	Noise     float64 // the weight of quick moves in the scatter
	GainRate  float64 // the gain grows by GainRate·(trend − Threshold·scatter) in a horizon
	Threshold float64

	HorizonRate float64 // the horizon grows by HorizonRate·(recent − Trend·trend − Toss·quick) in a horizon
	Trend, Toss float64
	Swing       float64 // and by Swing times the squared share of the set that play covers
	Alarm       float64 // it halves when play drifts by so many variances

	Stride float64 // the share of the set that the first gradient covers in a horizon
	Trust  float64 // the most that any gradient does; 0 for no trust region
	Search float64 // each try goes so many times as far as the last; 0 for no search
}

// Default is the rule of [learn.Adaptive].
var Default = Rule{
	Anchor: 1, Delays: 0.6,
	Noise: 0.75, GainRate: 2.5, Threshold: 0.05,
	HorizonRate: 0.45, Trend: 1.45, Toss: 0.09, Swing: 6, Alarm: 8,
	Stride: 0.12, Trust: 0.8, Search: 3,
}

// period is the rounds between reviews. It is odd, so that they see a step that is
// too long, which turns back in every round.
// Once in a slip they come a round early, so that no cycle can hide between them.
const period, slip = 7, 7*64 + 1

// Feedback is sparse if it pushes less often than once in so many rounds.
const sparse = 3

// These come from the range and precision of a float64.
const (
	// Widest is the largest finite diameter for which squared moves stay finite.
	Widest = 1e140

	resolution = 1e-13  // moves below this share of the action may be rounding
	tiny       = 1e-100 // keeps what fades toward 0 from becoming subnormal, and slow
)
