package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/sweep"
)

// Sweep gives the verdict on a sweep of so many runs, and a row for each cell.
func (r *Result) Sweep(results *sweep.Results, planned int) {
	cells := results.Summaries()
	r.Set("cells", cells)
	r.judgeSweep(cells, results.Done(), planned)

	shown := slices.DeleteFunc(results.Metrics(), func(name string) bool { return name == "gap" })
	const shownOutputs = 5
	if more := len(results.Outputs()) - shownOutputs; more > 0 {
		shown = shown[:len(shown)-more]
		r.prose = append(r.prose, fmt.Sprintf("The outputs have %s more; --json and --out give them all.", Count(more, "number")))
	}
	r.reached(cells)
	for _, name := range results.Outputs() {
		if slices.ContainsFunc(cells, func(c sweep.Summary) bool {
			return c.Metrics[name].Count > 0 && c.Metrics[name].Count < c.Runs-c.Failed
		}) {
			r.Notes = append(r.Notes, "Some runs have no "+Name(name)+": it was not finite, or an earlier release stored them. Its mean is of the rest.")
			break
		}
	}
	for _, setting := range cells[0].Settings {
		r.Table.Header = append(r.Table.Header, setting.Key)
	}
	r.Table.Header = slices.Concat(r.Table.Header, []string{"runs"}, shown)
	const shownCells = 50
	if len(cells) > shownCells {
		r.Notes = append(r.Notes, fmt.Sprintf("The table has the first %d of %s; --json gives them all, and --out every run.", shownCells, Count(len(cells), "cell")))
	}
	for _, cell := range cells[:min(len(cells), shownCells)] {
		var row []string
		for _, setting := range cell.Settings {
			row = append(row, setting.Text())
		}
		runs := strconv.Itoa(cell.Runs)
		if cell.Failed > 0 {
			runs += fmt.Sprintf(" (%d failed)", cell.Failed)
		}
		row = append(row, runs)
		for _, name := range shown {
			row = append(row, estimate(name, cell))
		}
		r.Table.Rows = append(r.Table.Rows, row)
	}
	r.Fact("sweep", "%s over %s each", Count(len(cells), "cell"), Count(planned/len(cells), "seed"))
	r.Fact("shown", "means, ± their 95%% intervals")
}

// reached says which equilibria the seeds settled at, in the first cells that have several.
func (r *Result) reached(cells []sweep.Summary) {
	const few = 5
	told := 0
	for _, cell := range cells {
		if len(cell.Equilibria) < 2 || told == few {
			continue
		}
		text := "The seeds"
		if told++; len(cell.Settings) > 0 {
			text = fmt.Sprintf("With %v, the seeds", cell.Settings)
		}
		text += fmt.Sprintf(" reached %d equilibria:", len(cell.Equilibria))
		for _, e := range cell.Equilibria[:min(len(cell.Equilibria), few)] {
			text += fmt.Sprintf(" %d at (%s);", len(e.Seeds), Numbers(e.Actions))
		}
		r.prose = append(r.prose, text+" --json and --out say which seed reached which.")
	}
}

// estimate formats a cell's metric for a table.
func estimate(name string, cell sweep.Summary) string {
	e, ok := cell.Metrics[name]
	switch {
	case !ok:
		return "none"
	case name == "settled":
		return fmt.Sprintf("%d of %d", total(e), cell.Runs)
	case name == "violations":
		return fmt.Sprintf("%d in all", total(e))
	case name == "min_slack":
		return fmt.Sprintf("%.3g at least", e.Min)
	case e.High == nil:
		return digits(e.Mean)
	default:
		return fmt.Sprintf("%s ± %.2g", digits(e.Mean), *e.High-e.Mean)
	}
}

// digits gives three, or all of those before the point.
func digits(x float64) string {
	if size := math.Abs(x); size >= 999.5 && size < 1e9 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

// total returns the sum of a metric that counts.
func total(e sweep.Estimate) int { return int(e.Mean*float64(e.Count) + 0.5) }

func (r *Result) judgeSweep(cells []sweep.Summary, done, planned int) {
	var failed, settled, violations int
	limited, games := false, false
	for _, cell := range cells {
		failed += cell.Failed
		settled += total(cell.Metrics["settled"])
		violations += total(cell.Metrics["violations"])
		limited, games = limited || cell.Metrics["violations"].Count > 0, games || cell.Metrics["settled"].Count > 0
		if cell.Failed > 0 && len(r.Notes) < shownRows {
			first := cell.Failures[0]
			place := append(slices.Clip(cell.Settings), sweep.Setting{Key: "seed", Value: first.Seed})
			r.Notes = append(r.Notes, fmt.Sprintf("With %v: %s", place, first.Error))
		}
	}
	r.Good, r.Verdict = settled == done, fmt.Sprintf("%d of %s settled.", settled, Count(done, "run"))
	if unsafe := Count(violations, "unsafe action"); limited && games {
		r.Good, r.Verdict = r.Good && violations == 0, fmt.Sprintf("%s %s in all.", r.Verdict, unsafe)
	} else if limited {
		r.Good, r.Verdict = violations == 0, fmt.Sprintf("%s in %s.", unsafe, Count(done-failed, "run"))
	}
	if failed > 0 {
		r.Good, r.Verdict = false, fmt.Sprintf("%s %d failed; the means are of the rest.", r.Verdict, failed)
	}
	r.Set("failed", failed)
	if done < planned {
		r.Good, r.Verdict = false, fmt.Sprintf("Partial result: interrupted after %d of %s.\n%s", done, Count(planned, "run"), r.Verdict)
		r.Set("partial", true)
	}
}
