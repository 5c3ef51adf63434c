package sim

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/agent/pipeline"
	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// OwnLimits are those of each player of a family. The fields are those of a [Fleet], and
// the player is told only Limits and MaxStep. A member of a shared plant that has no
// sensor has only Limits.Baseline.
type OwnLimits struct {
	Limits  safe.Limits
	MaxStep param.Vector

	Matrix [][]float64 // over the player's own action
	Offset []float64   // nil for zeros
	// Readings are formulas in the game's own names, in place of Matrix and Offset.
	Readings   []string
	TrueNoise  *float64  // nil for the declared noise
	TrueNoises []float64 // in its place, one for each reading
}

// A Plant gives limits to some players of a game. It is shared if it has a graph or links,
// or if some player has no sensor or has a reading that depends on another's action. All
// players with limits are then its members, numbered in order.
type Plant struct {
	Limits map[int]OwnLimits // by family
	Graph  *network.Graph    // of a shared plant's members; a ring by default
	Links  Links
	// Rounds is how long the game will be played, which matters if readings depend on t.
	Rounds int
}

// A Limited game has players with limits that they do not know. Its sets and constraints
// are the true ones, so it is solved and judged as any other game; where limits drift, they
// are those of the last round. In a [Run] its players start at their baselines, and learn
// their limits as live agents would.
type Limited struct {
	*game.Formula
	sets     set.Product
	families map[int]*limitedFamily
	players  int // with limits

	graph *network.Graph // nil unless the plant is shared
	links Links

	// These are nil unless some limits have readings.
	gauges      *gauges
	constraints func(round int) *constraint.System
	round       int
}

// A limitedFamily holds what the simulator knows of a family's limits.
type limitedFamily struct {
	*truth
	told    []safe.Limits // to all its players, or to each
	maxStep param.Vector
	known   set.Family
	forms   []formula.Reading

	// Where its first player comes among the game's players and coordinates, the
	// players with limits, and the gauges.
	first, action, member, gauge int
}

// NewLimited is [NewPlant] for limits that need no graph and do not drift.
func NewLimited(g *game.Formula, limits map[int]OwnLimits) (*Limited, error) {
	return NewPlant(g, Plant{Limits: limits})
}

// NewPlant returns g with limits on each player of some families. The players share each
// risk, so that it is the chance that any of them is ever unsafe. Errors are
// [param.Error]s with keys under players, graph and links.
func NewPlant(g *game.Formula, p Plant) (*Limited, error) {
	l := &Limited{Formula: g, sets: slices.Clone(g.Sets()), families: map[int]*limitedFamily{}, links: p.Links}
	for _, f := range slices.Sorted(maps.Keys(p.Limits)) {
		if f < 0 || f >= len(l.sets) || l.sets[f].Layout().Players() == 0 {
			return nil, param.Errorf("players", "there are limits for family %d, which the game does not have", f)
		}
		if err := l.declare(f, p.Limits[f]); err != nil {
			return nil, param.At(playerKey(f), err)
		}
	}
	if err := l.gauge(p.Rounds); err != nil {
		return nil, err
	}
	if err := l.share(p); err != nil {
		return nil, err
	}
	var found []tightest
	if l.gauges != nil {
		found = l.gauges.tightest()
	}
	for f, family := range l.limited {
		if err := param.At("limits", l.tell(family, found)); err != nil {
			return nil, param.At(playerKey(f), err)
		}
		if err := l.allow(f); err != nil {
			return nil, param.At(playerKey(f), err)
		}
	}
	if l.gauges == nil {
		return l, nil
	}
	stated, err := problem.Of(g).Constraints()
	if err != nil {
		return nil, err
	}
	l.constraints = l.gauges.constraints(stated)
	return l.At(max(p.Rounds-1, 0)), nil
}

func playerKey(family int) string { return fmt.Sprint("players.", family) }

// limited yields the families that have limits, in order.
func (l *Limited) limited(yield func(int, *limitedFamily) bool) {
	for f := range l.sets {
		if family := l.families[f]; family != nil && !yield(f, family) {
			return
		}
	}
}

