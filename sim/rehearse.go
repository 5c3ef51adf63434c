package sim

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/solve"
)

// rehearse plays a game whose limits have readings. The players get the game without them.
// Observers and the result get the prices that those limits have at the latest equilibrium.
func rehearse(ctx context.Context, g game.Game, m learn.Method, cfg Config) (*Result, error) {
	l, ok := g.(*Limited)
	if !ok {
		return nil, param.Errorf("game", "wraps one whose limits have readings; play that one itself")
	}
	r := &rehearsal{
		ctx: ctx, game: l, follower: l.follower(), observers: newObservers(cfg.Observers),
		readings: make([]float64, len(l.gauges.list)), payoffs: make([]float64, l.sets.Players()),
		tracking: Tracking{Gauges: l.gauges.display()},
	}
	cfg.Observers, cfg.gauged = []Observer{r}, r.readings
	end, err := Run(ctx, l.bare(), m, cfg)
	if err != nil {
		return nil, err
	}
	end.Safety.Tracking, end.Prices = &r.tracking, r.withPrices(end.Prices)
	r.tracking.Unsolved, r.tracking.Untrue = r.unsolved, r.audit.remarks()
	for k := range end.Stretch {
		end.Stretch[k].Prices = r.withPrices(end.Stretch[k].Prices)
	}
	return end, nil
}

func (l *Limited) follower() follower {
	return newFollower(l.gauges, l.Formula.Varies(), func(t int) game.Game { return l.At(t) })
}

// A rehearsal is the [Observer] that takes each round's true readings before any player
// needs them, and compares the round with its equilibrium.
type rehearsal struct {
	ctx  context.Context //nolint:containedctx // of the one run that it watches
	game *Limited
	follower
	observers *observers

	tracking Tracking

	readings, payoffs, profile []float64
}

func (*rehearsal) Next(t int) int { return t }

func (r *rehearsal) Observe(f *Frame) error {
	g, t := r.gauges, f.Round
	g.read(r.readings, f.Actions, t)
	for k := range r.tracking.Gauges {
		r.tracking.Gauges[k].Least, r.tracking.Gauges[k].Most = math.Inf(1), math.Inf(-1)
	}
	for n, e := range g.list {
		shown := &r.tracking.Gauges[e.form]
		shown.Least, shown.Most = min(shown.Least, r.readings[n]), max(shown.Most, r.readings[n])
	}
	best, err := r.at(r.ctx, t)
	if err != nil {
		return param.At("game", err)
	}
	r.profile = append(r.profile[:0], best.Actions...)
	for _, family := range r.game.families {
		copy(r.profile[family.action:][:family.known.Layout().Size()], g.baseline[family.action:])
	}
	r.tracking.note(r.total(f.Actions, t), r.total(best.Actions, t), r.total(r.profile, t), 1)
	r.tracking.Distance += (solve.Distance(f.Actions, best.Actions) - r.tracking.Distance) / float64(t+1)
	if t < r.observers.next {
		return nil
	}
	frame := *f
	frame.Tracking, frame.Prices = &r.tracking, r.withPrices(f.Prices)
	return r.observers.show(&frame)
}

// total returns the sum of the payoffs of the players with limits.
func (r *rehearsal) total(x []float64, t int) (sum float64) {
	r.game.RowPayoffs(r.payoffs, x, t)
	for _, family := range r.game.limited {
		sum += floats.Sum(r.payoffs[family.first:][:family.count()])
	}
	return sum
}

// withPrices returns the prices of the game's own constraints, followed by those of the limits.
func (r *rehearsal) withPrices(stated []float64) []float64 {
	if r.found == nil {
		return slices.Concat(stated, make([]float64, len(r.gauges.rows)))
	}
	return slices.Concat(stated, r.found.Prices[len(stated):])
}
