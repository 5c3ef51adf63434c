package learn

import "math"

// The constants with which the adaptive rule judges an epoch. None has units. They
// were fitted together, on games of many kinds.
const (
	travelling = 4   // the least straightness of an epoch that travels
	plenty     = 11  // epochs are cut to the length that gives this straightness
	tethered   = 0.6 // mean straightness below this shows a step too large to wander freely

	growth   = 1    // of the step, after travel that keeps its heading
	wariness = 0.75 // by which each recent turn slows that growth
	cut      = 0.25 // of the step, after travel that turns back; and at most, for a tether
	calm     = 8    // turns are forgotten in epochs so many times the shortest

	cooling = 0.135 // of the step, and of the rate of reviews, after wandering
	pull    = 0.3   // growth of the step for each standard deviation along the trend
	haste   = 0.03  // and shortening of the epoch

	chronic = 0.2 // a lasting tether tighter than this traps the part
	rebound = 12  // growth on leaving a trap, in which the step has fallen far

	surge   = 3  // squared moves so many times the recent ones cut the step
	deepest = 30 // but by no more than this factor

	// The weight of the latest epoch in each running mean.
	lagRate, straightnessRate, tetherRate = 0.75, 1.0 / 3, 1.0 / 24
	// What is left of "recent" after an epoch.
	fading = 0.5
)

// An epoch is a stretch of rounds in which a part keeps its step. The record also
// holds what the part remembers of earlier epochs.
type epoch struct {
	began, length float64
	lag           float64 // the mean delay of recent feedback
	straightness  float64 // the mean of recent epochs
	tether        float64 // the share by which that fell short of tethered, over many epochs
	squares, span float64 // the largest recent sum of squared moves, and squared distance
	turns, turned float64 // the recent turns and surges, and the round of the last turn
	failures      float64 // the epochs in a row that met an undefined gradient
}

// A path sums up how a part moved in an epoch.
type path struct {
	squares float64 // Σ|move|²
	span    float64 // |Σ move|²
	along   float64 // ⟨Σ move, trend⟩
	onward  float64 // ⟨Σ move, heading⟩
	size    float64 // |x|²
	room    float64 // the squared diameter of the set
}

func (p path) travels() bool { return p.span > travelling*p.squares }

// shortest is the least length of an epoch: long enough to see its own effect.
func (s *epoch) shortest() float64 { return larger(s.lag, beat) }

// trapped is how far a lasting tether exceeds what noise alone would explain.
func (s *epoch) trapped() float64 { return larger(s.tether-chronic, 0) }

// judge learns from an epoch's path. It returns the factor for the step, and the
// one that turns the epoch's displacement into standard deviations.
//
// The evidence is the path's straightness, |Σ move|² / Σ|move|². It is about 1 for
// a random walk, far more for steady travel, and far less for a player whom large
// steps toss to and fro about one point.
func (s *epoch) judge(p path, now float64) (factor, unit float64) {
	s.failures = 0
	recent := s.squares
	s.squares, s.span = larger(fading*s.squares, p.squares), larger(fading*s.span, larger(p.span, p.squares))
	if p.squares == 0 {
		return 1, 0
	}
	const ceiling = 2 // so that one epoch of travel cannot hide a tether for long
	straightness := p.span / p.squares
	s.straightness += (smaller(straightness, ceiling) - s.straightness) * straightnessRate
	unit = 1 / math.Sqrt(larger(p.squares, p.span/travelling))

	factor = 1
	if !p.travels() {
		factor = s.wander(p, p.along*unit, now)
	} else {
		s.length *= smaller(plenty/straightness, 1)
		switch {
		case p.onward > 0:
			// Each turn makes growth more wary, so that no swing can last.
			return 1 + (growth+rebound*s.trapped())/(1+wariness*s.turns), unit
		case p.onward < 0:
			factor, s.turns, s.turned = 1/(1+cut), s.turns+1, now
			s.tether /= 1 + cut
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

// wander returns the factor for the step after an epoch that noise could explain.
// Epochs lengthen as the step falls, so the step goes as 1/t; the weak signs of
// drift and of a tether steer the constant.
//
// Under noise, a smaller step soon loosens a tether. One that lasts comes from a
// kink or a bound, so epochs shorten again and the step falls geometrically, until
// moves are nothing to the set.
func (s *epoch) wander(p path, agreement, now float64) float64 {
	if s.length > calm*s.shortest() {
		s.turns *= (now - s.turned) / (now - s.turned + now - s.began)
	}
	tether := larger(1-s.straightness*(1/tethered), 0)
	s.tether += (tether - s.tether) * tetherRate
	stretch := 1 + cooling - haste*agreement
	if p.squares > still*p.room {
		stretch -= s.trapped()
	}
	s.length *= stretch
	push := pull*agreement - cooling
	return (1 - cut*tether) * (1 + larger(push, 0)) / (1 + larger(-push, 0))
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
