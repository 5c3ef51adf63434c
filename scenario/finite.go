package scenario

import (
	"errors"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/nfg"
	"github.com/tatonne/tatonne/param"
)

type finite struct {
	File    file           `json:"file,omitzero" doc:"a Gambit .nfg file"`
	Payoffs []param.Matrix `json:"payoffs,omitempty" doc:"a matrix for each of two players; the first picks the row in both"`
}

func (f *finite) build(s *Scenario) error {
	g, err := f.game()
	if err != nil {
		return err
	}
	s.Game, s.Tolerance, s.MethodName = g, 1e-3, "optimistic"
	return nil
}

func (f *finite) game() (*game.Finite, error) {
	switch {
	case (f.File.Name == "") == (f.Payoffs == nil):
		return nil, errors.New("a finite game needs either `file`, a Gambit .nfg file, or `payoffs`, two matrices")
	case len(f.Payoffs) == 2:
		return game.NewBimatrix(f.Payoffs[0], f.Payoffs[1])
	case f.Payoffs != nil:
		return nil, param.Errorf("payoffs", "has %d entries; give two matrices, one for each player, or a .nfg file for more players", len(f.Payoffs))
	}
	read, err := nfg.Parse(f.File.Name, f.File.Data)
	if err != nil {
		return nil, param.At("file", err)
	}
	g, err := game.NewFinite(read.Counts, read.Payoffs, read.Players)
	if err != nil {
		return nil, param.Errorf("file", "%s: %v", f.File.Name, err)
	}
	return g, nil
}