// declare reads the limits of family f, after those of the families before it.
func (l *Limited) declare(f int, own OwnLimits) (err error) {
	if l.Start(f) != nil {
		return param.Errorf("start", "a player with limits starts at limits.baseline; remove this")
	}
	family := &limitedFamily{maxStep: own.MaxStep, known: l.sets[f], first: l.sets[:f].Players(), action: l.sets[:f].Size(), member: l.players}
	if own.Readings != nil {
		model, _ := l.Model()
		if family.forms, err = parseReadings(model, own.Readings, f); err != nil {
			return param.At("limits", err)
		}
	}
	if family.truth, err = newTruth(own, len(family.forms), family.known.Layout().Width()); err != nil {
		return param.At("limits", err)
	}
	l.families[f], l.players = family, l.players+family.count()
	return param.At("count", memory.Check("the players' estimates of their limits", safe.MemberBytes(len(family.baseline), family.sensors(), 0)*float64(l.players)))
}

func (f *limitedFamily) count() int { return f.known.Layout().Players() }

// gauge compiles the readings of all families, if any has some.
func (l *Limited) gauge(rounds int) error {
	var forms []formula.Reading
	var list []gauge
	baseline := make([]float64, l.sets.Size())
	l.sets.Middle(baseline)
	for f, family := range l.limited {
		copy(baseline[family.action:], slices.Repeat(family.baseline, family.count()))
		family.gauge = len(list)
		for k, form := range family.forms {
			for i := range family.count() {
				list = append(list, gauge{
					truth: family.truth, k: k, form: len(forms), owner: l.Names()[family.first+i], family: l.Entry(f),
					key: playerKey(f) + ".limits", action: family.action + i*len(family.baseline),
				})
			}
			forms = append(forms, form)
		}
	}
	if forms == nil {
		return nil
	}
	model, params := l.Model()
	r, err := compileReadings(model, forms, params, len(baseline))
	if err != nil {
		return param.At(list[0].key+".readings", err)
	}
	if r.varies && rounds < 1 {
		return param.Errorf("rounds", "readings that depend on t need the number of rounds, 1 or more")
	}
	l.gauges = newGauges(r, list, baseline, rounds)
	return nil
}

// tell completes what a family's players are told, given the baseline's tightest readings.
func (l *Limited) tell(f *limitedFamily, found []tightest) (err error) {
	exact := l.graph == nil
	if f.told = make([]safe.Limits, 1); f.forms == nil {
		f.told[0], err = f.tellMatrix(exact)
	} else {
		f.told = make([]safe.Limits, f.count())
		exact = exact && !slices.ContainsFunc(f.forms, formula.Reading.Varies)
	}
	for i := 0; i < len(f.told) && err == nil; i++ {
		if f.forms != nil {
			f.told[i], err = f.tell(f.limits, exact, func(k int) tightest { return found[f.gauge+k*f.count()+i] })
		}
		if risk := cmp.Or(f.limits.Risk, safe.DefaultRisk); risk > 0 && risk < 1 && f.sensors() > 0 { // the plan refuses any other
			f.told[i].Risk = risk / float64(l.players)
		}
	}
	return err
}

// allow checks the plans of a family's players, and cuts their sets by its matrix.
func (l *Limited) allow(f int) error {
	family := l.families[f]
	rows, upper := family.halfspaces()
	allowed := make(set.List, family.count())
	for i := range allowed {
		known := family.known.Member(i)
		if i > 0 && len(family.told) == 1 && reflect.DeepEqual(known, family.known.Member(i-1)) {
			allowed[i] = allowed[i-1]
			continue
		}
		_, err := l.plan(family, i, 0)
		if allowed[i] = known; err == nil && rows != nil {
			allowed[i], err = cut(known, rows, upper, family.baseline)
			err = param.At("limits", err)
		}
		if err != nil {
			return err
		}
	}
	if rows != nil {
		l.sets[f] = allowed
	}
	return nil
}

// plan returns what player i of a family knows.
func (l *Limited) plan(f *limitedFamily, i int, seed uint64) (*safe.Plan, error) {
	known := f.known.Member(i)
	return safe.NewPlan(safe.Config{
		Size: known.Size(), Set: known, Limits: f.told[i%len(f.told)], MaxStep: f.maxStep, Seed: seed,
		Graph: l.graph, Shared: l.graph != nil,
	})
}

