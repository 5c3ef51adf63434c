package traffic

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/param"
)

// Unchanged returns the network without any of its changes.
func (n *Network) Unchanged() *Network { return n.unchanged }

// Changes returns the spec's changes. The caller must not change them.
func (n *Network) Changes() []Change { return n.spec.Changes }

// At returns the network as it stands in a round.
func (n *Network) At(round int) *Network {
	at, _ := n.changed(round) // NewNetwork has tried every round that differs
	return at
}

// NextChange returns the first round after this one in which a change begins or ends, if there is one.
func (n *Network) NextChange(round int) (next int, ok bool) {
	if k, _ := slices.BinarySearch(n.turns, round+1); k < len(n.turns) {
		return n.turns[k], true
	}
	return 0, false
}

func (c Change) holds(round int) bool { return c.From <= round && (c.Until == 0 || round < c.Until) }

func (c Change) apply(l *Link) {
	if c.Capacity != nil && l.Capacity == 0 && l.B == 0 {
		l.B, l.Power = UsualB, UsualPower
	}
	l.Closed, l.Capacity = valueOr(c.Closed, l.Closed), valueOr(c.Capacity, l.Capacity)
	l.Time, l.Toll = valueOr(c.Time, l.Time), valueOr(c.Toll, l.Toll)
}

func (n *Network) changed(round int) (*Network, error) {
	round = max(round, 0)
	if !slices.ContainsFunc(n.spec.Changes, func(c Change) bool { return c.holds(round) }) {
		return n.unchanged, nil
	}
	at := *n.unchanged
	at.spec.Links, at.demand = slices.Clone(at.spec.Links), n.listedDemand
	for _, c := range at.spec.Changes {
		for _, i := range c.Links {
			if c.holds(round) {
				c.apply(&at.spec.Links[i])
			}
		}
	}
	if err := at.open(); err != nil {
		return nil, at.blameChange(err, round)
	}
	return &at, nil
}

// blameChange lays a fault that the unchanged network does not have to the changes of a round.
func (n *Network) blameChange(err error, round int) error {
	link := -1
	if bad, ok := errors.AsType[*param.Error](err); ok {
		index, _, _ := strings.Cut(strings.TrimPrefix(bad.Key, "links."), ".")
		link, _ = strconv.Atoi(index)
		err = bad.Err
	}
	key, closed := "changes", []string(nil)
	for k, c := range n.spec.Changes {
		closes := link < 0 && valueOr(c.Closed, false) && len(c.Links) > 0
		if c.holds(round) && (closes || slices.Contains(c.Links, link)) {
			key, closed = entry("changes", k), append(closed, n.LinkID(c.Links[0]))
		}
	}
	if link >= 0 {
		return param.At(key, err)
	}
	const mostNamed = 5
	cause := "closing link " + strings.Join(closed, "")
	if len(closed) > mostNamed {
		key, cause = "changes", fmt.Sprintf("closing %d links", len(closed))
	} else if len(closed) > 1 {
		key, cause = "changes", "closing links "+strings.Join(closed, ", ")
	}
	if round > 0 {
		cause += fmt.Sprint(" in round ", round)
	}
	return param.Errorf(key, "%s cuts trips off: %w", cause, err)
}
