package sim

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/agent/pipeline"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// OwnLimits bind a player's own action: Matrix·x + Offset ≤ Limits.Upper. The
// fields are those of a [Fleet], and the player is told only Limits.
type OwnLimits struct {
	Limits    safe.Limits
	Matrix    [][]float64
	Offset    []float64 // nil for zeros
	TrueNoise *float64  // nil for the declared noise
}

// A Limited game has players with limits that they do not know. Its sets are the
// true ones, so it is solved and judged as any other game. In a [Run] its players
// start at their baselines, and learn their limits as a fleet of one would.
type Limited struct {
	*game.Formula
	sets     set.Product
	families map[int]*limitedFamily
}

// A limitedFamily holds what the simulator knows of a family's limits.
type limitedFamily struct {
	truth    Fleet
	told     safe.Limits
	known    set.Family
	first    int // the index in the game of its first player
	baseline []float64
}

// NewLimited returns g with limits on each player of some families, which the keys
// number. The players share each risk, so that it is the chance that any of them is
// ever unsafe. Errors are [param.Error]s with keys under players.
func NewLimited(g *game.Formula, limits map[int]OwnLimits) (*Limited, error) {
	l := &Limited{Formula: g, sets: slices.Clone(g.Sets()), families: map[int]*limitedFamily{}}
	players := 0
	for f := range limits {
		if f < 0 || f >= len(l.sets) || l.sets[f].Layout().Players() == 0 {
			return nil, param.Errorf("players", "there are limits for family %d, which the game does not have", f)
		}
		players += l.sets[f].Layout().Players()
	}
	for _, f := range slices.Sorted(maps.Keys(limits)) {
		if err := l.limit(f, limits[f], players); err != nil {
			return nil, param.At(fmt.Sprint("players.", f), err)
		}
	}
	return l, nil
}

func (l *Limited) limit(f int, own OwnLimits, players int) (err error) {
	if l.Start(f) != nil {
		return param.Errorf("start", "a player with limits starts at limits.baseline; remove this")
	}
	family := &limitedFamily{
		truth: Fleet{Limits: own.Limits, Matrix: own.Matrix, Offset: own.Offset, TrueNoise: own.TrueNoise},
		known: l.sets[f], first: l.sets[:f].Players(),
	}
	shape := family.known.Layout()
	if family.told, err = family.truth.toldLimits(shape.Width()); err != nil {
		return param.At("limits", err)
	}
	if family.baseline, err = own.Limits.Baseline.Expand("limits.baseline", shape.Width(), param.Finite); err != nil {
		return err
	}
	allowed := make(set.List, shape.Players())
	for i := range allowed {
		if i > 0 && reflect.DeepEqual(family.known.Member(i), family.known.Member(i-1)) {
			allowed[i] = allowed[i-1]
		} else if allowed[i], err = family.allowed(i, players); err != nil {
			return err
		}
	}
	family.told.Risk = cmp.Or(family.told.Risk, safe.DefaultRisk) / float64(players)
	l.sets[f], l.families[f] = allowed, family
	return nil
}

// plan returns what player i of the family knows.
func (f *limitedFamily) plan(i int, seed uint64) (*safe.Plan, error) {
	known := f.known.Member(i)
	return safe.NewPlan(safe.Config{Size: known.Size(), Set: known, Limits: f.told, Seed: seed})
}

// members returns those of so many players of the game, from the first on.
func (f *limitedFamily) members(first, count int, seed uint64) ([]*safe.Member, error) {
	members := make([]*safe.Member, count)
	for i := range members {
		plan, err := f.plan(first+i-f.first, pipeline.Seed(seed, first+i))
		if err != nil {
			return nil, err
		}
		if members[i], err = plan.Member(0); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// allowed checks the limits of player i, who is one of so many with limits, and
// returns its true set.
func (f *limitedFamily) allowed(i, players int) (set.Set, error) {
	if _, err := f.plan(i, 0); err != nil {
		return nil, err
	}
	if err := memory.Check("the players' estimates of their limits", safe.MemberBytes(len(f.baseline), len(f.told.Upper), 0)*float64(players)); err != nil {
		return nil, param.At("count", err)
	}
	upper := slices.Clone(f.told.Upper)
	for k, offset := range f.truth.Offset {
		upper[k] -= offset
	}
	allowed, err := cut(f.known.Member(i), f.truth.Matrix, upper, f.baseline)
	return allowed, param.At("limits", err)
}

// Sets implements [game.Game]. It gives each known set cut by the true limits.
func (l *Limited) Sets() set.Product { return l.sets }

// Inherits reports that the gradients are the formula's, so that all that it says of
// them holds.
func (*Limited) Inherits() bool { return true }

func (l *Limited) limits() *Limited { return l }

// family returns nil unless family f has limits. l may be nil.
func (l *Limited) family(f int) *limitedFamily {
	if l == nil {
		return nil
	}
	return l.families[f]
}
