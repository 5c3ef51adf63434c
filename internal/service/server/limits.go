package server

import (
	"fmt"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/param"
)

// The limits on requests, which docs/serving.md states.
const (
	maxBody       = 8 << 20
	maxSize       = 100_000 // a gradient of this size fits in a body
	maxDenseSize  = 500     // with limits or a polytope, where cost grows faster than size
	maxRows       = 2_000
	maxMembers    = 1_000
	maxFleetName  = 128
	maxAgentBytes = 256 << 20 // of unanswered actions

	// DefaultMaxAgents is the number of agents past which a store takes no more.
	DefaultMaxAgents = 1_000_000
)

// checkLimits refuses a description that is too large, before anything is built from it.
func checkLimits(c *tatonne.Config) error {
	dense := c.Limits != nil || c.Set.Type == "polytope"
	switch {
	case c.Size > maxSize:
		return param.Errorf("size", "the limit is %d, not %d", maxSize, c.Size)
	case dense && c.Size > maxDenseSize:
		return param.Errorf("size", "the limit with limits or a polytope is %d, not %d", maxDenseSize, c.Size)
	case max(len(c.Set.Matrix), c.Set.Upper.Len()) > maxRows && c.Set.Type == "polytope":
		return param.Errorf("set.matrix", "the limit is %d rows", maxRows)
	case c.Limits != nil && c.Limits.Sensors() > maxRows:
		return param.Errorf("limits.upper", "the limit is %d entries, not %d", maxRows, c.Limits.Sensors())
	case c.Limits != nil && c.Size > 0 && c.Patience > maxAgentBytes/8/c.Size:
		return param.Errorf("patience", "the limit at this size is %d, since each unanswered action is kept", maxAgentBytes/8/c.Size)
	case c.Fleet != nil && c.Fleet.Agents > maxMembers:
		return param.Errorf("fleet.agents", "the limit is %d, not %d", maxMembers, c.Fleet.Agents)
	case c.Fleet != nil && (c.Fleet.Name == "" || len(c.Fleet.Name) > maxFleetName):
		return param.Errorf("fleet.name", "must have 1 to %d bytes", maxFleetName)
	}
	return nil
}

// A reservation is room for one more agent, held until that is stored, or is not to be.
type reservation struct{ server *Server }

func (t *reservation) reserve(s *Server) error {
	t.release()
	t.server = s
	// Reading these in this order can count an agent twice, but cannot miss one.
	seats, stats := int(s.seats.Add(1)), s.store.Stats()
	if stats.Keys+seats > s.config.MaxAgents {
		return fmt.Errorf("%w: the limit is %d agents; delete some, or raise --max-agents", errNoRoom, s.config.MaxAgents)
	}
	return nil
}

func (t *reservation) release() {
	if t.server != nil {
		t.server.seats.Add(-1)
		t.server = nil
	}
}