// members returns those of so many players of a family, from the game's first on.
func (l *Limited) members(f *limitedFamily, first, count int, seed uint64) ([]*safe.Member, error) {
	members := make([]*safe.Member, count)
	for n := range members {
		i, id := first+n-f.first, 0
		plan, err := l.plan(f, i, pipeline.Seed(seed, first+n))
		if err != nil {
			return nil, err
		}
		if l.graph != nil {
			id = f.member + i
		}
		if members[n], err = plan.Member(id); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// sensor returns the true readings of a family's players, from the game's first on. Those
// of formulas are looked up among the gauges' values.
func (f *limitedFamily) sensor(first int, values []float64) sensor {
	if f.forms == nil {
		return linear(slices.Concat(f.matrix...), f.offset)
	}
	values, count := values[f.gauge+first-f.first:], f.count()
	return func(y, _ []float64, i, _ int) {
		for k := range y {
			y[k] = values[k*count+i]
		}
	}
}

// At returns the game under the limits of another round.
func (l *Limited) At(round int) *Limited {
	if l.gauges == nil {
		return l
	}
	at := *l.bare()
	if last := len(at.sets) - 1; at.sets[last].Layout().Players() == 0 {
		at.sets = at.sets[:last]
	}
	at.sets, at.constraints, at.round = append(slices.Clip(at.sets), coupling{system: l.constraints(round)}), l.constraints, round
	return &at
}

// InRound is At for a [solve.Judge]. It returns nil unless the limits drift.
func (l *Limited) InRound(round int) game.Game {
	if l.constraints == nil || !l.gauges.varies {
		return nil
	}
	return l.At(round)
}

// bare returns the game that the players know, whose constraints leave out the readings.
func (l *Limited) bare() *Limited {
	bare, stated := *l, l.Formula.Sets()
	bare.sets, bare.constraints = slices.Clone(l.sets[:len(stated)]), nil
	if last := len(stated) - 1; stated[last].Layout().Players() == 0 {
		bare.sets[last] = stated[last]
	}
	return &bare
}

// Gauged reports whether some limits have readings, so that a run has a [Tracking].
func (l *Limited) Gauged() bool { return l.gauges != nil }

// Approach returns a start for [solve.Equilibrium] in the game's round, which is reached
// from the baselines without crossing a limit. It has no actions if there is none.
func (l *Limited) Approach(ctx context.Context) solve.Point {
	if l.gauges == nil {
		return solve.Point{}
	}
	return l.gauges.approach(ctx, l, l.round)
}

// Sets implements [game.Game]. It gives each known set cut by the true matrix.
func (l *Limited) Sets() set.Product { return l.sets }

// Inherits reports that the gradients are the formula's, so that all that it says of
// them holds.
func (*Limited) Inherits() bool { return true }

// Varies reports whether the gradients or the limits depend on the round.
func (l *Limited) Varies() bool { return l.Formula.Varies() || l.constraints != nil && l.gauges.varies }

// stated returns the number of the formula's own rows, which come before the readings'.
func (l *Limited) stated() int {
	return l.sets[len(l.sets)-1].(carrier).Coupling().Len() - len(l.gauges.rows)
}

// Shared implements [game.Constrained]. Readings have no matrix; the sets carry them.
func (l *Limited) Shared() (matrix [][]float64, upper []float64) {
	if l.constraints == nil {
		return l.Formula.Shared()
	}
	return nil, l.sets[len(l.sets)-1].(coupling).system.Upper
}

// NetPrices is as for a [game.Formula]. The prices of the limits on readings come last.
func (l *Limited) NetPrices(prices []float64) []float64 {
	if l.constraints == nil {
		return l.Formula.NetPrices(prices)
	}
	return append(l.Formula.NetPrices(prices), prices[l.stated():]...)
}

// NamedPrices is as for a [game.Formula].
func (l *Limited) NamedPrices(prices []float64) []game.Prices {
	if l.constraints == nil {
		return l.Formula.NamedPrices(prices)
	}
	return append(l.Formula.NamedPrices(prices), l.gauges.prices(prices[l.stated():])...)
}

// RowName is as for a [game.Formula].
func (l *Limited) RowName(k int) string { return l.sets[len(l.sets)-1].(carrier).Coupling().Name(k) }

type carrier interface{ Coupling() *constraint.System }

func (l *Limited) plant() *Limited { return l }

// family returns nil unless family f has limits. l may be nil.
func (l *Limited) family(f int) *limitedFamily {
	if l == nil {
		return nil
	}
	return l.families[f]
}
