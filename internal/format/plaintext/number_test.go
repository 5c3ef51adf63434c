package plaintext

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func agree(t *testing.T, text string) {
	t.Helper()
	want, err := strconv.ParseFloat(text, 64)
	valid := err == nil && !strings.ContainsAny(text, "_xXnN")
	if got, ok := Number(text); ok != valid || ok && math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q is %v, %v; want %v, %v", text, got, ok, want, valid)
	}
}

func TestRoundsAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		agree(t, strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(12)-4), 'f', random.IntN(17), 64))
	}
}

func FuzzNumber(f *testing.F) {
	for text := range strings.SplitSeq("|.|-|-0|+.5|5.|1.2.3|1-2|1e3|1e999|0x1p2|1_0|Inf|NaN|010", "|") {
		f.Add(text)
	}
	f.Fuzz(agree)
}
