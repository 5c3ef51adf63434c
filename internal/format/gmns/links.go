package gmns

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/table"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// Options says what the files of a network do not.
type Options struct {
	// Capacity, for each lane, and Speed stand in for those that are missing. 0 means none.
	Capacity, Speed float64
	// Classes has the names by which allowed_uses may admit some vehicles and not others.
	Classes []string
}

// A Network tells what a spec's links were read from.
type Network struct {
	*Names
	Place  func(link int) string
	Banned [][]int // for each of the options' classes
}

// Standard reports whether a table of links is one of GMNS.
func Standard(links *table.Table) bool { return links.Heading("from_node_id") != "" }

// linkTable holds the columns of a table of links.
type linkTable struct {
	records
	Options
	standard  bool // it is of GMNS
	perLane   bool // its capacities are for each lane
	config    units
	knownPace float64 // 0 until a link needs it

	ids, from, to, uses, geometry                   column
	directed, twoWay, flag, closed                  column
	time, length, speed, lanes, capacity, wholeRoad column
	b, power, toll                                  column

	noCapacity, noSpeed []int // rows
}

// ReadLinks sets a spec's links. The table of units may be nil.
func ReadLinks(spec *traffic.Spec, links, config *table.Table, o Options) (_ *Network, err error) {
	t := linkTable{records: records{table: links}, Options: o, standard: Standard(links)}
	if t.config, spec.CRS, err = readConfig(config); err != nil {
		return nil, err
	}
	if t.findColumns(); t.err != nil {
		return nil, t.err
	}
	const perLink = 600 // bytes, with the network that is built from it
	if err := memory.Check("reading the links", perLink*float64(t.from.Len())); err != nil {
		return nil, err
	}
	ends := make([]string, 0, 2*t.from.Len())
	for i := range t.from.Len() {
		ends = append(ends, t.id(t.from, i), t.id(t.to, i))
	}
	var rows []int
	n := &Network{Names: NewNames(spec, ends), Banned: make([][]int, len(o.Classes)), Place: func(link int) string { return t.from.Row(rows[link]) }}
	seen := make(map[string]int, t.from.Len())
	for i := range t.from.Len() {
		link := t.link(i)
		link.From, _ = n.Node(ends[2*i])
		link.To, _ = n.Node(ends[2*i+1])
		if first, twice := seen[link.ID]; twice && t.err == nil {
			t.fail(fmt.Errorf("%s: link %s is also at %s; give each link its own id", t.from.Row(i), link.ID, t.from.Row(first)))
		}
		seen[link.ID] = i
		for range t.directions(i) {
			for k, class := range o.Classes {
				if !admits(t.text(t.uses, i), class, o.Classes) {
					n.Banned[k] = append(n.Banned[k], len(rows))
				}
			}
			spec.Links, rows = append(spec.Links, link), append(rows, i)
			link.From, link.To = link.To, link.From
		}
	}
	if t.err != nil {
		return nil, t.err
	}
	return n, t.missing()
}

func (t *linkTable) findColumns() {
	t.from = t.required("from", "from_node_id", "from_node", "init_node", "a_node", "anode", "source", "tail", "a")
	to, b := []string{"to", "to_node_id", "to_node", "term_node", "b_node", "bnode", "target", "head"}, []string{"VDF_alpha1", "VDF_alpha", "alpha"}
	if t.heading(to...) == "" { // the nodes may be A and B
		to = append(to, "b")
	} else {
		b = append(b, "b")
	}
	t.to, t.ids, t.closed = t.required(to...), t.optional("link_id", "id", "link"), t.optional("closed")
	t.directed, t.twoWay, t.flag = t.optional("directed", "oneway", "one_way"), t.optional("two_way", "twoway", "bidirectional"), t.optional("dir_flag")
	t.uses, t.geometry, t.toll = t.optional("allowed_uses"), t.optional("geometry", "wkt"), t.optional("VDF_toll1", "toll")
	t.length, t.speed, t.lanes = t.optional("length", "distance"), t.optional("free_speed", "speed"), t.optional("lanes")
	t.b, t.power = t.optional(b...), t.optional("VDF_beta1", "VDF_beta", "power", "beta")
	t.capacity, t.wholeRoad = t.optional("capacity", "cap"), t.optional("VDF_cap1")
	unit := strings.ToLower(unitOf(t.capacity))
	t.perLane = t.standard || strings.Contains(unit, "lane") || strings.HasSuffix(unit, "/ln") || strings.HasSuffix(unit, "hpl")
	t.time = t.optional("VDF_fftt1", "VDF_fftt", "time", "free_flow_time", "fftt", "travel_time")
	if !t.standard && t.time == nil && (t.length == nil || t.speed == nil && t.Speed == 0) {
		t.required("time")
	}
}

