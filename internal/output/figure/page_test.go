package figure

import (
	"bytes"
	"encoding/csv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/sweep"
)

func TestEveryTextOnAPageStaysText(t *testing.T) {
	const text = `</title></pre><script>`
	var out bytes.Buffer
	err := Page{
		Source: text, Scenario: text,
		Result: &report.Result{
			Verdict: text, Notes: []string{text}, Facts: []report.Fact{{Label: text, Value: text}},
			Table: report.Table{Header: []string{text}, Rows: [][]string{{text}}},
		},
		Figures: []Figure{{Caption: text, Chart: chart.Chart{Title: text, Series: []chart.Series{marker(text, "", 0, 1, 1)}}}},
	}.Write(&out)
	if page := out.String(); err != nil || strings.Contains(page, "<script") || strings.Count(page, "&lt;script&gt;") != 13 {
		t.Errorf("error %v, page:\n%s", err, page)
	}
}

func TestHistoryKeepsFormulasAsTextAndNumbersWhole(t *testing.T) {
	var out bytes.Buffer
	series := chart.Series{Name: "=1+1"}
	series.AddRange(1e7, -0.1, -1e-300, 1.0/3)
	if err := WriteHistory(&out, []Figure{{Name: "actions", Chart: chart.Chart{Series: []chart.Series{series}}}}); err != nil {
		t.Fatal(err)
	}
	want := []string{"actions", "'=1+1", "10000000", "-0.1", "-1e-300", "0.3333333333333333"}
	if rows := must(csv.NewReader(&out).ReadAll()); len(rows) != 2 || !slices.Equal(rows[1], want) {
		t.Errorf("the rows are %q, want a header and %q", rows, want)
	}
}

// longest is a scenario that escaping makes five times as long.
var longest = strings.Repeat("&", 4<<20)

func TestAHugeMapFitsAPage(t *testing.T) {
	const nodes = 60_000
	random := rand.New(rand.NewPCG(1, 2))
	spec, a := traffic.Spec{Trips: []traffic.Trip{{From: 0, To: 1, Flow: 1}}}, new(traffic.Assignment)
	for i := range nodes {
		spec.Nodes = append(spec.Nodes, traffic.Node{ID: i, X: random.Float64(), Y: random.Float64()})
		spec.Links = append(spec.Links, traffic.Link{From: i, To: i + 1, Time: 1, Capacity: 1, B: 1, Power: 1})
		a.Flows = append(a.Flows, 2*random.Float64())
	}
	figures := roadFigures(&report.Roads{Network: must(traffic.NewNetwork(spec)), Assignment: a})
	if got := len(figures[0].Numbers); got != nodes {
		t.Errorf("the history has %d links of %d", got, nodes)
	}
	checkSize(t, Page{Result: new(report.Result), Figures: figures, Scenario: longest})
}

func TestAHugeSweepFitsAPage(t *testing.T) {
	const count = 2400
	random := rand.New(rand.NewPCG(1, 2))
	estimate := func() sweep.Estimate {
		x := random.Float64()
		return sweep.Estimate{Count: 2, Mean: x, Low: new(x / 2), High: new(2 * x)}
	}
	cells, result := make([]sweep.Summary, count), new(report.Result)
	for k := range cells {
		cells[k].Settings = sweep.Settings{{Key: "game.name", Value: longest[:200+k/8]}, {Key: "seed", Value: k % 8}}
		cells[k].Metrics = map[string]sweep.Estimate{"relative_gap": estimate(), "distance": estimate()}
		for _, round := range newSchedule(2e9, 60) {
			cells[k].Curve = append(cells[k].Curve, sweep.Point{Round: round, Estimate: estimate()})
		}
		result.Table.Rows = append(result.Table.Rows, []string{longest[:200]})
	}
	figures, curves := Sweep(cells), 0
	for _, f := range figures {
		if strings.HasPrefix(f.Name, "curves") {
			curves += len(f.Numbers)
		}
	}
	if curves != count {
		t.Errorf("the history has %d curves of %d", curves, count)
	}
	checkSize(t, Page{Result: result, Figures: figures, Scenario: longest})
}
