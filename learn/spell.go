package learn

import (
	"math"
	"math/bits"
	"slices"
)

// The constants of the adaptive rule. None has units. They were fitted together,
// on games of many kinds.
const (
	beat       = 4  // spells last whole beats of so many rounds
	watchEvery = 64 // the rounds between looks for a reason to end a spell early

	travelling = 4   // the least straightness of a spell that travels
	plenty     = 11  // spells are cut to the length that gives this straightness
	tethered   = 0.6 // mean straightness below this shows a step too large to wander freely

	growth    = 1     // of the step, after travel that keeps its heading
	cut       = 0.25  // of the step, after travel that turns back
	cooling   = 0.135 // of the step, and of the rate of reviews, after wandering
	restraint = 0.3   // the most that step · stiffness · (1 + delay) may be

	alarm   = 10    // a squared distance so many times the recent ones ends a spell
	surge   = 3     // squared moves so many times the recent ones cut the step
	deepest = 30    // but by no more than this factor
	leap    = 0.125 // as do squared moves above this share of the set's squared diameter
	fading  = 0.5   // what is left of "recent" after a spell
	still   = 1e-22 // squared moves below this share of |x|² may be rounding
)

// A spell is a stretch of rounds in which a part keeps its step. The record also
// holds what the part remembers of earlier spells.
type spell struct {
	began, length float64
	lag           float64 // the mean delay of recent feedback
	straightness  float64 // the mean of recent spells
	squares, span float64 // the largest recent sum of squared moves, and squared distance
	turns, turned float64 // the recent turns and surges, and the round of the last turn
	failures      float64 // the spells in a row that met an undefined gradient
}

// A path sums up how a part moved in a spell.
type path struct {
	squares float64 // Σ|move|²
	span    float64 // |Σ move|²
	along   float64 // ⟨Σ move, trend⟩
	onward  float64 // ⟨Σ move, heading⟩
	size    float64 // |x|²
}

func (p path) travels() bool { return p.span > travelling*p.squares }

// shortest is the least length of a spell: long enough to see its own effect.
func (s *spell) shortest() float64 { return larger(s.lag, beat) }

// overtaken reports whether part i has gone so much farther than in recent spells
// that the game must have changed, or has met an undefined gradient.
func (l *adaptive) overtaken(i int, now float64) bool {
	s, span := &l.spells[i], 0.0
	for k, end := l.parts.Offset(i), l.parts.Offset(i+1); k < end; k++ {
		d := l.x[k] - l.from[k]
		span += d*d + 0*l.squares[k]
	}
	return !(span <= alarm*s.span) && now-s.began >= s.shortest()
}

// review ends part i's spell, and sets the step and the length of its next.
func (l *adaptive) review(i int, now float64) {
	if l.count[i] == 0 {
		return // silence says nothing about the step
	}
	s, lo, hi := &l.spells[i], l.parts.Offset(i), l.parts.Offset(i+1)
	s.lag += (l.age[i]/l.count[i] - s.lag) * 0.75
	if now < l.due[i] {
		s.length = smaller(s.length, now-s.began)
	}
	x, from, trend, squares, steps := l.x[lo:hi], l.from[lo:hi], l.trend[lo:hi], l.squares[lo:hi], l.steps[lo:hi]
	heading := l.heading[lo:hi]
	var p path
	for k, at := range x {
		d := at - from[k]
		p.squares, p.span, p.size = p.squares+squares[k], p.span+d*d, p.size+at*at
		p.along, p.onward = p.along+d*trend[k], p.onward+d*heading[k]
	}

	step, unit := steps[0], 0.0
	switch diameter := l.diameter(i); {
	case math.IsNaN(p.squares):
		step = l.retreat(i, p)
	case p.squares > leap*diameter*diameter:
		step /= deepest // the set hides by how much the step is too large
	case step > 0:
		var factor float64
		factor, unit = s.judge(p, now)
		step *= factor
	}
	if l.stiffness != nil {
		step = min(step, restraint/(1+s.lag)/slices.Max(l.stiffness[lo:hi]))
	}
	setsOff := p.travels() && p.onward <= 0
	for k, at := range x {
		if setsOff {
			heading[k] = at - from[k]
		}
		trend[k] = (trend[k] + unit*(at-from[k])) / 2
		from[k], squares[k], steps[k] = at, 0, step
	}
	l.count[i], l.age[i] = 0, 0
	rest := 0.0
	if p.squares == 0 {
		rest = 1.5 * (now - s.began) // nothing to review; a move will overtake the spell
	}
	l.begin(i, now, rest)
}

// begin starts a spell for part i, of its usual length or else of least rounds.
func (l *adaptive) begin(i int, now, least float64) {
	s := &l.spells[i]
	s.length = larger(s.length, s.shortest())
	rounds := larger(s.length, least)
	// Ending on round numbers lets a block's parts be reviewed together, which is
	// several times faster than one by one.
	grain := max(1<<bits.Len(uint(rounds))/4, beat)
	s.began, l.due[i] = now, float64((int(now+rounds)+grain/2)&-grain)
}

// judge learns from a spell's path. It returns the factor for the step, and the
// one that turns the spell's displacement into standard deviations.
//
// The evidence is the path's straightness, |Σ move|² / Σ|move|². It is about 1 for
// a random walk, far more for steady travel, and far less for a player whom large
// steps toss to and fro about one point.
func (s *spell) judge(p path, now float64) (factor, unit float64) {
	s.failures = 0
	recent := s.squares
	s.squares, s.span = larger(fading*s.squares, p.squares), larger(fading*s.span, larger(p.span, p.squares))
	if p.squares == 0 {
		return 1, 0
	}
	straightness := p.span / p.squares
	s.straightness += (smaller(straightness, 2) - s.straightness) / 3
	unit = 1 / math.Sqrt(larger(p.squares, p.span/travelling))

	factor = 1
	if !p.travels() {
		factor = s.wander(p.along*unit, now)
	} else {
		s.length *= smaller(plenty/straightness, 1)
		switch {
		case p.onward > 0:
			// Each turn makes growth more wary, so that no swing can last.
			return 1 + growth/(1+0.75*s.turns), unit
		case p.onward < 0:
			factor, s.turns, s.turned = 1/(1+cut), s.turns+1, now
		}
	}
	if p.squares > surge*recent && recent > 0 {
		factor, s.turns = factor/smaller(math.Sqrt(p.squares/(surge*recent)), deepest), s.turns+1
	}
	if p.squares < still*p.size {
		factor = larger(factor, 1) // a smaller step could never move x again
	}
	return factor, unit
}

// wander returns the factor for the step after a spell that noise could explain.
// Spells lengthen as the step falls, so the step goes as 1/t; the weak signs of
// drift and of tethering steer the constant.
func (s *spell) wander(agreement, now float64) float64 {
	if s.length > 8*s.shortest() { // calm, and not just between two swings
		s.turns *= (now - s.turned) / (now - s.turned + now - s.began)
	}
	s.length *= 1 + cooling - 0.03*agreement
	factor := 1 - 0.25*larger(1-s.straightness/tethered, 0)
	push := 0.3*agreement - cooling
	return factor * (1 + larger(push, 0)) / (1 + larger(-push, 0))
}

// larger and smaller are max and min without the cost of their care for NaN.
func larger(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

func smaller(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}
