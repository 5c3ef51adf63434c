package experiment

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game"
)

// mostMetrics is the most numbers that a run's outputs may come to. Past it, arrays are left out.
const mostMetrics = 500

// measureOutputs adds a metric for each number among the outputs.
func (r *Run) measureOutputs(outputs []game.Quantity) {
	room := mostMetrics
	for _, q := range outputs {
		if len(q.Shape) > 0 {
			if len(q.Values) > room {
				continue
			}
			room -= len(q.Values)
		}
		if slices.Contains(metricNames, q.Name) || slices.Contains(otherColumns, q.Name) {
			q.Name = "outputs." + q.Name
		}
		for k, value := range q.Values {
			r.measure(q.Entry(k), value)
		}
	}
}

// otherColumns are those of the table of runs that are not metrics.
var otherColumns = []string{"seed", "equilibrium", "error"}

// Outputs returns the names of the metrics that are the games' outputs: the numbers,
// and then the entries of arrays.
func (r *Results) Outputs() []string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(r.metrics)), func(name string) bool { return slices.Contains(metricNames, name) })
	slices.SortFunc(names, func(a, b string) int {
		first, second := strings.Split(a, "["), strings.Split(b, "[")
		return cmp.Or(cmp.Compare(len(first), len(second)), cmp.Compare(first[0], second[0]),
			slices.CompareFunc(first, second, func(i, j string) int { return cmp.Or(len(i)-len(j), cmp.Compare(i, j)) }))
	})
	return names
}

// mostTold is the most coordinates of a game whose equilibria a sweep tells apart.
const mostTold = 64

// rounded returns a profile to six digits of its largest entry, so that the runs which
// reach one equilibrium give the same numbers.
func rounded(x []float64) []float64 {
	unit := math.Pow(10, math.Floor(math.Log10(1.001*max(slices.Max(x), -slices.Min(x), 1e-300)))-5)
	near := make([]float64, len(x))
	for j := range x {
		near[j], _ = strconv.ParseFloat(strconv.FormatFloat(math.Round(x[j]/unit)*unit+0, 'g', 7, 64), 64)
	}
	return near
}

// An Equilibrium is one that some runs of a cell settled at.
type Equilibrium struct {
	Actions []float64 `json:"actions"` // the whole profile, to six digits
	Seeds   []uint64  `json:"seeds"`
}

// A tally holds the runs that reached one equilibrium.
type tally struct {
	actions []float64
	runs    []int
}

// count notes where a run of a cell ended.
func (r *Results) count(cell int, run Run) {
	if r.reached[cell] == nil {
		r.reached[cell] = map[string]*tally{}
	}
	key := Setting{Value: run.Equilibrium}.Text()
	if r.reached[cell][key] == nil {
		r.reached[cell][key] = &tally{actions: run.Equilibrium}
	}
	r.reached[cell][key].runs = append(r.reached[cell][key].runs, run.Index)
}

// equilibria returns those that a cell reached, in falling order of their actions, and
// each run's place among them.
func (r *Results) equilibria(cell int) (all []Equilibrium, of map[int]int) {
	of = map[int]int{}
	for k, t := range slices.SortedFunc(maps.Values(r.reached[cell]), func(a, b *tally) int { return slices.Compare(b.actions, a.actions) }) {
		all = append(all, Equilibrium{Actions: t.actions})
		for _, run := range slices.Sorted(slices.Values(t.runs)) {
			of[run], all[k].Seeds = k, append(all[k].Seeds, r.seeds[run])
		}
	}
	return all, of
}
