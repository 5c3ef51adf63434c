// Package limit models limits that an agent knows only from noisy readings.
//
// A point z is an action less the baseline, in coordinates that span the known set.
// A reading y is measured from a reference, in units that give all sensors one level
// of noise; NaN is a sensor that did not answer.
package limit

// ULP is the relative spacing of float64.
const ULP = 0x1p-52

// A Prior is what is known of the limits before any reading. It never changes, so
// the members of a fleet may share one.
type Prior struct {
	Dim      int // of a point
	Features int // Dim, and one more for the intercept if the prior is Inexact
	Rows     int // the sensors

	Limits  []Limit
	Inexact bool    // the baseline's readings are not the references, and only bounded
	Unit    float64 // the intercept's feature

	Norms   []float64 // for each sensor, the most that it changes as z moves by 1
	RowNorm float64   // the largest of those
	Noise   float64
	Radius  float64 // how far from the baseline a safe point can be
	Ball    float64 // the radius within which every point is safe
	Grain   float64 // the most that rounding adds to a reading near the baseline

	// Constant is set if the limits are declared linear and constant. Otherwise, Drift
	// and Curvature hold a bound for each sensor, or are nil if none was declared.
	Constant         bool
	Drift, Curvature []float64

	Risk   float64
	Agents int  // who share the risk
	Agreed bool // they also agree on one estimate, which takes half of it
}

// A Limit is Sign·y ≤ Bound, on one sensor.
type Limit struct {
	Sensor      int
	Sign, Bound float64
	Slack       float64 // the least that the baseline has
}

// Base returns the most that Sign·y is at the baseline.
func (l Limit) Base() float64 { return l.Bound - l.Slack }

// Doubts is a set of ways in which readings have contradicted linear, constant limits
// with the declared noise and slopes.
type Doubts int

// The doubts.
const (
	Noisier Doubts = 1 << iota // the residuals are larger than the noise allows
	Steeper                    // a row is longer than RowNorm
	Moved                      // a limit bends, drifts or has jumped

	AllDoubts = Noisier | Steeper | Moved
)
