package vi

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/set"
)

// A ball is the one set whose row is curved. Its Hessian is twice the identity.
type ball struct {
	set.Ball
	row, first int // its row, and its first coordinate
}

// moveTo takes the row's slopes at the profile x, and returns its value.
func (b ball) moveTo(p *Program, x []float64) float64 {
	_, slopes := p.rows.Row(b.row)
	kernel.Sub(slopes, x[b.first:], b.Center)
	value := kernel.Dot(slopes, slopes)
	kernel.Add(slopes, slopes, slopes)
	copy(p.paid[p.rows.Start[b.row]:], slopes)
	return value
}

// addSets writes the players' sets as bounds and rows.
func (p *Program) addSets() error {
	for _, b := range p.game.Sets().Blocks(math.MaxInt) {
		if boxes, ok := b.Sets.(set.Boxes); ok {
			copy(p.lower[b.Lo:], boxes.Lower)
			copy(p.upper[b.Lo:], boxes.Upper)
			continue
		}
		shape := b.Sets.Layout()
		for i := range shape.Players() {
			if err := p.addSet(b.Sets.Member(i), b.Lo+shape.Offset(i)); err != nil {
				return err
			}
		}
	}
	p.setRows = len(p.sides)
	return nil
}

// addSet adds the set of the player whose coordinates begin at first.
func (p *Program) addSet(s set.Set, first int) error {
	system, err := constraint.Of(s)
	if err != nil {
		return err
	}
	round, curved := s.(set.Ball)
	if curved {
		p.balls = append(p.balls, ball{round, len(p.sides), first})
	}
	rows := system.Linearize()
	for k, upper := range system.Upper {
		row, lower := system.Jacobian.Vector(k), math.Inf(-1)
		if !curved && p.addBound(row, upper, first) {
			continue
		}
		switch other := rows.Opposite(k); {
		case other > k:
			lower = min(-system.Upper[other], upper)
		case other != none:
			continue
		}
		for e, slope := range row.Values {
			if slope != 0 || curved {
				p.rows.Index = append(p.rows.Index, int32(first)+row.Index[e])
				p.rows.Values, p.paid = append(p.rows.Values, slope), append(p.paid, slope)
			}
		}
		p.endRow(sides{none, none}, lower, upper)
	}
	return nil
}

// addBound takes a row of a set as a bound, if it names one coordinate.
func (p *Program) addBound(row sparse.Vector, upper float64, first int) bool {
	j, slope := none, 0.0
	for e, value := range row.Values {
		if value != 0 && j != none {
			return false
		} else if value != 0 {
			j, slope = first+int(row.Index[e]), value
		}
	}
	if slope > 0 {
		p.upper[j] = max(min(p.upper[j], upper/slope), p.lower[j])
	} else if slope < 0 {
		p.lower[j] = min(max(p.lower[j], upper/slope), p.upper[j])
	}
	return true
}
