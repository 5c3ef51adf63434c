package consensus

// longestStep is the most rounds of the fleet's that one step stands for.
const longestStep = 8

// A clock counts the rounds of the fleet's fastest member, as in Lamport (1978).
// Members that took one step for each round of their own would minimise a sum of
// losses weighted by their rates, so a slower one makes up for the rounds it skips.
type clock struct {
	now  int
	owed int // the skipped rounds that no step has stood for yet
}

// hear takes a neighbour's time. Members in step differ by up to a round, and an
// absence is not made up for, since the others have left its loss out.
func (c *clock) hear(theirs int) {
	skipped := max(theirs-1-c.now, 0)
	if c.now += skipped; skipped <= Silence {
		c.owed = min(c.owed+skipped, Silence)
	}
}

// spend returns how many rounds the next step stands for.
func (c *clock) spend() float64 {
	extra := min(c.owed, longestStep-1)
	c.owed -= extra
	return float64(1 + extra)
}
