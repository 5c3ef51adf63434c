package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/internal/format/gmns"
	"github.com/tatonne/tatonne/internal/format/table"
	"github.com/tatonne/tatonne/internal/format/tntp"
	"github.com/tatonne/tatonne/param"
)

// roadData is a spec that is being read from lists and files of any format.
type roadData struct {
	tntp.Data
	names  *gmns.Names
	banned [][]int // by the network's own file, for each class
	folder *file   // link.csv, if the network is of GMNS

	byID   map[string][]int // the links; nil until one is looked up
	byEnds map[[2]int][]int
}

func newRoadData() *roadData {
	d := new(roadData)
	d.names = gmns.NewNames(&d.Spec, nil)
	return d
}

func entryKey(list string, i int) string { return list + "." + strconv.Itoa(i) }

// A listOrFile is written out in the scenario, or is the path of a file.
type listOrFile[T any] struct {
	list []T
	file file
}

func (l *listOrFile[T]) decode(d *decoder, n *document.Node) error {
	if n.Kind == document.List {
		return d.into(n, &l.list)
	}
	return d.into(n, &l.file)
}

func (l *listOrFile[T]) schema() schema {
	return anyOf(l.file.schema(), schemaFor[[]T]())
}

func (l *listOrFile[T]) given() bool { return l.list != nil || l.file.Name != "" }

// A networkSource may also be a folder, which stands for its link.csv.
type networkSource struct{ listOrFile[link] }

func (s *networkSource) decode(d *decoder, n *document.Node) error {
	err := s.listOrFile.decode(d, n)
	if err == nil || s.file.Name == "" {
		return err
	}
	switch links, absent := s.file.within("link.csv"); {
	case absent == nil:
		s.file = links
		return nil
	case strings.HasSuffix(err.Error(), "is a directory"):
		return fmt.Errorf("a GMNS folder has a link.csv: %w", absent)
	default:
		return err
	}
}

