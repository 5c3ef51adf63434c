package plaintext

import (
	"strings"
	"testing"
)

func TestNumbersAreFiniteAndDecimal(t *testing.T) {
	for text, want := range map[string]float64{"+.5": 0.5, "5.": 5, "-1E3": -1000, "010": 10} {
		if got, ok := Number(text); !ok || got != want {
			t.Errorf("%q is %v, %v", text, got, ok)
		}
	}
	for text := range strings.SplitSeq("|.|-|1.2.3|1-2|1e999|0x1p2|1_0|Inf|NaN", "|") {
		if got, ok := Number(text); ok {
			t.Errorf("%q is %v", text, got)
		}
	}
}
