// Package limit models limits that an agent knows only from noisy readings.
//
// A point z is an action less the baseline, in coordinates that span the known set,
// and a reading y is measured from the baseline's.
package limit

// ULP is the relative spacing of float64.
const ULP = 0x1p-52

// A Prior is what is known of the limits before any reading. It never changes, so
// the members of a fleet may share one.
type Prior struct {
	Dim      int // of a point
	Features int // Dim, and one more for the intercept if the prior is Inexact
	Rows     int // the limits

	Slack   []float64 // from the baseline's readings to each limit
	Inexact bool      // the slacks are only lower bounds, from a margin
	Unit    float64   // the intercept's feature

	RowNorm, Noise float64
	Radius         float64 // how far from the baseline a safe point can be
	Ball           float64 // the radius within which every point is safe
	Grain          float64 // the most that rounding adds to a reading near the baseline

	Risk   float64
	Agents int  // who share the risk
	Agreed bool // they also agree on one estimate, which takes half of it
}

// Doubts is a set of ways in which readings have contradicted a [Prior].
type Doubts int

// The doubts.
const (
	Noisier Doubts = 1 << iota // the residuals are larger than the noise allows
	Steeper                    // a row is longer than RowNorm
	Moved                      // a limit bends, drifts or has jumped

	AllDoubts = Noisier | Steeper | Moved
)
