package cli

import (
	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/scenario"
)

type traceOptions struct {
	path  string
	every int
}

func (o *traceOptions) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.path, "trace", "", "write the actions played to `FILE`, .csv or .parquet")
	cmd.Flags().IntVar(&o.every, "trace-every", 1, "trace only every `K`th round, from round 0")
	_ = cmd.MarkFlagFilename("trace", "csv", "parquet") // fails only if there is no such flag
}

// opener adds the trace, if one was asked for, to the scenario's observers.
func (o *traceOptions) opener(s *scenario.Scenario) opener {
	return func(cmd *cobra.Command, files *outputs) error {
		switch {
		case o.every < 1:
			return usagef("--trace-every must be 1 or more, not %d", o.every)
		case o.path == "-" || o.path == "" && (cmd.Flags().Changed("trace") || cmd.Flags().Changed("trace-every")):
			return usagef("name a file for the trace, as in --trace play.csv")
		case o.path == "":
			return nil
		}
		w, err := files.create(o.path)
		if err != nil {
			return err
		}
		var trace report.Trace
		if g, ok := s.Game.(*traffic.Game); ok {
			trace, err = report.NewRouteTrace(w, o.path, o.every, g.Network())
		} else {
			trace, err = report.NewTrace(w, o.path, o.every, names(s))
		}
		if err != nil {
			return usagef("--trace %w", err)
		}
		files.onCommit(func(*report.Result) error { return trace.Close() })
		s.Config.Observers = append(s.Config.Observers, trace)
		return nil
	}
}
