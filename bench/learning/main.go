// Learning compares the adaptive learner with DMD at the best step on a grid, chosen
// afresh for each scenario. It prints the tables of docs/learners.md, in which no
// figure depends on the machine. Run it from the root of the repository:
//
//	go run ./bench/learning [-seeds N] [SCENARIO...]
//
// The scenarios default to those in bench/learning/scenarios. More kinds are in
// bench/learning/others.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"path/filepath"
	"strings"

	"github.com/tatonne/tatonne/learn"
)

func main() {
	log.SetFlags(0)
	seeds := flag.Int("seeds", 9, "the `runs` whose median counts")
	flag.Parse()
	if err := report(context.Background(), flag.Args(), max(*seeds, 1)); err != nil {
		log.Fatal(err)
	}
}

func report(ctx context.Context, paths []string, seeds int) (err error) {
	if len(paths) == 0 {
		if paths, err = filepath.Glob("bench/learning/scenarios/*.yaml"); err != nil {
			return err
		}
	}
	fmt.Println("| scenario | best `dmd` step | `dmd` | `adaptive` | ratio |\n|---|---|---|---|---|")
	logs, noisy := 0.0, 0
	for _, path := range paths {
		t, err := newTrial(ctx, path, seeds)
		if err != nil {
			return err
		}
		ours, err := t.median(ctx, learn.Adaptive{})
		if err != nil {
			return err
		}
		step, tuned := t.tune(ctx)
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		fmt.Printf("| %s | %.2g / t^%v | %.1e | %.1e | %.2f |\n", name, step.Scale, step.Power, tuned, ours, ours/tuned)
		if t.Config.Feedback.Noise.Sigma > 0 {
			logs, noisy = logs+math.Log(ours/tuned), noisy+1
		}
	}
	if noisy > 0 {
		fmt.Printf("\nThe geometric mean of the ratio over the noisy scenarios is %.2f.\n", math.Exp(logs/float64(noisy)))
	}
	return nil
}
