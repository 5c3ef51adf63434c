package safe

import (
	"bytes"
	"fmt"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/wire"
)

// migrate names the fields of a snapshot of version 1, which held 8-byte words in a
// fixed order. It drops the projectors' warm starts, which change only rounding,
// and the retreats that the tracker has replaced.
func (m *controller) migrate(body []byte, id int) (state.Fields, error) {
	p, neighbours := m.plan.prior, m.plan.fleet.Graph.Neighbours(id)
	d, f, n := p.Dim, p.Features, p.Rows
	sums := 1 + f*(f+n) + n
	r := state.NewSplitter(body)

	r.Take(1, "", "version plan id steered gossip.round gossip.time gossip.owed gossip.sent linear.doubts linear.estimate.doubts")
	r.Take(1, "", "gossip.largest gossip.squares arrivals ages linear.nerve dropped")
	r.Take(1, "linear.estimate.", "count beta noise row_norm")
	r.Take(d, "", "gossip.point gradient")
	r.Take(sums, "linear.", "recent own")
	r.Take(n*f, "linear.estimate.", "rows")
	r.Take(f*f, "linear.estimate.", "whiten")
	r.Take(1, "linear.detector.", "seen spikes dropped dropped")
	r.Take(9*(3*n+1), "linear.detector.", "dropped")
	for k := range neighbours {
		peer := fmt.Sprintf("gossip.peer.%d.", k)
		r.Take(1, peer, "heard serial mismatched fresh largest squares")
		r.Take(d, peer, "point")
	}
	r.Fields["heard"] = bytes.Repeat(wire.AppendFloats(nil, []float64{float64(round(r.Fields))}), n)
	if m.plan.learner.Method == OGD {
		r.Take(1, "", "due filter.width filter.extent agreement.wanted")
		r.Take(2+n*f, "agreement.", "agreed")
		r.Take(1, "agreement.", "started attempt iterate restart step")
		r.Take(8, "agreement.", "local flood")
		r.Take(f*f, "agreement.", "hessian")
		r.Take(n*f, "agreement.", "moment correction")
		r.Take(8+n*f, "agreement.", "current previous")
		r.Take(n*f, "agreement.", "candidate pull")
		r.Take(len(neighbours), "agreement.", "stamps")
		for k := range neighbours {
			r.Take(1, fmt.Sprintf("agreement.peer.%d.", k), "got")
		}
		return r.Fields, skipProjectors(&r.Reader, 1)
	}
	r.Take(d, "", "filter.tilt filter.last origin course")
	r.Fields["tracking.center"] = r.Fields["filter.last"]
	r.Take(1, "pool.", "best_due branch_due below branch_news wanted")
	if r.Take(sums, "pool.", "best"); len(neighbours) > 0 {
		r.Take(sums, "pool.", "offer branch")
	}
	for k, j := range neighbours {
		if m.plan.fleet.Graph.Parent(j) == id {
			r.Take(sums, fmt.Sprintf("pool.child.%d.", k), "branch")
		}
	}
	return r.Fields, skipProjectors(&r.Reader, 2)
}

// startTracker gives the tracker, which version 1 lacked, what the linear model has
// learned: it shows it the estimate's readings about the last point played.
func (m *controller) startTracker() {
	const samples, spread = 500, 0.1
	model, now, gradient := m.model, m.gossip.Round(), make([]float64, len(m.z))
	if model.Track(); model.Tracker == nil || !model.Holds() || !model.Linear.Estimate.Trusted() {
		return
	}
	for i := range samples {
		copy(m.z, m.filter.Center)
		m.z[i/2%len(m.z)] += float64(1-i%2*2) * spread * max(kernel.Norm(m.z), model.Ball)
		for k := range m.y {
			m.y[k] = model.Linear.Believe(gradient, k, m.z)
		}
		model.Tracker.Observe(now-samples+i, m.z, m.y, false)
	}
}

func round(fields state.Fields) (round int) {
	state.Reader(fields, true).Int("gossip.round", &round)
	return round
}

// skipProjectors checks that no more than so many projectors are left.
func skipProjectors(r *wire.Reader, count int) error {
	for range count {
		r.Next(r.Uint64())
	}
	return r.Close()
}
