package experiment_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tatonne/tatonne/internal/experiment"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/sweep"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func market() *experiment.Job {
	return &experiment.Job{
		Scenario: `
game: {type: cournot, intercept: 100, slope: 1, cost: {file: firms.csv, column: cost}, capacity: 50}
learner: {method: dmd, step: {scale: 0.2, power: 0.6}}
feedback: {delay: {type: uniform, max: 9}, noise: {type: gaussian, sigma: 1}}
rounds: 300
seed: 7`,
		Vary: []string{"learner.method=omd, dmd", "feedback.noise.sigma=0.5,2"}, Seeds: 3, Curves: true,
		Files: scenario.Bundle{"firms.csv": []byte("cost\n10\n20\n30\n")},
	}
}

func summarize(r *experiment.Results) []sweep.Summary { return (*sweep.Results)(r).Summaries() }

func table(r *experiment.Results) string {
	var text strings.Builder
	must(0, r.WriteCSV(&text))
	return text.String()
}

func TestRunsAreThoseOfTheSimulator(t *testing.T) {
	plan := must(market().Plan())
	summaries := summarize(must(plan.Run(t.Context(), 2)))
	if got := summaries[1].Settings.String(); len(summaries) != 4 || got != "learner.method=omd, feedback.noise.sigma=2" {
		t.Fatalf("%d cells, the second with %s", len(summaries), got)
	}
	for c, cell := range plan.Cells {
		s := must(cell.Source.Build())
		var distances []float64
		for s.Config.Seed = 7; s.Config.Seed < 10; s.Config.Seed++ {
			x := must(sim.Run(t.Context(), s.Game, s.Method, s.Config)).Actions
			distances = append(distances, math.Hypot(math.Hypot(x[0]-30, x[1]-20), x[2]-10)/math.Sqrt(1400))
		}
		slices.Sort(distances)
		e, curve := summaries[c].Metrics["distance"], summaries[c].Curve
		if math.Abs(e.Min-distances[0])+math.Abs(e.Median-distances[1])+math.Abs(e.Max-distances[2]) > 1e-9 {
			t.Errorf("cell %d: %+v, want %v", c, e, distances)
		}
		if last := curve[len(curve)-1]; last.Round != 300 || last.Mean != summaries[c].Metrics["relative_gap"].Mean {
			t.Errorf("cell %d: the curve ends at %+v", c, last)
		}
	}
}

func TestIntervalsFollowStudent(t *testing.T) {
	for _, unit := range []float64{1, 1e300} {
		results := experiment.NewResults(&experiment.Plan{Cells: make([]experiment.Cell, 1), Seeds: 5})
		for k, x := range []float64{4, 1, 3, 2} {
			must(0, results.Add(experiment.Run{Index: k, Metrics: map[string]float64{"gap": x * unit}}))
		}
		must(0, results.Add(experiment.Run{Index: 0, Metrics: map[string]float64{"gap": 99}})) // a repeat
		must(0, results.Add(experiment.Run{Index: 4, Seed: 5, Error: "=1+1"}))

		s := summarize(results)[0]
		e, half := s.Metrics["gap"], 3.182446305*math.Sqrt(5.0/3)/2 // the tables' t for 3 degrees of freedom
		if math.Abs(*e.Low/unit-(2.5-half)) > 1e-8 || math.Abs(*e.High/unit-(2.5+half)) > 1e-8 || e.Median != 2.5*unit {
			t.Errorf("%+v, from %v to %v", e, *e.Low, *e.High)
		}
		if s.Runs != 5 || s.Failed != 1 || e.Count != 4 || !strings.HasSuffix(table(results), "\n5,,'=1+1\n") {
			t.Errorf("%+v in\n%s", s, table(results))
		}
	}
}

func TestACellUndefinedFromTheStartFailsAlone(t *testing.T) {
	job := experiment.Job{Vary: []string{"game.params.a=2,-5"}, Seeds: 2, Scenario: `
game: {type: formula, params: {a: 1}, players: [{name: x, set: {type: box, lower: -1, upper: 1}, maximize: sqrt(x+a) - x}]}
rounds: 20
seed: 7`}
	cells := summarize(must(must(job.Plan()).Run(t.Context(), 1)))
	if cells[0].Failed != 0 || cells[1].Failed != 2 || cells[1].Failures[1].Seed != 8 || len(cells[1].Metrics) > 0 {
		t.Errorf("%+v", cells)
	}
}

func TestJobReadsNoLocalFile(t *testing.T) {
	job := market()
	path := filepath.Join(t.TempDir(), "firms.csv")
	must(0, os.WriteFile(path, job.Files["firms.csv"], 0o600))
	job.Scenario = strings.Replace(job.Scenario, "firms.csv", "'"+path+"'", 1)
	if _, err := must(job.Plan()).Check(); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v, want a missing file", err)
	}
}

