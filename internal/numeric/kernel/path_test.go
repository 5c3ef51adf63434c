package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestPathFormsAgree(t *testing.T) {
	agree(t, "MulAdd", func(c *trial) { MulAdd(c.any(), c.any(), c.any(), c.any()) })
	agree(t, "Pull", func(c *trial) { c.note(Pull(c.any(), c.any(), c.any(), c.any(), c.any(), c.any())) })
	for _, pairs := range []int{1, 75} {
		bounds := Bounds{slices.Repeat([]float64{0.3}, pairs), slices.Repeat([]float64{2}, pairs)}
		bounds.Lower[pairs/2] = -1
		agree(t, "Bounds.Clip", func(c *trial) { bounds.Clip(0, c.any(), c.any()) })
		for _, flaw := range []float64{0, -1e3, 1e200, math.NaN()} {
			agree(t, "Bounds.Pull", func(c *trial) {
				y, step, limit, want := c.any(), c.any(), c.any(), c.n
				Fill(limit, 3)
				push := slices.Repeat([]float64{1}, c.n)
				if flaw != 0 && c.n > 16 { // every form stops exactly at the start of a vector
					y[16], step[16], limit[16], want = 2, flaw, 1, 16
				}
				if got := bounds.Pull(0, y, step, push, c.any(), c.any(), limit); got != want {
					t.Errorf("with a step of %v, it changed %d of %d, want %d", flaw, got, c.n, want)
				}
				clear(step)
			})
		}
	}
	agree(t, "Near", func(c *trial) { c.note(overshoot(c.any(), c.any(), c.positive(c.n))) })
}
