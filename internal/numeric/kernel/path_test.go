package kernel

import "testing"

func TestPathFormsAgree(t *testing.T) {
	agree(t, "MulAdd", func(c *trial) { MulAdd(c.any(), c.any(), c.any(), c.any()) })
	agree(t, "Move", func(c *trial) { Move(c.any(), c.any(), c.any()) })
}