// finish opens the folder, does what is missing, and returns how many that was.
func finish(t *testing.T, dir string, job *experiment.Job) (*experiment.Results, int) {
	t.Helper()
	plan := must(job.Plan())
	results := experiment.NewResults(plan)
	folder, missing := must(experiment.OpenFolder(dir, job, results)), results.Left()
	if err := errors.Join(plan.Play(t.Context(), results, 0, folder.Add), folder.Close()); err != nil {
		t.Fatal(err)
	}
	return results, missing
}

func TestFolderResumesAfterATornWrite(t *testing.T) {
	dir := t.TempDir()
	want, _ := finish(t, dir, market())
	journal := filepath.Join(dir, "journal.jsonl")
	lines := bytes.SplitAfter(must(os.ReadFile(journal)), []byte("\n"))
	must(0, os.WriteFile(journal, append(slices.Concat(lines[:5]...), lines[5][:40]...), 0o600))

	for _, missing := range []int{7, 0} {
		got, played := finish(t, dir, market())
		if played != missing || !reflect.DeepEqual(summarize(got), summarize(want)) {
			t.Errorf("played %d runs, want %d; summaries %+v", played, missing, summarize(got))
		}
		if text := string(must(os.ReadFile(filepath.Join(dir, "runs.csv")))); text != table(want) {
			t.Errorf("the table is\n%s", text)
		}
	}
}

func TestATableThatCannotBeReplacedCostsNoRun(t *testing.T) {
	dir, job := t.TempDir(), market()
	plan, path := must(job.Plan()), filepath.Join(dir, "runs.csv")
	results := experiment.NewResults(plan)
	folder := must(experiment.OpenFolder(dir, job, results))
	must(0, os.Mkdir(path, 0o700))
	if err := errors.Join(plan.Play(t.Context(), results, 0, folder.Add), folder.Close()); err != nil || folder.Stale() == nil {
		t.Fatal(err, folder.Stale())
	}
	must(0, os.Remove(path))
	if _, played := finish(t, dir, job); played != 0 || string(must(os.ReadFile(path))) != table(results) {
		t.Errorf("played %d runs again, or the table is wrong", played)
	}
}

// scarce is a source that fails for want of memory, so many times.
type scarce struct {
	experiment.Source
	failures atomic.Int32
}

func (s *scarce) Build() (*scenario.Scenario, error) {
	if s.failures.Add(-1) >= 0 {
		return nil, param.At("game", memory.Check("the game", 1<<60))
	}
	return s.Source.Build()
}

func TestWantOfMemoryIsNotTheOutcomeOfARun(t *testing.T) {
	plan := must(market().Plan())
	source := &scarce{Source: plan.Cells[1].Source}
	plan.Cells[1].Source = source
	source.failures.Store(1)
	results, runner := experiment.NewResults(plan), experiment.NewRunner(plan, 1)
	if err := runner.Do(t.Context(), 0, plan.Runs(), 1, results.Add); err == nil || results.Done() != plan.Seeds {
		t.Errorf("%d runs were recorded, and then %v", results.Done(), err)
	}
	must(0, runner.Do(t.Context(), 0, plan.Runs(), 1, results.Add))
	if got := table(results); got != table(must(must(market().Plan()).Run(t.Context(), 1))) {
		t.Errorf("at the second try:\n%s", got)
	}
}

func TestFolderRefusesAnotherSweep(t *testing.T) {
	dir := t.TempDir()
	finish(t, dir, market())
	for cause, change := range map[string]func(*experiment.Job){
		"another scenario": func(j *experiment.Job) { j.Scenario += "1" },
		"--vary":           func(j *experiment.Job) { j.Vary = nil },
		"--seeds 3":        func(j *experiment.Job) { j.Seeds++ },
		"--tolerance":      func(j *experiment.Job) { j.Tolerance = 0.5 },
		"other data":       func(j *experiment.Job) { j.Files["firms.csv"] = []byte("cost\n10\n") },
	} {
		job := market()
		change(job)
		_, err := experiment.OpenFolder(dir, job, experiment.NewResults(must(job.Plan())))
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want a refusal for %s", err, cause)
		}
	}

	results := experiment.NewResults(must(market().Plan()))
	defer must(experiment.OpenFolder(dir, market(), results)).Close()
	if _, err := experiment.OpenFolder(dir, market(), results); err == nil || !strings.Contains(err.Error(), "another sweep is running") {
		t.Errorf("a folder in use gave %v", err)
	}
}

func TestFormat1Opens(t *testing.T) {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS("testdata/format1")))
	want := string(must(os.ReadFile(filepath.Join(dir, "runs.csv"))))
	if results, played := finish(t, dir, market()); played != 0 || table(results) != want {
		t.Errorf("played %d runs again, and got\n%s", played, table(results))
	}
}
