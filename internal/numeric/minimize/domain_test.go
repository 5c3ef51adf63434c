package minimize

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLooseBoundsHoldTheExactOnes(t *testing.T) {
	const size = 41
	r := rand.New(rand.NewPCG(1, 1))
	matrix := make([][]float64, 4*size)
	for i := range matrix {
		for range size {
			matrix[i] = append(matrix[i], r.NormFloat64())
		}
	}
	domain := func() *Domain {
		d, err := NewDomain(func(_, _ []float64) float64 { return 0 }, matrix, slices.Repeat([]float64{1}, len(matrix)), nil, make([]float64, size), 0)
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	d, least, greatest := domain(), make([]float64, size), make([]float64, size)
	d.program().Extent(least, greatest)
	for k := range size {
		if !d.Bounded() || d.least[k] > least[k] || d.greatest[k] < greatest[k] {
			t.Fatalf("coordinate %d lies in [%v, %v], not [%v, %v]", k, least[k], greatest[k], d.least[k], d.greatest[k])
		}
	}
	for name, open := range map[string]func(row []float64){
		"a ray":  func(row []float64) { row[0] *= row[0] },
		"a line": func(row []float64) { row[0] = row[1] },
	} {
		for _, row := range matrix {
			open(row)
		}
		if domain().Bounded() {
			t.Errorf("a domain that holds %s is bounded", name)
		}
	}
}
