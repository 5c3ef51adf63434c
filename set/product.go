package set

import (
	"iter"
	"math"
)

// A Product holds the sets of all the players of a game, family after family.
// A profile is a point of it: every player's action, end to end. It is itself a [Set].
//
// A family may have no players. A game's shared constraints travel in such a one.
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

// Gap returns the sum of the players' gaps.
func (p Product) Gap(v, x []float64) float64 {
	gap := 0.0
	for _, f := range p {
		shape := f.Layout()
		if b, ok := f.(Boxes); ok {
			gap += Box{b.Lower, b.Upper}.Gap(v[:shape.Size()], x)
		} else {
			for i := range shape.Players() {
				gap += f.Member(i).Gap(shape.Of(v, i), shape.Of(x, i))
			}
		}
		v, x = v[shape.Size():], x[shape.Size():]
	}
	return gap
}

// Middle writes the middle of every player's set to x.
func (p Product) Middle(x []float64) {
	for _, f := range p {
		n := f.Layout().Size()
		Middle(x[:n], f)
		x = x[n:]
	}
}

// Diameter returns a bound on the distance between two profiles.
func (p Product) Diameter() float64 {
	d := 0.0
	for _, s := range p.Members() {
		d = math.Hypot(d, s.Diameter())
	}
	return d
}

// Owner returns the player who has coordinate j of a profile, or the number of
// players if j is past its end.
func (p Product) Owner(j int) int {
	player := 0
	for _, f := range p {
		shape := f.Layout()
		if j < shape.Size() {
			return player + shape.Owner(j)
		}
		player, j = player+shape.Players(), j-shape.Size()
	}
	return player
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
