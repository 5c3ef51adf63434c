package traffic

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

const (
	recall     = 8   // the belief rests on about one in so many of the reports since the last surprise
	confidence = 1.5 // a new route must seem better by so many standard deviations
	surprise   = 6   // a report so many standard deviations off shows that traffic has changed
)

// A view is what one class knows of the links. Closed roads it knows at once, since
// drivers meet the barrier; all else, reopenings too, comes from its news.
type view struct {
	Drivers
	news  News    // of this round; a link reported closed counts as it is believed
	shut  []bool  // the latest news had the link closed
	calm  float64 // the reports since the last surprise
	heard float64 // and in all
	doubt float64 // the variance of the belief, in units of one report's

	// Each link's cost when it is open: a running mean of the reports since the last
	// surprise, and one of all. Where traffic swings, a route may be the best in the
	// long run and yet on no single day.
	belief, usual []float64
	steepness     []float64 // how fast it believes each cost to rise, times the flow
	now, longRun  metric    // by which it looks for routes
}

// newView returns the view of drivers who know the given costs, and may have known them for long.
func newView(d Drivers, costs []float64, settled bool) view {
	v := view{Drivers: d, belief: slices.Clone(costs), usual: slices.Clone(costs), shut: make([]bool, len(costs))}
	v.news.Sum, v.now.cost, v.longRun.cost = make([]float64, len(costs)), make([]float64, len(costs)), make([]float64, len(costs))
	for l, cost := range costs {
		v.shut[l] = math.IsInf(cost, 1)
	}
	if settled {
		v.calm = recall * recall * recall
	}
	return v
}

func (v *view) hear(news News) {
	sum := v.news.Sum
	if v.news.Count, v.news.Age = news.Count, news.Age; news.Count == 0 {
		return
	}
	limit := surprise * v.Noise / math.Sqrt(news.Count)
	for l, total := range news.Sum {
		mean := total / news.Count
		if v.shut[l] = !(math.Abs(mean) <= math.MaxFloat64); v.shut[l] {
			continue
		}
		if math.IsInf(v.belief[l], 1) {
			v.belief[l], v.usual[l] = mean, mean
		}
		if off := math.Abs(mean - v.belief[l]); off > limit && !v.Relative || off > limit*math.Abs(v.belief[l]) && v.Relative {
			v.calm = 0
		}
	}
	rate := news.Count / (news.Count + v.calm/recall)
	slowly := news.Count / (news.Count + v.heard/2)
	v.doubt = (1-rate)*(1-rate)*v.doubt + rate*rate/news.Count
	for l, total := range news.Sum {
		if v.shut[l] {
			total = news.Count * v.belief[l]
		} else {
			v.belief[l] += rate * (total/news.Count - v.belief[l])
			v.usual[l] += slowly * (total/news.Count - v.usual[l])
		}
		if sum[l] = total; math.IsInf(total, 1) {
			sum[l] = 0
		}
	}
	v.calm, v.heard = v.calm+news.Count, v.heard+news.Count
}

// margin returns by how much two routes can seem to differ through noise alone.
func (v *view) margin(w *searcher, route, other []int32) float64 {
	if v.Noise == 0 {
		return 0
	}
	variance := 0.0
	for range 2 {
		shared := w.newMark()
		for _, l := range other {
			w.mark[w.head[l]], w.entry[w.head[l]] = shared, l
		}
		for _, l := range route {
			switch {
			case w.mark[w.head[l]] == shared && w.entry[w.head[l]] == l:
			case v.Relative:
				variance += v.now.cost[l] * v.now.cost[l]
			default:
				variance++
			}
		}
		route, other = other, route
	}
	return confidence * v.Noise * math.Sqrt(v.doubt*variance)
}

// see sets the costs by which the class looks for routes on a network. A link that has
// reopened unheard is a last resort.
func (v *view) see(n *Network, c class) {
	fixed := n.demand.commodities[c.commodity].fixed
	for l := range resized(&v.steepness, len(fixed)) {
		v.steepness[l] = 0
		if delay := v.belief[l] - fixed[l] - n.curves.base[l]; 0 < delay && delay <= math.MaxFloat64 && n.curves.scale[l] > 0 {
			v.steepness[l] = n.curves.power[l] * delay
		}
	}
	v.weigh(&v.now, v.belief, fixed)
	v.weigh(&v.longRun, v.usual, fixed)
}

func (v *view) weigh(m *metric, belief, fixed []float64) {
	cost := m.cost
	for l, believed := range belief {
		if cost[l] = max(believed, 0); v.shut[l] {
			cost[l] = 0
		}
	}
	m.density = density(cost)
	lastResort := 1 + kernel.Sum(cost)
	for l := range cost {
		if math.IsInf(fixed[l], 1) {
			cost[l] = fixed[l]
		} else if v.shut[l] {
			cost[l] = lastResort
		}
	}
}
