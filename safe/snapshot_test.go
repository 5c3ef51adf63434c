package safe_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/safe"
)

func TestRestoringInEveryRoundChangesNothing(t *testing.T) {
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			unbroken, restored := newRig(t, config(method, 3)), newRig(t, config(method, 3))
			unbroken.lost, restored.lost = 0.2, 0.2
			size := len(must(unbroken.members[1].AppendBinary(nil)))
			var phases []safe.Phase
			for round := range 300 {
				unbroken.play(1)
				restored.play(1)
				for i, m := range restored.members {
					snapshot := must(m.AppendBinary(nil))
					if !slices.Equal(restored.actions[i], unbroken.actions[i]) || !bytes.Equal(snapshot, must(unbroken.members[i].AppendBinary(nil))) {
						t.Fatalf("round %d: agent %d differs", round, i)
					}
					if i == 1 && len(snapshot) != size {
						t.Fatalf("round %d: the snapshot grew from %d to %d bytes", round, size, len(snapshot))
					}
					restored.members[i] = must(restored.plan.Member(i))
					restored.check(restored.members[i].UnmarshalBinary(snapshot))
				}
				phases = append(phases, restored.members[0].Status().Phase)
			}
			if got, want := len(slices.Compact(phases)), map[string]int{safe.Adaptive: 2, safe.OGD: 3}[method]; got != want {
				t.Errorf("went through %d phases, want %d", got, want)
			}
		})
	}
}

// Whatever a neighbour sends, a member neither panics nor goes beyond the radius.
func FuzzMessage(f *testing.F) {
	for _, method := range methods {
		x, m := make([]float64, 2), must(must(safe.NewPlan(config(method, 2))).Member(1))
		for range 70 {
			if err := m.Observe(m.Act(x), x, x, []float64{x[0], x[1], -x[0], -x[1]}); err != nil {
				f.Fatal(err)
			}
		}
		data := must(m.Send().AppendBinary(nil))
		f.Add(data[:len(data)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var message safe.Message
		if message.UnmarshalBinary(binary.LittleEndian.AppendUint32(slices.Clip(data), crc32.ChecksumIEEE(data))) != nil {
			return
		}
		for _, method := range methods {
			m, x := newRig(t, config(method, 2)).members[0], make([]float64, 2)
			if m.Receive(&message) != nil {
				continue
			}
			if m.Act(x); !(slices.Min(x) >= 8.5 && slices.Max(x) <= 11.5) {
				t.Errorf("%s plays %v, beyond the radius", method, x)
			}
		}
	})
}

// The stored snapshots are of a fleet of two after 200 rounds.
func TestVersion1SnapshotsStillOpen(t *testing.T) {
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			r := newRig(t, config(method, 2))
			for i, m := range r.members {
				path := fmt.Sprintf("testdata/v1-%s-%d.bin", method, i)
				r.check(m.UnmarshalBinary(must(os.ReadFile(path))))
			}
			r.play(1)
			r.wantNear(0.15)
			if s := r.members[1].Status(); s.Round != 201 || s.Phase != safe.Descending || s.Doubts != 0 {
				t.Errorf("got %+v, want round 201 of the descent", s)
			}
		})
	}
}
