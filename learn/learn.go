// Package learn holds the rules by which players turn late, noisy gradients
// into actions. A learner sees its own sets and its own feedback, nothing else.
package learn

import "github.com/tatonne/tatonne/set"

// A Method makes learners. It is safe for concurrent use.
type Method interface {
	// New returns a learner for a family of like players. They begin at start,
	// which lies in their sets, or where the method likes if start is nil.
	New(sets set.Family, start []float64) (Learner, error)
}

// A Learner is the state of a block of players who each climb their own payoff.
// The simulator drives blocks of hundreds; a live agent is a block of one. Calls
// alternate: Act, then Learn for rounds 0, 1, 2 and so on, each followed by Act.
type Learner interface {
	// Act writes the players' present actions to x.
	Act(x []float64)
	// Learn ends round t with the feedback that arrived in it. It must neither
	// change nor keep the arrivals.
	Learn(t int, in *Arrivals)
}

// Arrivals sums up the gradients that reached a block of players in one round.
// A message that arrives twice counts once, unless the method is [Unstamped].
type Arrivals struct {
	Sum   []float64 // for each coordinate, the sum of the gradients
	Count []float64 // for each player, the number of messages
	Age   []float64 // for each player, the rounds by which they are late, summed
}

// An Unstamped method does not know which round a gradient is from, as in the
// games paper. Its learners count a repeat twice, and their Arrivals have no Age.
type Unstamped interface {
	Method
	Unstamped()
}

// A Tolerant method takes a gradient that is NaN or infinite as news that the
// payoff is undefined there, and backs away. No other method may be sent one.
type Tolerant interface {
	Method
	Tolerant()
}

// A Restrainable learner can use a known bound on the curvature of its payoff.
// The player who sets the prices of shared constraints has such a bound. Without
// it, long steps cause swings that the other players take for their own.
type Restrainable interface {
	Learner
	// Restrain keeps the steps stable for gradients that change by at most
	// stiffness[k] as coordinate k moves by 1. It keeps the slice.
	Restrain(stiffness []float64)
}

// A Stateful learner can be saved and restored.
type Stateful interface {
	Learner
	// State calls field with each part of the learner's memory, under a name that
	// never changes. Field saves the values, or writes over them those saved from
	// a learner of the same method and sets, which makes the two the same.
	State(field func(name string, values []float64))
}
