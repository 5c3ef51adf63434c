package pipeline

import (
	"slices"

	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
)

// Reshape gives the block other players or other sets, in which they stand at x. They must be told
// gradients, and have no limits. Was gives each coordinate's place until now, or −1.
//
// A player whose coordinates are as they were keeps all that it has learned, and one
// whose coordinates are all new starts afresh. Any other keeps what it knows of itself
// and of its old coordinates, apart from its position: whatever a new learner takes from
// its start. A learner that is not [learn.Stateful] keeps nothing.
func (b *Block) Reshape(sets set.Family, x []float64, was []int32) error {
	learner, err := b.config.Method.New(sets, x)
	if err != nil {
		return err
	}
	shape := sets.Layout()
	if old, ok := b.learner.(learn.Stateful); ok {
		fates := make([]fate, shape.Players())
		for i := range fates {
			fates[i] = fateOf(was[shape.Offset(i):shape.Offset(i+1)], b.shape)
		}
		var names []string
		var saved [][]float64
		old.State(func(name string, values []float64) {
			names, saved = append(names, name), append(saved, slices.Clone(values))
		})
		learner.(learn.Stateful).State(func(name string, values []float64) {
			switch from := saved[slices.Index(names, name)]; {
			case len(values) == shape.Size() && len(from) == b.shape.Size():
				carryCoordinates(values, from, shape, was, fates)
			case len(values) == shape.Players():
				for i, f := range fates {
					if f.player >= 0 {
						values[i] = from[f.player]
					}
				}
			default:
				copy(values, from)
			}
		})
	}
	b.learner, b.shape, b.config = learner, shape, new(*b.config)
	b.config.Sets = sets
	return nil
}

// Resume puts the players at x with the steps that suit so many rounds of noisy feedback,
// if their learner chooses its own. The curvature is that along each coordinate.
func (b *Block) Resume(x, curvature []float64, rounds int) {
	if learner, ok := b.learner.(resumer); ok {
		for i := range b.shape.Players() {
			learner.Resume(i, b.shape.Of(x, i), b.shape.Of(curvature, i), rounds)
		}
	}
}

// A fate is what a reshaping does to a player.
type fate struct {
	player  int // its place until now, or −1
	altered bool
}

func fateOf(was []int32, old set.Layout) fate {
	k := slices.Max(was)
	if k < 0 {
		return fate{-1, true}
	}
	i := old.Owner(int(k))
	return fate{i, slices.Min(was) < 0 || len(was) != old.Offset(i+1)-old.Offset(i)}
}

// carryCoordinates moves a field that has a number for each coordinate into a new learner's.
func carryCoordinates(values, from []float64, shape set.Layout, was []int32, fates []fate) {
	for i, f := range fates {
		lo, hi := shape.Offset(i), shape.Offset(i+1)
		if f.altered && slices.ContainsFunc(values[lo:hi], func(x float64) bool { return x != 0 }) {
			continue
		}
		for k := lo; k < hi; k++ {
			if was[k] >= 0 {
				values[k] = from[was[k]]
			}
		}
	}
}
