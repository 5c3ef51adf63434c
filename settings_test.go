package tatonne_test

import (
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/param"
)

// Like agents share their settings, so the race detector must find nothing, and neither one's
// changes nor those to its description may reach another.
func TestLikeAgentsStayApart(t *testing.T) {
	course := func(agent *tatonne.Agent) (actions []float64) {
		c := agent.Config()
		for range 100 {
			round, x := agent.Act(nil)
			observe(t, agent, round, answer(&c, round, x))
			actions = append(actions, x...)
		}
		return actions
	}
	all := map[string]string{
		"simplex": `"size": 2, "set": {"type": "simplex"}, "goal": "minimize", "start": [0.2, 0.8]`,
		"budget":  `"size": 2, "set": {"type": "budget", "total": 2}, "goal": "minimize", "start": 0.5, "learner": {"method": "omd", "regularizer": "entropic"}`,
	}
	maps.Copy(all, kinds)
	for name, members := range all {
		config := parse(t, members)
		first := must(tatonne.New(config))
		want := course(first)
		if config.Limits != nil {
			clear(config.Limits.Upper)
		}
		for _, row := range config.Set.Matrix {
			clear(row)
		}
		var players sync.WaitGroup
		for range 3 {
			players.Go(func() {
				if got := course(create(t, members)); !slices.Equal(got, want) {
					t.Errorf("%s plays %v, not %v", name, got, want)
				}
			})
		}
		if err := first.Change(tatonne.Change{MaxStep: param.List(1e-3, 1e-3)}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		course(first)
		players.Wait()
	}
}
