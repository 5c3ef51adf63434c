package figure

import (
	"bytes"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func build(text string, overrides ...string) *scenario.Scenario {
	return must(must(must(scenario.Parse("test", []byte(text), nil)).With(overrides...)).Build())
}

// draw plays a scenario, and returns its figures.
func draw(t *testing.T, s *scenario.Scenario) []Figure {
	t.Helper()
	recorder := Record(t.Context(), s)
	s.Config.Observers = append(s.Config.Observers, recorder)
	if s.Fleet != nil {
		must(sim.RunFleet(t.Context(), s.Fleet, s.Learner, s.Config))
		return recorder.Figures(nil)
	}
	end := must(sim.Run(t.Context(), s.Game, s.Method, s.Config))
	at := solve.Point{Actions: end.Actions, Prices: end.Prices}
	return recorder.Figures(&report.Result{Point: at, RelativeGap: must(solve.Certify(s.Game, at)).Relative})
}

// find returns a figure's series, which must be there.
func find(t *testing.T, figures []Figure, figure, series string) chart.Series {
	t.Helper()
	for _, f := range figures {
		if k := slices.IndexFunc(f.Series, func(s chart.Series) bool { return s.Name == series }); f.Name == figure && k >= 0 {
			return f.Series[k]
		}
	}
	t.Fatalf("no figure %q with a series %q", figure, series)
	return chart.Series{}
}

func checkSize(t *testing.T, page Page) {
	t.Helper()
	var out bytes.Buffer
	if err := page.Write(&out); err != nil || out.Len() >= 2e6 {
		t.Errorf("the page has %d bytes, and the error %v", out.Len(), err)
	}
}
