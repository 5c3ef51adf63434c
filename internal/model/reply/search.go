package reply

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Search looks for better replies in one round of a game that has payoffs. It serves
// one goroutine.
type Search struct {
	game    *problem.Problem
	round   int
	bounds  set.Box
	players [][]row // several if it owns them
	limits  *limits // nil without constraints

	// Work counts the arithmetic done so far, roughly in nanoseconds. Unlike time, it repeats.
	Work float64
}

// A row is one action in a profile.
type row struct {
	formula.Row
	number, lo int // its place among all rows, and its first coordinate
	set        set.Set
}

// New returns a search of g, whose sets lie within the bounds.
func New(g *problem.Problem, round int, bounds set.Box) *Search {
	s := &Search{game: g, round: round, bounds: bounds}
	owned := map[int]int{}
	for _, b := range g.Sets().Blocks(math.MaxInt) {
		shape := b.Sets.Layout()
		for i := range shape.Players() {
			r := row{formula.Row{Family: b.Family, Index: i}, b.Player + i, b.Lo + shape.Offset(i), b.Sets.Member(i)}
			if g.Owners != nil && g.Owners.Of[r.number] >= 0 {
				if k, ok := owned[g.Owners.Of[r.number]]; ok {
					s.players[k] = append(s.players[k], r)
					continue
				}
				owned[g.Owners.Of[r.number]] = len(s.players)
			}
			s.players = append(s.players, []row{r})
		}
	}
	if system, err := g.Constraints(); err == nil && system.Len() > 0 {
		s.limits = newLimits(system)
	}
	return s
}

// Players returns the number of players, in which an owner counts once.
func (s *Search) Players() int { return len(s.players) }

// A Profile is where the players stand while each in turn looks for a better reply.
type Profile struct {
	*Search
	x, sizes []float64
	frozen   *formula.Frozen
	moved, u []float64 // for a game that has no formulas
	room     []float64 // the slack of each constraint
	nearby   []*Profile
}

// At returns the profile x, in which a change of sizes[j] in coordinate j is a large
// one. Neither may change while it is in use.
func (s *Search) At(x, sizes []float64) *Profile {
	p := &Profile{Search: s, x: x, sizes: sizes}
	if s.game.Formulas != nil {
		p.frozen = s.game.Formulas.Freeze(formula.Point{Profile: x, Params: s.game.Params, Round: s.round})
	}
	s.Work += 30 * float64(len(x))
	return p
}

// A Reply is the best action that a search found for one player.
type Reply struct {
	Row         int   // the player's first, among the rows of the game's sets
	Coordinates []int // of its action in a profile
	Action      []float64
	Gain        float64 // 0 unless it is clearly better than the present action

	Distance float64 // the most that a coordinate moves, over its size
	Share    float64 // the gain, over what moves of a whole size typically change
	Abrupt   bool    // the gain is far more than the payoff's slope foretells

	Proved bool // no action at all is better
	Spike  bool // the payoff all but jumps on both sides of the action, as beside a pole
	Curved bool // the payoff was seen not to be concave
}

// An Effort is the most evaluations of its payoff that a player's search may take.
type Effort float64

// The efforts.
const (
	Glance   Effort = 12    // the ends of each coordinate, and little more
	Quick    Effort = 8_000 // finds most replies while play is still far from rest
	Thorough Effort = 120_000
)

// Best returns player i's best reply, as far as its share of the effort can tell.
func (p *Profile) Best(ctx context.Context, i int, most Effort) Reply {
	const allPlayers, leastEffort, fewCoordinates = 4e8, 80, 8
	me, coordinates, cost := p.player(i)
	n := len(coordinates)
	budget := int(min(max(allPlayers/float64(len(p.players))/cost, leastEffort), 1200*float64(n*(2*n-1)), float64(most)))
	me.effort, me.stopped = budget, ctx.Done()
	defer func() { p.Work += cost * float64(budget-me.effort) }()

	r := Reply{Row: p.players[i][0].number, Coordinates: coordinates}
	here := me.stand()
	stake := me.stake
	r.Spike = me.onSpike(here)
	if me.enclose != nil && n <= fewCoordinates && most > Glance {
		// A cell takes two evaluations, and intervals that cost ten times as much.
		r.Proved = me.branchAndBound(1e-10*stake, min(max(budget/3, 50), 2000))
		p.Work += 10 * cost * float64(budget-me.effort)
		me.effort = budget
	}
	if !r.Proved {
		me.explore(here)
	}
	better := func() bool {
		return me.best.value-here.value > 1e-9*stake+32*epsilon*math.Abs(me.best.value)
	}
	if r.Curved = me.curved; me.best.value > here.value {
		me.polish()
	}
	if !better() {
		return r
	}
	gain := me.best.value - here.value
	if r.Action = slices.Clone(me.best.y); p.doubt(i, here.y, r.Action, gain) >= gain {
		return r
	}
	r.Gain, r.Share = gain, min(gain/stake, 1)
	const nudge = 1e-6
	for k, y := range r.Action {
		r.Distance, me.trial[k] = max(r.Distance, min(math.Abs(y-here.y[k])/me.size[k], 1)), here.y[k]+nudge*(y-here.y[k])
	}
	r.Abrupt = gain > 2*(me.evaluate(me.trial)-here.value)/nudge
	return r
}