// within reads a file in the folder that f names.
func (f file) within(name string) (in file, err error) {
	in = file{Name: strings.TrimRight(f.Name, `/\`) + "/" + name, cache: f.cache}
	in.Data, err = f.cache.read(in.Name)
	return in, err
}

// beside reads a file in f's folder. Its Name is empty if there is none.
func (f file) beside(name string) (next file, err error) {
	next = file{Name: f.Name[:strings.LastIndexAny(f.Name, `/\`)+1] + name, cache: f.cache}
	if next.Data, err = f.cache.read(next.Name); errors.Is(err, fs.ErrNotExist) {
		return file{}, nil
	}
	return next, err
}

// tableBeside is beside for a table, which is nil if there is none.
func (f file) tableBeside(name string) (*table.Table, error) {
	next, err := f.beside(name)
	if err != nil || next.Name == "" {
		return nil, err
	}
	return next.table()
}

// tabular tells a table from a TNTP file.
func (f file) tabular() bool {
	return table.IsWorkbook(f.Data) || slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(path.Ext(f.Name)))
}

// asTNTP reads a file that is not tabular. A spreadsheet may have saved it all the same.
func (f file) asTNTP(read func(tntp.File) error) error {
	err := read(tntp.File{Name: f.Name, Data: f.Data})
	if err != nil && !strings.EqualFold(path.Ext(f.Name), ".tntp") {
		return fmt.Errorf("%w (it was read as TNTP; a table's name ends in .csv or .tsv)", err)
	}
	return err
}

// A link that has a capacity follows the usual curve, unless it says otherwise.
type link struct {
	traffic.Link
	From     string   `json:"from"`
	To       string   `json:"to"`
	B        *float64 `json:"b,omitempty" doc:"0.15 by default, or 0 without a capacity"`
	Power    *float64 `json:"power,omitempty" doc:"4 by default"`
	Capacity *float64 `json:"capacity,omitempty" doc:"without it the time is constant"`
}

func (l link) resolve(names *gmns.Names) traffic.Link {
	b := 0.0
	if l.Capacity != nil {
		b = traffic.UsualB
	}
	l.Link.From, _ = names.Node(l.From)
	l.Link.To, _ = names.Node(l.To)
	l.Link.Capacity, l.Link.B, l.Link.Power = valueOr(l.Capacity, 0), valueOr(l.B, b), valueOr(l.Power, traffic.UsualPower)
	return l.Link
}

func (r *roads) readNetwork(d *roadData) error {
	f := r.Network.file
	switch {
	case f.tabular():
		return param.At("network", r.readLinkTable(d, f))
	case f.Name != "":
		return param.At("network", f.asTNTP(d.ReadNetwork))
	}
	var ends []string
	for _, l := range r.Network.list {
		ends = append(ends, l.From, l.To)
	}
	d.names = gmns.NewNames(&d.Spec, ends)
	taken := map[string]bool{}
	for i, l := range r.Network.list {
		d.Links = append(d.Links, l.resolve(d.names))
		if taken[d.LinkID(i)] {
			return param.Errorf(entryKey("network", i), "two links have the id %s; one without an id goes by its place in the list", d.LinkID(i))
		}
		taken[d.LinkID(i)] = true
	}
	return nil
}

func (r *roads) readLinkTable(d *roadData, f file) error {
	links, err := f.table()
	if err != nil {
		return err
	}
	var config, nodes *table.Table
	if gmns.Standard(links) {
		if config, err = f.tableBeside("config.csv"); err != nil {
			return err
		}
		if nodes, err = f.tableBeside("node.csv"); err != nil {
			return err
		}
		d.folder = &f
	}
	options := gmns.Options{Capacity: valueOr(r.DefaultCapacity, 0), Speed: valueOr(r.DefaultSpeed, 0)}
	for _, c := range r.Classes {
		options.Classes = append(options.Classes, c.Name)
	}
	network, err := gmns.ReadLinks(&d.Spec, links, config, options)
	if err != nil {
		return err
	}
	d.names, d.banned = network.Names, network.Banned
	if d.Locate("links", network.Place); nodes == nil {
		return nil
	}
	if err := network.ReadZones(nodes); err != nil || r.Nodes.given() {
		return err
	}
	return d.readNodeTable(nodes)
}

func (d *roadData) readNodeTable(t *table.Table) error {
	place, err := d.names.ReadNodes(t)
	d.Locate("nodes", place)
	return err
}

type node struct {
	traffic.Node
	ID string `json:"id"`
}

func (r *roads) readNodes(d *roadData) error {
	if f := r.Nodes.file; f.tabular() {
		t, err := f.table()
		if err == nil {
			err = d.readNodeTable(t)
		}
		return param.At("nodes", err)
	} else if f.Name != "" {
		if err := f.asTNTP(d.ReadNodes); err != nil {
			return param.At("nodes", err)
		}
		for i, n := range d.Nodes {
			d.Nodes[i].ID, _ = d.names.Node(strconv.Itoa(n.ID))
		}
	}
	for i, n := range r.Nodes.list {
		var ok bool
		if n.Node.ID, ok = d.names.Node(n.ID); !ok {
			return param.Errorf(entryKey("nodes", i)+".id", "unknown node %.40q; the network's nodes are whole numbers", n.ID)
		}
		d.Nodes = append(d.Nodes, n.Node)
	}
	return nil
}

type trip struct {
	From  string  `json:"from"`
	To    string  `json:"to"`
	Flow  float64 `json:"flow"`
	Class string  `json:"class,omitempty" doc:"the name of the class that makes these trips"`
}

// readTrips reads trips of any form. A TNTP file also sets the weights of into, and a table
// may have a column for each of the classes.
func (d *roadData) readTrips(source listOrFile[trip], into *tntp.Data, classes ...string) (trips gmns.Trips, err error) {
	if f := source.file; f.tabular() {
		t, err := f.table()
		if err != nil {
			return trips, err
		}
		return d.names.ReadTrips(t, classes...)
	} else if f.Name != "" {
		if err := f.asTNTP(into.ReadTrips); err != nil {
			return trips, err
		}
		for i := 0; i < len(into.Trips) && !d.names.Numbered(); i++ {
			t := &into.Trips[i]
			t.From, _ = d.names.Zone(strconv.Itoa(t.From))
			t.To, _ = d.names.Zone(strconv.Itoa(t.To))
		}
		return gmns.Trips{List: into.Trips, Place: into.Places["trips"]}, nil
	}
	trips.List = make([]traffic.Trip, len(source.list))
	named := slices.ContainsFunc(source.list, func(t trip) bool { return t.Class != "" })
	for i, t := range source.list {
		from, knownFrom := d.names.Zone(t.From)
		to, knownTo := d.names.Zone(t.To)
		if !knownFrom {
			return trips, param.At(strconv.Itoa(i)+".from", gmns.UnknownZone(t.From))
		} else if !knownTo {
			return trips, param.At(strconv.Itoa(i)+".to", gmns.UnknownZone(t.To))
		}
		if trips.List[i] = (traffic.Trip{From: from, To: to, Flow: t.Flow}); named {
			trips.Classes = append(trips.Classes, t.Class)
		}
	}
	return trips, nil
}
