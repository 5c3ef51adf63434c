package safe

import "github.com/tatonne/tatonne/set"

// Guess returns a known set cut by the member's guess at the limits, for a host's own
// learner. Only its projection, which is [Member.Project], knows of the cut: learners
// use the rest just to find their units. It is not safe for concurrent use.
func (m *Member) Guess(known set.Set) set.Set { return guess{known, m} }

type guess struct {
	set.Set
	member *Member
}

func (g guess) Project(x, y []float64) { g.member.Project(x, y) }

// Project writes to x the action nearest to y within the member's present guess at
// the limits; they may be the same slice. The guess is hopeful and not safe: it is
// the set in which a host's own learner should move, before it calls [Member.Steer].
// An [OGD] member makes no guess, and keeps only to the known set and the radius.
func (m *Member) Project(x, y []float64) {
	m.locate(m.z, y)
	if a, ok := m.method.(*adaptive); ok {
		a.hopeful.Project(m.z, m.z)
	}
	shorten(m.z, m.plan.radius)
	m.plan.frame.Action(x, m.z)
}