// doubt returns how much a gain changes when the rivals move by little more than
// rounding, as that of a player who is indifferent does. Of two opposite moves it takes
// the lesser change, since one may cross a jump.
func (p *Profile) doubt(i int, from, to []float64, gain float64) float64 {
	const magnified = 1000 // so that a change which is not in proportion, as beside a pole, shrinks
	if p.nearby == nil {
		up, down, random := slices.Clone(p.x), slices.Clone(p.x), rand.New(rand.NewPCG(1, 2))
		for j, x := range p.x {
			step := math.Copysign(magnified*(1e-11*p.sizes[j]+16*epsilon*math.Abs(x))*(1+random.Float64()), random.Float64()-0.5)
			up[j], down[j] = x+step, x-step
		}
		p.nearby = []*Profile{p.At(up, p.sizes), p.At(down, p.sizes)}
	}
	least := math.Inf(1)
	for _, near := range p.nearby {
		payoff, _, _ := near.payoff(i, p.coordinates(i))
		if change := math.Abs(payoff(to) - payoff(from) - gain); change < least {
			least = change
		}
	}
	if math.IsInf(least, 1) {
		return 0
	}
	return least / magnified
}

func (p *Profile) coordinates(i int) (coordinates []int) {
	for _, r := range p.players[i] {
		for k := range r.set.Size() {
			coordinates = append(coordinates, r.lo+k)
		}
	}
	return coordinates
}

// player returns player i's problem, its coordinates, and the work in one evaluation.
func (p *Profile) player(i int) (me *player, coordinates []int, cost float64) {
	const far = 1e12 // sizes, which stands for no bound at all
	coordinates = p.coordinates(i)
	n := len(coordinates)
	all := make([]float64, 5*n)
	me = &player{action: all[:n], size: all[n : 2*n], lower: all[2*n : 3*n], upper: all[3*n : 4*n], trial: all[4*n:]}
	for k, j := range coordinates {
		me.action[k], me.size[k] = p.x[j], p.sizes[j]
		me.lower[k], me.upper[k] = p.bounds.Lower[j], p.bounds.Upper[j]
		if math.IsInf(me.lower[k], -1) {
			me.lower[k] = p.x[j] - far*p.sizes[j]
		}
		if math.IsInf(me.upper[k], 1) {
			me.upper[k] = p.x[j] + far*p.sizes[j]
		}
	}
	payoff, written, cost := p.payoff(i, coordinates)
	me.payoff = payoff
	if slices.ContainsFunc(p.players[i], func(r row) bool { _, box := r.set.(set.Box); return !box }) {
		me.project, cost = func(y []float64) {
			for _, r := range p.players[i] {
				own := y[:r.set.Size()]
				r.set.Project(own, own)
				y = y[len(own):]
			}
		}, cost+100*float64(n)
	}
	region, work := p.region(coordinates)
	if me.region, cost = region, cost+work; region == nil && written != nil && me.project == nil {
		me.enclose = written.Enclose
	}
	return me, coordinates, cost
}

// payoff returns player i's payoff in its own action, as formulas too if it has them, and
// the work in one evaluation.
func (p *Profile) payoff(i int, coordinates []int) (payoff func(y []float64) float64, written *formula.Payoff, cost float64) {
	if p.frozen != nil {
		rows := make([]formula.Row, len(p.players[i]))
		for k, r := range p.players[i] {
			rows[k] = r.Row
		}
		if written = p.frozen.Payoff(rows); written != nil {
			p.Work += 100 * float64(written.Cost())
			return written.Value, written, 20 + 4*float64(written.Cost())
		}
	}
	if p.moved == nil {
		p.moved, p.u = slices.Clone(p.x), make([]float64, p.game.Sets().Players())
	}
	return func(y []float64) float64 {
		defer p.place(p.moved, coordinates, y)()
		p.game.Payoffs(p.u, p.moved, p.round)
		return p.u[p.players[i][0].number]
	}, nil, 50 + 3*float64(len(p.x))
}

// place writes an action into a copy of the profile, and returns a way to undo that.
func (p *Profile) place(profile []float64, coordinates []int, y []float64) (undo func()) {
	for k, j := range coordinates {
		profile[j] = y[k]
	}
	return func() {
		for _, j := range coordinates {
			profile[j] = p.x[j]
		}
	}
}

// stand begins a search at the player's own action, as it is.
func (p *player) stand() point {
	p.best = point{slices.Clone(p.action), p.payoff(p.action)}
	if !kernel.Finite([]float64{p.best.value}) {
		p.best.value = math.Inf(-1)
	}
	here := point{p.action, p.best.value}
	p.stake = p.measureStake(here)
	return here
}
