package gmns_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/gmns"
	"github.com/tatonne/tatonne/internal/format/table"
)

const (
	links = "link_id,from_node_id,to_node_id,length,free_speed,lanes,capacity\n7,1,2,3,45,2,900\n"
	nodes = "node_id,zone_id,x_coord,y_coord\n1,10,0,0\n2,20,1,1\n3,,2,2\n"
	trips = "o_zone_id,d_zone_id,volume\n10,20,5\n"
)

// read takes no table of units if config is empty.
func read(links, nodes, trips, config string, o gmns.Options) (spec traffic.Spec, network *gmns.Network, err error) {
	var tables [4]*table.Table
	for k, text := range []string{links, nodes, trips, config} {
		if k < 3 || text != "" {
			if tables[k], err = table.Parse([]string{"links", "nodes", "trips", "config"}[k], []byte(text)); err != nil {
				return spec, nil, err
			}
		}
	}
	if network, err = gmns.ReadLinks(&spec, tables[0], tables[3], o); err != nil {
		return spec, nil, err
	}
	if err = network.ReadZones(tables[1]); err != nil {
		return spec, nil, err
	}
	if _, err = network.ReadNodes(tables[1]); err != nil {
		return spec, nil, err
	}
	listed, err := network.ReadTrips(tables[2])
	spec.Trips = listed.List
	return spec, network, err
}

func TestUnits(t *testing.T) {
	for config, minutes := range map[string]float64{
		"":                                   4,
		"long_length,speed\nkilometer,kph":   4,
		"name,long_length\nx,km":             4,
		"long_length,speed\nmile,kph":        4 * 1.609344,
		"long_length,speed\nMeters,km/h":     0.004,
		"long_length,speed\nfoot,mph":        4.0 / 5280,
		"long_length,speed,crs\nmeter,m/s,1": 3.0 / 45 / 60,
	} {
		spec, _, err := read(links, nodes, trips, config, gmns.Options{})
		if err != nil || math.Abs(spec.Links[0].Time/minutes-1) > 1e-12 || spec.Links[0].Capacity != 1800 {
			t.Errorf("%q: got %+v, %v", config, spec.Links, err)
		}
	}
}

func TestCurveColumnsWin(t *testing.T) {
	own := strings.NewReplacer("capacity", "capacity,VDF_fftt1,VDF_cap1,VDF_alpha1,VDF_beta1", "900\n", "900,9,1000,0.5,2\n8,2,1,3,45,2,900,,,,\n").Replace(links)
	want := []traffic.Link{
		{ID: "7", From: 1, To: 2, Time: 9, Capacity: 1000, B: 0.5, Power: 2, Length: 3},
		{ID: "8", From: 2, To: 1, Time: 4, Capacity: 1800, B: 0.15, Power: 4, Length: 3},
	}
	if spec, _, err := read(own, nodes, trips, "", gmns.Options{}); err != nil || !slices.Equal(spec.Links, want) {
		t.Errorf("got %+v, %v", spec.Links, err)
	}
}

func TestIDsAreText(t *testing.T) {
	spec, _, err := read(strings.Replace(links, "7,1,2", "7,1,01", 1), "node_id,zone_id\n1,10.0\n01,20.0\n", trips, "", gmns.Options{})
	if _, invalid := traffic.NewNetwork(spec); err != nil || invalid != nil || !slices.Equal(spec.NodeNames, []string{"1", "01"}) {
		t.Errorf("got %+v, %v, %v", spec, err, invalid)
	}
}

