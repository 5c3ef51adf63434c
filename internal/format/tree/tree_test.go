package tree

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

const nine = "1, 2, 3, 4, 5, 6, 7, 8, 9"

// documents put runs where they are lists, and where they only look like lists.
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
	"a: [" + nine + ", \uE0000]",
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

// FuzzParse holds the fast path to the YAML library's own reading, and requires
// a printed document to read back the same.
func FuzzParse(f *testing.F) {
	for _, text := range documents {
		f.Add(text)
	}
	f.Fuzz(agree)
}

func TestDamagedDocuments(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", "", " ", "  ", "\n", "\r", "\t", ",", ":", ": ", "- ", "[", "]", "{", "}", "'", "\"", " #", "k", "|", "&v ", "? "}
	for range 2000 {
		text := documents[random.IntN(len(documents))]
		for range 1 + random.IntN(2) {
			at := random.IntN(len(text))
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[at+random.IntN(2):]
		}
		agree(t, text)
	}
}

func agree(t *testing.T, text string) {
	t.Helper()
	got, err := Parse("f", text)
	want, slowErr := (&parser{start: Place{"f", 1}}).parse(text)
	if (err == nil) != (slowErr == nil) {
		t.Fatalf("%q packed: %v; unpacked: %v", text, err, slowErr)
	}
	if err != nil || want.size > 1<<16 {
		return
	}
	if !reflect.DeepEqual(outline(got), outline(want)) {
		t.Fatalf("%q gives\n%q, want\n%q", text, outline(got), outline(want))
	}
	again, err := Parse("f", string(got.YAML()))
	if err != nil || !reflect.DeepEqual(again.Plain(), got.Plain()) {
		t.Fatalf("%s does not read back: %v", got.YAML(), err)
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

func TestLongListsStayPacked(t *testing.T) {
	for _, text := range documents[:8] {
		short, runs := pack(text)
		p := parser{runs: runs}
		if _, err := p.parse(short); err != nil || p.found == 0 || p.found < len(runs) {
			t.Errorf("%q was read entry by entry", text)
		}
	}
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
