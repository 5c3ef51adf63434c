package formula

import (
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/param"
)

func linear(s *Scope, text string) (*constraint.System, error) {
	constraints, err := s.Constraints("shared.0", "", text, Shared)
	if err != nil {
		return nil, err
	}
	return NewModel(s, nil, nil, constraints).System(s.Params())
}

func TestLinearConstraints(t *testing.T) {
	type rows struct {
		slopes   [][]float64
		upper    []float64
		opposite []int32
	}
	for _, vary := range [][]string{nil, {"cap"}} {
		s := must(NewScope(map[string]param.Array{"cap": {Values: []float64{7, 8}}}, vary...))
		if s.Family("x", 2, 2) != nil || s.Family("z", 0, 1) != nil {
			t.Fatal("names taken")
		}
		for text, want := range map[string]rows{
			"sum(x) / 2 - 1 <= 3 * z":                 {[][]float64{{0.5, 0.5, 0.5, 0.5, -3}}, []float64{1}, []int32{-1}},
			"cap >= sum(j in 0..1, x[j])":             {[][]float64{{1, 0, 1, 0, 0}, {0, 1, 0, 1, 0}}, []float64{7, 8}, []int32{-1, -1}},
			"1 ≤ sum(x[1]) + z ≤ 2":                   {[][]float64{{0, 0, -1, -1, -1}, {0, 0, 1, 1, 1}}, []float64{-1, 2}, []int32{1, 0}},
			"dot(cap, x[0]) == sum(cap)":              {[][]float64{{7, 8, 0, 0, 0}, {-7, -8, 0, 0, 0}}, []float64{15, -15}, []int32{1, 0}},
			"x[j][1] <= z + j for j in 0..1":          {[][]float64{{0, 1, 0, 0, -1}, {0, 0, 0, 1, -1}}, []float64{0, 1}, []int32{-1, -1}},
			"x[j][k] <= 5 for j in 0..1, k in j..1":   {[][]float64{{1, 0, 0, 0, 0}, {0, 1, 0, 0, 0}, {0, 0, 0, 1, 0}, {0, 0, 0, 0, 0}}, []float64{5, 5, 5, 1}, []int32{-1, -1, -1, -1}},
			"x[j + 1][0] == z for j in 0..1 if j < 1": {[][]float64{{0, 0, 1, 0, -1}, {0, 0, -1, 0, 1}, {0, 0, 0, 0, 0}, {0, 0, 0, 0, 0}}, []float64{0, 0, 0, 0}, []int32{1, 0, 3, 2}},
			"z <= 1 for j in 1..0":                    {},
		} {
			l := must(linear(s, text))
			if got := (rows{l.Jacobian.Dense(), l.Upper, l.Opposite}); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %v", text, got)
			}
		}
	}
}

func TestRowsOfFewTermsStaySparse(t *testing.T) {
	const n = 20_000
	s, _ := large(n)
	if l := must(linear(s, "q + dot(x, [0, 1, 0, 0]) <= 3")); l.Jacobian.Rows() != n || len(l.Jacobian.Values) != 2*n {
		t.Errorf("%d rows and %d entries", l.Jacobian.Rows(), len(l.Jacobian.Values))
	}
}

func TestNonlinearConstraintsAndOutputs(t *testing.T) {
	s := must(NewScope(map[string]param.Array{"r": {Values: []float64{3}}}, "r"))
	if err := s.Family("y", 0, 2); err != nil {
		t.Fatal(err)
	}
	m := NewModel(s, nil, nil, append(must(s.Constraints("", "", "r * sum(y)^2 <= 1", Shared)), must(s.Constraints("", "", "y^3 <= r", Shared))...))
	at := Point{Profile: []float64{1, 2}, Params: s.Params(), Weights: []float64{1, 10, 100}}
	output, rows, columns, err := m.Output("[log(r) * y[0], sum(y)]")
	if err != nil || rows != 2 || columns != 1 {
		t.Fatal(rows, columns, err)
	}
	excess := make([]float64, 3)
	if must(m.Excess.Program()).Run(excess, at); !slices.Equal(excess, []float64{26, -2, 5}) {
		t.Errorf("the excess is %v", excess)
	}
	var all sync.WaitGroup
	for _, c := range []struct {
		f    *Function
		in   Variables
		want [][]float64
	}{
		{m.Excess, Actions, [][]float64{{18, 18}, {3, 0}, {0, 12}}},
		{m.Excess, Params, [][]float64{{9}, {-1}, {-1}}},
		{m.Charges, Actions, [][]float64{{66, 6}, {6, 1206}}},
		{m.Charges, Params, [][]float64{{6}, {6}}},
		{output, Actions, [][]float64{{math.Log(3), 0}, {1, 1}}},
		{output, Params, [][]float64{{1.0 / 3}, {0}}},
	} {
		all.Go(func() {
			flat := must(c.f.Jacobian(c.in, NoLimit)).Evaluator(nil)(at).Flatten()
			if got := flat.Dense(); !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
	all.Wait()
}
