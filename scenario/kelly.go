package scenario

import "github.com/tatonne/tatonne/game"

type kelly struct{ game.KellySpec }

func (k *kelly) size() (players, coordinates float64) {
	return float64(k.Players), float64(k.Players) * float64(max(k.Resources, k.Supply.Len(), 1))
}

func (k *kelly) build(s *Scenario) (err error) {
	s.Game, err = game.NewKelly(k.KellySpec)
	return err
}
