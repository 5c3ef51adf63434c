package game

import (
	"math"

	"github.com/tatonne/tatonne/set"
)

// A Splitter is a game whose gradients can be computed block by block, which
// lets a run keep each block in cache and share the blocks among threads.
type Splitter interface {
	// Split returns a new field over the blocks, which cover the game's sets in
	// order. Combine may hand work to the team.
	Split(blocks []set.Block, team Team) Field
}

// A Field computes a game's gradients in three stages, and holds the workspace
// of one run. Gather and Gradient run concurrently for different blocks, and
// one block may be gathered for the next round while another still takes this
// round's gradient. So a block learns of the others only through what Combine
// wrote. Sums are taken in block order, which makes a run independent of its
// threads.
type Field interface {
	// Gather notes the actions x of block b.
	Gather(b int, x []float64)
	// Combine prepares round t from the profile x, once every block is gathered.
	Combine(x []float64, t int)
	// Gradient writes to v the gradients of block b, whose actions are x.
	Gradient(b int, v, x []float64)
}

// A Team shares work among the threads of a run.
type Team interface {
	// Do calls task(0) to task(n − 1), perhaps concurrently, and waits for them.
	Do(n int, task func(i int))
}

// Solo is the [Team] of the calling goroutine alone.
type Solo struct{}

// Do implements [Team].
func (Solo) Do(n int, task func(i int)) {
	for i := range n {
		task(i)
	}
}

// Split returns a field for any game: its own if it is a [Splitter].
func Split(g Game, blocks []set.Block, team Team) Field {
	if s, ok := g.(Splitter); ok {
		return s.Split(blocks, team)
	}
	return &wholeField{g, blocks, make([]float64, g.Sets().Size())}
}

// wholeField computes all gradients at once.
type wholeField struct {
	game   Game
	blocks []set.Block
	v      []float64
}

func (f *wholeField) Gather(int, []float64)          {}
func (f *wholeField) Combine(x []float64, t int)     { f.game.Gradient(f.v, x, t) }
func (f *wholeField) Gradient(b int, v, _ []float64) { copy(v, f.v[f.blocks[b].Lo:]) }

// Evaluator returns a function that acts as g.Gradient and reuses its workspace,
// so it is not safe for concurrent use. A [Splitter] can define Gradient by it.
func Evaluator(g Game) func(v, x []float64, t int) {
	blocks := g.Sets().Blocks(math.MaxInt)
	field := Split(g, blocks, Solo{})
	return func(v, x []float64, t int) {
		for b, block := range blocks {
			field.Gather(b, x[block.Lo:block.Hi])
		}
		field.Combine(x, t)
		for b, block := range blocks {
			field.Gradient(b, v[block.Lo:block.Hi], x[block.Lo:block.Hi])
		}
	}
}
