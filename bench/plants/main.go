// Plants measures agents on simulated plants whose limits bend and drift, as
// docs/plants.md reports. No figure depends on the machine.
//
//	go run ./bench/plants [-seeds N] [PLANT...]
//	go run ./bench/plants -adversaries N
//
// The feeders need TATONNE_SHARED to name the folder with data/feeders.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
)

// A study is a plant, and what befalls its members.
type study struct {
	name  string
	plant *plant
	trial trial
}

func studies() ([]study, error) {
	list := []study{
		{name: "linear", plant: linear()},
		{name: "queue", plant: queue(100, 20, day)},
		{name: "heating", plant: heating(8, day)},
		{name: "compressor", plant: compressor(6, false)},
		{name: "faulty", plant: compressor(6, true)},
	}
	shared := []study{{name: "chargers", plant: chargers(12, 0, 5)}}
	var branches []branch
	if folder := os.Getenv("TATONNE_SHARED"); folder != "" {
		var err error
		if branches, err = readFeeder(filepath.Join(folder, "data", "feeders", "case33bw.csv"), 12.66); err != nil {
			return nil, err
		}
		buses := []int{14, 18, 22, 25, 30, 33}
		list = append(list, study{name: "solar", plant: solar(branches, buses, 1, 30)})
		shared = append(shared, study{name: "inverters", plant: inverters(solar(branches, buses, 1, 30))})
	}
	for _, s := range shared {
		list = append(list, s, study{s.name + "-lossy", s.plant, trial{lost: 0.2}},
			study{s.name + "-killed", s.plant, trial{victim: 3, killed: 2100, down: 200}},
			study{s.name + "-restarted", s.plant, trial{victim: 0, killed: 2100, down: 5}})
	}
	return append(list, others(branches)...), nil
}

// measure returns the worst of some seeds, and the mean and the largest percentage lost
// of what full knowledge gains over the baseline.
func (s study) measure(seeds int) (worst score, mean, most float64, err error) {
	best := s.plant.best()
	worst.worst = math.Inf(-1)
	for seed := range uint64(seeds) {
		run, err := s.plant.play(seed, s.trial)
		if err != nil {
			return worst, 0, 0, fmt.Errorf("%s: %w", s.name, err)
		}
		lost := 100 * (1 - run.gain/best)
		worst.violations, worst.worst = worst.violations+run.violations, max(worst.worst, run.worst)
		mean, most = mean+lost/float64(seeds), max(most, lost)
	}
	return worst, mean, most, nil
}

func main() {
	log.SetFlags(0)
	seeds := flag.Int("seeds", 10, "the `runs` on each plant")
	adversaries := flag.Int("adversaries", 0, "play so many random `plants` that do their worst within declared bounds")
	flag.Parse()
	if *adversaries > 0 {
		if err := printDeclared(*adversaries); err != nil {
			log.Fatal(err)
		}
		return
	}
	list, err := studies()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("| plant | rounds over a limit | nearest approach | % lost, mean | worst |\n|---|--:|--:|--:|--:|")
	for _, s := range list {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), s.name) {
			continue
		}
		worst, mean, most, err := s.measure(*seeds)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("| `%s` | %d | %.1f | %.2f | %.2f |\n", s.name, worst.violations, -worst.worst, mean, most)
	}
}
