package kernel

import "testing"

func TestPathFormsAgree(t *testing.T) {
	agree(t, "MulAdd", func(c *trial) { MulAdd(c.any(), c.any(), c.any(), c.any()) })
	agree(t, "Pull", func(c *trial) { c.note(Pull(c.any(), c.any(), c.any(), c.any(), c.any(), c.any())) })
	agree(t, "PullWithin", func(c *trial) {
		c.note(PullWithin(c.any(), c.any(), c.any(), c.any(), c.any(), c.any(), c.any(), c.any(), c.positive(c.n)))
	})
	agree(t, "Near", func(c *trial) { c.note(overshoot(c.any(), c.any(), c.positive(c.n))) })
}