// directions returns 2 for an undirected link. Older files have no column for that, and say so by a flag of 0.
func (t *linkTable) directions(i int) int {
	if t.truth(t.directed, i, t.directed != nil || ID(t.text(t.flag, i)) != "0") && !t.truth(t.twoWay, i, false) {
		return 1
	}
	return 2
}

// link returns that of row i, without its ends.
func (t *linkTable) link(i int) traffic.Link {
	l := traffic.Link{
		ID: strconv.Itoa(i + 1), Shape: strings.Clone(t.text(t.geometry, i)), Length: t.numberOr(t.length, i, 0), Toll: t.numberOr(t.toll, i, 0),
		B: t.numberOr(t.b, i, traffic.UsualB), Power: t.numberOr(t.power, i, traffic.UsualPower),
	}
	if t.ids != nil {
		l.ID = strings.Clone(ID(t.id(t.ids, i)))
	}
	lanes := t.numberOr(t.lanes, i, 1)
	capacity, given := t.number(t.capacity, i)
	if t.perLane || capacity == 0 {
		capacity = cmp.Or(capacity, t.Capacity) * lanes
	}
	l.Capacity = cmp.Or(t.numberOr(t.wholeRoad, i, 0), capacity)
	if l.Closed = lanes == 0 && l.Capacity == 0 || !t.admitsAny(t.text(t.uses, i)); l.Closed {
		l.Time = t.numberOr(t.time, i, 0)
		return l
	}
	l.Time, l.Closed = t.freeTime(i, l.Length), t.truth(t.closed, i, false)
	if l.Capacity == 0 && !given && t.capacity != nil && !t.standard {
		l.B = t.numberOr(t.b, i, 0) // as in a list, the time is then constant
	}
	if l.Capacity == 0 && l.B > 0 && l.Power > 0 {
		t.noCapacity = append(t.noCapacity, i)
	}
	return l
}

func (t *linkTable) admitsAny(uses string) bool {
	for _, class := range t.Classes {
		if admits(uses, class, t.Classes) {
			return true
		}
	}
	return len(t.Classes) == 0 && admits(uses, "", nil)
}

func (t *linkTable) freeTime(i int, length float64) float64 {
	if time, given := t.number(t.time, i); given {
		return time
	}
	if t.time != nil && t.speed == nil && t.Speed == 0 {
		t.id(t.time, i) // nothing else could give the time
	}
	if t.text(t.length, i) == "" && t.err == nil {
		t.fail(fmt.Errorf("%s: the link has neither a time nor a length", t.from.Row(i)))
	}
	speed := t.numberOr(t.speed, i, 0)
	if speed == 0 {
		speed = t.Speed
	}
	if speed == 0 {
		t.noSpeed = append(t.noSpeed, i)
	}
	return length * t.pace() / speed
}

// missing names all the defaults that are needed, so that one edit is enough.
func (t *linkTable) missing() error {
	var faults []string
	for _, lack := range []struct {
		rows         []int
		what, remedy string
	}{
		{t.noCapacity, "capacity", "default_capacity, for each lane, such as 1800"},
		{t.noSpeed, "free_speed", "default_speed, such as 25"},
	} {
		if len(lack.rows) > 0 {
			faults = append(faults, fmt.Sprintf("%s: the link has no %s, like %d of %d in all; fill it in, or give the game a %s",
				t.from.Row(lack.rows[0]), lack.what, len(lack.rows), t.from.Len(), lack.remedy))
		}
	}
	if faults == nil {
		return nil
	}
	return fmt.Errorf("%s", strings.Join(faults, ". And "))
}
