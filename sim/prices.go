package sim

import (
	"context"

	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/solve"
)

// runPriced plays a game with its prices as one more player, who learns as the
// others do. Observers and the result get the prices apart from the actions. The game
// stands for the one that was written, whose players may have kept other constraints.
func runPriced(ctx context.Context, g, written *problem.Problem, m learn.Method, cfg Config) (*Result, error) {
	priced, err := problem.NewPriced(ctx, g)
	if err == nil && !priced.Feasible {
		err = solve.Feasible(ctx, written)
	}
	if err != nil {
		return nil, param.At("game", err)
	}
	observers := make([]Observer, len(cfg.Observers))
	for k, o := range cfg.Observers {
		observers[k] = &pricedObserver{Observer: o, game: priced}
	}
	cfg.Observers = observers
	end, err := Run(ctx, priced.Problem(), m, cfg)
	if err != nil {
		return nil, err
	}
	end.Actions, end.Prices = priced.Separate(end.Actions, nil)
	for k := range end.Stretch {
		at := &end.Stretch[k]
		at.Actions, at.Prices = priced.Separate(at.Actions, nil)
	}
	return end, nil
}

type pricedObserver struct {
	Observer
	game  *problem.Priced
	frame Frame
}

func (o *pricedObserver) Observe(f *Frame) error {
	last, prices := len(f.Blocks)-1, o.frame.Prices[:0]
	o.frame = *f
	o.frame.Blocks, o.frame.Learners = f.Blocks[:last], f.Learners[:last]
	o.frame.Actions, o.frame.Prices = o.game.Separate(f.Actions, prices)
	return o.Observer.Observe(&o.frame)
}
