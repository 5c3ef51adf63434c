package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/internal/experiment"
	"github.com/tatonne/tatonne/internal/output/figure"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/internal/service/cluster"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sweep"
)

type sweepOptions struct {
	options
	tolerance tolerance
	seeds     int
	vary      []string
	out       string
	cluster   clusterOptions
	figures   figureOptions
}

func newSweep() *cobra.Command {
	var o sweepOptions
	cmd := &cobra.Command{
		Use:   "sweep SCENARIO",
		Short: "Run every combination of settings over many seeds",
		Long: `Run every combination of the varied settings over many seeds, on all cores, and
give each metric's mean with its 95% confidence interval. With --out, a sweep
that was killed resumes when the same command is given again. With --listen or
--nats, workers on any machine do the runs.`,
		Example: `  tatonne sweep market.yaml --seeds 100 --vary feedback.delay.max=0,9,99
  tatonne sweep market.yaml --vary learner.method=adaptive,omd,dmd --out results
  tatonne sweep market.yaml --seeds 100000 --listen 127.0.0.1:4222`,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	o.bind(cmd)
	o.tolerance.bind(cmd, "as in run")
	o.cluster.bind(cmd)
	o.figures.bind(cmd)
	flags := cmd.Flags()
	flags.IntVar(&o.seeds, "seeds", 10, "run each combination on `N` seeds, counting up from the scenario's")
	flags.StringArrayVar(&o.vary, "vary", nil, "try each value: `KEY=A,B,C`, a dotted path and the inside of a YAML list (repeatable)")
	flags.StringVar(&o.out, "out", "", "keep every run in this `DIR`, with a table runs.csv, and resume from it")
	return cmd
}

// A sweepRun is a sweep under way.
type sweepRun struct {
	doc  *scenario.Document
	plan *experiment.Plan
	cluster.Sweep
	stale error // why runs.csv is out of date
}

func (o *sweepOptions) prepare(cmd *cobra.Command, path string) (*sweepRun, error) {
	// A sweep that has begun must resume as it was given, whatever its overrides do.
	doc, err := o.open(cmd, path)
	if err != nil && (doc == nil || !experiment.Begun(o.out)) {
		return nil, err
	}
	cells, err := experiment.Grid(doc, o.vary...)
	if err != nil {
		return nil, err
	}
	if err := checkOverrides("--vary", o.vary, doc, cells[0].Source.(*scenario.Document)); err != nil && !experiment.Begun(o.out) {
		return nil, err
	}
	s := &sweepRun{doc: doc, plan: &experiment.Plan{Cells: cells, Seeds: o.seeds, Tolerance: o.tolerance.or(0), Curves: o.out != "" || o.figures.wanted()}}
	if s.Work, err = s.plan.Check(); err != nil {
		return nil, usagef("%w", err)
	}
	s.Results = experiment.NewResults(s.plan)
	s.Job = &experiment.Job{
		Scenario: string(doc.YAML()), Vary: o.vary, Files: doc.Bundle(),
		Seeds: s.plan.Seeds, Tolerance: s.plan.Tolerance, Curves: s.plan.Curves,
	}
	return s, nil
}

func (o *sweepOptions) run(cmd *cobra.Command, path string) error {
	s, err := o.prepare(cmd, path)
	if err != nil {
		return err
	}
	results := (*sweep.Results)(s.Results)
	draw := func(*report.Result) []figure.Figure { return figure.Sweep(results.Summaries(), results.Outputs()...) }
	files, err := openOutputs(cmd, s.doc, o.claimFolder, o.figures.opener(s.doc, draw))
	if err != nil {
		return err
	}
	defer files.discard()
	workers, err := o.play(cmd, s)
	if err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	result := new(report.Result)
	result.Sweep(results, s.plan.Runs())
	if workers != nil {
		result.Set("workers", workers)
		result.Fact("done by", "%s", report.Count(len(workers), "worker"))
	}
	complete := results.Done() == s.plan.Runs()
	if err := o.finish(cmd, files, result, complete); err != nil {
		return err
	}
	switch {
	case !complete && o.out != "":
		return exitf(statusInterrupted, "interrupted; give the same command again to resume")
	case !complete:
		return exitf(statusInterrupted, "interrupted; the result is partial")
	case s.stale != nil:
		return exitf(statusFailed, "%w; every run is kept, so free the file and give the same command again", s.stale)
	case len(s.Results.Metrics()) == 0:
		return errors.New("every run failed")
	}
	return nil
}

// claimFolder lets figures go in the sweep's folder, but not in place of its table.
func (o *sweepOptions) claimFolder(_ *cobra.Command, files *outputs) error {
	if o.out == "" || !o.figures.wanted() {
		return nil
	}
	return cmp.Or(files.createFolder(o.out), files.claim(filepath.Join(o.out, "runs.csv")))
}

// play does the missing runs. If workers did them, it returns how many each did.
func (o *sweepOptions) play(cmd *cobra.Command, s *sweepRun) (workers map[string]int, err error) {
	var folder *experiment.Folder
	if o.out != "" {
		if folder, err = experiment.OpenFolder(o.out, s.Job, s.Results); err != nil {
			return nil, usagef("%w", err)
		}
		watched(cmd, func(w *watchdog) { w.unwritten = "; give the same command again to resume" })
		defer func() { err, s.stale = cmp.Or(folder.Close(), err), folder.Stale() }()
		if s.Results.Done() > 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "tatonne: resuming, with %d of %d runs done\n", s.Results.Done(), s.plan.Runs())
		}
	}
	bar := newProgress(cmd.ErrOrStderr(), s.plan.Runs(), "runs")
	defer bar.clear()
	s.Record = func(run experiment.Run) error {
		bar.show(s.Results.Done() + 1)
		if folder != nil {
			return folder.Add(run)
		}
		return s.Results.Add(run)
	}
	if o.cluster.wanted() {
		return o.cluster.coordinate(cmd, &s.Sweep)
	}
	return nil, s.plan.Play(cmd.Context(), s.Results, o.threads, s.Record)
}
