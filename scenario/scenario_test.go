package scenario

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/param"
)

const smallMarket = `game:
  type: cournot
  intercept: 100
  slope: 1
  cost: [10, 20, 30]
  capacity: 50
`

var sampleFiles = Bundle{
	"firms.csv":  []byte("Firms\n\nname;cost;capacity;owner\nA;10;50;Acme\nB;20,0;50;Bolt\nC;30;-5;ACME\n"),
	"costs.csv":  []byte("10\n20\n30\n"),
	"delays.csv": []byte("0,1,2\n3\n"),
	"half.csv":   []byte("delays\n0,1\n\n2,0.5\n"),
}

func buildSample(text string, overrides ...string) (*Scenario, error) {
	doc, err := Parse("s.yaml", []byte(text), sampleFiles)
	if err == nil {
		doc, err = doc.With(overrides...)
	}
	if err != nil {
		return nil, err
	}
	return doc.Build()
}

func mustBuildSample(t *testing.T, text string, overrides ...string) *Scenario {
	t.Helper()
	s, err := buildSample(text, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSpellingsOfOneMarket(t *testing.T) {
	want := mustBuildSample(t, smallMarket)
	if want.Config.Rounds != 10_000 || want.Config.Seed != 1 || want.Tolerance != 0.01 {
		t.Errorf("the defaults are %+v", want)
	}
	for _, args := range [][]string{
		{"\ufeff" + strings.ReplaceAll(smallMarket, "\n", "\r\n")},
		{`{"$schema": "x", "game": {"type": "cournot", "intercept": 1e2, "slope": 1, "cost": [10, 20, 30], "capacity": 50}}`},
		{"{\n\t\"game\": {\n\t\t\"type\": \"cournot\", \"intercept\": 100, \"slope\": 1,\n\t\t\"cost\": [\n\t\t\t10, 20, 30], \"capacity\": 50}\n}"},
		{"---\n" + smallMarket + "feedback:\nrounds: 1e4\n---\n"},
		{smallMarket, "game.cost=[010, +20, 3_0]"},
		{smallMarket, "game.cost={from: 10, to: 30}", "game.players=3"},
		{smallMarket, "game.cost={from: 10, to: 30, count: 3}"},
		{smallMarket, "game.cost={file: firms.csv, column: Cost}"},
		{smallMarket, "game.cost={file: costs.csv}"},
		{smallMarket + "extra: 1\n", "extra=null"},
	} {
		if got := mustBuildSample(t, args[0], args[1:]...); !reflect.DeepEqual(got.Game, want.Game) || !reflect.DeepEqual(got.Config, want.Config) {
			t.Errorf("%q gives %+v", args, got.Game)
		}
	}
}

func TestSeedsAreExact(t *testing.T) {
	for text, want := range map[string]uint64{"0": 0, "18446744073709551615": 1<<64 - 1} {
		if got := mustBuildSample(t, smallMarket, "seed="+text).Config.Seed; got != want {
			t.Errorf("seed %s is %d", text, got)
		}
	}
}

func TestReplayRowsHaveAnyLengths(t *testing.T) {
	for _, source := range []string{"file: delays.csv", "values: [[0, 1, 2], [3]]"} {
		s := mustBuildSample(t, smallMarket, "feedback.delay={type: replay, "+source+"}")
		if got := s.Config.Feedback.Delay.Values; !reflect.DeepEqual(got, [][]float64{{0, 1, 2}, {3}}) {
			t.Errorf("%s gives %v", source, got)
		}
	}
}

func editMarket(old, replacement string) string {
	return strings.Replace(smallMarket, old, replacement, 1)
}

// mistakes maps scenarios to the beginnings of their errors.
var mistakes = map[string]string{
	"":                                                                  "s.yaml: a scenario needs the key `game` or `fleet`",
	editMarket("game", "gmae"):                                          `s.yaml:1: gmae: unknown key (did you mean "game"?)`,
	editMarket("slope", "slop"):                                         `s.yaml:4: game.slop: unknown key (did you mean "slope"?)`,
	editMarket("cournot", "Cournot"):                                    `s.yaml:2: game.type: unknown value "Cournot" (did you mean "cournot"?)`,
	editMarket("  slope: 1\n", ""):                                      "s.yaml:1: game.slope: missing",
	editMarket("slope: 1", "slope: -1"):                                 "s.yaml:4: game.slope: must be a finite number above 0",
	editMarket("e: 1", "e: 1,5"):                                        `s.yaml:4: game.slope: must be a number, not "1,5"; write a decimal point`,
	editMarket("20,", "\n    null,"):                                    "s.yaml:6: game.cost.1: must be a finite number, not an empty value",
	editMarket("20", ".nan"):                                            "s.yaml:5: game.cost.1: must be a finite number",
	editMarket("50", "[1, 2]"):                                          "s.yaml:6: game.capacity: has 2 entries; give 3",
	editMarket("50", "[]"):                                              "s.yaml:6: game.capacity: the list is empty",
	editMarket("50", "{form: 1, to: 2}"):                                `s.yaml:6: game.capacity.form: unknown key (did you mean "from"?)`,
	editMarket("50", "{file: x.csv}"):                                   "s.yaml:6: game.capacity.file: x.csv: file does not exist",
	editMarket("50", "{file: firms.csv, column: capacity}"):             `s.yaml:6: game.capacity: firms.csv, row 6, column "capacity": must be`,
	editMarket("50", "{from: 1, to: 2, count: 100000001}"):              "s.yaml:6: game.capacity.count: must be from 1 to the limit",
	editMarket("  slope", "\tslope"):                                    "s.yaml:4: not valid YAML",
	smallMarket + "  owner: {file: firms.csv, column: owner}":           `s.yaml:7: game.owner: firms.csv, row 6, column "owner": "Acme" and "ACME"`,
	smallMarket + "  slope: 2":                                          `s.yaml:7: duplicate key "slope", first given on line 4`,
	smallMarket + "---\nrounds: 1":                                      "s.yaml:7: a second YAML document",
	smallMarket + "rounds: 1.5":                                         "s.yaml:7: rounds: must be a whole number",
	smallMarket + "rounds: 0":                                           "s.yaml:7: rounds: must be from 1",
	smallMarket + "rounds: 1e30":                                        "s.yaml:7: rounds: 1e30 is too large",
	smallMarket + "seed: -1":                                            "s.yaml:7: seed: must be 0 or more",
	smallMarket + "a: &a [*a]":                                          "s.yaml:7: the alias *a stands for a value that holds it",
	smallMarket + "feedback: {loss: 0,1}":                               "s.yaml:7: feedback.1: unknown key (write numbers with a decimal point",
	smallMarket + "feedback: {loss:0.1}":                                "s.yaml:7: feedback.loss:0.1: unknown key (write `key: value`",
	smallMarket + "feedback:\n  delay: {type: uniform}":                 "s.yaml:8: feedback.delay.max: missing; type uniform needs it",
	smallMarket + "feedback:\n  delay: {type: fixed, value: 1, max: 0}": "s.yaml:8: feedback.delay.max: belongs to type uniform, not fixed",
	smallMarket + "feedback:\n  delay: {type: replay, file: half.csv}":  "s.yaml:8: feedback.delay.file: half.csv, row 4, column 2: must be a whole number",
	smallMarket + "learner:\n  method: dmd\n  step:\n    scale: 0":      "s.yaml:10: learner.step.scale: must be",
}

func TestMistakesNameTheirPlace(t *testing.T) {
	for text, want := range mistakes {
		_, err := buildSample(text)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
	_, err := buildSample(smallMarket, "game.cost.1=x")
	if want := "--set game.cost.1=x: game.cost.1: must be"; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v", err)
	}
	err = mustBuildSample(t, smallMarket).Locate(param.Errorf("game.cost", "late"))
	if err.Error() != "s.yaml:5: game.cost: late" {
		t.Errorf("got %v", err)
	}
}

// A scenario and its bundle must rebuild with the disk gone.
func TestBundleTravels(t *testing.T) {
	dir := t.TempDir()
	path, data := filepath.Join(dir, "s.yaml"), filepath.Join(dir, "costs.csv")
	if err := errors.Join(os.WriteFile(path, []byte(smallMarket), 0o600), os.WriteFile(data, []byte("1\n2\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	want, err := Load(path, "game.cost={file: costs.csv}")
	if err != nil {
		t.Fatal(err)
	}
	doc := want.Document
	if got := slices.Collect(maps.Keys(doc.Bundle())); !slices.Equal(got, []string{"costs.csv"}) || !slices.Equal(doc.Inputs(), []string{path, data}) {
		t.Errorf("read %v from %v", got, doc.Inputs())
	}
	if _, err := buildSample(smallMarket, "game.cost={file: '"+data+"'}"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a bundle read the disk: %v", err)
	}
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	sent, err := Parse("job", doc.YAML(), doc.Bundle())
	if err != nil {
		t.Fatal(err)
	}
	if got, err := sent.Build(); err != nil || !reflect.DeepEqual(got.Game, want.Game) {
		t.Errorf("got %v, %v", got, err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestOversizeInputsAreRefused(t *testing.T) {
	dir := t.TempDir()
	for name, size := range map[string]int64{"s.yaml": document.MaxSize + 1, "d.csv": maxDataSize + 1} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, size)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Open(filepath.Join(dir, "s.yaml")); !errors.Is(err, document.ErrTooLarge) {
		t.Errorf("scenario: %v", err)
	}
	if _, err := Dir(dir).ReadFile("d.csv"); !errors.Is(err, errDataTooLarge) {
		t.Errorf("data: %v", err)
	}
	if _, err := readAll(endless{}, 0, 5000, errDataTooLarge); !errors.Is(err, errDataTooLarge) {
		t.Errorf("stream: %v", err)
	}
	if data, err := readAll(io.LimitReader(endless{}, 5000), 0, 5000, errDataTooLarge); len(data) != 5000 {
		t.Errorf("a stream at the limit: %v", err)
	}
}

func TestARunThatCannotFitIsRefusedBeforeItsGameIsBuilt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("free memory may be unknown")
	}
	for _, game := range []string{
		"{type: cournot, players: 1e8, intercept: 1, slope: 1, cost: 0, capacity: 1}",
		"{type: kelly, players: 5e7, gain: 1, budget: 1, supply: [1, 2]}",
		"{type: formula, players: [{name: x, count: 5e7, size: 2, set: {type: box, lower: 0, upper: 1}, maximize: 1}]}",
	} {
		doc, err := Parse("s.yaml", []byte("feedback: {delay: {type: fixed, value: 5000}}\ngame: "+game), nil)
		if err != nil {
			t.Fatal(err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err = doc.BuildToRun()
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "the run") || used > 1<<24 {
			t.Errorf("%s took %d bytes, with error %v", game, used, err)
		}
	}
}

func FuzzScenario(f *testing.F) {
	for text := range mistakes {
		f.Add(text)
	}
	paths, _ := filepath.Glob("../internal/cli/examples/*.yaml")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := buildSample(text)
		if _, located := errors.AsType[*Error](err); err != nil && !located {
			t.Fatalf("%v has no place", err)
		}
	})
}
