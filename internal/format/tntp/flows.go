package tntp

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
)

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
