package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheSpeedNearsTheLimitAndNeverPassesIt(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	_, line, _ := strings.Cut(out.String(), "round 9999")
	var speed float64
	if _, err := fmt.Sscanf(line, ": speed %f%%", &speed); err != nil || speed < 68 || !strings.Contains(line, "under the limit: true") {
		t.Errorf("the limit is at a speed of 70, and the output is\n%s", &out)
	}
}
