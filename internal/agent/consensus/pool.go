package consensus

import (
	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/network"
)

// A Pool shares samples through the fleet so that each counts once, in memory and
// time that do not grow with the fleet.
//
// Sums flow up a spanning tree: a member's branch is its own samples and the
// largest branch that each child has sent. Branches of siblings share no sample,
// whatever the links lose or repeat. Any branch, or any neighbour's pool, is a
// sound basis for an estimate, so a member takes the one with the most samples,
// and the root's spreads to all. A cut tree leaves smaller pools, no less sound.
type Pool struct {
	Best limit.Sums // the pool in use

	model    *limit.Linear
	root     bool
	offer    limit.Sums // the largest pool that has come since Best
	branch   limit.Sums
	children [][]float64 // by neighbour; nil for one that is no child

	bestDue, branchDue float64 // the counts that reach the next grade
	below              float64 // the samples in children
	branchNews         bool    // the parent has yet to be sent the branch
	wanted             bool    // a neighbour lacks the pool
}

// NewPool returns the pool of member id, whose own samples the model holds.
func NewPool(model *limit.Linear, graph *network.Graph, id int) *Pool {
	o := &Pool{Best: model.NewSums(), model: model, root: graph.Parent(id) < 0, bestDue: 1, branchDue: 1}
	neighbours := graph.Neighbours(id)
	if len(neighbours) == 0 {
		return o
	}
	o.offer, o.branch, o.children = model.NewSums(), model.NewSums(), make([][]float64, len(neighbours))
	for k, j := range neighbours {
		if graph.Parent(j) == id {
			o.children[k] = model.NewSums()
		}
	}
	return o
}

// Grow reports whether the pool has reached a new grade.
func (o *Pool) Grow() bool {
	largest := o.offer
	if count := o.model.Samples() + o.below; count >= o.branchDue {
		o.model.Gather()
		o.branchDue, o.branchNews = limit.NextGrade(count), true
		if o.branch == nil {
			largest = o.model.Own
		} else if o.sumBranch(); count > o.offer.Count() {
			largest = o.branch
		}
	}
	if largest == nil || largest.Count() < o.bestDue {
		return false
	}
	copy(o.Best, largest)
	o.bestDue, o.wanted = limit.NextGrade(o.Best.Count()), true
	return true
}

func (o *Pool) sumBranch() {
	copy(o.branch, o.model.Own)
	for _, child := range o.children {
		if child != nil {
			kernel.Add(o.branch, o.branch, child)
		}
	}
}

// Send adds to a message what the neighbours lack.
func (o *Pool) Send(out *Message) {
	out.held = o.Best.Count()
	if o.branchNews && !o.root {
		out.branch = o.branch
	}
	if o.wanted {
		out.pool = o.Best
	}
	o.branchNews, o.wanted = false, false
}

// Receive takes what the k-th neighbour has sent.
func (o *Pool) Receive(k int, in *Message) {
	if child := limit.Sums(o.children[k]); child != nil && len(in.branch) > 0 && limit.Sums(in.branch).Count() > child.Count() {
		o.below += limit.Sums(in.branch).Count() - child.Count()
		copy(child, in.branch)
	}
	if len(in.pool) > 0 && limit.Sums(in.pool).Count() >= o.bestDue && limit.Sums(in.pool).Count() > o.offer.Count() {
		copy(o.offer, in.pool)
	}
	if in.held < o.Best.Count() && limit.Grade(in.held) < limit.Grade(o.Best.Count()) {
		o.wanted = true
	}
}

// State passes all that the pool remembers through c.
func (o *Pool) State(c *state.Codec) {
	defer c.Leave(c.Enter("pool"))
	c.Float("best_due", &o.bestDue)
	c.Float("branch_due", &o.branchDue)
	c.Float("below", &o.below)
	c.Bool("branch_news", &o.branchNews)
	c.Bool("wanted", &o.wanted)
	c.Floats("best", o.Best)
	c.Floats("offer", o.offer)
	c.Floats("branch", o.branch)
	for k, child := range o.children {
		if child != nil {
			mark := c.EnterItem("child", k)
			c.Floats("branch", child)
			c.Leave(mark)
		}
	}
}
