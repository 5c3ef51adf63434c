package tntp

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// ReadTrips sets the trips, leaving out those of no flow, and any weights that the file gives.
func (d *Data) ReadTrips(f File) error {
	s := newScanner(f)
	entries := min(strings.Count(s.rest, ":")+strings.Count(s.rest, ","), len(s.rest)/4)
	if err := memory.Check("reading "+f.Name, 48*float64(entries)); err != nil {
		return err
	}
	read := &source{f.Name, make([]int32, 0, entries)}
	d.Trips = make([]traffic.Trip, 0, entries)
	d.Locate("trips", read.place)
	origin, begun, total := 0, false, 0.0
	for s.next() {
		if strings.Contains(s.row, ",") {
			s.fields = split(s.fields[:0], withoutCommas(s.row))
		}
		if len(s.fields) == 0 {
			continue
		}
		fields := s.fields
		switch {
		case isOrigin(fields):
			origin, fields = readOrigin(s)
			begun = true
		case !begun && len(fields) >= len(linkColumns) && !slices.Contains(fields, ":"):
			s.fail("this is a network file, not trips; are network and trips swapped?")
		case !begun:
			s.fail(`expected a line such as "Origin 1" before the first trips`)
		}
		for ; len(fields) > 0 && s.err == nil; fields = fields[3:] {
			if len(fields) < 3 || fields[1] != ":" {
				s.fail(`expected "DESTINATION : FLOW;" at %.40q%s`, fields[0], commaHint(s.row))
				break
			}
			trip := traffic.Trip{From: origin, To: s.node("the destination", fields[0]), Flow: s.number("the flow", fields[2])}
			if trip.Flow != 0 {
				d.Trips, read.lines = append(d.Trips, trip), append(read.lines, int32(s.line))
				total += math.Abs(trip.Flow)
			}
		}
	}
	d.applyFactors(s)
	// Files state the total either before the multiplier or after it.
	stated, multiplier := s.tagged("TOTAL OD FLOW"), cmp.Or(d.factors[demandMultiplier].value, 1)
	if t, ok := s.tags["TOTAL OD FLOW"]; ok && !roundsTo(total, stated) && !roundsTo(total*multiplier, stated) {
		s.failAt(t.line, "<TOTAL OD FLOW> is %s, but the trips add up to %.10g; if the file is whole, correct or remove the tag", t.value, total)
	}
	return s.err
}

// withoutCommas rewrites a row that has commas in place of its colons, "2 , 1500;",
// or of its semicolons, "2 : 1500, 3 : 20". A comma within a number stays a fault.
func withoutCommas(row string) string {
	if !strings.Contains(row, ":") {
		return strings.ReplaceAll(row, ",", ":")
	}
	return strings.ReplaceAll(strings.ReplaceAll(row+" ", ",\t", ";"), ", ", ";")
}

// readOrigin returns the node of a row such as "Origin 1", and the fields after it.
func readOrigin(s *scanner) (node int, rest []string) {
	rest = s.fields[1:]
	if len(rest) > 0 && rest[0] == ":" {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		s.fail("the origin has no number")
		return 0, nil
	}
	node, rest = s.node("the origin", rest[0]), rest[1:]
	if len(rest) > 0 && rest[0] == ":" {
		rest = rest[1:]
	}
	return node, rest
}

// roundsTo reports whether a stated total could come from the sum, by rounding
// either it or the entries. A file that was cut short fails this.
func roundsTo(sum, stated float64) bool {
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(stated, 'e', -1, 64), "e")
	decimals := max(len(mantissa)-2, 0)
	lastDigit := math.Pow(10, math.Floor(math.Log10(stated))-float64(decimals))
	return math.Abs(sum-stated) <= max(1e-3*stated, min(lastDigit, max(1, 0.05*stated)))
}
