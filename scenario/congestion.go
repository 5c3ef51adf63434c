package scenario

import "github.com/tatonne/tatonne/game"

type congestion struct{ game.CongestionSpec }

func (c *congestion) build(s *Scenario) (err error) {
	s.Game, err = game.NewCongestion(c.CongestionSpec)
	return err
}