func TestPlainLinksAsPeopleHeadThem(t *testing.T) {
	there := traffic.Link{ID: "1", From: 1, To: 2, Time: 4, Capacity: 1800, B: 0.15, Power: 4, Length: 3, Toll: 2}
	back, inMetres, closed := there, there, there
	back.From, back.To, inMetres.Length, closed.Closed = 2, 1, 3000, true
	for text, want := range map[string][]traffic.Link{
		"From,To,Length (km),Speed [km/h],Capacity (veh/h),Toll (EUR)\n1,2,3,45,1800,2": {there},
		"from,to,length,speed,time_min,capacity,toll_eur\n1,2,3,99,4,1800,2":            {there},
		"from,to,length_m,speed_kph,capacity,toll\n1,2,3000,45,1800,2":                  {inMetres},
		"from,to,length,speed,capacity,toll\n,,m,km/h,veh/h,EUR\n1,2,3000,45,1800,2":    {inMetres},
		"A,B,DISTANCE,TIME,LANES,CAP (per lane),TOLL\n1.00,2E+00,3,4,2,900,2":           {there},
		"from,to,length,time,capacity,toll,oneway\n1,2,3,4,1800,2,no":                   {there, back},
		"from,to,length,time,capacity,toll,two-way\n1,2,3,4,1800,2,yes":                 {there, back},
		"from,to,length,time,capacity,toll,closed\n1,2,3,4,1800,2,yes":                  {closed},
	} {
		if spec, _, err := read(text, nodes, trips, "", gmns.Options{}); err != nil || !slices.Equal(spec.Links, want) {
			t.Errorf("%q: got %+v, %v", text, spec.Links, err)
		}
	}
}

func TestTripsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"From Zone,To Zone,Trips (veh/h)\n10,20,5\n20,10,7",
		"o,d,total\n10,20,5\n20,10,7",
		",1E+01,2.0e+01\n10,0,5\n20.00,7,0",
		"From/To,10,20\n10,-,5\n20,7,-",
	} {
		if spec, _, err := read(links, nodes, text, "", gmns.Options{}); err != nil || !slices.Equal(spec.Trips, []traffic.Trip{{From: 0, To: 1, Flow: 5}, {From: 1, To: 0, Flow: 7}}) {
			t.Errorf("%q: got %+v, %v", text, spec.Trips, err)
		}
	}
}

func TestAllowedUses(t *testing.T) {
	text := "from_node_id,to_node_id,VDF_fftt1,capacity,allowed_uses\n1,2,1,1,\n1,2,1,1,AUTO\n1,2,1,1,truck\n1,2,1,1,car;bike\n1,2,1,1,walk\n"
	spec, network, err := read(text, nodes, trips, "", gmns.Options{Classes: []string{"car", "truck"}})
	if err != nil || !slices.Equal(network.Banned[0], []int{2, 4}) || !slices.Equal(network.Banned[1], []int{3, 4}) || !spec.Links[4].Closed || spec.Links[2].Closed {
		t.Errorf("got %+v, %+v, %v", spec.Links, network, err)
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for want, edit := range map[string][]string{
		`links, row 2: unknown node 9`:                   {"7,1,2", "7,1,9"},
		`links, row 3: link 7 is also at links, row 2`:   {"900\n", "900\n7,2,1,3,45,2,900\n"},
		`links, row 2: the link has no free_speed`:       {",45,", ",,"},
		`links, row 2, column "length"`:                  {",3,", ",far,"},
		`links, row 2: the link has neither a time nor`:  {",3,", ",,"},
		`unknown unit "chains"`:                          {"length,free", "length (chains),free"},
		`may each be the capacity`:                       {"lanes,capacity", "capacity (AM),capacity (PM)"},
		`trips has no column "flow"`:                     {"volume", "people"},
		`config, row 2, column "speed": unknown unit`:    {"mph", "knots"},
		`the header above has zone "30", but no row has`: {trips, ",10,30\n10,0,1\n20,1,0\n"},
	} {
		apply := strings.NewReplacer(edit...).Replace
		if _, _, err := read(apply(links), nodes, apply(trips), apply("long_length,speed\nmile,mph"), gmns.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Whatever is read can be solved or is refused.
func FuzzRead(f *testing.F) {
	f.Add(links, nodes, trips, "long_length,speed\nmile,mph")
	f.Add("from,to,time,capacity,directed\na,b,1,,no\n", "node_id,node_type\na,centroid\nb,\n", ",a,b\na,0,1\nb,2,\n", "")
	f.Fuzz(func(t *testing.T, links, nodes, trips, config string) {
		spec, _, err := read(links, nodes, trips, config, gmns.Options{})
		if err != nil {
			return
		}
		if n, err := traffic.NewNetwork(spec); err == nil {
			if a, err := n.Solve(t.Context(), 1e-6, nil); err != nil || math.IsNaN(a.RelativeGap) {
				t.Errorf("got %+v, %v", a, err)
			}
		}
	})
}
