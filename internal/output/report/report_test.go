package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// awkward returns numbers of every size, with all their digits.
func awkward(n int) []float64 {
	random, x := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for k := range x {
		x[k] = random.NormFloat64() * math.Pow10(random.IntN(50)-25)
	}
	return x
}

func TestJSONKeepsEveryBit(t *testing.T) {
	sets := set.Product{set.Repeat(set.Simplex{N: 3}, 10_000), set.Simplices{Shape: set.Ragged([]int{1, 2})}}
	x := awkward(sets.Size())
	var r Result
	r.Set("actions", Profile{sets, x})
	r.Set("flat", x)
	r.Set("gap", math.NaN())
	r.Set("name", func() any { return "\"<\n" })
	var out bytes.Buffer
	must(t, r.WriteJSON(&out))
	var got struct {
		Actions [][]float64
		Flat    []float64
		Gap     *float64
		Name    string
	}
	must(t, json.Unmarshal(out.Bytes(), &got))
	if !reflect.DeepEqual(got.Actions, sets.Split(x)) || !slices.Equal(got.Flat, x) || got.Gap != nil || got.Name != "\"<\n" {
		t.Errorf("wrote %.300s", &out)
	}
}

func TestTextFitsAScreen(t *testing.T) {
	const n = 5000
	owners := make([]string, n)
	for i := range owners {
		owners[i] = fmt.Sprint(i/50, strings.Repeat("\x1b[2J\n", 40))
	}
	g, err := game.NewCournot(game.CournotSpec{Intercept: 1, Slope: 1, Cost: param.All(0), Capacity: param.All(1), Owner: owners})
	must(t, err)
	var r Result
	r.Judge(1, math.NaN(), 0.01)
	r.Game(g, awkward(n), 0)
	var out strings.Builder
	must(t, r.WriteText(&out, false))
	lines := strings.Split(out.String(), "\n")
	if !strings.HasPrefix(lines[0], "Unknown") || len(lines) > 24 || strings.Contains(out.String(), "\x1b") {
		t.Errorf("wrote\n%s", &out)
	}
	for _, line := range lines {
		if len([]rune(line)) > 100 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestTracesHoldWhatWasPlayed(t *testing.T) {
	shapes, agents, coordinates := []set.Layout{set.Ragged([]int{2, 1}), set.Even(1, 1)}, []int64{0, 0, 1, 2}, []int64{0, 1, 0, 0}
	x := awkward(40_000) // more than a batch
	for _, name := range []string{"t.csv", "t.PARQUET"} {
		var (
			out       bytes.Buffer
			got, want []traceRow
		)
		trace, err := NewTrace(&out, name, 3, Names{Shapes: shapes})
		must(t, err)
		round := 0
		for actions := range slices.Chunk(x, 4) {
			round = trace.Next(round)
			must(t, trace.Observe(&sim.Frame{Round: round, Actions: actions}))
			round++
		}
		must(t, trace.Close())
		for k, action := range x {
			want = append(want, traceRow{int64(k / 4 * 3), agents[k%4], coordinates[k%4], action})
		}
		if body, ok := strings.CutPrefix(out.String(), "round,agent,coordinate,action\n"); ok {
			for line := range strings.Lines(body) {
				var row traceRow
				_, err := fmt.Sscanf(line, "%d,%d,%d,%g\n", &row.Round, &row.Agent, &row.Coordinate, &row.Action)
				must(t, err)
				got = append(got, row)
			}
		} else {
			got, err = parquet.Read[traceRow](bytes.NewReader(out.Bytes()), int64(out.Len()))
			must(t, err)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s differs from the play", name)
		}
	}
}

func BenchmarkJSON(b *testing.B) {
	var r Result
	r.Set("actions", Profile{set.Product{set.Repeat(set.Simplex{N: 1}, 1e6)}, awkward(1e6)})
	for b.Loop() {
		must(b, r.WriteJSON(io.Discard))
	}
}

func TestAnInterruptedRunIsNotSettled(t *testing.T) {
	r, out := new(Result), new(strings.Builder)
	r.Judge(0, 0, 0.01)
	r.Interrupted(5, 10)
	if err := r.WriteJSON(out); err != nil || r.Good || strings.Contains(r.Verdict, "Settled") || !strings.Contains(out.String(), `"settled": false`) {
		t.Errorf("%s\n%s%v", r.Verdict, out, err)
	}
}
