package safe

import "github.com/tatonne/tatonne/internal/numeric/kernel"

// A pool shares samples through the fleet so that each counts once, in memory and
// time that do not grow with the fleet.
//
// Sums flow up a spanning tree: a member's branch is its own samples and the
// largest branch that each child has sent. Branches of siblings share no sample,
// whatever the links lose or repeat. Any branch, or any neighbour's pool, is a
// sound basis for an estimate, so a member takes the one with the most samples,
// and the root's spreads to all. A cut tree leaves smaller pools, no less sound.
type pool struct {
	*Member
	best, offer sums // the pool in use, and the largest that has come since
	branch      sums
	children    [][]float64 // by neighbour; nil for one that is no child

	bestDue, branchDue float64 // the counts that reach the next grade
	below              float64 // the samples in children
	branchNews         bool    // the parent has yet to be sent the branch
	wanted             bool    // a neighbour lacks the pool
}

func newPool(m *Member) pool {
	p := m.plan
	o := pool{Member: m, best: p.newSums(), bestDue: 1, branchDue: 1}
	if len(m.peers) == 0 {
		return o
	}
	o.offer, o.branch, o.children = p.newSums(), p.newSums(), make([][]float64, len(m.peers))
	for k, j := range p.graph.Neighbours(m.id) {
		if p.graph.Parent(j) == m.id {
			o.children[k] = p.newSums()
		}
	}
	return o
}

// grow reports whether the pool has reached a new grade.
func (o *pool) grow() bool {
	largest := o.offer
	if count := o.samples() + o.below; count >= o.branchDue {
		o.gather()
		o.branchDue, o.branchNews = nextGrade(count), true
		if o.branch == nil {
			largest = o.own
		} else if o.sumBranch(); count > o.offer.count() {
			largest = o.branch
		}
	}
	if largest == nil || largest.count() < o.bestDue {
		return false
	}
	copy(o.best, largest)
	o.bestDue, o.wanted = nextGrade(o.best.count()), true
	return true
}

func (o *pool) sumBranch() {
	copy(o.branch, o.own)
	for _, child := range o.children {
		if child != nil {
			kernel.Add(o.branch, o.branch, child)
		}
	}
}

func (o *pool) send(out *Message) {
	out.held = o.best.count()
	if o.branchNews && o.plan.graph.Parent(o.id) >= 0 {
		out.branch = o.branch
	}
	if o.wanted {
		out.pool = o.best
	}
	o.branchNews, o.wanted = false, false
}

func (o *pool) receive(k int, in *Message) {
	if child := sums(o.children[k]); child != nil && len(in.branch) > 0 && sums(in.branch).count() > child.count() {
		o.below += sums(in.branch).count() - child.count()
		copy(child, in.branch)
	}
	if len(in.pool) > 0 && sums(in.pool).count() >= o.bestDue && sums(in.pool).count() > o.offer.count() {
		copy(o.offer, in.pool)
	}
	if in.held < o.best.count() && grade(in.held) < grade(o.best.count()) {
		o.wanted = true
	}
}

func (o *pool) state(c *codec) {
	c.numbers(&o.bestDue, &o.branchDue, &o.below)
	c.flags(&o.branchNews, &o.wanted)
	c.vectors(o.best, o.offer, o.branch)
	c.vectors(o.children...)
}
