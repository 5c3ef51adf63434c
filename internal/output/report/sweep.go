package report

import (
	"fmt"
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
		return fmt.Sprintf("%.3g", e.Mean)
	default:
		return fmt.Sprintf("%.3g ± %.2g", e.Mean, *e.High-e.Mean)
	}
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
