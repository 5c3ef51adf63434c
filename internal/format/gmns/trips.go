package gmns

import (
	"fmt"
	"slices"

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

var originHeadings = []string{"origin", "o_zone_id", "from", "from_zone_id", "origin_zone", "orig_taz", "orig", "o"}

// perTrip is the bytes that a trip takes, with the network that is built from it.
const perTrip = 64

// ReadTrips reads a table with a row for each pair, or a square matrix with the zones
// down its first column and along its header.
func (n *Names) ReadTrips(t *table.Table) (Trips, error) {
	r := records{table: t}
	destinations := []string{"destination", "d_zone_id", "to", "to_zone_id", "destination_zone", "dest_taz", "dest", "d"}
	flows := []string{"flow", "volume", "trips", "demand", "total", "vehicles"}
	if t.Heading(flows[:4]...) == "" || t.Heading(originHeadings...) == "" {
		if labels, headings, columns, err := t.Square(); err != nil {
			return Trips{}, err
		} else if columns != nil {
			return n.readMatrix(&r, &labels, headings, columns)
		}
	}
	from := r.required(originHeadings...)
	if r.err != nil {
		return Trips{}, fmt.Errorf("%w; or, for a matrix, give as many rows as columns, with the zones along both edges", r.err)
	}
	to, flow, class := r.required(destinations...), r.required(flows...), r.optional("class")
	if r.fail(memory.Check("reading the trips", perTrip*float64(from.Len()))); r.err != nil {
		return Trips{}, r.err
	}
	rows, standard := make([]int32, 0, from.Len()), t.Heading("o_zone_id") != ""
	trips := Trips{List: make([]traffic.Trip, 0, from.Len()), Place: func(i int) string { return from.Row(int(rows[i])) }}
	for i := 0; r.err == nil && i < from.Len(); i++ {
		if !standard { // GMNS tools leave a pair with no trips blank
			r.id(flow, i)
		}
		if amount := r.numberOr(0, i, flow); amount != 0 {
			trips.List, rows = append(trips.List, traffic.Trip{From: n.zoneAt(&r, from, i), To: n.zoneAt(&r, to, i), Flow: amount}), append(rows, int32(i))
			if class != nil {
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
			if amount := r.numberOr(0, i, &columns[k]); amount != 0 {
				trips.List, cells = append(trips.List, traffic.Trip{From: origins[i], To: destinations[k], Flow: amount}), append(cells, uint32(i*size+k))
			}
		}
	}
	return trips, r.err
}
