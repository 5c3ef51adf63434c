package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

// roadRaces sets up the races against tap-b in the scratch folder, so that both
// sides read the same files.
func roadRaces(scratch string) ([]race, error) {
	tapb, shared := os.Getenv("TATONNE_TAPB"), os.Getenv("TATONNE_SHARED")
	if tapb == "" || shared == "" {
		log.Print("leaving out the road networks: set TATONNE_TAPB and TATONNE_SHARED")
		return nil, nil
	}
	tapb, err := filepath.Abs(tapb)
	if err != nil {
		return nil, err
	}
	var races []race
	for _, n := range []struct{ name, stem, tags string }{
		{"winnipeg", "Winnipeg/Winnipeg", ""},
		{"chicago-sketch", "Chicago-Sketch/ChicagoSketch", "<TOLL FACTOR> 0.02\n<DISTANCE FACTOR> 0.04\n"},
	} {
		stem, dir := filepath.Join(shared, "data", "tntp", n.stem), filepath.Join(scratch, n.name)
		links, noLinks := os.ReadFile(stem + "_net.tntp")
		trips, noTrips := os.ReadFile(stem + "_trips.tntp")
		if err := errors.Join(noLinks, noTrips, os.Mkdir(dir, 0o755)); err != nil {
			return nil, err
		}
		for name, text := range map[string]string{
			"net.tntp":      n.tags + string(links),
			"trips.tntp":    string(trips),
			"scenario.yaml": "game: {type: traffic, network: net.tntp, trips: trips.tntp}\n",
			"params.txt": "<NETWORK FILE> net.tntp\n<TRIPS FILE> trips.tntp\n<FILE PATH> ./\n" +
				"<CONVERGENCE GAP> 1e-10\n<MAX ITERATIONS> 1000\n",
		} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
				return nil, fmt.Errorf("%s: %w", n.name, err)
			}
		}
		solver := peer{"tap-b", func() (float64, error) {
			cmd := exec.Command(tapb, "params.txt")
			cmd.Dir = dir
			return wallTime(cmd)
		}}
		races = append(races, race{name: n.name, args: []string{"solve", filepath.Join(dir, "scenario.yaml")}, peers: []peer{solver}})
	}
	return races, nil
}
