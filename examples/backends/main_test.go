package main

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestTheSplitEqualisesLatenciesBeforeAndAfter(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	// All latencies are 42.5 ms at the first split, and 62 ms at the second.
	for round, want := range map[string][3]float64{"1999": {0.65, 0.225, 0.125}, "2999": {0.26, 0.42, 0.32}} {
		_, line, _ := strings.Cut(out.String(), "round "+round)
		var got [3]float64
		_, err := fmt.Sscanf(line, ": shares [%f %f %f]", &got[0], &got[1], &got[2])
		if err != nil || math.Abs(got[0]-want[0])+math.Abs(got[1]-want[1])+math.Abs(got[2]-want[2]) > 0.05 {
			t.Errorf("round %s: want shares of %v in\n%s", round, want, &out)
		}
	}
}
