package sweep

import (
	"io"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tatonne/tatonne/internal/experiment"
)

// Results holds the runs of a plan.
type Results experiment.Results

func (r *Results) runs() *experiment.Results { return (*experiment.Results)(r) }

// Done returns the number of runs done, failed ones included.
func (r *Results) Done() int { return r.runs().Done() }

// Metrics returns the names of the metrics that any run has, the main ones first.
func (r *Results) Metrics() []string { return r.runs().Metrics() }

// Outputs returns the last of those: one for each number among the games' outputs.
func (r *Results) Outputs() []string { return r.runs().Outputs() }

// WriteCSV writes a row for each run done: its settings, seed, metrics, equilibrium and error.
func (r *Results) WriteCSV(w io.Writer) error { return r.runs().WriteCSV(w) }

// A Summary says how a cell did over its seeds.
type Summary struct {
	Settings Settings `json:"settings"`
	Runs     int      `json:"runs"`   // done, failed ones included
	Failed   int      `json:"failed"` // the metrics say nothing of these
	// Failures gives the first few.
	Failures []Failure           `json:"failures,omitempty"`
	Metrics  map[string]Estimate `json:"metrics"`
	// Equilibria are those that the runs settled at, in a game of at most 64 coordinates
	// that is not known to have only one.
	Equilibria []Equilibrium `json:"equilibria,omitempty"`
	// Curve follows the relative gap of a game, or the regret of a fleet.
	Curve []Point `json:"-"`
}

// An Equilibrium has the Actions of the whole profile, and the Seeds that reached it.
type Equilibrium = experiment.Equilibrium

// A Failure is a run that ended in an error.
type Failure struct {
	Seed  uint64 `json:"seed"`
	Error string `json:"error"`
}

const shownFailures = 3

// A Point is a metric after so many rounds.
type Point struct {
	Round int
	Estimate
}

// An Estimate sums up a metric over the runs that have it.
type Estimate struct {
	Count int     `json:"count"`
	Mean  float64 `json:"mean"`
	// Low and High bound the mean with 95% confidence, by Student's t. They are
	// nil for a single run.
	Low    *float64 `json:"low"`
	High   *float64 `json:"high"`
	Median float64  `json:"median"`
	Min    float64  `json:"min"`
	Max    float64  `json:"max"`
}

// Summaries returns a summary for each cell.
func (r *Results) Summaries() []Summary {
	var summaries []Summary
	var sorted []float64 // one for all, since a column may be as large as memory allows
	for cell := range r.runs().Samples {
		s := Summary{Settings: cell.Settings, Runs: cell.Done, Failed: len(cell.Failed), Metrics: map[string]Estimate{}, Equilibria: cell.Equilibria}
		for _, run := range cell.Failed[:min(s.Failed, shownFailures)] {
			s.Failures = append(s.Failures, Failure{run.Seed, run.Error})
		}
		for name, values := range cell.Metrics {
			if e := estimate(&sorted, values); e.Count > 0 {
				s.Metrics[name] = e
			}
		}
		for _, round := range slices.Sorted(maps.Keys(cell.Curve)) {
			s.Curve = append(s.Curve, Point{round, estimate(&sorted, cell.Curve[round])})
		}
		summaries = append(summaries, s)
	}
	return summaries
}

func estimate(buffer *[]float64, column []float64) Estimate {
	x := slices.DeleteFunc(append((*buffer)[:0], column...), math.IsNaN)
	*buffer = x
	n := len(x)
	if n == 0 {
		return Estimate{}
	}
	slices.Sort(x)
	e := Estimate{Count: n, Median: x[(n-1)/2]/2 + x[n/2]/2, Min: x[0], Max: x[n-1]}

	// The runs of a method that diverges would overflow their squares.
	_, exponent := math.Frexp(max(-e.Min, e.Max))
	for k := range x {
		x[k] = math.Ldexp(x[k], -exponent)
	}
	mean, deviation := stat.MeanStdDev(x, nil)
	e.Mean = min(max(math.Ldexp(mean, exponent), e.Min), e.Max)
	if n > 1 {
		t := distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.Quantile(0.975)
		half := math.Ldexp(t*deviation/math.Sqrt(float64(n)), exponent)
		e.Low, e.High = new(max(e.Mean-half, -math.MaxFloat64)), new(min(e.Mean+half, math.MaxFloat64))
	}
	return e
}
