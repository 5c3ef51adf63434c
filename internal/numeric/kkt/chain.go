package kkt

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// A link is a row k of a chain, such as a store's level after each hour, in which each row is
// nearly a multiple of the one before. Written out, a chain is a dense triangle. So the row's
// value s = A[k]·u, and z, the sum of w over the rest of the chain, are unknowns instead:
//
//	s[k] = carry·s[k−1] + slopes·u,   z[k−1] = w[k−1] + carry·z[k],
//
// and Pᵀ·w is the sum of paid·z.
type link struct {
	row          int
	carry        float64 // 0 in the first
	slopes, paid sparse.Vector
	weight       float64 // the reciprocal of dual
}

// Continues reports whether a row would follow another in a chain, and so costs little.
func Continues(row, before sparse.Vector) bool {
	_, ok := follow(row, before, row.Values, before.Values)
	return ok
}

// follow returns the link of a row to the one before it, if that saves most of its entries.
func follow(row, before sparse.Vector, paid, paidBefore []float64) (l link, ok bool) {
	most := len(row.Index)/4 - 1
	if most < 1 {
		return l, false
	}
	// The last entry that both have is sure to be carried, in a running total and in a moving one.
	for e, j := range slices.Backward(before.Index) {
		if at, both := slices.BinarySearch(row.Index, j); both && before.Values[e] != 0 && row.Values[at] != 0 {
			l.carry = row.Values[at] / before.Values[e]
			break
		} else if before.Values[e] != 0 && len(before.Index)-e > most {
			break
		}
	}
	if l.carry == 0 || math.Abs(l.carry) > 1+cancelled { // errors would grow along the chain
		return l, false
	}
	if l.slopes, ok = difference(row, before, l.carry, most); ok {
		row.Values, before.Values = paid, paidBefore
		l.paid, ok = difference(row, before, l.carry, most)
	}
	return l, ok
}

// cancelled is the share of an entry that may be left of it by rounding alone.
const cancelled = 1e-13

// difference returns a − scale·b, unless it has more than the most entries.
func difference(a, b sparse.Vector, scale float64, most int) (d sparse.Vector, ok bool) {
	for p, q := 0, 0; p < len(a.Index) || q < len(b.Index); {
		j, own, taken := int32(math.MaxInt32), 0.0, 0.0
		if q < len(b.Index) {
			j = b.Index[q]
		}
		if p < len(a.Index) && a.Index[p] <= j {
			j, own, p = a.Index[p], a.Values[p], p+1
		}
		if q < len(b.Index) && b.Index[q] == j {
			taken, q = scale*b.Values[q], q+1
		}
		if math.Abs(own-taken) > cancelled*math.Abs(own) {
			if len(d.Index) == most {
				return d, false
			}
			d.Index, d.Values = append(d.Index, j), append(d.Values, own-taken)
		}
	}
	return d, true
}

// classify sorts the rows into short ones, links of chains, and long ones.
func (s *System) classify() {
	a := s.Rows
	paid := func(k int) []float64 { return s.Paid[a.Start[k]:a.Start[k+1]] }
	open := false // the row before may begin a chain, or is the end of one
	for k := range a.Rows() {
		if a.Start[k+1]-a.Start[k] <= ShortRow && !s.whole(k) {
			s.short, open = append(s.short, int32(k)), false
			continue
		}
		l, ok, fixed := link{}, false, s.Fixed(k)
		if open && fixed {
			l, ok = follow(a.Vector(k), a.Vector(k-1), paid(k), paid(k-1))
		}
		if open = fixed; !ok {
			s.long = append(s.long, int32(k))
			continue
		}
		if last := len(s.long) - 1; last >= 0 && int(s.long[last]) == k-1 {
			first := a.Vector(k - 1)
			s.long, s.links = s.long[:last], append(s.links, link{row: k - 1, slopes: first, paid: sparse.Vector{Index: first.Index, Values: paid(k - 1)}})
		}
		l.row = k
		s.links = append(s.links, l)
	}
}

// eachLinked visits the entries of the links, whose unknowns s and z begin at first.
func (s *System) eachLinked(first int32, visit func(i, j int32, value float64)) {
	for k, l := range s.links {
		value, sum := first+2*int32(k), first+2*int32(k)+1
		for e, j := range l.slopes.Index {
			visit(sum, j, l.slopes.Values[e])
		}
		for e, j := range l.paid.Index {
			visit(j, sum, l.paid.Values[e])
		}
		visit(sum, value, -1)
		visit(value, sum, -1)
		if l.carry != 0 {
			visit(sum, value-2, l.carry)
			visit(value-2, sum, l.carry)
		}
	}
}
