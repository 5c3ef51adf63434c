package main

import "testing"

func TestPlantsAreSafeAndLoseLittle(t *testing.T) {
	list, err := studies()
	if err != nil {
		t.Fatal(err)
	}
	most := map[string]float64{
		"linear": 1.55, "queue": 5, "heating": 2.55, "compressor": 2, "faulty": 2.5, "solar": 5,
		"inverters": 8, "chargers": 8, "chargers-lossy": 8, "chargers-killed": 8, "dosing": 10, "racks": 5,
	}
	for _, s := range list {
		if most[s.name] == 0 || testing.Short() && len(s.plant.lower) > 1 {
			continue
		}
		if worst, _, lost, err := s.measure(1); err != nil || worst.violations > 0 || !(lost <= most[s.name]) {
			t.Errorf("%s: %d violations and %.2f%% lost, want none and %v%% at most; %v", s.name, worst.violations, lost, most[s.name], err)
		}
	}
}

func TestDeclaredBoundsHoldAgainstAdversaries(t *testing.T) {
	if unsafe, slack, err := declared(40, true); err != nil || unsafe > 0 || slack > 0.15 {
		t.Errorf("%d unsafe runs, and a mean slack of %v; %v", unsafe, slack, err)
	}
}
