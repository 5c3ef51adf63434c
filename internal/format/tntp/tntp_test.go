package tntp_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/tntp"
)

const (
	header = "~\tinit_node\tterm_node\tcapacity\tlength\tfree_flow_time\tb\tpower\tspeed\ttoll\tlink_type\t;\n"
	net    = "<NUMBER OF NODES> 10\n<FIRST THRU NODE> 3\n<NUMBER OF LINKS> 3\n<TOLL FACTOR> 0.5\n<END OF METADATA>\n\n" + header +
		"\t1\t10\t1499990\t2\t3\t0.15\t4\t50\t7\t1\t;\n" +
		"\t10\t2\t20\t1\t5\t0.15\t4\t50\t0\t1\t;\n" +
		"\t2\t1\t30\t1\t6\t1\t2\t50\t0\t1\t;\n"
	trips = "<TOTAL OD FLOW> 1204.5\n<END OF METADATA>\n\nOrigin 1\n 1 : 0.0; 2 : 1200.0;\n\nOrigin 2\n 1 : 4.5;\n"
	nodes = "Node\tX\tY\t;\n1\t-9.5\t4\t;\n2\t0\t1\t;\n"
)

func clean() traffic.Spec {
	return traffic.Spec{
		Links: []traffic.Link{
			{From: 1, To: 10, Capacity: 1499990, Length: 2, Time: 3, B: 0.15, Power: 4, Toll: 7},
			{From: 10, To: 2, Capacity: 20, Length: 1, Time: 5, B: 0.15, Power: 4},
			{From: 2, To: 1, Capacity: 30, Length: 1, Time: 6, B: 1, Power: 2},
		},
		Trips:         []traffic.Trip{{From: 1, To: 2, Flow: 1200}, {From: 2, To: 1, Flow: 4.5}},
		Nodes:         []traffic.Node{{ID: 1, X: -9.5, Y: 4}, {ID: 2, Y: 1}},
		FirstThruNode: 3, TollWeight: 0.5,
	}
}

func file(name, text string) tntp.File { return tntp.File{Name: name, Data: []byte(text)} }

func read(net, trips, nodes string) (traffic.Spec, *traffic.Network, error) {
	var d tntp.Data
	if err := cmp.Or(d.ReadNetwork(file("net", net)), d.ReadTrips(file("trips", trips)), d.ReadNodes(file("nodes", nodes))); err != nil {
		return d.Spec, nil, err
	}
	n, err := d.Network()
	return d.Spec, n, err
}

