package scenario

import (
	"slices"
	"strings"
	"testing"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestATollNeedsItsWeight(t *testing.T) {
	const text = `game:
  type: traffic
  network: [{from: 1, to: 2, time: 10, capacity: 800, toll: 100}, {from: 1, to: 2, time: 13}]
  trips: [{from: 1, to: 2, flow: 1500}]`
	_, err := buildSample(text)
	wantError(t, err, "game.toll_weight: missing, though the link from 1 to 2 has a toll of 100")
	mustBuildSample(t, text, "game.toll_weight=0")
}

func TestBoundsSayWhoseTheyAre(t *testing.T) {
	const text = `game:
  type: formula
  players: [{name: g, count: 3, size: 3, set: {type: box, lower: 0, upper: [1, 2, 3]}, maximize: "sum(g[i])"}]`
	_, err := buildSample(text)
	wantError(t, err, "set.upper: has 3 entries, which may be one for each player or one for each coordinate")
	_, err = buildSample(text, "game.players.0.count=2", "game.players.0.set.upper=[[1, 2], [3, 4], [5, 6]]")
	wantError(t, err, "set.upper: has 3 rows of 2; give a row of 3 for each of the 2 players")
	for upper, want := range map[string][]float64{
		"[[1, 2, 3]]":     {1, 2, 3, 1, 2, 3, 1, 2, 3},
		"[[1], [2], [3]]": {1, 1, 1, 2, 2, 2, 3, 3, 3},
		"[2, 2, 2]":       slices.Repeat([]float64{2}, 9),
	} {
		got := make([]float64, 9)
		mustBuildSample(t, text, "game.players.0.set.upper="+upper).Game.Sets()[0].Project(got, slices.Repeat([]float64{9}, 9))
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %v", upper, got)
		}
	}
}
