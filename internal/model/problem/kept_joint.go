package problem

import (
	"maps"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/set"
)

// A joint is the set of an owner whose constraints tie several of its rows. Each row
// has a learner of its own, so those constraints are priced; what the owner plays is
// the point of the joint nearest to its learners' proposals.
type joint struct {
	*keptSet
	coordinates []int32 // in the profile, rising
}

// join makes the joints, given the declared sets by their first coordinates.
func (k *Kept) join(declared map[int]set.Set) error {
	players := k.system.Players
	if players == nil {
		return nil
	}
	tied := map[int32][]int{} // each owner's rows
	for _, row := range k.priced {
		owner, slopes := k.system.Owners[row], k.system.Jacobian.Vector(row)
		own := k.system.IsLinear(row) && owner.Hi-owner.Lo < len(players)
		for e, j := range slopes.Index {
			own = own && (slopes.Values[e] == 0 || players[j] == players[owner.Lo])
		}
		if own {
			tied[players[owner.Lo]] = append(tied[players[owner.Lo]], row)
		}
	}
	held := map[int32][]int{} // the first coordinate of each of an owner's sets
	for _, lo := range slices.Sorted(maps.Keys(declared)) {
		held[players[lo]] = append(held[players[lo]], lo)
	}
	for _, player := range slices.Sorted(maps.Keys(tied)) {
		j, err := k.newJoint(tied[player], held[player], declared)
		if err != nil {
			return err
		}
		k.joints = append(k.joints, j)
	}
	return nil
}

func (k *Kept) newJoint(rows, firsts []int, declared map[int]set.Set) (joint, error) {
	j, product := joint{keptSet: &keptSet{rows: rows}}, set.Product{}
	for _, lo := range firsts {
		product = append(product, set.Repeat(declared[lo], 1))
		for c := range declared[lo].Size() {
			j.coordinates = append(j.coordinates, int32(lo+c))
		}
		if k.cut[lo] != nil {
			j.rows = append(j.rows, k.cut[lo].rows...)
		}
	}
	j.Set = product
	for _, row := range j.rows {
		index, values := k.system.Jacobian.Row(row)
		j.addRow(index, values, k.system.Upper[row], func(c int32) int32 {
			place, _ := slices.BinarySearch(j.coordinates, c)
			return int32(place)
		})
	}
	offset := 0
	for _, lo := range firsts {
		if s := k.cut[lo]; s != nil {
			for _, system := range s.alone {
				j.addCurved(system.Shifted(offset))
			}
			j.bent = append(j.bent, s.bent...)
		}
		offset += declared[lo].Size()
	}
	offset = 0
	for _, lo := range firsts {
		if err := j.addDeclared(declared[lo], offset); err != nil {
			return j, err
		}
		offset += declared[lo].Size()
	}
	return j, k.open(j.keptSet)
}

// Joint reports whether some owner's constraints tie several of its rows.
func (k *Kept) Joint() bool { return k.joints != nil }

// Played returns the actions that are played when the learners propose x. That is x
// itself, unless the game is [Kept.Joint].
func (k *Kept) Played(x []float64) []float64 {
	if k.joints == nil {
		return x
	}
	played := slices.Clone(x)
	var part []float64
	for _, j := range k.joints {
		part = part[:0]
		for _, c := range j.coordinates {
			part = append(part, x[c])
		}
		j.Project(part, part)
		for n, c := range j.coordinates {
			played[c] = part[n]
		}
	}
	return played
}

// A jointField takes the gradients at what is played.
type jointField struct {
	*Kept
	field  game.Field
	blocks []set.Block
	played []float64
}

func (f *jointField) Gather(int, []float64) {}

func (f *jointField) Combine(x []float64, t int) {
	f.played = f.Played(x)
	for b, block := range f.blocks {
		f.field.Gather(b, f.played[block.Lo:block.Hi])
	}
	f.field.Combine(f.played, t)
}

func (f *jointField) Gradient(b int, v, _ []float64) {
	f.field.Gradient(b, v, f.played[f.blocks[b].Lo:f.blocks[b].Hi])
}