func replace(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, edit := range map[string]func(string) string{
		"clean, with 3 of 10 nodes used":  replace(),
		"CRLF":                            replace("\n", "\r\n"),
		"CR":                              replace("\n", "\r"),
		"spaces":                          replace("\t", "  "),
		"no semicolons":                   replace(";", ""),
		"attached semicolons and colons":  replace("\t;", ";", " : ", ":"),
		"original header":                 replace("<END", "<ORIGINAL HEADER>~ Tail Head ;\n<END"),
		"unknown and empty tags":          replace("<END", "<COLOR> red\n<DISTANCE FACTOR>\n<>\n<END"),
		"text after the end tag":          replace("METADATA>", "METADATA> 12 links ~ here"),
		"no end tag":                      replace("<END OF METADATA>", ""),
		"long exponent":                   replace("1499990", "1.49999e+006"),
		"node with a decimal point":       replace("\t10\t", "\t10.0\t"),
		"empty origin":                    replace("Origin 2", "Origin 7\n\nOrigin 2"),
		"trips beside the origin":         replace("Origin 2\n", "Origin 2:"),
		"commas for colons":               replace(" : ", " , "),
		"tight commas for colons":         replace(" : ", ","),
		"commas between trips":            replace("0.0; ", "0.0, ", "4.5;", "4.5,"),
		"the toll factor among the trips": replace("<TOLL FACTOR> 0.5\n", "", "<TOTAL", "<TOLL FACTOR> 0.5\n<TOTAL"),
		"the toll factor in both":         replace("<TOTAL", "<TOLL FACTOR> 0.50\n<TOTAL"),
		"a multiplier, in the total":      replace("<TOTAL", "<DEMAND MULTIPLIER> 2\n<TOTAL", "1200.0", "600", ": 4.5", ": 2.25"),
		"a multiplier, not in the total":  replace("1204.5", "602.25\n<DEMAND MULTIPLIER> 2", "1200.0", "600", ": 4.5", ": 2.25"),
		"a multiplier in both":            replace("<END", "<DEMAND MULTIPLIER> 2\n<END", "1200.0", "600", ": 4.5", ": 2.25"),
		"rounded total":                   replace("1204.5", "1.2e+003"),
		"header of other words":           replace(header, "Init node  Term node  Capacity  Length  Free Flow Time\n"),
		"columns in another order":        replace("speed\ttoll", "toll\tspeed", "50\t7", "7\t50", "50\t0", "0\t50"),
		"and a comment below the header":  replace("speed\ttoll\tlink_type\t;", "toll\tspeed\tlink_type\n~ new", "50\t7", "7\t50", "50\t0", "0\t50"),
		"upper case":                      strings.ToUpper,
		"lower case":                      strings.ToLower,
		"no final newline":                strings.TrimSpace,
		"title":                           func(s string) string { return "Springfield in 2030\n\n" + s },
		"byte-order mark":                 func(s string) string { return "\ufeff" + s },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	} {
		if got, _, err := read(edit(net), edit(trips), edit(nodes)); err != nil || !reflect.DeepEqual(got, clean()) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestMemoryFollowsLinksNotIDs(t *testing.T) {
	far := replace("\t10\t", "\t2147483647\t", "NODES> 10", "NODES> 2147483647")(net)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, err := read(far, trips, nodes)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || used > 1<<20 {
		t.Errorf("three links took %d bytes (error %v)", used, err)
	}
}

func TestFaultsNameFileLineAndCause(t *testing.T) {
	for want, edit := range map[string]func(string) string{
		`net:9: free_flow_time must be a finite number, not "inf"`: replace("\t5\t", "\tinf\t"),
		`net:9: capacity must be above 0`:                          replace("\t20\t", "\t0\t"),
		`net:9: time must be a finite number, 0 or more`:           replace("\t5\t", "\t-5\t"),
		`net:9: found 9 fields, but line 8 has 10`:                 replace("\t20\t", "\t\t"),
		`net:8: found 9 fields, but the header names 10`:           replace("\t1499990\t", "\t\t"),
		`net:8: "A" is not a node's number`:                        replace("\t1\t10", "\tA\t10"),
		`net:8: term_node must be a whole number`:                  replace("\t1\t10", "\t1\t1.5"),
		`net:8: b must be a finite number, not "0,15"; a TNTP`:     replace("0.15", "0,15"),
		`net:8: expected 7 fields`:                                 replace("\t1\t10\t1499990\t2\t", "1,10,1499990,2,"),
		`net:3: <NUMBER OF LINKS> is 4, but the file has 3`:        replace("LINKS> 3", "LINKS> 4"),
		`net:4: <TOLL FACTOR> must be 0 or more`:                   replace("> 0.5", "> -1"),
		`net:5: <TOLL FACTOR> is 2 here, but 0.5 on line 4`:        replace("> 0.5", "> 0.5\n<TOLL FACTOR> 2"),
		`trips:1: <TOLL FACTOR> is 2 here, but 0.5 at net:4`:       replace("<TOTAL", "<TOLL FACTOR> 2\n<TOTAL"),
		`trips:1: <DEMAND MULTIPLIER> must be 0 or more`:           replace("<TOTAL", "<DEMAND MULTIPLIER> -2\n<TOTAL"),
		`trips:5: the flow must be a finite number, not "1,200"`:   replace("1200.0", "1,200"),
		`trips:5: expected "DESTINATION : FLOW;" at ":"`:           replace(" : ", " , ", "1200.0", "1,200"),
		`net:2: the tag has no closing >`:                          replace("NODE> 3", "NODE 3"),
		`net: not a text file`:                                     replace("<END", "\x00"),
		`trips:1: <TOTAL OD FLOW> is 1204.5, but the trips add up`: replace(" 1 : 4.5;", ""),
		`trips:4: expected a line such as "Origin 1"`:              replace("Origin 1\n", ""),
		`trips:5: expected "DESTINATION : FLOW;" at "2"`:           replace("2 : 1200", "2 1200"),
		`trips:5: no route leads from 1 to 2`:                      replace("\t1\t10", "\t10\t1"),
		`trips:8: the trips from 1 to 2 are listed twice`:          replace("Origin 2\n 1", "Origin 1\n 2"),
		`trips:8: flow must be a finite number, 0 or more`:         replace(": 4.5", ": -4.5"),
		`nodes:3: node 1 is listed twice`:                          replace("\n2\t0", "\n1\t0"),
	} {
		if _, _, err := read(edit(net), edit(trips), edit(nodes)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSwappedFiles(t *testing.T) {
	var d tntp.Data
	for _, err := range []error{d.ReadNetwork(file("a", trips)), d.ReadTrips(file("b", net))} {
		if err == nil || !strings.Contains(err.Error(), "swapped") {
			t.Errorf("got %v", err)
		}
	}
}

func TestFlowsComeBackExactly(t *testing.T) {
	links := slices.Concat(clean().Links, clean().Links[:1])
	a := &traffic.Assignment{Flows: []float64{1.0 / 3, 1e-30, 0, 2e22}, Costs: make([]float64, 4)}
	spec := clean()
	spec.Links = links
	n, err := traffic.NewNetwork(spec)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := tntp.WriteFlows(&out, n, a); err != nil {
		t.Fatal(err)
	}
	if got := readFlows(t, out.Bytes(), links); !slices.Equal(got, a.Flows) {
		t.Errorf("got %v", got)
	}
}

// readFlows reads a flow file that has a header, and then the links in order.
func readFlows(t *testing.T, data []byte, links []traffic.Link) []float64 {
	t.Helper()
	rows, flows := strings.Split(string(data), "\n")[1:], make([]float64, len(links))
	for i, l := range links {
		var from, to int
		if _, err := fmt.Sscan(rows[i], &from, &to, &flows[i]); err != nil || from != l.From || to != l.To {
			t.Fatalf("%q is not the flow from %d to %d: %v", rows[i], l.From, l.To, err)
		}
	}
	return flows
}

// Whatever is accepted must have a finite assignment.
func FuzzRead(f *testing.F) {
	f.Add(net, trips, nodes)
	f.Add("\ufeffA title\r\n<FIRST THRU NODE> 2\r\n<DISTANCE FACTOR> 1e-2\r\n1 3 9 1 0 0 4;\r\n3 4 9 1 0 1 4;\r\n4 3 9 0 0 0 0;\r\n4 2 1e+006 1 2 .15 4;", "Origin 1:2:5;4:1;\nOrigin 3\n", nodes)
	f.Add("1 2 1 0 1 1 .5\n1 2 1 0 0 0 0\n2 2 1 1 1 1 1", "origin 1 2:3", "1 0 0")
	f.Fuzz(func(t *testing.T, net, trips, nodes string) {
		_, n, err := read(net, trips, nodes)
		if err != nil {
			return
		}
		a, err := n.Solve(context.Background(), 1e-6, nil)
		if err != nil || math.IsNaN(a.RelativeGap) || math.IsInf(a.Objective, 0) || math.IsNaN(a.Objective) {
			t.Errorf("got %+v, %v", a, err)
		}
	})
}
