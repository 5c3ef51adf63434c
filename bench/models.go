package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/tatonne/tatonne/solve"
)

// modelRaces sets up the races against Clarabel on large markets, or only those
// that are named. The peer writes each scenario as it solves it.
func (py python) modelRaces(scratch string, only []string) ([]race, error) {
	models := [][3]string{
		{"charging-200", "charging", "200"}, {"charging-2000", "charging", "2000"}, {"charging-10000", "charging", "10000"},
	}
	if shared := os.Getenv("TATONNE_SHARED"); shared == "" {
		log.Print("leaving out the power markets: set TATONNE_SHARED")
	} else {
		for _, buses := range []string{"118", "300"} {
			grid := filepath.Join(shared, "data", "pglib", "pglib_opf_case"+buses+"_ieee.m")
			models = append(models, [3]string{"power-" + buses, "power", grid})
		}
	}
	var races []race
	for _, m := range models {
		name, dir := m[0], filepath.Join(scratch, m[0])
		if len(only) > 0 && !slices.Contains(only, name) {
			continue
		}
		clarabel := py.peer("Clarabel", "models.py", m[1], m[2], dir)
		if _, err := clarabel.time(); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		races = append(races, race{
			name: name, args: []string{"solve", "--json", filepath.Join(dir, "market.yaml")}, peers: []peer{clarabel},
			check: func(result []byte) error { return agree(result, filepath.Join(dir, "reference.json")) },
		})
	}
	return races, nil
}

// agree fails unless a result has the actions of a reference. Clarabel stops at a small
// gap, which leaves its actions off by up to about the root of that.
func agree(result []byte, reference string) error {
	text, err := os.ReadFile(reference)
	if err != nil {
		return err
	}
	var ours, theirs struct{ Actions [][]float64 }
	if err := errors.Join(json.Unmarshal(result, &ours), json.Unmarshal(text, &theirs)); err != nil {
		return err
	}
	if off := solve.Distance(slices.Concat(ours.Actions...), slices.Concat(theirs.Actions...)); !(off <= 1e-5) {
		return fmt.Errorf("the actions are %.2g from Clarabel's", off)
	}
	return nil
}
