package problem

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/set"
)

// A Kept game has the equilibria of one whose players have constraints of their own.
// Those that involve only a player's own action have become part of its set, so that
// no action ever breaks them; the others remain constraints. It serves one run.
type Kept struct {
	inner  *Problem
	system *constraint.System
	sets   set.Product
	cut    map[int]*keptSet // by the first coordinate of each row of the sets
	joints []joint
	priced []int // the rows that remain
}

// Keep returns nil if no constraint of the problem is a player's own.
func Keep(inner *Problem) (*Kept, error) {
	system, err := inner.Constraints()
	if err != nil || system.Owners == nil {
		return nil, err
	}
	k := &Kept{inner: inner, system: system, sets: slices.Clone(inner.Sets()), cut: map[int]*keptSet{}}
	declared := maps.Collect(k.sets.Members())
	for row := 0; row < system.Len(); {
		row += k.place(row, declared[system.Owners[row].Lo])
	}
	if err := k.cutSets(); err != nil {
		return nil, err
	}
	return k, k.join(declared)
}

// place gives the rows from this one on to their owner's set, or else leaves them to be
// priced. It returns how many it dealt with.
func (k *Kept) place(row int, declared set.Set) int {
	owner, slopes := k.system.Owners[row], k.system.Jacobian.Vector(row)
	if declared == nil || declared.Size() != owner.Hi-owner.Lo {
		k.priced = append(k.priced, row)
		return 1
	}
	own := func() *keptSet {
		if k.cut[owner.Lo] == nil {
			k.cut[owner.Lo] = &keptSet{Set: declared}
		}
		return k.cut[owner.Lo]
	}
	if k.system.IsLinear(row) && nonzeros(slopes.Within(owner.Lo, owner.Hi).Values) == nonzeros(slopes.Values) {
		s := own()
		s.addRow(slopes.Index, slopes.Values, k.system.Upper[row], func(j int32) int32 { return j - int32(owner.Lo) })
		s.rows = append(s.rows, row)
		return 1
	}
	if k.system.Alone != nil {
		if alone := k.system.Alone(row); alone != nil {
			s := own()
			s.addCurved(alone)
			for n := range alone.Len() {
				s.bent = append(s.bent, row+n)
			}
			return alone.Len()
		}
	}
	k.priced = append(k.priced, row)
	return 1
}

func nonzeros(values []float64) (count int) {
	for _, a := range values {
		if a != 0 {
			count++
		}
	}
	return count
}

// cutSets completes the kept sets, and puts them in place of the declared ones.
func (k *Kept) cutSets() error {
	base := 0
	for f, family := range k.sets {
		shape := family.Layout()
		var members []set.Set
		for i := range shape.Players() {
			s := k.cut[base+shape.Offset(i)]
			if s == nil {
				continue
			}
			if err := s.addDeclared(s.Set, 0); err != nil {
				return err
			}
			if err := k.open(s); err != nil {
				return err
			}
			for len(members) < shape.Players() {
				members = append(members, family.Member(len(members)))
			}
			members[i] = s
		}
		if base += shape.Size(); members != nil {
			k.sets[f] = set.List(members)
		}
	}
	return nil
}

func (k *Kept) open(s *keptSet) error {
	row := s.open()
	switch {
	case row < 0:
		return nil
	case slices.Contains(s.bent, row):
		return fmt.Errorf("no action was found in the player's set that meets %s and its other constraints", k.inner.RowName(row))
	}
	return fmt.Errorf("no action in the player's set meets %s and its other constraints", k.inner.RowName(row))
}

// Changes reports whether the players of a family keep any constraints.
func (k *Kept) Changes(family int) bool {
	lo, hi := k.sets[:family].Size(), k.sets[:family+1].Size()
	for first := range k.cut {
		if lo <= first && first < hi {
			return true
		}
	}
	return false
}

// Problem returns the game that the learners play.
func (k *Kept) Problem() *Problem {
	remaining := k.system.Subset(k.priced)
	p := &Problem{
		Game: keptGame{k}, splitter: keptGame{k}, Start: k.start, Names: k.inner.Names, Payoffs: k.inner.Payoffs, Owners: k.inner.Owners,
		Constraints: func() (*constraint.System, error) { return remaining, nil },
		RowName:     remaining.RowName,
		Structure:   Structure{Kinked: k.inner.Kinked, Varies: k.inner.Varies, Nonatomic: k.inner.Nonatomic},
	}
	if k.joints != nil && p.Payoffs != nil {
		p.Payoffs = func(u, x []float64, t int) { k.inner.Payoffs(u, k.Played(x), t) }
	}
	return p
}

type keptGame struct{ *Kept }

func (g keptGame) Sets() set.Product              { return g.sets }
func (g keptGame) Gradient(v, x []float64, t int) { g.inner.Gradient(v, g.Played(x), t) }

func (g keptGame) Split(blocks []set.Block, team game.Team) game.Field {
	field := g.inner.Split(blocks, team)
	if g.joints == nil {
		return field
	}
	return &jointField{Kept: g.Kept, field: field, blocks: blocks}
}

// start returns the first actions nearest to those given.
func (k *Kept) start(family int) []float64 {
	x := slices.Clone(k.inner.Start(family))
	if x != nil {
		k.sets[family].Project(x, x)
	}
	return x
}

// Prices returns one for each of the original constraints' rows, given those of the
// rows that remain, at the profile x of round t. It changes the kept sets' workspace, so
// a run that is to repeat bit for bit must leave it to another [Kept].
func (k *Kept) Prices(remaining, x []float64, t int) []float64 {
	prices, v, rows := make([]float64, k.system.Len()), make([]float64, len(x)), k.system.Linearize()
	for n, row := range k.priced {
		prices[row] = remaining[n]
	}
	k.inner.Gradient(v, x, t)
	rows.MoveTo(x)
	rows.Charge(v, prices)
	for lo, s := range k.cut {
		s.price(prices, v[lo:lo+s.Size()], x[lo:lo+s.Size()])
	}
	return prices
}
