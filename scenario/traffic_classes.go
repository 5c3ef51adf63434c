package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/gmns"
	"github.com/tatonne/tatonne/internal/system/spelling"
	"github.com/tatonne/tatonne/param"
)

type vehicleClass struct {
	Name           string           `json:"name"`
	Share          *float64         `json:"share,omitempty" doc:"of the game's trips; one class with neither a share nor trips takes the rest"`
	Trips          listOrFile[trip] `json:"trips,omitzero" doc:"its own, in place of a share"`
	PCE            *float64         `json:"pce,omitempty" doc:"the cars that would take up as much road; 1 by default"`
	TollWeight     *float64         `json:"toll_weight,omitempty" doc:"by default its trips file's <TOLL FACTOR>, else the game's"`
	DistanceWeight *float64         `json:"distance_weight,omitempty" doc:"by default its trips file's <DISTANCE FACTOR>, else the game's"`
	Banned         []linkName       `json:"banned,omitempty" doc:"the links that it may not use"`
	cohort
}

// readClasses reads all trips, and gives each class its part.
func (r *roads) readClasses(d *roadData) error {
	for k, c := range r.Classes {
		class, err := c.resolve(d, k)
		if err != nil {
			return param.At(entryKey("classes", k), err)
		}
		d.Classes = append(d.Classes, class)
	}
	source := r.Trips
	if !source.given() {
		if len(r.Classes) > 0 && !slices.ContainsFunc(r.Classes, func(c vehicleClass) bool { return !c.Trips.given() }) {
			return nil
		}
		var err error
		if d.folder != nil {
			source.file, err = d.folder.beside("demand.csv")
		}
		if err != nil || !source.given() {
			return param.At("trips", cmp.Or(err, errors.New("missing; give a TNTP trips file, a table or a list of trips")))
		}
	}
	trips, err := d.readTrips(source, &d.Data, r.unsupplied()...)
	if err != nil {
		return param.At("trips", err)
	}
	d.Trips = trips.List
	if d.Locate("trips", trips.Place); trips.Classes != nil {
		if err := r.dealTrips(d, trips); err != nil {
			return param.At("trips", err)
		}
	}
	return r.shareTheRest(d)
}

// unsupplied names the classes that have no trips of their own, unless shares supply them.
func (r *roads) unsupplied() (names []string) {
	for _, c := range r.Classes {
		if c.Share != nil {
			return nil
		} else if !c.Trips.given() {
			names = append(names, c.Name)
		}
	}
	return names
}

func (c vehicleClass) resolve(d *roadData, k int) (class traffic.Class, err error) {
	class = traffic.Class{Name: c.Name, Share: valueOr(c.Share, 0), PCE: valueOr(c.PCE, 1), TollWeight: c.TollWeight, DistanceWeight: c.DistanceWeight}
	if err := param.Positive.Check("pce", class.PCE); err != nil {
		return class, err
	}
	if d.banned != nil {
		class.Banned = d.banned[k]
	}
	for i, name := range c.Banned {
		links, err := d.find(name)
		if err != nil {
			return class, param.At(entryKey("banned", i), err)
		}
		class.Banned = append(class.Banned, links...)
	}
	if !c.Trips.given() {
		return class, nil
	}
	own := d.ForClass()
	trips, err := d.readTrips(c.Trips, own)
	if err == nil && trips.Classes != nil {
		err = errors.New("these name their classes, so give them as the game's trips")
	}
	toll, distance := own.Weights()
	class.TollWeight, class.DistanceWeight = cmp.Or(c.TollWeight, toll), cmp.Or(c.DistanceWeight, distance)
	class.Trips = trips.List
	d.Locate(entryKey("classes", k)+".trips", trips.Place)
	return class, param.At("trips", err)
}

// dealTrips gives trips that name their classes to those classes.
func (r *roads) dealTrips(d *roadData, trips gmns.Trips) error {
	names := make([]string, len(r.Classes))
	for k, c := range r.Classes {
		names[k] = c.Name
	}
	fault := func(i int, err error) error {
		if trips.Place == nil {
			return param.At(strconv.Itoa(i)+".class", err)
		}
		return fmt.Errorf("%s: %w", trips.Place(i), err)
	}
	places := make([][]int, len(names))
	for i, name := range trips.Classes {
		k := slices.Index(names, name)
		if k < 0 {
			k = slices.IndexFunc(names, func(class string) bool { return strings.EqualFold(class, name) })
		}
		switch {
		case len(names) == 0:
			return fault(i, fmt.Errorf("unknown class %.40q; list it under classes", name))
		case k < 0:
			return fault(i, fmt.Errorf("unknown class %.40q%s; the classes are %s", name, spelling.Suggest(name, names), strings.Join(names, ", ")))
		case r.Classes[k].Share != nil || r.Classes[k].Trips.given():
			return fault(i, fmt.Errorf("class %q has a share or trips already; remove them", name))
		}
		d.Classes[k].Trips, places[k] = append(d.Classes[k].Trips, trips.List[i]), append(places[k], i)
	}
	d.Trips = nil
	for k, own := range places {
		if own == nil && d.Classes[k].Trips == nil {
			return fmt.Errorf("none are of class %q", names[k])
		}
		if own != nil && trips.Place != nil {
			d.Locate(entryKey("classes", k)+".trips", func(i int) string { return trips.Place(own[i]) })
		}
	}
	return nil
}

// shareTheRest gives what the shares leave to the one class that has neither a share nor trips.
func (r *roads) shareTheRest(d *roadData) error {
	heir, left := -1, 1.0
	for k, c := range d.Classes {
		if left -= c.Share; r.Classes[k].Share != nil || c.Trips != nil {
			continue
		}
		if heir >= 0 {
			return param.Errorf(entryKey("classes", k), "give a share or trips; only one class can take the rest, and %q does", d.Classes[heir].Name)
		}
		heir = k
	}
	if heir >= 0 && left > 1e-12 {
		d.Classes[heir].Share = left
	}
	return nil
}
