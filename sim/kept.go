package sim

import (
	"context"
	"fmt"
	"sync"

	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// runConstrained plays a game with constraints. Players keep those that involve only
// their own actions, and the others are priced. Observers and the result get a price
// for every one.
func runConstrained(ctx context.Context, g *problem.Problem, m learn.Method, cfg Config) (*Result, error) {
	kept, err := problem.Keep(g)
	if err != nil {
		return nil, param.At("game", err)
	} else if kept == nil {
		return runPriced(ctx, g, g, m, cfg)
	}
	for f := range g.Sets() {
		if cfg.limited.family(f) != nil && kept.Changes(f) {
			return nil, param.Errorf(fmt.Sprint("game.players.", f, ".constraints"),
				"a player with limits cannot keep constraints too; write them as its set, a polytope")
		}
	}
	observers := make([]Observer, len(cfg.Observers))
	for k, o := range cfg.Observers {
		watched := sync.OnceValue(func() *problem.Kept {
			own, _ := problem.Keep(g) // as above; its own, so that watching changes no bit of play
			return own
		})
		observers[k] = &keptObserver{Observer: o, game: watched, joint: kept.Joint(), blocks: g.Sets().Blocks(blockSize)}
	}
	cfg.Observers = observers
	learned := kept.Problem()
	if learned.Constrained() {
		end, err := runPriced(ctx, learned, g, m, cfg)
		return restore(kept, end), err
	}
	end, err := Run(ctx, learned, m, cfg)
	return restore(kept, end), err
}

// restore turns the result of a kept game, if there is one, into that of the original.
func restore(kept *problem.Kept, end *Result) *Result {
	if end == nil {
		return nil
	}
	end.Actions = kept.Played(end.Actions)
	end.Prices = kept.Prices(end.Prices, end.Actions, max(end.Rounds-1, 0))
	for k := range end.Stretch {
		at := &end.Stretch[k]
		at.Actions = kept.Played(at.Actions)
		at.Prices = kept.Prices(at.Prices, at.Actions, at.Round)
	}
	return end
}

type keptObserver struct {
	Observer
	game   func() *problem.Kept
	joint  bool
	blocks []set.Block
	frame  Frame
}

func (o *keptObserver) Observe(f *Frame) error {
	o.frame = *f
	if o.frame.Blocks, o.frame.Prices = o.blocks, nil; o.joint {
		o.frame.Actions = o.game().Played(f.Actions)
	}
	if reader, says := o.Observer.(interface{ ReadsPrices(t int) bool }); !says || reader.ReadsPrices(f.Round) {
		o.frame.Prices = o.game().Prices(f.Prices, o.frame.Actions, f.Round)
	}
	return o.Observer.Observe(&o.frame)
}
