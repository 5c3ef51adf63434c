package dispatch

import "github.com/tatonne/tatonne/internal/agent/state"

const (
	settling = 50 // the first rounds, in which a clock learns how old messages are
	restless = 4  // the rounds in a row with a jump that show it to be chasing itself
)

// A Clock counts a plant's rounds for one member, who may have missed some or begun
// late. It jumps ahead to the round that a neighbour's message is for.
type Clock struct {
	// Skewed is set once the member may count behind the others, for a message cannot tell
	// it whether the next round has begun since.
	Skewed bool

	ahead, since, before int // the plant's round less the member's, from its round since on and before
	nearest              int // the most by which a message's round has exceeded the clock's, while settling
	jumps                int // the rounds in a row with one
}

// NewClock returns the clock of a member that has not played.
func NewClock() *Clock { return &Clock{nearest: -mostLead} }

// Plant returns the plant's round for one of the member's.
func (c *Clock) Plant(round int) int {
	if round < c.since {
		return round + c.before
	}
	return round + c.ahead
}

// Hear takes the plant's round that a neighbour was about to play, before a round of the member's.
func (c *Clock) Hear(theirs, round int) {
	lead := theirs - c.Plant(round)
	// Hosts that send just after they act give the next round to members yet to play this one.
	if c.jumps >= restless {
		lead--
	}
	if round < settling {
		c.nearest = max(c.nearest, min(lead, 0))
	}
	if c.Skewed = c.Skewed || lead > c.nearest; lead <= 0 {
		return
	}
	if round > c.since {
		if c.jumps++; round > c.since+1 && c.jumps <= restless {
			c.jumps = 1
		}
		c.since, c.before = round, c.ahead
	}
	c.ahead += lead
}

// State passes all that the clock remembers through codec.
func (c *Clock) State(codec *state.Codec) {
	defer codec.Leave(codec.Enter("clock"))
	codec.Bool("skewed", &c.Skewed)
	codec.Int("ahead", &c.ahead)
	codec.Int("since", &c.since)
	codec.Int("before", &c.before)
	codec.Int("nearest", &c.nearest)
	codec.Int("jumps", &c.jumps)
}
