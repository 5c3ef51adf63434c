package traffic_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/game/traffic"
)

func network(tb testing.TB, spec traffic.Spec) *traffic.Network {
	tb.Helper()
	n, err := traffic.NewNetwork(spec)
	if err != nil {
		tb.Fatal(err)
	}
	return n
}

func solved(tb testing.TB, spec traffic.Spec) *traffic.Assignment {
	tb.Helper()
	a, err := network(tb, spec).Solve(tb.Context(), 1e-12, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return a
}

func newGame(tb testing.TB, spec traffic.Spec) *traffic.Game {
	tb.Helper()
	g, err := traffic.NewGame(network(tb, spec))
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance*max(1, math.Abs(b)) }

func allNear(a, b []float64, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return near(x, y, tolerance) })
}

// grid returns a congested city of side × side crossings, with trips between all
// of the given number of them. A side of 80 has 25,280 links.
func grid(side, zones int) traffic.Spec {
	random := rand.New(rand.NewPCG(1, 2))
	var spec traffic.Spec
	road := func(a, b int) {
		l := traffic.Link{From: a, To: b, Capacity: 500 + 1500*random.Float64(), Time: 1 + 2*random.Float64(), B: 0.15, Power: 4}
		spec.Links = append(spec.Links, l)
		l.From, l.To = b, a
		spec.Links = append(spec.Links, l)
	}
	for v := range side * side {
		if v+side < side*side {
			road(v, v+side)
		}
		if (v+1)%side != 0 {
			road(v, v+1)
		}
	}
	places := random.Perm(side * side)[:zones]
	for _, from := range places {
		for _, to := range places {
			spec.Trips = append(spec.Trips, traffic.Trip{From: from, To: to, Flow: random.Float64() * 6000 * float64(side) / float64(zones*zones)})
		}
	}
	return spec
}

// tangle returns a small network with all that is awkward: zones, parallel links,
// loops, tolls, constant and zero times, and powers from 0 to 8.
func tangle(seed uint64) traffic.Spec {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...float64) float64 { return choices[random.IntN(len(choices))] }
	zones, crossings := random.IntN(4), 2+random.IntN(10)
	nodes := zones + crossings
	spec := traffic.Spec{FirstThruNode: zones + 1, TollWeight: pick(0, 0.5), DistanceWeight: pick(0, 0, 0.1)}
	road := func(a, b int) {
		spec.Links = append(spec.Links, traffic.Link{
			From: 1 + a, To: 1 + b, Capacity: pick(3, 10, 100), Time: pick(0, 1, 1, 2, 10*random.Float64()),
			B: pick(0, 0.15, 0.15, 1), Power: pick(0, 0.5, 1, 1.5, 2.7, 4, 4, 8), Toll: pick(0, 0, 0, 2), Length: pick(0, 1),
		})
	}
	for v := range crossings {
		road(zones+v, zones+(v+1)%crossings)
	}
	for z := range zones {
		road(z, zones+random.IntN(crossings))
		road(zones+random.IntN(crossings), z)
	}
	for range random.IntN(4 * nodes) {
		road(random.IntN(nodes), random.IntN(nodes))
	}
	for pair := range nodes * nodes {
		if pair == 1 || random.IntN(3) == 0 {
			spec.Trips = append(spec.Trips, traffic.Trip{From: 1 + pair/nodes, To: 1 + pair%nodes, Flow: pick(1e-3, 1, 5*random.Float64())})
		}
	}
	return spec
}

// linkCost is the definition, written apart from the package.
func linkCost(spec traffic.Spec, i int, flow float64) float64 {
	l := spec.Links[i]
	return l.Time*(1+l.B*math.Pow(flow/l.Capacity, l.Power)) + spec.TollWeight*l.Toll + spec.DistanceWeight*l.Length
}

// relativeGap checks that flows on a tangle conserve its trips, and returns their
// gap by Floyd and Warshall's method.
func relativeGap(t *testing.T, spec traffic.Spec, flows []float64) float64 {
	t.Helper()
	const size = 16
	var dist [size][size]float64
	var surplus [size]float64
	for a := range size * size {
		if a/size != a%size {
			dist[a/size][a%size] = math.Inf(1)
		}
	}
	total, least := 0.0, 0.0
	for i, l := range spec.Links {
		cost := linkCost(spec, i, flows[i])
		dist[l.From][l.To] = min(dist[l.From][l.To], cost)
		total += flows[i] * cost
		surplus[l.From] -= flows[i]
		surplus[l.To] += flows[i]
	}
	for via := spec.FirstThruNode; via < size; via++ {
		for a := range size {
			for b := range size {
				dist[a][b] = min(dist[a][b], dist[a][via]+dist[via][b])
			}
		}
	}
	for _, trip := range spec.Trips {
		least += trip.Flow * dist[trip.From][trip.To]
		surplus[trip.From] += trip.Flow
		surplus[trip.To] -= trip.Flow
	}
	if !allNear(surplus[:], make([]float64, size), 1e-10) || slices.Min(flows) < 0 {
		t.Errorf("the flows %v leave %v at the nodes", flows, surplus)
	}
	if total == 0 {
		return 0
	}
	return 1 - least/total
}

// jam returns a town whose zones send far more trips than its roads can take,
// some of which take no time and some of which never fill.
func jam(seed uint64) traffic.Spec {
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(choices ...float64) float64 { return choices[random.IntN(len(choices))] }
	const zones = 12
	side, load := int(pick(3, 5, 8, 12)), pick(300, 1500, 10_000)
	spec := traffic.Spec{FirstThruNode: zones + 1}
	road := func(a, b int, free, unlimited float64) {
		for _, l := range []traffic.Link{{From: 1 + a, To: 1 + b}, {From: 1 + b, To: 1 + a}} {
			l.Capacity, l.Power = 200+2800*random.Float64(), 4
			if random.Float64() >= free {
				l.Time = pick(1, 2, 9*random.Float64())
			}
			if random.Float64() >= unlimited {
				l.B = pick(0.15, 0.15, 2)
			}
			spec.Links = append(spec.Links, l)
		}
	}
	for v := range side * side {
		if v+side < side*side {
			road(zones+v, zones+v+side, 0.05, 0.15)
		}
		if (v+1)%side != 0 {
			road(zones+v, zones+v+1, 0.05, 0.15)
		}
	}
	for z := range zones {
		for range 2 {
			road(z, zones+random.IntN(side*side), 0.7, 1)
		}
		for to := range zones {
			spec.Trips = append(spec.Trips, traffic.Trip{From: 1 + z, To: 1 + to, Flow: load * random.Float64()})
		}
	}
	return spec
}
