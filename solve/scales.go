package solve

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// scales holds a problem's own units near a point, coordinate by coordinate.
// Working in them is what frees the solver from the user's.
type scales struct {
	unit  []float64 // a large change of action
	rate  []float64 // the change of action that a unit of gradient calls for
	noise []float64 // the change of action that rounding in the gradient could call for
}

// setUnits takes each action's size as its unit or, if that is more, the size of
// a typical action as far as its set has room for one.
func (s *scales) setUnits(p *inequality, x []float64) {
	typical := typicalSize(x[:p.actions])
	for _, b := range p.families {
		unit, x := s.unit[b.Lo:b.Hi], x[b.Lo:b.Hi]
		if boxes, ok := b.Sets.(set.Boxes); ok {
			for j := range unit {
				unit[j] = unitOf(math.Abs(x[j]), boxes.Upper[j]-boxes.Lower[j], typical)
			}
			continue
		}
		shape := b.Sets.Layout()
		for i := range shape.Players() {
			kernel.Fill(shape.Of(unit, i), unitOf(dense.Norm(shape.Of(x, i)), b.Sets.Member(i).Diameter(), typical))
		}
	}
}

// typicalSize returns the root mean square of x, or 1 if that tells nothing.
func typicalSize(x []float64) float64 {
	if size := dense.Norm(x) / math.Sqrt(float64(len(x))); size > 1e-150 {
		return size
	}
	return 1
}

func unitOf(size, width, typical float64) float64 {
	if 0 < width && width < typical {
		typical = width
	}
	if size > typical {
		return size
	}
	return typical
}

// setRates completes the scales. On entry rate holds each gradient's stiffness,
// its change for a unit change of action, and noise the size of the terms that
// it is a sum of.
func (s *scales) setRates(p *inequality, x []float64) {
	n := p.actions
	for _, b := range p.families {
		if _, ok := b.Sets.(set.Boxes); ok {
			continue
		}
		// A projection treats all of a player's coordinates alike.
		shape := b.Sets.Layout()
		for i := range shape.Players() {
			stiffness, terms := shape.Of(s.rate[b.Lo:], i), shape.Of(s.noise[b.Lo:], i)
			kernel.Fill(stiffness, slices.Max(stiffness))
			kernel.Fill(terms, slices.Max(terms))
		}
	}
	if slices.Contains(s.rate[:n], 0) {
		s.stiffenIndifferent(n)
	}
	for j, stiffness := range s.rate[:n] {
		s.rate[j] = 1 / stiffness
		s.noise[j] = 4 * epsilon * (s.noise[j]*s.rate[j] + math.Abs(x[j]))
	}
	p.rows.MoveTo(x)
	for k, upper := range p.rows.Upper {
		response, use, span := 0.0, math.Abs(upper), 0.0
		index, slopes := p.rows.Row(k)
		for e, j := range index {
			a := slopes[e]
			response += a * a * s.rate[j]
			use += math.Abs(a * x[j])
			span += math.Abs(a * s.unit[j])
		}
		if response == 0 { // the constraint names no player
			response, span = 1, 1
		}
		s.rate[n+k] = 1 / response
		s.unit[n+k] = max(x[n+k], span/response)
		s.noise[n+k] = 4 * epsilon * (use/response + x[n+k])
	}
}

// stiffenIndifferent gives the coordinates on which no payoff depends the mean
// stiffness of all, so that prices can still move them.
func (s *scales) stiffenIndifferent(n int) {
	worth := 0.0
	for j, stiffness := range s.rate[:n] {
		worth += stiffness * s.unit[j] * s.unit[j] / float64(n)
	}
	if worth == 0 {
		worth = 1
	}
	for j, stiffness := range s.rate[:n] {
		if stiffness == 0 {
			s.rate[j] = worth / s.unit[j] / s.unit[j]
		}
	}
}

// charges writes to dst the size of the prices' terms in each gradient at x.
func (p *inequality) charges(dst, x []float64) {
	clear(dst)
	p.rows.MoveTo(x)
	for k, price := range x[p.actions:p.size] {
		if price == 0 {
			continue
		}
		row := p.rows.Paid(k)
		for e, j := range row.Index {
			dst[j] += math.Abs(row.Values[e] * price)
		}
	}
}

// differenceSteps writes to h a step for each action's difference quotient at x: short
// enough to see the slope, long enough to rise above rounding, and toward the
// inside of a box.
func (s *scales) differenceSteps(h []float64, p *inequality, x []float64) {
	for _, b := range p.families {
		h, x, unit := h[b.Lo:b.Hi], x[b.Lo:b.Hi], s.unit[b.Lo:b.Hi]
		boxes, ok := b.Sets.(set.Boxes)
		for j := range h {
			h[j] = differenceStep * max(math.Abs(x[j]), unit[j]/100)
			if !ok || x[j]+100*h[j] <= boxes.Upper[j] {
				continue
			}
			if width := boxes.Upper[j] - boxes.Lower[j]; width > 0 {
				h[j] = max(min(h[j], width/1000), 1e-15*unit[j])
			}
			if x[j]+h[j] > boxes.Upper[j] {
				h[j] = -h[j]
			}
		}
	}
}

// differenceStep is the relative step of a difference quotient. It is longer than the
// usual √ε because, where the Jacobian is singular, rounding misleads Newton's
// method and truncation does not.
const differenceStep = 1e-5
