package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

const nine = "1, 2, 3, 4, 5, 6, 7, 8, 9"

var documents = []string{
	"a: [" + nine + "]\nb: 1",
	"a: [" + nine + ",\n  " + nine + ", null, 'x y', \"1\", New York, -.5,\n  1e+3,]\nb: [[" + nine + "], [" + nine + ", {c: 1}]]",
	"{\"a\": [\r\n  " + strings.ReplaceAll(nine, " ", "\r\n  ") + "\r\n], \"b\": 2}",
	"a:\n" + strings.Repeat("- 1.5\n", 12) + "  continued\n- last\nb: 2",
	"a:\n  - - 0\n" + strings.Repeat("    - 1\n", 12) + "  - - 2\n",
	"a:\n" + strings.Repeat("  - {load: 1, routes: [[a, b], [c], []]}\n", 3),
	"a:\n" + strings.Repeat("- load: 1\n  routes:\n  - [a]\n  - - b\n    - c\n  set:\n    type: box\n", 3),
	"a: [\n" + strings.Repeat("  {\n    \"k\": [\n      1,\n      2\n    ],\n    'l': {m: n}\n  },\n", 3) + "]",
	"a: [{k: 1, l: 2, m: 3, n: 4, o: 5, k: 6}]",
	"a: \"[" + nine + "]\"\nb: x[" + nine + "]",
	"a: |\n" + strings.Repeat("  - 1\n", 12) + "b: [" + nine + "]",
	"# [" + nine + "]\na: &v [" + nine + ", k: 1]\nb: *v",
	"a: '[" + strings.Repeat("'1', ", 9) + "'",
	"base: &b {x: 1, y: 2}\nc: {<<: *b, y: 3}",
	"a: [" + nine + "\nb: 2",
}

// outline lists every value with its line.
func outline(n *Node) []string {
	lines := []string{fmt.Sprint(n.Place, n.Kind, n.Quoted, n.Len())}
	if n.Kind == Scalar {
		lines = append(lines, n.Text)
	}
	for _, key := range n.keys {
		lines = append(lines, outline(key)...)
	}
	for _, entry := range n.Entries() {
		lines = append(lines, outline(entry)...)
	}
	return lines
}

// FuzzParse requires a printed document to read back the same.
func FuzzParse(f *testing.F) {
	for _, text := range documents {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Parse("f", text)
		if err != nil || got.size > 1<<16 {
			return
		}
		again, err := Parse("f", string(got.YAML()))
		if err != nil || !reflect.DeepEqual(again.Plain(), got.Plain()) {
			t.Fatalf("%s does not read back: %v", got.YAML(), err)
		}
	})
}

// FuzzJSON holds the nodes to the library's own reading of the whole text.
func FuzzJSON(f *testing.F) {
	for _, text := range []string{
		`{"a": [1, -2.5e-3, true, null, "null", "1"], "<<": {"": []}, "\ud83c\udfed": "\/\u00e9\n"}`,
		`[1,]`, `{"a": 1,}`, `{"a" 1}`, `{1: 2}`, `{[]: 2}`, `[1 2]`, `[}`, `{]`, `]`, `{"a":}`, `1 2`, `[`, ``,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Parse("f.json", text)
		if err != nil {
			return
		}
		if !json.Valid([]byte(text)) {
			t.Fatalf("%q was accepted", text)
		}
		var want any
		if json.Unmarshal([]byte(text), &want) == nil && !reflect.DeepEqual(got.Plain(), want) {
			t.Fatalf("%q gives %v", text, got.Plain())
		}
		if again, err := Parse("f", string(got.YAML())); err != nil || !reflect.DeepEqual(again.Plain(), got.Plain()) {
			t.Fatalf("%s does not read back: %v", got.YAML(), err)
		}
	})
}

func TestJSONKeepsLines(t *testing.T) {
	const text = "{\n\t\"a\": [\n1,\n\n{\"b\":\n\"x\"}],\n\"c\": null}\n"
	n, err := Parse("f.JSON", text)
	if err != nil {
		t.Fatal(err)
	}
	want, _ := Parse("f.JSON.yaml", text)
	if got := strings.Join(outline(n), " "); got != strings.ReplaceAll(strings.Join(outline(want), " "), ".yaml", "") {
		t.Errorf("got %s, want %s", got, outline(want))
	}
}

