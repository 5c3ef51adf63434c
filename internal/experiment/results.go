package experiment

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/internal/format/table"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// Results collects the runs of a plan. The order in which they come changes
// nothing. It is not safe for concurrent use.
type Results struct {
	plan     *Plan
	done     []bool
	finished int
	seeds    []uint64
	metrics  map[string][]float64 // by run; NaN where there is none
	curves   []map[int][]float64  // by cell, round and seed, likewise
	failures map[int]string
	reached  map[int]map[string]*tally // by cell, and by the text of an equilibrium
}

// NewResults returns the results of a plan before any run.
func NewResults(p *Plan) *Results {
	return &Results{
		plan: p, done: make([]bool, p.Runs()), seeds: make([]uint64, p.Runs()),
		metrics: map[string][]float64{}, curves: make([]map[int][]float64, len(p.Cells)), failures: map[int]string{},
		reached: map[int]map[string]*tally{},
	}
}

// Done returns the number of runs done, failed ones included.
func (r *Results) Done() int { return r.finished }

// Wants reports whether the run with this number is in the plan and not yet done.
func (r *Results) Wants(index int) bool { return index >= 0 && index < len(r.done) && !r.done[index] }

// Left returns the number of runs not yet done.
func (r *Results) Left() int { return len(r.done) - r.finished }

// NextBatch returns the first missing runs from start on that follow one another, up to a
// limit. It takes fewer toward the end, so that so many workers finish together.
func (r *Results) NextBatch(start, limit, workers int) (from, to int) {
	for from = start; from < len(r.done) && r.done[from]; {
		from++
	}
	n := max(min(limit, min(r.Left(), len(r.done)-from)/(2*workers)), 1)
	for to = from; to < from+n && r.Wants(to); {
		to++
	}
	return from, to
}

// checkRoom refuses a run if there is no room for all the others to be like it. Only a
// run can tell which metrics there are, and how long a curve or an error is.
func (r *Results) checkRoom(run Run) error {
	const bytesPerFailure, failuresPerCheck = 256, 1 << 16
	var bytes float64
	for name := range run.Metrics {
		if r.metrics[name] == nil {
			bytes += 8 * float64(len(r.done))
		}
	}
	if cell := run.Index / r.plan.Seeds; run.Curve != nil && r.curves[cell] == nil {
		const bytesPerPoint = 192 // in a cell's map and its summary
		cells := len(r.plan.Cells) - cell
		if cell%1024 != 0 && r.finished > 0 {
			cells = 1
		}
		bytes += float64(len(run.Curve)) * float64(cells) * float64(8*r.plan.Seeds+bytesPerPoint)
	}
	if run.Error != "" && (len(r.failures)+1)%failuresPerCheck == 0 {
		bytes += bytesPerFailure * float64(len(r.failures))
	}
	if bytes == 0 {
		return nil
	}
	return memory.Check("keeping the sweep's results", bytes+2*8*float64(r.plan.Seeds)) // the text and the figures each sort a copy
}

// Add takes a run, unless it is not wanted. It fails only for want of memory.
func (r *Results) Add(run Run) error {
	if !r.Wants(run.Index) {
		return nil
	}
	if err := r.checkRoom(run); err != nil {
		return err
	}
	r.done[run.Index], r.seeds[run.Index] = true, run.Seed
	r.finished++
	if run.Error != "" {
		r.failures[run.Index] = run.Error
	}
	for name, value := range run.Metrics {
		column(r.metrics, name, len(r.done))[run.Index] = value
	}
	cell, seed := run.Index/r.plan.Seeds, run.Index%r.plan.Seeds
	if run.Equilibrium != nil {
		r.count(cell, run)
	}
	if run.Curve != nil && r.curves[cell] == nil {
		r.curves[cell] = map[int][]float64{}
	}
	for _, point := range run.Curve {
		column(r.curves[cell], int(point[0]), r.plan.Seeds)[seed] = point[1]
	}
	return nil
}

func column[K comparable](columns map[K][]float64, key K, length int) []float64 {
	if columns[key] == nil {
		columns[key] = slices.Repeat([]float64{math.NaN()}, length)
	}
	return columns[key]
}

// A Sample holds the runs of one cell. Its lists have an entry for each seed, which
// is NaN where a run has no such value, and must not be changed.
type Sample struct {
	Settings   Settings
	Done       int   // failed runs included
	Failed     []Run // each with its seed and error
	Metrics    map[string][]float64
	Curve      map[int][]float64 // by round
	Equilibria []Equilibrium
}

// Samples yields the runs of each cell.
func (r *Results) Samples(yield func(Sample) bool) {
	for c, cell := range r.plan.Cells {
		s := Sample{Settings: cell.Settings, Metrics: map[string][]float64{}, Curve: r.curves[c]}
		s.Equilibria, _ = r.equilibria(c)
		lo, hi := c*r.plan.Seeds, (c+1)*r.plan.Seeds
		for index := lo; index < hi; index++ {
			if r.done[index] {
				s.Done++
			}
			if cause, failed := r.failures[index]; failed {
				s.Failed = append(s.Failed, Run{Index: index, Seed: r.seeds[index], Error: cause})
			}
		}
		for name, values := range r.metrics {
			s.Metrics[name] = values[lo:hi]
		}
		if !yield(s) {
			return
		}
	}
}

// Metrics returns the names of the metrics that any run has, the main ones first.
func (r *Results) Metrics() []string {
	return append(slices.DeleteFunc(slices.Clone(metricNames), func(name string) bool { return r.metrics[name] == nil }), r.Outputs()...)
}

// WriteCSV writes a row for each run done: its settings, seed, metrics, equilibrium and error.
func (r *Results) WriteCSV(w io.Writer) error {
	var keys []string
	for _, cell := range r.plan.Cells {
		for _, setting := range cell.Settings {
			if setting.Key != "seed" && !slices.Contains(keys, setting.Key) {
				keys = append(keys, setting.Key)
			}
		}
	}
	names, out := r.Metrics(), csv.NewWriter(w)
	write := func(row []string) {
		for k := range row {
			row[k] = table.Literal(row[k])
		}
		_ = out.Write(row) // out.Error keeps it
	}
	last := otherColumns[1:]
	if len(r.reached) == 0 {
		last = last[1:]
	}
	write(slices.Concat(keys, []string{"seed"}, names, last))
	for c, cell := range r.plan.Cells {
		settings := make([]string, len(keys))
		for _, setting := range cell.Settings {
			if k := slices.Index(keys, setting.Key); k >= 0 {
				settings[k] = setting.Text()
			}
		}
		_, reached := r.equilibria(c)
		for index := c * r.plan.Seeds; index < (c+1)*r.plan.Seeds; index++ {
			if r.done[index] {
				write(r.appendRow(slices.Clone(settings), index, names, reached))
			}
		}
	}
	out.Flush()
	return out.Error()
}

func (r *Results) appendRow(row []string, index int, names []string, reached map[int]int) []string {
	row = append(row, strconv.FormatUint(r.seeds[index], 10))
	for _, name := range names {
		text := ""
		if value := r.metrics[name][index]; !math.IsNaN(value) {
			text = strconv.FormatFloat(value, 'g', -1, 64)
		}
		row = append(row, text)
	}
	if number, ok := reached[index]; ok {
		row = append(row, strconv.Itoa(number))
	} else if len(r.reached) > 0 {
		row = append(row, "")
	}
	return append(row, r.failures[index])
}
