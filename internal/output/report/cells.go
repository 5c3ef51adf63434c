package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/solve"
	"github.com/tatonne/tatonne/sweep"
)

// A Cell is a result under some settings.
type Cell struct {
	Settings sweep.Settings
	*Result
}

// shownCells is how many rows a table of several results has room for.
const shownCells = 50

// Varied gives the verdict on the first cells of so many, and a row for each.
func (r *Result) Varied(cells []Cell, planned int) {
	var keys []string
	for _, setting := range cells[0].Settings {
		keys = append(keys, setting.Key)
	}
	settled, moves := 0, false
	list, results, rows := make([]object, len(cells)), make([]*Result, len(cells)), make([][]string, len(cells))
	for k, cell := range cells {
		for _, setting := range cell.Settings {
			rows[k] = append(rows[k], setting.Text())
		}
		r.gather(cell.Result, keys, rows[k])
		list[k], results[k] = object{{"settings", cell.Settings}, {"result", cell.Result}}, cell.Result
		if cell.Good {
			settled++
		} else if len(r.Notes) < shownRows {
			r.Notes = append(r.Notes, fmt.Sprintf("With %v: %s", cell.Settings, cell.account()))
		}
		moves = moves || !alike(cell.actions(), cells[0].actions())
	}
	r.Cells, r.Good = cells, settled == planned
	r.Verdict = fmt.Sprintf("%d of %s settled.", settled, Count(len(cells), "cell"))
	r.Set("settled", r.Good)
	r.Set("cells", list)
	if len(cells) < planned {
		r.Verdict = fmt.Sprintf("Partial result: stopped after %d of %s.\n%s", len(cells), Count(planned, "cell"), r.Verdict)
		r.Set("partial", true)
	}
	if !moves && r.Good && planned > 1 {
		r.Notes = append(r.Notes, "The equilibrium does not respond: the actions are the same in every cell.")
	}
	r.compare(keys, rows, results)
}

// account returns the verdict with its notes.
func (r *Result) account() string {
	return strings.Join(append([]string{r.Verdict}, r.Notes...), " ")
}

// actions returns the profile, or a network's link flows, or nil for several results.
func (r *Result) actions() []float64 {
	if r.Roads != nil {
		return r.Roads.Flows
	}
	return r.Point.Actions
}

func alike(x, y []float64) bool {
	return x != nil && len(x) == len(y) && (slices.Equal(x, y) || solve.Distance(x, y) <= 1e-12)
}

// compare makes a table of results, whose rows begin as given, by their first outputs.
func (r *Result) compare(header []string, rows [][]string, results []*Result) {
	const shownOutputs = 5
	var names []string
	for _, q := range results[0].Outputs[:min(len(results[0].Outputs), shownOutputs)] {
		names, header = append(names, q.Name), append(slices.Clip(header), Name(q.Name))
	}
	several, withActions := results[0].Cells != nil, len(names) < 3
	if several {
		header = append(header, "equilibria")
	} else if withActions {
		header = append(header, "actions")
	}
	mixed := slices.ContainsFunc(results, func(r *Result) bool { return !r.Good })
	if mixed {
		header = append(header, "settled")
	}
	r.Table.Header = header
	for k, result := range results[:min(len(results), shownCells)] {
		row := slices.Clip(rows[k])
		for _, name := range names {
			if o := slices.IndexFunc(result.Outputs, func(q game.Quantity) bool { return q.Name == name }); o >= 0 {
				row = append(row, summary(result.Outputs[o]))
			} else {
				row = append(row, "none")
			}
		}
		if several {
			row = append(row, strconv.Itoa(len(result.Cells)))
		} else if withActions {
			row = append(row, result.profile())
		}
		if mixed {
			row = append(row, map[bool]string{true: "yes", false: "no"}[result.Good])
		}
		r.Table.Rows = append(r.Table.Rows, row)
	}
	if slices.ContainsFunc(r.tables, func(t *Tidy) bool { return t.Name == "action_sensitivities" }) {
		r.prose = append(r.prose, "The table has no room for the sensitivities; --json and --tables give them.")
	}
	if len(results) > shownCells || len(results[0].Outputs) > shownOutputs {
		r.prose = append(r.prose, "The table has room for only a part; --json and --tables give all.")
	}
}

// profile formats the actions for a table's cell: player by player, if there are few.
func (r *Result) profile() string {
	const few = 3
	if len(r.Table.Rows) == 0 || len(r.Table.Rows) > few || r.Roads != nil {
		return Numbers(r.actions())
	}
	var actions []string
	for _, row := range r.Table.Rows {
		actions = append(actions, row[1])
	}
	return strings.Join(actions, " | ")
}

// Equilibria gives the verdict on a search for all of them, and a row for each.
func (r *Result) Equilibria(found *solve.Equilibria, each []*Result, stopped bool) {
	count := grouped(len(each)) + " equilibria"
	if len(each) == 1 {
		count = "1 equilibrium"
	}
	switch {
	case found.Complete:
		r.Verdict = count + ": there are no others."
	case found.Continuum:
		r.Verdict = count + " are extreme, and there are infinitely many between them."
		r.Notes = append(r.Notes, "The game is degenerate. Every equilibrium is a mixture of those listed, though not every mixture is one.")
	default:
		r.Verdict = fmt.Sprintf("%s found from %s; there may be others.", count, Count(found.Starts+1, "start"))
		if found.Sampled {
			r.Notes = append(r.Notes, "Many starts ended at an equilibrium of their own, so these probably sample a continuum.")
		}
	}
	r.Good, r.Cells = len(each) > 0 && !stopped, []Cell{}
	rows := make([][]string, len(each))
	for k, result := range each {
		rows[k], r.Good = []string{strconv.Itoa(k)}, r.Good && result.Good
		r.Cells = append(r.Cells, Cell{sweep.Settings{{Key: "equilibrium", Value: k}}, result})
		r.gather(result, []string{"equilibrium"}, rows[k])
	}
	r.Set("settled", r.Good)
	r.Set("complete", found.Complete)
	if found.Continuum {
		r.Set("continuum", true)
	}
	r.Set("equilibria", each)
	if stopped {
		r.Verdict = "Partial result: the search was stopped.\n" + r.Verdict
		r.Set("partial", true)
	}
	if len(each) > 0 {
		r.compare([]string{"equilibrium"}, rows, each)
	}
}
