package sim

import "math"

// observers shows each observer the rounds that it asked for.
type observers struct {
	list   []Observer
	wanted []int // by each observer
	next   int   // the first of those
}

func newObservers(list []Observer) *observers {
	a := &observers{list: list, next: math.MaxInt}
	for _, o := range list {
		round := o.Next(0)
		a.wanted, a.next = append(a.wanted, round), min(a.next, round)
	}
	return a
}

func (a *observers) show(f *Frame) error {
	a.next = math.MaxInt
	for k, o := range a.list {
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
