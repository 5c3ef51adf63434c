// Package sim plays learners against a game or a fleet, round by round, through
// feedback that is late, noisy or lost. A run is a function of its settings and
// its seed: the number of threads changes no bit of it.
package sim

import (
	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// Config holds the settings of a run that do not depend on what is played.
type Config struct {
	Feedback  feedback.Model
	Rounds    int
	Seed      uint64
	Threads   int // 0 means one for each processor
	Observers []Observer

	// Cohorts holds the families, by their index in the game's sets, that differ
	// from the rest in method or feedback.
	Cohorts map[int]Cohort

	limited *Limited  // the game as it was given, if its players have limits
	gauged  []float64 // this round's true readings, of those players whose limits have formulas
	seeds   int       // how many the game has copies for, if it is played in a batch
}

// Check returns an error that names the first setting at fault.
func (c Config) Check() error {
	if c.Rounds < 1 || c.Rounds > feedback.MaxRounds {
		return param.Errorf("rounds", "must be from 1 to %d, not %d", feedback.MaxRounds, c.Rounds)
	}
	if c.Threads < 0 {
		return param.Errorf("threads", "must be 0 (for all processors) or more, not %d", c.Threads)
	}
	return param.At("feedback", c.Feedback.Check())
}

// An Observer watches some rounds of a run, on the goroutine that started it.
//
// The prices of players' own constraints cost several rounds of play. An observer is spared
// them in any round for which its optional method ReadsPrices(t int) bool returns false.
type Observer interface {
	// Next returns the first round from t on that the observer wants to see.
	Next(t int) int
	// Observe must neither change nor keep the frame. An error ends the run.
	Observe(f *Frame) error
}

// A Frame shows one round as it is played.
type Frame struct {
	Round   int
	Actions []float64 // the profile really played
	Prices  []float64 // of a game's shared constraints

	// In a game, Learners[b] plays for Blocks[b]. It is nil where players with
	// limits follow the rule of package safe.
	Blocks   []set.Block
	Learners []learn.Learner

	// On a road network, the routes behind the link flows that are the profile.
	Roads *traffic.Play

	// In a fleet, the score up to and including this round.
	Fleet *Score
	// Tracking is nil unless limits have readings. It includes this round.
	Tracking *Tracking
}

// A Result says where a game's play ended.
type Result struct {
	Actions []float64      // the profile after the last update
	Prices  []float64      // of the rows of a [game.Constrained]
	Stretch []solve.Point  // a few rounds from the last tenth of the run, without their probes
	Rounds  int            // the rounds played
	Partial bool           // the context ended the run early
	Method  learn.Method   // the method, with its defaults filled in
	Cohorts map[int]Cohort // likewise
	Days    *Days          // nil unless the game is a road network, and a round was measured
	Safety  *Safety        // nil unless the game is [Limited]
}

// Fits returns an error unless there is memory for a run of so many players, who
// have size coordinates in all. [Run] checks this too, once the game is built.
func (c Config) Fits(players, size int) error {
	const vectors = 28 // actions, learners' states, and the certificate of the result
	bytes := 8*vectors*float64(size) + transport.Memory(c.Feedback, players, size, c.Rounds)
	return memory.Check("the run, with its messages in flight,", bytes)
}
