package formula

// A ranger bounds nodes more closely than their formulas alone do, from the players'
// sets and the params' values.
type ranger struct {
	*graph
	*Region // or nil
	ranges  map[*node]interval

	// Its analyses share these; see [analysis.jointly].
	visits meetings
	totals map[*node]bool
	whole  *analysis
}

// A Region is where a model's formulas are to hold.
type Region struct {
	Lower, Upper []float64 // bounds on a profile
	Params       []float64 // those that are varied
}

func (g *graph) newRanger(r *Region) *ranger {
	return &ranger{g, r, map[*node]interval{}, meetings{}, map[*node]bool{}, nil}
}

func (r *ranger) rangeOf(n *node) interval {
	if known, ok := r.ranges[n]; ok {
		return known
	}
	bounds := n.bounds
	switch {
	case n.op == opLoad && r.Region != nil && n.array.reads&(readsAction|readsParam) != 0:
		part := func(all []float64) interval { return hull(all[n.array.offset:][:n.array.rows*n.array.columns]) }
		if n.array.reads == readsParam {
			bounds = part(r.Params)
		} else {
			bounds = between(part(r.Lower).low, part(r.Upper).high)
		}
	case !n.constant():
		bounds = boundsOf(n, r.rangeOf)
	case bounds.low < 0 && bounds.high > 0 && precomputable(n): // its sign is worth a look at its values
		bounds = hull(r.table(n)).defined()
	}
	r.ranges[n] = bounds
	return bounds
}

// A maximum is a node that is factor times the greatest value of a body over an axis.
// It is written as the body at the place that argmax gives.
type maximum struct {
	argmax *node
	factor float64
}

func (m maximum) body() *node { return m.argmax.args[0] }
func (m maximum) axis() *node { return m.argmax.args[1] }

// maximaOf returns the maxima under the roots.
func (g *graph) maximaOf(roots ...*node) map[*node]maximum {
	maxima := map[*node]maximum{}
	for _, n := range reachable(func(n *node) bool { return n.kinked }, roots...) {
		if n.op == opArgmax && readsActions(n) {
			scale, rest := factor(g.substitute(n.args[0], n.args[1], n))
			maxima[rest] = maximum{n, 1 / scale}
		}
	}
	return maxima
}