func TestJSONErrors(t *testing.T) {
	for text, want := range map[string]string{
		"{\"a\": {\"b\": [1,\n NaN]}}":  "f.json:2: a.b.1: not valid JSON: invalid character 'N'",
		"{\"a\": {\"b\": 1,\n\n}}":      "f.json:3: a: not valid JSON: invalid character '}'",
		"{\"a\": 1,\n\"a\": 2}":         `f.json:2: duplicate key "a", first given on line 1`,
		"{\"a\":\n[1":                   "f.json:2: a: not valid JSON: the file ends too soon",
		"{}\n{}":                        "f.json:2: not valid JSON: more text follows",
		"\"caf\xe9\"":                   "UTF-8",
		strings.Repeat("[", maxDepth+1): "nested more than 100 deep",
	} {
		if _, err := Parse("f.json", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestVersionDirective(t *testing.T) {
	for _, head := range []string{"%YAML 1.2\n", "%YAML 1.1\n", "# by hand\n\n%YAML  1.2 # the latest\n"} {
		a := mustParse(t, head+"---\na: '%YAML 1.2'").Get("a")
		if a.Text != "%YAML 1.2" || a.Place.Line != strings.Count(head, "\n")+2 {
			t.Errorf("after %q: %+v", head, a)
		}
	}
}

func TestValuesThatCannotFitAreRefusedUnread(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("free memory may be unknown")
	}
	if err := admit("f", "["+nine+"]", 1e15); err == nil || !strings.Contains(err.Error(), "CSV tables") {
		t.Errorf("got %v", err)
	}
}

func mustParse(t *testing.T, text string) *Node {
	t.Helper()
	n, err := Parse("f", text)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestFind(t *testing.T) {
	n := mustParse(t, "a:\n  b.c: 1\n  b:\n    d: ["+nine+",\n      10]\n")
	for path, line := range map[string]int{"": 1, "a.b.c": 2, "a.b.d.8": 4, "a.b.d.9": 5, "a.b.absent": 3, "a.b.d.99": 4} {
		if got := n.Find(path).Line; got != line {
			t.Errorf("%q is on line %d, want %d", path, got, line)
		}
	}
}

func TestSet(t *testing.T) {
	const text = "a: &x {b: 1}\nc: *x\nl: [" + nine + "]\n"
	base := mustParse(t, text)
	n := base
	for _, override := range []string{"a.b=2", "l[8]=0", "new.key=[x, y]", "a.f=q[i] == 1"} {
		var err error
		if n, err = n.Set(override); err != nil {
			t.Fatal(err)
		}
	}
	want := "a: {b: 2, f: \"q[i] == 1\"}\nc: {b: 1}\nl: [1, 2, 3, 4, 5, 6, 7, 8, 0]\nnew:\n  key: [x, y]\n"
	if got := string(n.YAML()); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := n.Find("a.b").String(); got != "--set a.b=2" {
		t.Errorf("a.b is from %s", got)
	}
	if !reflect.DeepEqual(outline(base), outline(mustParse(t, text))) {
		t.Error("the original changed")
	}
	for _, override := range []string{"a", "a=", "=1", "a..b=1", "l.9=1", "l.x=1", "a.b.c=1", "a=[1"} {
		if _, err := base.Set(override); err == nil {
			t.Errorf("%s was accepted", override)
		}
	}
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]string{"010": "10", "1e4": "10000", "1_000": "1000", "+5.0": "5", "18446744073709551615": "18446744073709551615"} {
		if got, err := mustParse(t, text).Integer(); err != nil || got.String() != want {
			t.Errorf("%s is %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"1.5", "1e-400", "9007199254740992.5", ".inf", "NaN", "0x1p4", "1e999", `"1"`, "1,5", "~"} {
		if got, err := mustParse(t, text).Integer(); err == nil {
			t.Errorf("%s is %v", text, got)
		}
	}
}

func TestAliasesCountTowardTheLimit(t *testing.T) {
	text := []byte("a0: &a0 [x, x]\n")
	for i := range 70 {
		text = fmt.Appendf(text, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	if _, err := Parse("f", string(text)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkLongList(b *testing.B) {
	text := "cost: [" + strings.Repeat("12.3456, ", 1e6) + "1]"
	for b.Loop() {
		n, _ := Parse("f", text)
		for _, entry := range n.Get("cost").Entries() {
			_, _ = entry.Number()
		}
	}
}
