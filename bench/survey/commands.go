package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// commands prints the seconds of whole processes, on all threads.
func commands() {
	dir, err := os.MkdirTemp("", "tatonne-survey")
	check(err)
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "tatonne")
	check(exec.Command("go", "build", "-o", program, "./cmd/tatonne").Run())
	save := func(name, text string) { check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }

	sheet := subject{"spreadsheet", func(n int) string {
		text := []byte("name;owner;cost\n")
		for k := range n {
			text = fmt.Appendf(text, "plant %d;owner %d;%d,%d\n", k, k%(n/3), 10+k%10, k%97)
		}
		save("plants.csv", string(text))
		return fmt.Sprintf("game: {type: cournot, intercept: 100, slope: %g, capacity: 20, name: {file: plants.csv, column: name},"+
			" owner: {file: plants.csv, column: owner}, cost: {file: plants.csv, column: cost}}", 10/float64(n))
	}}
	roads := subject{"roads", func(n int) string {
		links, trips := roadGrid(n / 2)
		save("net.tntp", links)
		save("trips.tntp", trips)
		return "game: {type: traffic, network: net.tntp, trips: trips.tntp}"
	}}
	jobs := []string{
		"solve", "check", "run --json", "run --report out.html",
		"run --trace out.csv --trace-every 10", "run --trace out.parquet --trace-every 10",
	}
	sizes := []int{13, 5003, 50_021}
	fmt.Printf("\n| at sizes %v | `%s` |\n|---|%s\n", sizes, strings.Join(jobs, "` | `"), strings.Repeat("--:|", len(jobs)))
	for _, s := range append(games[2:], sheet, roads) {
		cells := make([][]string, len(jobs))
		for _, n := range sizes {
			save("game.yaml", s.write(n)+late+"rounds: 200\n")
			for j, job := range jobs {
				cmd, start := exec.Command(program, append(strings.Fields(job), "game.yaml")...), time.Now()
				cmd.Dir, cmd.Stderr = dir, os.Stderr
				check(cmd.Run())
				cells[j] = append(cells[j], fmt.Sprintf("%.2f", time.Since(start).Seconds()))
			}
		}
		fmt.Printf("| %s |", s.name)
		for _, cell := range cells {
			fmt.Printf(" %s |", strings.Join(cell, " / "))
		}
		fmt.Println()
	}
}

// roadGrid returns TNTP files for a square grid of about so many links, with trips
// among some of its corners.
func roadGrid(size int) (links, trips string) {
	rng, side := rand.New(rand.NewPCG(1, 1)), int(math.Sqrt(float64(size)/4))+2
	var net, demand strings.Builder
	fmt.Fprintf(&net, "<NUMBER OF ZONES> %d\n<NUMBER OF NODES> %[1]d\n<NUMBER OF LINKS> %d\n<END OF METADATA>\n", side*side, 4*side*(side-1))
	for a := range side * side {
		for _, b := range []int{a + 1, a + side} {
			if b < side*side && (b == a+side || b%side != 0) {
				fmt.Fprintf(&net, "%d %d 900 1 %.2f 0.15 4 0 0 1 ;\n%[2]d %[1]d 900 1 %.2[3]f 0.15 4 0 0 1 ;\n", a+1, b+1, 1+rng.Float64())
			}
		}
	}
	fmt.Fprintf(&demand, "<NUMBER OF ZONES> %d\n<END OF METADATA>\n", side*side)
	zones := rng.Perm(side * side)[:side]
	for _, from := range zones {
		fmt.Fprintf(&demand, "Origin %d\n", from+1)
		for _, to := range zones {
			fmt.Fprintf(&demand, "%d : %.1f;\n", to+1, 4000*rng.Float64()/float64(side))
		}
	}
	return net.String(), demand.String()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
