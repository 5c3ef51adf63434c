package tntp_test

import (
	"cmp"
	"math"
	"os"
	"testing"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/tntp"
	"github.com/tatonne/tatonne/internal/system/testenv"
)

// public reads a file of Transportation Networks for Research.
func public(tb testing.TB, name string) tntp.File {
	tb.Helper()
	data, err := os.ReadFile(testenv.Shared(tb, "data/tntp/"+name+".tntp"))
	if err != nil {
		tb.Fatal(err)
	}
	return tntp.File{Name: name, Data: data}
}

type publicNetwork struct {
	stem                       string
	objective                  float64
	hasFlows, hasNodes         bool
	tollWeight, distanceWeight float64
}

var publicNetworks = []publicNetwork{
	{"Braess-Example/Braess", 386.00000008, false, false, 0, 0},
	{"SiouxFalls/SiouxFalls", 4231335.28711, true, true, 0, 0},
	{"Anaheim/Anaheim", 1286032.17110, true, false, 0, 0},
	{"Berlin-Friedrichshain/friedrichshain-center", 618038.880728, false, true, 0, 0},
	{"Winnipeg/Winnipeg", 827911.494630, true, false, 0, 0},
	{"Chicago-Sketch/ChicagoSketch", 17313018.7387, true, true, 0.02, 0.04},
}

func (p publicNetwork) load(tb testing.TB) *traffic.Network {
	tb.Helper()
	var d tntp.Data
	err := cmp.Or(d.ReadNetwork(public(tb, p.stem+"_net")), d.ReadTrips(public(tb, p.stem+"_trips")))
	if p.hasNodes {
		err = cmp.Or(err, d.ReadNodes(public(tb, p.stem+"_node")))
	}
	d.TollWeight, d.DistanceWeight = p.tollWeight, p.distanceWeight
	n, invalid := d.Network()
	if err = cmp.Or(err, invalid); err != nil {
		tb.Fatal(err)
	}
	return n
}

func TestPublicNetworks(t *testing.T) {
	networks := publicNetworks
	if testing.Short() {
		networks = networks[:4]
	}
	for _, p := range networks {
		t.Run(p.stem, func(t *testing.T) {
			n := p.load(t)
			check := func(what string, a *traffic.Assignment, err error, gap float64) {
				if err != nil {
					t.Fatal(err)
				}
				if a.RelativeGap > gap || math.Abs(a.Objective/p.objective-1) > 1e-11 {
					t.Errorf("%s flows have gap %g and objective %.12g", what, a.RelativeGap, a.Objective)
				}
			}
			a, err := n.Solve(t.Context(), 1e-10, nil)
			check("solved", a, err, 1e-10)
			if p.hasFlows {
				a, err = n.Assess(readFlows(t, public(t, p.stem+"_flow").Data, n.Links()), nil)
				check("published", a, err, 1e-12)
			}
		})
	}
}

func BenchmarkReadChicago(b *testing.B) {
	for b.Loop() {
		publicNetworks[len(publicNetworks)-1].load(b)
	}
}
