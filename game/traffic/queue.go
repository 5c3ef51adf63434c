package traffic

import "math"

// A queue hands out vertices roughly nearest first, from a ring of buckets. Exact
// order would cost more than the few vertices that are looked at twice.
type queue struct {
	first   [1024]int32 // each bucket's newest entry, or 0
	entries []queued
	density float64 // buckets per unit of distance
}

type queued struct{ vertex, next int32 }

// density returns a number of buckets per unit of distance that suits the costs:
// a few for a typical link.
func density(cost []float64) float64 {
	// The mean of the exponents is not swayed by a few jammed links.
	exponents, count := 0, 1
	for _, c := range cost {
		if 0 < c && c <= math.MaxFloat64 {
			exponents, count = exponents+int(math.Float64bits(c)>>52)-1022, count+1
		}
	}
	return 4 * math.Exp2(-float64(exponents)/float64(count))
}

func (q *queue) push(v int32, dist float64) {
	first := &q.first[uint(int(dist*q.density))%uint(len(q.first))]
	q.entries = append(q.entries, queued{v, *first})
	*first = int32(len(q.entries) - 1)
}
