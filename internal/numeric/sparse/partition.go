package sparse

// A Partition divides the numbers from 0 into sets, which can be joined.
type Partition []int32

// NewPartition returns n sets of one number each.
func NewPartition(n int) Partition {
	p := make(Partition, n)
	for i := range p {
		p[i] = int32(i)
	}
	return p
}

// First returns the least number in i's set.
func (p Partition) First(i int32) int32 {
	for ; p[i] != i; i = p[i] {
		p[i] = p[p[i]]
	}
	return i
}

// Join makes one set of i's and j's, and reports whether they were two.
func (p Partition) Join(i, j int32) bool {
	i, j = p.First(i), p.First(j)
	p[max(i, j)] = min(i, j)
	return i != j
}
