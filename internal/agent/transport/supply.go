package transport

import "github.com/tatonne/tatonne/internal/numeric/kernel"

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
	draw    func(stream *kernel.Stream, dst []float64)
	streams []*kernel.Stream // one for each of the line's seeds
	stock   buffer
	left    []float64
}

const stockSize = 512

func (l Line) supply(purpose kernel.Purpose, draw func(*kernel.Stream, []float64)) supply {
	s := supply{draw: draw}
	for k := range l.seeds() {
		s.streams = append(s.streams, kernel.NewStream(l.Seed+uint64(k), l.Block, purpose))
	}
	return s
}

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
	switch {
	case len(s.streams) > 1:
		s.interleave(n)
		return
	case n > stockSize/4:
		s.left = scratch.get(n)
	default:
		s.left = s.stock.get(stockSize)
	}
	s.draw(s.streams[0], s.left)
}

// interleave deals out what each stream would stock alone, round by round.
func (s *supply) interleave(n int) {
	each := n / len(s.streams)
	size := each
	if each <= stockSize/4 {
		size = stockSize
	}
	rounds := size / each
	words := s.stock.get(size + rounds*n)
	drawn := words[:size]
	s.left = words[size:]
	for k, stream := range s.streams {
		s.draw(stream, drawn)
		kernel.CopyRows(s.left[k*each:], n, drawn[:rounds*each], each)
	}
}
