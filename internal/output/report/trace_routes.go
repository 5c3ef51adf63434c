package report

import (
	"io"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/sim"
)

// A routeRow names its route, since coordinates change as routes come and go.
type routeRow struct {
	traceRow
	Class       string `parquet:"class,dict"`
	Origin      string `parquet:"origin,dict"`
	Destination string `parquet:"destination,dict"`
	Route       string `parquet:"route"`
}

func (row routeRow) appendCSV(b []byte) []byte {
	b = row.traceRow.appendCSV(b)
	for _, text := range [...]string{row.Class, row.Origin, row.Destination, row.Route} {
		b = appendCell(append(b, ','), text)
	}
	return b
}

// NewRouteTrace is [NewTrace] for a road network. An agent is a pair of a class, an action
// is the flow on a route, and a route is the ids of its links with ">" between them.
func NewRouteTrace(w io.Writer, name string, every int, n *traffic.Network) (Trace, error) {
	ids := make([]string, len(n.Links()))
	for i := range ids {
		ids[i] = n.LinkID(i)
	}
	var links []string
	return newTrace(w, name, every, traceHeader+",class,origin,destination,route", func(f *sim.Frame, add func(routeRow) bool) {
		for route := range f.Roads.Routes() {
			links = links[:0]
			for _, i := range route.Links {
				links = append(links, ids[i])
			}
			numbers := traceRow{int64(f.Round), int64(route.Pair), int64(route.Index), route.Flow}
			if !add(routeRow{numbers, route.Class, route.Origin, route.Destination, strings.Join(links, ">")}) {
				return
			}
		}
	})
}
