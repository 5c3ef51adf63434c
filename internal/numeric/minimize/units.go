package minimize

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// edge returns the distance from the origin to the nearest row along axis k, in the
// direction of sign. It leaves out the rows that the origin is on, and reports
// whether one of those bars the way.
func (d *Domain) edge(k int, sign float64) (distance float64, barred bool) {
	distance = math.Inf(1)
	for i, slack := range d.upper {
		row := d.row(i)
		switch a := sign * row[k]; {
		case a <= 0:
		case slack <= 1e-12*math.Abs(kernel.Dot(row, d.origin)):
			barred = true
		default:
			distance = min(distance, slack/a)
		}
	}
	return distance, barred
}

// span returns the geometric mean of the distances to the edge either way along
// axis k, so that neither a very near bound nor a very far one rules.
func (d *Domain) span(k int, radius float64) float64 {
	up, _ := d.edge(k, 1)
	down, _ := d.edge(k, -1)
	unit := math.Sqrt(up) * math.Sqrt(down)
	if math.IsInf(unit, 1) {
		unit = min(up, down)
	}
	if radius > 0 {
		unit = min(unit, radius)
	}
	if d.center != nil {
		unit = min(unit, d.radius)
	}
	if math.IsInf(unit, 1) || unit == 0 {
		return 1
	}
	return unit
}

// narrow shrinks the unit of axis k while a small part of it leaves nothing to gain
// either way. A bound such as 1e30 stands for none, and a unit that followed it
// would hide all else in its rounding.
func (d *Domain) narrow(f Func, k int, unit float64) float64 {
	const part = 1e-3
	x := slices.Clone(d.origin)
	gains := func(move float64) bool {
		distance, barred := d.edge(k, math.Copysign(1, move))
		x[k] = d.origin[k] + move
		return !barred && math.Abs(move) < distance && f(nil, x) < f(nil, d.origin)
	}
	for part*unit > max(1, math.Abs(d.origin[k])) && !gains(part*unit) && !gains(-part*unit) {
		unit *= part
	}
	return unit
}
