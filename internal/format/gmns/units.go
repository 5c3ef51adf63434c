package gmns

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tatonne/tatonne/internal/format/table"
)

const mile, foot = 1609.344, 0.3048 // metres

var lengths = map[string]float64{
	"mile": mile, "mi": mile, "kilometer": 1000, "kilometre": 1000, "km": 1000,
	"meter": 1, "metre": 1, "m": 1, "foot": foot, "feet": foot, "ft": foot, "yard": 3 * foot,
}

// speeds are in metres an hour.
var speeds = map[string]float64{
	"mph": mile, "mi/h": mile, "mile per hour": mile, "miles per hour": mile,
	"kph": 1000, "km/h": 1000, "kmh": 1000, "kmph": 1000, "km/hr": 1000, "kilometers per hour": 1000, "kilometres per hour": 1000,
	"m/s": 3600, "mps": 3600, "meters per second": 3600, "metres per second": 3600, "ft/s": 3600 * foot, "fps": 3600 * foot,
}

// readConfig returns the minutes that a unit of length takes at a unit of speed, and the
// coordinate system. The table may be nil. A unit that is missing follows the other.
func readConfig(t *table.Table) (minutes float64, crs string, err error) {
	if t == nil {
		return 60, "", nil
	}
	r := records{table: t}
	unit := func(heading string, known map[string]float64, examples string) float64 {
		c := r.optional(heading)
		name := strings.ToLower(r.text(c, 0))
		size := cmp.Or(known[name], known[strings.TrimSuffix(name, "s")])
		if size == 0 && name != "" {
			r.fail(fmt.Errorf("%s: unknown unit %.40q; use %s", c.Place(0), name, examples))
		}
		return size
	}
	length, speed := unit("long_length", lengths, "mile, kilometer, meter or foot"), unit("speed", speeds, "mph, kph or m/s")
	usual := mile
	if metric := cmp.Or(length, speed); metric == 1 || metric == 1000 || metric == 3600 {
		usual = 1000
	}
	return 60 * cmp.Or(length, usual) / cmp.Or(speed, usual), r.text(r.optional("crs"), 0), r.err
}
