package tntp

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
)

// WriteFlows writes each link's ends, flow and cost in full precision, under a header.
func WriteFlows(w io.Writer, n *traffic.Network, a *traffic.Assignment) error {
	_, err := fmt.Fprintln(w, "From\tTo\tVolume\tCost")
	full := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	name := func(node int) string { return strings.Join(strings.Fields(n.NodeName(node)), "_") }
	for i := 0; i < len(a.Flows) && err == nil; i++ {
		l := n.Links()[i]
		_, err = fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", name(l.From), name(l.To), full(a.Flows[i]), full(a.Costs[i]))
	}
	return err
}
