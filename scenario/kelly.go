package scenario

import "github.com/tatonne/tatonne/game"

type kelly struct{ game.KellySpec }

func (k *kelly) build(s *Scenario) (err error) {
	s.Game, err = game.NewKelly(k.KellySpec)
	return err
}
