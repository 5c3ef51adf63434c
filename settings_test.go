package tatonne_test

import (
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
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

// A member waits for those who may have limits, so it must get no other agent's list of them.
func TestLikeMembersWaitAsTheyWereTold(t *testing.T) {
	const member = box + `, "limits": {"baseline": 0}, "fleet": {"name": "f", "id": 0, "agents": 3, "plant": "shared"%s}`
	waits := func(agent *tatonne.Agent, warning string) {
		t.Helper()
		for range 200 {
			agent.Act(nil)
		}
		if got := agent.Status().Warnings; !strings.Contains(fmt.Sprint(got), warning) {
			t.Errorf("it warns %q, not %q", got, warning)
		}
	}
	config := parse(t, fmt.Sprintf(member, `, "sensors": [1]`))
	first := must(tatonne.New(config))
	config.Fleet.Sensors[0] = 2
	waits(create(t, fmt.Sprintf(member, `, "sensors": [1]`)), "Members [1] ")
	waits(first, "Members [1] ")

	none := create(t, fmt.Sprintf(member, `, "sensors": []`))
	waits(create(t, fmt.Sprintf(member, "")), "Members [1 2] ")
	waits(restore(t, none.Snapshot(nil)), "No news")
	waits(none, "No news")
}

// A changed agent holds one set, as the server's budget expects.
func TestAChangeLetsGoOfTheOldSettings(t *testing.T) {
	for name, members := range kinds {
		agent := create(t, members+`, "rounds": 1234`) // which no other agent shares
		old, created := tatonne.SettingsOf(agent), agent.Config()
		actions := play(t, agent, 50, nil)
		for _, radius := range []float64{3, 6} {
			if err := agent.Change(tatonne.Change{Set: set.Spec{Type: "box", Lower: param.All(-radius), Upper: param.All(radius)}}); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			actions = play(t, agent, 50, actions)
		}
		twin := restore(t, agent.Snapshot(nil))
		if runtime.GC(); old.Value() != nil {
			t.Errorf("%s keeps its first settings", name)
		}
		if !reflect.DeepEqual(twin.Created(), created) || !reflect.DeepEqual(play(t, twin, 50, slices.Clone(actions)), play(t, agent, 50, actions)) {
			t.Errorf("%s differs once it is restored", name)
		}
	}
}
