package memory

import "testing"

func TestRoomForGarbage(t *testing.T) {
	const MiB = 1 << 20
	for _, c := range []struct {
		live, plain float64
		want        int
	}{
		{0, 0, 300}, // before the first collection
		{32 * MiB, 32 * MiB, 50},
		{1000 * MiB, 0, 100},
		{1000 * MiB, 500 * MiB, 60},
		{1000 * MiB, 2000 * MiB, 20}, // the state has grown since the last
	} {
		if got := garbagePercent(c.live, c.plain); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
