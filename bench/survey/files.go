//go:build unix

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/xuri/excelize/v2"
)

// These subjects write their data to the working folder.

func save(name, text string) { check(os.WriteFile(name, []byte(text), 0o600)) }

func market(file string, n int) string {
	return fmt.Sprintf("game: {type: cournot, intercept: 100, slope: %g, capacity: 20, name: {file: %s, column: name},"+
		" owner: {file: %[2]s, column: owner}, cost: {file: %[2]s, column: cost}}", 10/float64(n), file)
}

var spreadsheet = subject{"spreadsheet", func(n int) string {
	text := []byte("name;owner;cost\n")
	for k := range n {
		text = fmt.Appendf(text, "plant %d;owner %d;%d,%d\n", k, k%(n/3), 10+k%10, k%97)
	}
	save("plants.csv", string(text))
	return market("plants.csv", n)
}}

var workbook = subject{"workbook", func(n int) string {
	book := excelize.NewFile()
	check(book.SetSheetRow("Sheet1", "A1", &[]any{"name", "owner", "cost"}))
	for k := range n {
		check(book.SetSheetRow("Sheet1", fmt.Sprint("A", k+2), &[]any{fmt.Sprint("plant ", k), fmt.Sprint("owner ", k%(n/3)), 10 + float64(k%970)/100}))
	}
	check(book.SaveAs("plants.xlsx"))
	return market("plants.xlsx", n)
}}

// roads is a grid with half as many links as the size, over the number of its classes.
func roads(name string, classes int, keys string) subject {
	return subject{name, func(n int) string {
		links, trips := roadGrid(n / 2 / classes)
		save("net.tntp", links)
		save("trips.tntp", trips)
		return "game: {type: traffic, network: net.tntp, trips: trips.tntp" + keys + "}"
	}}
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
