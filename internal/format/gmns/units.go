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
	"mph": mile, "mi/h": mile, "mi/hr": mile, "mile per hour": mile, "miles per hour": mile,
	"kph": 1000, "km/h": 1000, "kmh": 1000, "kmph": 1000, "km/hr": 1000, "kilometers per hour": 1000, "kilometres per hour": 1000,
	"m/s": 3600, "mps": 3600, "meters per second": 3600, "metres per second": 3600, "ft/s": 3600 * foot, "fps": 3600 * foot,
}

// times are in minutes.
var times = map[string]float64{"s": 1.0 / 60, "sec": 1.0 / 60, "second": 1.0 / 60, "min": 1, "minute": 1, "h": 60, "hr": 60, "hour": 60}

// units are those of a network's columns, as in the tables above, or 0 where nothing says.
type units struct{ length, speed, time float64 }

// pace returns the time that a unit of length takes at a unit of speed. Of those two,
// one that is missing follows the other.
func (u units) pace() float64 {
	usual := mile
	if metric := cmp.Or(u.length, u.speed); metric == 1 || metric == 1000 || metric == 3600 {
		usual = 1000
	}
	return 60 * cmp.Or(u.length, usual) / cmp.Or(u.speed, usual) / cmp.Or(u.time, 1)
}

func sizeOf(unit string, known map[string]float64) float64 {
	unit = strings.ToLower(unit)
	return cmp.Or(known[unit], known[strings.TrimSuffix(unit, "s")])
}

const someLengths, someSpeeds = "mile, kilometer, meter or foot", "mph, kph or m/s"

// size returns that of the unit which a column gives, or 0 if it gives none.
func (r *records) size(c column, unit string, known map[string]float64, examples string) float64 {
	size := sizeOf(unit, known)
	if size == 0 && unit != "" {
		r.fail(fmt.Errorf("%s: unknown unit %.40q; use %s", c.Place(0), unit, examples))
	}
	return size
}

func unitOf(c column) string {
	if c == nil {
		return ""
	}
	return c.Unit()
}

// readConfig returns the units and the coordinate system. The table may be nil.
func readConfig(t *table.Table) (u units, crs string, err error) {
	if t == nil {
		return u, "", nil
	}
	r := records{table: t}
	length, speed := r.optional("long_length"), r.optional("speed")
	u.length, u.speed = r.size(length, r.text(length, 0), lengths, someLengths), r.size(speed, r.text(speed, 0), speeds, someSpeeds)
	return u, r.text(r.optional("crs"), 0), r.err
}

// pace is [units.pace], with the units in the table's own headings in place of any others.
func (t *linkTable) pace() float64 {
	if t.knownPace == 0 {
		t.knownPace = units{
			cmp.Or(t.size(t.length, unitOf(t.length), lengths, someLengths), t.config.length),
			cmp.Or(t.size(t.speed, unitOf(t.speed), speeds, someSpeeds), t.config.speed),
			t.size(t.time, unitOf(t.time), times, "s, min or h"),
		}.pace()
	}
	return t.knownPace
}
