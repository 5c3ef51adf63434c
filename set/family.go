package set

import "slices"

// A Family holds the sets of like players, whose points lie end to end in one
// flat slice.
type Family interface {
	// Layout says where each player's coordinates lie.
	Layout() Layout
	// Member returns player i's set.
	Member(i int) Set
	// Slice returns the family of players lo to hi − 1.
	Slice(lo, hi int) Family
	// Project projects every player's part of y into x, which may be y.
	Project(x, y []float64)
}

// Repeat returns the family of count players who all have the set s.
func Repeat(s Set, count int) Family {
	shape := Even(count, s.Size())
	switch s := s.(type) {
	case Box:
		return Boxes{shape, slices.Repeat(s.Lower, count), slices.Repeat(s.Upper, count)}
	case Simplex:
		return Simplices{shape, slices.Repeat([]float64{s.Total}, count)}
	case Budget:
		return Budgets{shape, slices.Repeat([]float64{s.Total}, count)}
	default:
		return copies{shape, s}
	}
}

// copies is a family of sets that have no flat form.
type copies struct {
	shape Layout
	set   Set
}

func (c copies) Layout() Layout          { return c.shape }
func (c copies) Member(int) Set          { return c.set }
func (c copies) Slice(lo, hi int) Family { return copies{c.shape.Sub(lo, hi), c.set} }

// Repeated returns the set that every player has.
func (c copies) Repeated() Set { return c.set }

func (c copies) Project(x, y []float64) {
	for i := range c.shape.Players() {
		c.set.Project(c.shape.Of(x, i), c.shape.Of(y, i))
	}
}

// Middle writes the middle of every player's set to x.
func Middle(x []float64, f Family) {
	if b, ok := f.(Boxes); ok {
		Box{b.Lower, b.Upper}.Middle(x)
		return
	}
	shape := f.Layout()
	for i := range shape.Players() {
		f.Member(i).Middle(shape.Of(x, i))
	}
}

// A List is a [Family] of any sets that are of one size.
type List []Set

// Layout implements [Family].
func (s List) Layout() Layout { return Even(len(s), s[0].Size()) }

// Member implements [Family].
func (s List) Member(i int) Set { return s[i] }

// Slice implements [Family].
func (s List) Slice(lo, hi int) Family { return s[lo:hi] }

// Project implements [Family].
func (s List) Project(x, y []float64) {
	shape := s.Layout()
	for i, member := range s {
		member.Project(shape.Of(x, i), shape.Of(y, i))
	}
}
