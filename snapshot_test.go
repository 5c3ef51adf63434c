package tatonne_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne"
)

func TestRestoringInEveryRoundChangesNothing(t *testing.T) {
	const rounds = 200
	for name, members := range kinds {
		unbroken, broken := create(t, members), create(t, members)
		want := play(t, unbroken, rounds, nil)
		var got [][]float64
		for round := range rounds {
			broken = restore(t, broken.Snapshot(nil))
			if got = play(t, broken, 1, got); !slices.Equal(got[round], want[round]) {
				t.Fatalf("%s, round %d: %v, not %v", name, round, got[round], want[round])
			}
		}
		if !bytes.Equal(broken.Snapshot(nil), unbroken.Snapshot(nil)) {
			t.Errorf("%s: the snapshots differ", name)
		}
		if phase := broken.Status().Phase; phase != "" && phase != "descending" {
			t.Errorf("%s never got past %s", name, phase)
		}
	}
}

// replay answers the last round of a stored agent, plays on, and returns its actions.
func replay(t *testing.T, agent *tatonne.Agent) (actions [][]float64) {
	t.Helper()
	s, c := agent.Status(), agent.Config()
	if s.Round != 2000 || s.Received != 1798 || !observe(t, agent, 1999, answer(&c, 1999, s.Action)) {
		t.Errorf("restored as %+v", s)
	}
	for range 40 {
		round, x := agent.Act(nil)
		observe(t, agent, round, answer(&c, round, x))
		actions = append(actions, x)
	}
	return actions
}

// Each stored snapshot lies beside the actions that the agent went on to play. Those
// of a released version must never be written again. A new kind of agent gets its
// own when the test first runs.
func TestStoredSnapshotsPlayOnAsTheyDid(t *testing.T) {
	for name, members := range kinds {
		path := filepath.Join("testdata", "v2", name)
		if _, err := os.Stat(path + ".snapshot"); errors.Is(err, fs.ErrNotExist) {
			agent := create(t, members)
			play(t, agent, 2000, nil)
			t.Errorf("%s was missing; writing it gave %v", path, errors.Join(
				os.WriteFile(path+".snapshot", agent.Snapshot(nil), 0o600),
				os.WriteFile(path+".json", must(json.Marshal(replay(t, agent))), 0o600)))
		}
	}
	for _, path := range must(filepath.Glob("testdata/v*/*.snapshot")) {
		var want [][]float64
		if err := json.Unmarshal(must(os.ReadFile(strings.TrimSuffix(path, "snapshot")+"json")), &want); err != nil {
			t.Fatal(err)
		}
		agent := restore(t, must(os.ReadFile(path)))
		got, tolerance := replay(t, agent), 1e-10 // processors round differently
		if c := agent.Config(); filepath.Base(filepath.Dir(path)) == "v1" && c.Limits != nil && c.Learner.Method != "safe-ogd" {
			tolerance = 0.1 // it now leaves room for drift, until it has seen that there is none
		} else if filepath.Base(filepath.Dir(path)) == "v1" && c.Feedback.Kind == "payoff" {
			tolerance = 0.01 // it carries on from its point, under today's rule
		}
		if !floats.EqualApprox(slices.Concat(got...), slices.Concat(want...), tolerance) {
			t.Errorf("%s plays %v, not %v", path, got, want)
		}
	}
}

func seal(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
}

func TestRestoreRefuses(t *testing.T) {
	agent := create(t, box)
	play(t, agent, 10, nil)
	good := agent.Snapshot(nil)
	for i := range good {
		flipped := slices.Clone(good)
		flipped[i] ^= 4
		for _, bad := range [][]byte{good[:i], flipped} {
			if _, err := tatonne.Restore(bad); err == nil {
				t.Fatalf("damage at byte %d went unnoticed", i)
			}
		}
	}
	body := good[:len(good)-crc32.Size]
	for want, bad := range map[string][]byte{
		"upgrade":                    bytes.Replace(body, []byte("\n\x02"), []byte("\n\x03"), 1),
		"field learner.x is missing": bytes.Replace(body, []byte("learner."), []byte("teacher."), 1),
	} {
		if _, err := tatonne.Restore(seal(bad)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if later := restore(t, seal(slices.Concat(body, []byte("\x03new\x01!")))); !bytes.Equal(later.Snapshot(nil), good) {
		t.Error("an unknown field changed the agent")
	}
}

func FuzzRestore(f *testing.F) {
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		agent := create(f, kinds[name])
		play(f, agent, 50, nil)
		snapshot := agent.Snapshot(nil)
		f.Add(snapshot[:len(snapshot)-crc32.Size])
	}
	for _, path := range must(filepath.Glob("testdata/v1/*.snapshot")) {
		snapshot := must(os.ReadFile(path))
		f.Add(snapshot[:len(snapshot)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		agent, err := tatonne.Restore(seal(body))
		if err != nil {
			return
		}
		if s := restore(t, agent.Snapshot(nil)).Status(); min(s.Received, s.Pending, s.Lost) < 0 {
			t.Errorf("restored as %+v", s)
		}
	})
}
