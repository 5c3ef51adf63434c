package sim

import "math"

// An audience shows each observer the rounds that it asked for.
type audience struct {
	observers []Observer
	wanted    []int // by each observer
	next      int   // the first of those
}

func newAudience(observers []Observer) *audience {
	a := &audience{observers: observers, next: math.MaxInt}
	for _, o := range observers {
		round := o.Next(0)
		a.wanted, a.next = append(a.wanted, round), min(a.next, round)
	}
	return a
}

func (a *audience) show(f *Frame) error {
	a.next = math.MaxInt
	for k, o := range a.observers {
		if a.wanted[k] <= f.Round {
			if err := o.Observe(f); err != nil {
				return err
			}
			a.wanted[k] = o.Next(f.Round + 1)
		}
		a.next = min(a.next, a.wanted[k])
	}
	return nil
}
