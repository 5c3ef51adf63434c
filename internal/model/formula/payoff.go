package formula

import "math"

// A Payoff is one player's payoff as a function of its own action alone. It is straight
// scalar code, whose cost does not grow with the rivals. It serves one goroutine.
type Payoff struct {
	size   int          // of the action, whose coordinates are the first steps
	steps  []scalarStep // each reads earlier ones
	result int

	values           []float64 // with the constants in place
	ranges, adjoints []interval
}

// A scalarStep is an arithmetic op on two steps, or opNumber, or opLoad for a coordinate.
type scalarStep struct {
	op   op
	a, b int
}

// Cost returns the number of operations in one evaluation.
func (p *Payoff) Cost() int { return len(p.steps) }

// Value returns the payoff of the action y.
func (p *Payoff) Value(y []float64) float64 {
	copy(p.values, y[:p.size])
	for k := p.size; k < len(p.steps); k++ {
		if s := &p.steps[k]; s.op != opNumber {
			p.values[k] = s.op.apply(p.values[s.a], p.values[s.b])
		}
	}
	return p.values[p.result]
}

// Enclose returns, to within rounding, a bound above the payoff over a box. It writes
// bounds on the slope in each coordinate to least and most.
func (p *Payoff) Enclose(least, most, lower, upper []float64) (ceiling float64) {
	if len(p.ranges) != len(p.steps) {
		p.ranges, p.adjoints = make([]interval, len(p.steps)), make([]interval, len(p.steps))
	}
	for k, s := range p.steps {
		switch a := p.ranges[s.a]; {
		case k < p.size:
			p.ranges[k] = between(lower[k], upper[k])
		case s.op == opNumber:
			p.ranges[k] = between(p.values[k], p.values[k]).defined()
		case (s.op == opLog || s.op == opSqrt) && a.high < 0:
			return math.Inf(-1)
		default:
			p.ranges[k] = s.op.enclose(a, p.ranges[s.b], s.a == s.b)
		}
	}
	clear(p.adjoints)
	p.adjoints[p.result] = exactly(1)
	for k := p.result; k >= p.size; k-- {
		s := p.steps[k]
		for side, arg := range [...]int{s.a, s.b} {
			if s.op != opNumber && p.steps[arg].op != opNumber && (side == 0 || s.op < opExp) {
				slope := s.op.slope(side, p.ranges[s.a], p.ranges[s.b], p.ranges[k])
				p.adjoints[arg] = p.adjoints[arg].plus(slope.times(p.adjoints[k]))
			}
		}
	}
	for k := range p.size {
		least[k], most[k] = p.adjoints[k].low, p.adjoints[k].high
	}
	return p.ranges[p.result].high
}
