package main

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestTheCurrentFollowsItsLimitsAndNeverPassesThem(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	// At 15:00 the air is at 25 + 8/√2 °C.
	for moment, limit := range map[string]float64{"day 2, 15:00": 90, "day 3, 15:00": 80} {
		_, line, _ := strings.Cut(out.String(), moment)
		var current float64
		best := math.Sqrt((limit - 25 - 8/math.Sqrt2) / 0.006)
		if _, err := fmt.Sscanf(line, ": %f A", &current); err != nil || current < 0.95*best {
			t.Errorf("on %s the best is %.0f A, and the output is\n%s", moment, best, &out)
		}
	}
	if !strings.Contains(out.String(), "has not answered") || !strings.HasSuffix(out.String(), "over the limit: 0\n") {
		t.Errorf("want a warning of the sensor and no round over the limit, but the output is\n%s", &out)
	}
}
