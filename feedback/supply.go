package feedback

// Scratch is workspace that the channels served by one goroutine share, so that
// it stays in cache. The zero Scratch is ready for use.
type Scratch struct{ noise, delays, repeats, chances, tally buffer }

type buffer []float64

func (b *buffer) get(n int) []float64 {
	if len(*b) < n {
		*b = make(buffer, n)
	}
	return (*b)[:n]
}

// A supply hands out random numbers. It draws many rounds ahead for a small
// block, so that ten players gain from the vector kernels too.
type supply struct {
	fill  func(dst []float64)
	stock buffer
	left  []float64
}

const stockSize = 512

// take returns n new numbers, which the caller may overwrite.
func (s *supply) take(n int, scratch *buffer) []float64 {
	if n > len(s.left) {
		s.restock(n, scratch)
	}
	taken := s.left[:n]
	s.left = s.left[n:]
	return taken
}

func (s *supply) restock(n int, scratch *buffer) {
	if n > stockSize/4 {
		s.left = scratch.get(n)
	} else {
		s.left = s.stock.get(stockSize)
	}
	s.fill(s.left)
}
