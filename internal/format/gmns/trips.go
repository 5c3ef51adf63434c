package gmns

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/table"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// Trips are those of a file, without the pairs that have none.
type Trips struct {
	List    []traffic.Trip
	Classes []string // of each; nil if the file names none
	Place   func(trip int) string
}

var (
	originHeadings      = []string{"origin", "o_zone_id", "from", "from_zone_id", "from_zone", "origin_zone", "orig_taz", "orig", "o"}
	destinationHeadings = []string{"destination", "d_zone_id", "to", "to_zone_id", "to_zone", "destination_zone", "dest_taz", "dest", "d"}
)

// perTrip is the bytes that a trip takes, with the network that is built from it.
const perTrip = 64

// ReadTrips reads a table with a row for each pair, or a square matrix with the zones
// down its first column and along its header. The former may have a column of trips for
// each of the classes.
func (n *Names) ReadTrips(t *table.Table, classes ...string) (Trips, error) {
	r := records{table: t}
	flows := []string{"flow", "volume", "trips", "demand", "total", "vehicles"}
	if r.heading(flows[:4]...) == "" || r.heading(originHeadings...) == "" {
		if labels, headings, columns, err := t.Square(); err != nil {
			return Trips{}, err
		} else if columns != nil && !slices.Contains(destinationHeadings, strings.ToLower(headings[0])) {
			return n.readMatrix(&r, &labels, headings, columns)
		}
	}
	from, to := r.required(originHeadings...), r.required(destinationHeadings...)
	if r.err != nil {
		return Trips{}, fmt.Errorf("%w; or, for a matrix, give as many rows as columns, with the zones along both edges", r.err)
	}
	var amounts []column
	for _, name := range classes {
		amounts = append(amounts, r.optional(name))
	}
	var class column
	if amounts == nil || slices.Contains(amounts, nil) {
		amounts, classes, class = []column{r.required(flows...)}, nil, r.optional("class")
	}
	size := from.Len() * len(amounts)
	if r.fail(memory.Check("reading the trips", perTrip*float64(size))); r.err != nil {
		return Trips{}, r.err
	}
	rows, standard := make([]int32, 0, size), t.Heading("o_zone_id") != ""
	trips := Trips{List: make([]traffic.Trip, 0, size), Place: func(i int) string { return from.Row(int(rows[i])) }}
	for k, flow := range amounts {
		for i := 0; r.err == nil && i < from.Len(); i++ {
			if !standard { // GMNS tools leave a pair with no trips blank
				r.id(flow, i)
			}
			amount := r.numberOr(flow, i, 0)
			if amount == 0 {
				continue
			}
			trips.List, rows = append(trips.List, traffic.Trip{From: n.zoneAt(&r, from, i), To: n.zoneAt(&r, to, i), Flow: amount}), append(rows, int32(i))
			if classes != nil {
				trips.Classes = append(trips.Classes, classes[k])
			} else if class != nil {
				trips.Classes = append(trips.Classes, r.id(class, i))
			}
		}
	}
	return trips, r.err
}

func (n *Names) zoneAt(r *records, c column, i int) int {
	name := r.id(c, i)
	zone, ok := n.Zone(name)
	if !ok && r.err == nil {
		r.fail(fmt.Errorf("%s: %w", c.Place(i), UnknownZone(name)))
	}
	return zone
}

// UnknownZone explains a failure of [Names.Zone].
func UnknownZone(name string) error {
	return fmt.Errorf("unknown zone %.40q; the network's nodes are whole numbers", name)
}

func (n *Names) readMatrix(r *records, labels column, headings []string, columns []table.Column) (Trips, error) {
	size := len(columns)
	if err := memory.Check("reading the trips", perTrip*float64(size*size)); err != nil {
		return Trips{}, err
	}
	origins, destinations := make([]int, size), make([]int, size)
	for i := range size {
		origins[i] = n.zoneAt(r, labels, i)
	}
	for k, heading := range headings {
		var ok bool
		if destinations[k], ok = n.Zone(heading); (!ok || !slices.Contains(origins, destinations[k])) && r.err == nil {
			r.fail(fmt.Errorf("%s: the header above has zone %.40q, but no row has; a matrix has the same zones along both edges, "+
				"and any other table the columns origin, destination and flow", labels.Row(0), heading))
		}
	}
	cells := make([]uint32, 0, size*size)
	trips := Trips{List: make([]traffic.Trip, 0, size*size), Place: func(i int) string { return columns[int(cells[i])%size].Place(int(cells[i]) / size) }}
	for i := 0; r.err == nil && i < size; i++ {
		for k := range columns {
			if origins[i] == destinations[k] {
				continue // such trips use no link, and the cell often holds a dash
			}
			if amount := r.numberOr(&columns[k], i, 0); amount != 0 {
				trips.List, cells = append(trips.List, traffic.Trip{From: origins[i], To: destinations[k], Flow: amount}), append(cells, uint32(i*size+k))
			}
		}
	}
	return trips, r.err
}
