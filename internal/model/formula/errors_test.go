package formula

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// Each formula has ¦ before the place that its error should point at.
var mistakes = map[string]string{
	"z ¦// z":                             "// is not an operator",
	"2¦z":                                 "to multiply, write *",
	"2 ¦(z + 1)":                          "to multiply, write *",
	"x[i¦,0]":                             "x[i][j]",
	"(z + 1¦":                             `expected ")", but the formula ends`,
	"z + ¦":                               "the formula ends",
	"z + ¦* 2":                            `found "*"`,
	"z ¦$ 2":                              `found "$"`,
	"z ¦> 2":                              "only a constraint may compare",
	"q[i] * ¦cost":                        `unknown name "cost"; the names here are A, c,`,
	"¦ln(z)":                              `did you mean "log"`,
	"¦q(i)":                               "q is not a function",
	"¦exp(z, 2)":                          "exp takes one argument, not 2",
	"max(j ¦in 0..2, q[j])":               "only sum takes a range",
	"sum(q[1..¦5])":                       "has no entry 5",
	"sum(q[¦i - 1..i])":                   "runs from -1 to 3",
	"sum(q[0..¦i])":                       "the length of this range varies",
	"sum(q[2..¦1])":                       "is empty",
	"sum(q[1¦:3])":                        "a slice is written v[a..b]",
	"sum(q[j] ¦for j in 0..2)":            "write sum(j in a..b, f)",
	"q[j] for ¦j in 0..2":                 "only a constraint may end in a range",
	"sum([¦x for j in 0..2])":             "a list holds numbers",
	"sum(j in 0..2 if ¦z > 1, q[j])":      "a condition cannot depend on the players' actions",
	"sum(j in 0..2 if j¦, q[j])":          "expected a comparison",
	"sum(j in 0..4 if j != 2, q[¦j + 1])": "runs from 1 to 5",
	"sum([z for j in 0..2 if j ¦> 0])":    "only a sum or a constraint",
	"z * ¦inf":                            "only the bound of a box",
	"q ¦* 2":                              "must give one number, but this is a vector of 5",
	"sum(q ¦+ y)":                         "a vector of 5 does not fit a vector of 3",
	"sum(x ¦* q)":                         "a 5×2 matrix does not fit a vector of 5",
	"¦dot(x, y)":                          "dot cannot multiply a 5×2 matrix by a vector of 3",
	"q[¦5]":                               "has no entry 5",
	"q[¦-1]":                              "has no entry -1",
	"q[i][¦1]":                            "has no entry 1",
	"q[¦i - 1]":                           "runs from -1 to 3",
	"q[¦i / 2]":                           "whole number",
	"q[¦z]":                               "cannot depend on the players' actions",
	"q[¦w]":                               "an index must be a number",
	"c[¦t]":                               "use t % 5 or min(t, 4)",
	"sum(j in 0..n, q[¦j])":               "runs from 0 to 5",
	"sum(j in 0..i, q[¦i - j - 1])":       "indices 0 to 4",
	"sum(j in 0..¦1.5, z)":                "whole number",
	"sum(j in 0..¦t, z)":                  "more terms than the limit",
	"sum(j in 0..2, z) + ¦j":              "unknown name",
	"z + 1 ¦/ (n - 5)":                    "comes to +Inf",
	"z * ¦1e999":                          "comes to +Inf",
	"sum([1, ¦y])":                        "a list holds numbers",
	strings.Repeat("(", 201) + "¦z":       "nested more than 200 deep",
	strings.Repeat("-", 201) + "¦z":       "nested more than 200 deep",
	strings.Repeat("z^", 201) + "¦z":      "nested more than 200 deep",
	strings.Repeat("q[", 201) + "¦0]":     "nested more than 200 deep",
}

func checkMistake(t *testing.T, marked, want string, err error) {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Offset != strings.Index(marked, "¦") || !strings.Contains(e.Reason, want) {
		t.Errorf("%.60s: got %v, want %q", marked, err, want)
	}
}

func smallScope(tb testing.TB) (fixture, *Scope) {
	tb.Helper()
	w := newFixture(5, rand.New(rand.NewPCG(3, 3)))
	return w, w.scope(tb)
}

func TestErrorsPointAtThePlace(t *testing.T) {
	_, s := smallScope(t)
	for marked, want := range mistakes {
		_, err := s.Payoff(strings.Replace(marked, "¦", "", 1), 0)
		checkMistake(t, marked, want, err)
	}
	for marked, want := range map[string]string{
		"sum(q)¦":                  "needs <=, >= or ==",
		"sum(q) ¦< 3":              "write <=",
		"q[j] <= 3 for ¦2":         "the name of an index",
		"q[¦j] <= 3 for j in 0..n": "runs from 0 to 5",
		"z - z ¦<= 3":              "does not depend on any player",
		"q[¦i] <= 3":               "has no i",
		"z <= ¦t":                  "has no t",
		"q / (c - c) ¦= 1":         "infinite or undefined",
	} {
		_, err := linear(s, strings.Replace(marked, "¦", "", 1))
		checkMistake(t, marked, want, err)
	}
}

func TestErrorText(t *testing.T) {
	_, s := smallScope(t)
	_, err := s.Payoff("2 × z +\n3z", 0)
	want := "at character 10: expected an operator or the end of the formula, found \"z\"; to multiply, write *\n" +
		"    2 × z + 3z\n" +
		"             ^"
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestLimits(t *testing.T) {
	w, s := smallScope(t)
	deep := strings.Repeat("sin(", maxNesting) + "z" + strings.Repeat(")", maxNesting)
	w.checkGradient(t, s, deep, 3)
	w.checkGradient(t, s, "z"+strings.Repeat(" + sin(z) * z", 5000), 3)
	if _, err := s.Payoff(strings.Repeat("z+", maxLength), 0); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("a long formula: %v", err)
	}
	costly := must(s.Payoff("sum(j in 0..9999999, sum(k in 0..9999999, sin(z + j * k)))", 0))
	if _, err := s.Compile(costly); err == nil || !strings.Contains(err.Error(), "terms a round") {
		t.Errorf("a costly formula: %v", err)
	}
}

func FuzzFormula(f *testing.F) {
	w, _ := smallScope(f)
	for text := range w.cases() {
		f.Add(text)
	}
	for text := range mistakes {
		f.Add(strings.Replace(text, "¦", "", 1))
	}
	f.Add("0 <= dot(w, x[1]) + z == y")
	long := regexp.MustCompile(`\.\..*(\d\d\d|\d[eE]|\^|\*\*|exp)`) // such a range is valid, but may take minutes
	f.Fuzz(func(t *testing.T, text string) {
		if long.MatchString(text) {
			t.Skip()
		}
		s := w.scope(t)
		if _, err := linear(s, text); err != nil && err.Error() == "" {
			t.Error("an empty error")
		}
		for family := range s.families {
			if payoff, err := s.Payoff(text, family); err == nil {
				payoff.Convex()
				for _, e := range []Expr{payoff, must(payoff.Gradient())} {
					at := Point{Profile: w.profile, Round: round}
					values(must(s.Compile(e)), at)
					if j, err := s.Jacobian(Actions, 1e5, e); err == nil {
						j.Evaluator(nil)(at).Flatten()
					}
				}
			}
		}
	})
}
