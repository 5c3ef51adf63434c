package tntp

import (
	"slices"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// linkColumns are the columns that a network must have, in their usual order.
// Speed, toll and type usually follow.
var linkColumns = []string{"init_node", "term_node", "capacity", "length", "free_flow_time", "b", "power"}

// A layout says which field holds each of linkColumns, and which the toll.
type layout struct {
	at    []int
	toll  int // or −1
	named int // how many columns the header names, if it is understood
}

// layoutOf follows a header that uses the format's own names for the columns.
// Under any other, they are in the usual order.
func layoutOf(header string) layout {
	names := split(nil, header)
	l := layout{toll: slices.Index(names, "toll"), named: len(names)}
	for _, column := range linkColumns {
		l.at = append(l.at, slices.Index(names, column))
	}
	if slices.Contains(l.at, -1) {
		return layout{at: []int{0, 1, 2, 3, 4, 5, 6}, toll: 8}
	}
	return l
}

// ReadNetwork sets the links, the first through node and the weights.
func (d *Data) ReadNetwork(f File) error {
	s := newScanner(f)
	const perLink, shortestRow = 400, 14 // bytes, with the network that is built from it
	links := min(strings.Count(s.rest, "\n"), len(s.rest)/shortestRow)
	if err := memory.Check("reading "+f.Name, perLink*float64(links)); err != nil {
		return err
	}
	read := &source{name: f.Name}
	d.Locate("links", read.place)
	d.Links = slices.Grow(d.Links, links)
	var columns layout
	var rows shape
	for s.next() {
		if isOrigin(s.fields) {
			s.fail("this is a trips file, not a network; are network and trips swapped?")
		}
		if !rows.admits(s, linkColumns...) {
			break
		}
		if columns.at == nil {
			columns = layoutOf(s.header)
		}
		d.Links, read.lines = append(d.Links, readLink(s, columns)), append(read.lines, int32(s.line))
	}
	if t, ok := s.tags["NUMBER OF LINKS"]; ok && s.tagged("NUMBER OF LINKS") != float64(len(d.Links)) {
		s.failAt(t.line, "<NUMBER OF LINKS> is %s, but the file has %d; if it is whole, correct the tag", t.value, len(d.Links))
	}
	if t, ok := s.tags["FIRST THRU NODE"]; ok {
		d.FirstThruNode = s.nodeAt(t.line, "<FIRST THRU NODE>", t.value)
	}
	d.applyFactors(s)
	return s.err
}

func readLink(s *scanner, columns layout) traffic.Link {
	n := len(s.fields)
	if n <= slices.Max(columns.at) || n < columns.named && strings.Contains(strings.Trim(s.row, "\t ;"), "\t\t") {
		s.fail("found %d fields, but the header names %d; is one empty or missing?", n, columns.named)
		return traffic.Link{}
	}
	node := func(k int) int { return s.node(linkColumns[k], s.fields[columns.at[k]]) }
	number := func(k int) float64 { return s.number(linkColumns[k], s.fields[columns.at[k]]) }
	link := traffic.Link{From: node(0), To: node(1), Capacity: number(2), Length: number(3), Time: number(4), B: number(5), Power: number(6)}
	if 0 <= columns.toll && columns.toll < n {
		link.Toll = s.number("toll", s.fields[columns.toll])
	}
	return link
}
