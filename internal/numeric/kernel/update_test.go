package kernel

import "testing"

func TestUpdatesAgree(t *testing.T) {
	agree(t, "AddOuter", func(c *trial) { m := c.IntN(12); AddOuter(c.normal(m*c.n), 0.3, c.normal(m), c.any()) })
	agree(t, "Rotate", func(c *trial) { Rotate(c.any(), c.any(), 0.6, 0.8) })
}
