package tatonne

import (
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/system/wire"
)

// migrate names the fields of a snapshot of version 1. That had a few parts, each a
// name, 8 bytes of length, and numbers in a fixed order.
func migrate(body []byte) (state.Fields, error) {
	parts, r := state.Fields{}, wire.NewReader(body)
	for r.More() {
		name := r.Bytes()
		parts[string(name)] = r.Next(r.Uint64())
	}
	var c Config
	if err := json.Unmarshal(parts["config"], &c); err != nil || r.Close() != nil || c.Size != len(parts["action"])/8 {
		return nil, wire.ErrDamaged
	}
	fields := state.Fields{"config": parts["config"], "member": parts["member"], "action": parts["action"]}
	var failure error
	split := func(part string, take func(*state.Splitter)) {
		s := &state.Splitter{Reader: wire.NewReader(parts[part]), Fields: fields}
		if take(s); s.Close() != nil {
			failure = fmt.Errorf("part %s: %w", part, wire.ErrDamaged)
		}
	}
	split("counts", func(s *state.Splitter) {
		var counts [2]float64
		s.Floats(counts[:])
		fields["round"] = binary.LittleEndian.AppendUint64(nil, uint64(counts[0]))
		fields["received"] = binary.LittleEndian.AppendUint64(nil, uint64(counts[1]))
	})
	split("unanswered", func(s *state.Splitter) {
		for s.More() {
			round := s.Next(8) // which was also how many came before it
			fields["unanswered"] = append(append(fields["unanswered"], round...), round...)
			if c.Limits != nil {
				fields["unanswered"] = append(fields["unanswered"], s.Next(8*uint64(c.Size))...)
			}
		}
	})
	payoff := c.Feedback.Kind == feedback.Payoff
	if c.Limits != nil && !payoff {
		return fields, failure
	}
	split("arrivals", func(s *state.Splitter) {
		s.Take(c.Size, "arrivals.", "sum")
		s.Take(1, "arrivals.", "count age")
	})
	split("learner", func(s *state.Splitter) { migrateLearner(s, &c) })
	if longest, ok := parts["longest"]; ok {
		fields["learner.longest"] = longest
	}
	if payoff {
		fields["center"], fields["search.0.over"] = parts["center"], binary.LittleEndian.AppendUint64(nil, 1)
		split("prober", func(s *state.Splitter) {
			s.Take(c.Size, "spsa.", "radii sizes")
			s.Take(1, "spsa.", "means counts")
		})
	}
	return fields, failure
}
