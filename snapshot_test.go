package tatonne_test

import (
	"bytes"
	"encoding/binary"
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

// The stored snapshots must never be written again. A new kind of agent gets its
// own when the test first runs.
func TestVersion1SnapshotsPlayOn(t *testing.T) {
	for name, members := range kinds {
		path := filepath.Join("testdata", "v1", name+".snapshot")
		stored, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			agent := create(t, members)
			play(t, agent, 2000, nil)
			t.Errorf("%s was missing; writing it gave %v", path, os.WriteFile(path, agent.Snapshot(nil), 0o600))
			continue
		}
		agent := restore(t, stored)
		before, c := agent.Status(), agent.Config()
		if before.Round != 2000 || before.Received != 1798 || !observe(t, agent, 1999, answer(&c, 1999, before.Action)) {
			t.Errorf("%s: %+v", name, before)
		}
		// An agent that had lost what it learned would leave the optimum.
		for range 50 {
			round, x := agent.Act(nil)
			observe(t, agent, round, answer(&c, round, x))
		}
		after := agent.Status()
		if before.Center != nil {
			before.Action, after.Action = before.Center, after.Center
		}
		tolerance := 0.1
		if name == "piloted" {
			tolerance = 0.5 // both are probes
		}
		if !(floats.Distance(before.Action, after.Action, 2) < tolerance) {
			t.Errorf("%s went from %v to %v", name, before.Action, after.Action)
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
		"upgrade":      bytes.Replace(body, []byte("\n\x01"), []byte("\n\x02"), 1),
		"part learner": bytes.Replace(body, []byte("\x07learner"), []byte("\x07teacher"), 1),
	} {
		if _, err := tatonne.Restore(seal(bad)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if later := restore(t, seal(slices.Concat(body, []byte("\x03new\x01\x00\x00\x00\x00\x00\x00\x00!")))); !bytes.Equal(later.Snapshot(nil), good) {
		t.Error("an unknown part changed the agent")
	}
}

func FuzzRestore(f *testing.F) {
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		agent := create(f, kinds[name])
		play(f, agent, 50, nil)
		snapshot := agent.Snapshot(nil)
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
