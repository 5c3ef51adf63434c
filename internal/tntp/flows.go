package tntp

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
)

// ReadFlows returns the flow on each of the links. Rows may come in any order,
// but those of parallel links are taken in turn.
func ReadFlows(f File, links []traffic.Link) ([]float64, error) {
	unread := make(map[[2]int][]int, len(links))
	for i, l := range links {
		ends := [2]int{l.From, l.To}
		unread[ends] = append(unread[ends], i)
	}
	s, flows := newScanner(f), make([]float64, len(links))
	var rows shape
	for s.next() && rows.admits(s, "from", "to", "volume") {
		ends := [2]int{s.node("from", s.fields[0]), s.node("to", s.fields[1])}
		if len(unread[ends]) == 0 {
			s.fail("link %d→%d is not in the network, or is listed twice", ends[0], ends[1])
			break
		}
		flows[unread[ends][0]], unread[ends] = s.number("volume", s.fields[2]), unread[ends][1:]
	}
	for _, l := range links {
		if len(unread[[2]int{l.From, l.To}]) > 0 {
			s.fail("the file ends with no flow for link %d→%d", l.From, l.To)
		}
	}
	return flows, s.err
}

// WriteFlows writes each link's ends, flow and cost in full precision, under a
// header. A tab as the separator gives a TNTP flow file, and a comma gives CSV.
func WriteFlows(w io.Writer, links []traffic.Link, a *traffic.Assignment, separator string) error {
	header := []string{"From", "To", "Volume", "Cost"}
	if separator == "," {
		header = []string{"from", "to", "flow", "cost"}
	}
	_, err := fmt.Fprintln(w, strings.Join(header, separator))
	full := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	for i := 0; i < len(links) && err == nil; i++ {
		row := []string{strconv.Itoa(links[i].From), strconv.Itoa(links[i].To), full(a.Flows[i]), full(a.Costs[i])}
		_, err = fmt.Fprintln(w, strings.Join(row, separator))
	}
	return err
}
