package tatonne

import (
	"errors"
	"slices"
)

// Neighbours returns the members of the agent's fleet that it talks to.
func (a *Agent) Neighbours() []int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.neighbours)
}

// Send returns a message for all the agent's neighbours, in the memory of buffer if
// that has room. Call it once a round, best just before Act. Outside a fleet the
// message is empty.
func (a *Agent) Send(buffer []byte) []byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.neighbours) == 0 {
		return buffer[:0]
	}
	message, _ := a.member.Send().AppendBinary(buffer[:0]) // it never fails
	return message
}

// Receive takes what a neighbour's Send returned, and does not keep it. Messages may
// be late, lost, repeated or out of order, and the newest from each neighbour is
// enough. One that is damaged, or comes from a member with other limits
// ([safe.ErrMismatch]), is an error and has no effect on play.
func (a *Agent) Receive(message []byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.neighbours) == 0 {
		return errors.New("the agent has no neighbours")
	}
	if err := a.incoming.UnmarshalBinary(message); err != nil {
		return err
	}
	return a.member.Receive(a.incoming)
}
