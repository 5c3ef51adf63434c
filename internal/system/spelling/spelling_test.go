package spelling

import "testing"

func TestSuggestsOnlyNearNames(t *testing.T) {
	for word, want := range map[string]string{"Slop": ` (did you mean "slope"?)`, "cots": ` (did you mean "cost"?)`, "intercept": ""} {
		if got := Suggest(word, []string{"cost", "slope"}); got != want {
			t.Errorf("%s gives %q, want %q", word, got, want)
		}
	}
}
