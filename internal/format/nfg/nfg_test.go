package nfg

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	head     = `NFG 1 R "a \"quoted\" {title}" { "Row \"R\"" "Column" }` + "\n"
	labels   = `{ { "up" "down" } { "left" "" "right" } }` + "\n"
	payoffs  = "5 2  5 2  1/3 +1  .5 1e3  0 0  -7/2 -1\n"
	outcomes = "{\n{ \"a\" 5, 2 }\n{ \"\" 5 2 }\n{\"c\"1/3,+1}\n{ \"\" .5, 1e3 }\n{ \"\" -7/2, -1 }\n}\n1 2 3 4 0 5"
)

func layouts() map[string]string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(head + labels + outcomes)
	return map[string]string{
		"counts and payoffs":   head + "{ 2 3 }\n" + payoffs,
		"labels and payoffs":   head + labels + payoffs,
		"labels and outcomes":  head + labels + outcomes,
		"counts and outcomes":  head + "{2 3}" + outcomes,
		"comment and payoffs":  head + "{ 2 3 }\n\"two\nlines\"\n" + payoffs,
		"comment and outcomes": head + labels + `""` + outcomes,
		"BOM and CRLF":         "\uFEFF" + strings.ReplaceAll(head+labels+outcomes+"\n\n", "\n", "\r\n"),
		"UTF-16":               wide,
		"lower case":           strings.Replace(head, "NFG 1 R", "nfg 1 d", 1) + labels + payoffs,
	}
}

func TestEveryLayoutGivesTheSameGame(t *testing.T) {
	want := &Game{
		Players: []string{`Row "R"`, "Column"},
		Counts:  []int{2, 3},
		Payoffs: [][]float64{{5, 5, 1.0 / 3, 0.5, 0, -3.5}, {2, 2, 1, 1000, 0, -1}},
	}
	for name, text := range layouts() {
		if got, err := Parse("g.nfg", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestLabels(t *testing.T) {
	g, err := Parse("g.nfg", []byte(`NFG 1 R "" { "" "B" } { { "up" "\"down\"" } { "stay" } } 1 2 3 4`))
	if err != nil || !slices.Equal(g.Players, []string{"Player 1", "B"}) || !slices.Equal(g.Strategies, []string{"up", `"down"`, "stay"}) {
		t.Errorf("got %v, %v", g, err)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "g.nfg:1: not a Gambit",
		`EFG 2 R "" { "a" }`:                     "extensive form",
		`NFG 1 R "title`:                         "never closed",
		`NFG 1 R "" { } { }`:                     "no players",
		head + "{ 2 2 }\n1 2 3 4 5 6 7\n":        "g.nfg:3: expected 8 payoffs for 2 players with 2×2 strategies, found 7",
		head + "{ 2 2 }\n1 2 3 4 5 6 7 8 9":      "expected 8 payoffs for 2 players with 2×2 strategies, found 9",
		head + "{ 99999999 99999999 }\n1 2":      "found 2",
		head + "{ 2 }\n1 2":                      "names 2 players, but gives strategies for 1",
		head + "{ 2 0 }":                         `a count of strategies from 1 to 100000000, found "0"`,
		head + `{ { "a" } { } }`:                 "player 2 has no strategies",
		head + "{ 1 1 }\n\n1 1/0":                `g.nfg:4: expected a payoff such as 5, -0.5 or 1/3, found "1/0"`,
		head + "{ 1 1 } 1 nan":                   `found "nan"`,
		head + "{ 1 1 } {\n{ \"\" 1 }\n} 1":      "g.nfg:3: expected 2 payoffs in outcome 1, one for each player, found 1",
		head + "{ 1 1 } { { \"\" 1 2 } } 2":      `an outcome's number from 0 to 1, found "2"`,
		head + "{ 2 2 } { { \"\" 1 2 } } 1 1 1":  "expected 4 outcome numbers for 2×2 strategies, found 3",
		head + "{ 1 1 } { { \"\" 1 2 }":          "expected } after the outcomes, but the file ends",
		head + "{ 1 1 } \"two\nlines\" 1 payoff": "g.nfg:3:",
	} {
		if _, err := Parse("g.nfg", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range layouts() {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		g, err := Parse("g.nfg", data)
		if err != nil {
			return
		}
		cells := 1
		for _, count := range g.Counts {
			cells *= count
		}
		for p := range g.Players {
			if cells == 0 || len(g.Payoffs[p]) != cells {
				t.Fatalf("player %d has %d payoffs for strategies %v", p, len(g.Payoffs[p]), g.Counts)
			}
		}
	})
}
