package set

import "iter"

// A Product holds the sets of all the players of a game, family after family.
// A profile is a point of it: every player's action, end to end.
type Product []Family

// A Block is a run of like players within a [Product].
type Block struct {
	Sets   Family
	Family int // the index of the family that it is cut from
	Player int // the index in the product of its first player
	Lo, Hi int // its coordinates are profile[Lo:Hi]
}

// Players returns the number of players.
func (p Product) Players() int {
	n := 0
	for _, f := range p {
		n += f.Layout().Players()
	}
	return n
}

// Size returns the number of coordinates of a profile.
func (p Product) Size() int {
	n := 0
	for _, f := range p {
		n += f.Layout().Size()
	}
	return n
}

// Project projects every player's part of the profile y into x, which may be y.
func (p Product) Project(x, y []float64) {
	for _, f := range p {
		n := f.Layout().Size()
		f.Project(x[:n], y[:n])
		x, y = x[n:], y[n:]
	}
}

// Members yields, player by player, the index of the first coordinate and the set.
func (p Product) Members() iter.Seq2[int, Set] {
	return func(yield func(int, Set) bool) {
		base := 0
		for _, f := range p {
			shape := f.Layout()
			for i := range shape.Players() {
				if !yield(base+shape.Offset(i), f.Member(i)) {
					return
				}
			}
			base += shape.Size()
		}
	}
}

// Split returns each player's part of the profile x, without copying.
func (p Product) Split(x []float64) [][]float64 {
	parts := make([][]float64, 0, p.Players())
	for _, f := range p {
		shape := f.Layout()
		for i := range shape.Players() {
			parts = append(parts, shape.Of(x, i))
		}
		x = x[shape.Size():]
	}
	return parts
}

// Blocks cuts each family into blocks of at most size coordinates. A player who
// has more gets a block alone.
func (p Product) Blocks(size int) []Block {
	var blocks []Block
	player, base := 0, 0
	for k, f := range p {
		shape := f.Layout()
		for lo, hi := 0, 1; lo < shape.Players(); lo, hi = hi, hi+1 {
			for hi < shape.Players() && shape.Offset(hi+1)-shape.Offset(lo) <= size {
				hi++
			}
			blocks = append(blocks, Block{f.Slice(lo, hi), k, player + lo, base + shape.Offset(lo), base + shape.Offset(hi)})
		}
		player, base = player+shape.Players(), base+shape.Size()
	}
	return blocks
}
