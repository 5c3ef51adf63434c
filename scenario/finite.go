package scenario

import (
	"errors"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/format/nfg"
	"github.com/tatonne/tatonne/param"
)

type finite struct {
	File    file      `json:"file,omitzero" doc:"a Gambit .nfg file"`
	Payoffs []numbers `json:"payoffs,omitempty" doc:"a matrix for each of two players; the first picks the row in both"`
}

func (f *finite) build(s *Scenario) error {
	g, err := f.game()
	if err != nil {
		return err
	}
	s.Game, s.Tolerance = g, 1e-3
	return nil
}

func (f *finite) game() (*game.Finite, error) {
	switch {
	case (f.File.Name == "") == (f.Payoffs == nil):
		return nil, errors.New("a finite game needs either `file`, a Gambit .nfg file, or `payoffs`, two matrices")
	case len(f.Payoffs) == 2:
		return bimatrix(f.Payoffs[0], f.Payoffs[1])
	case f.Payoffs != nil:
		return nil, param.Errorf("payoffs", "has %d entries; give two matrices, one for each player, or a .nfg file for more players", len(f.Payoffs))
	}
	read, err := nfg.Parse(f.File.Name, f.File.Data)
	if err != nil {
		return nil, param.At("file", err)
	}
	g, err := game.NewFinite(read.Counts, read.Payoffs, read.Players)
	if err == nil && read.Strategies != nil {
		g, err = g.WithStrategies(read.Strategies)
	}
	if err != nil {
		return nil, param.Errorf("file", "%s: %v", f.File.Name, err)
	}
	return g, nil
}

// bimatrix lets a number or one row stand for all of a player's matrix.
func bimatrix(first, second numbers) (*game.Finite, error) {
	if first.Rank == 1 && second.Rank == 1 && len(first.Rows[0]) > 1 {
		return nil, param.Errorf("payoffs", "is one matrix; give a list of two, one for each player (in a zero-sum game, the second is minus the first)")
	}
	fill := func(x numbers, like param.Matrix) param.Matrix {
		if x.Rank == 2 || len(like) == 0 {
			return x.Rows
		}
		row := x.Rows[0]
		if x.Rank == 0 {
			row = slices.Repeat(row, len(like[0]))
		}
		return slices.Repeat(param.Matrix{row}, len(like))
	}
	return game.NewBimatrix(fill(first, second.Rows), fill(second, first.Rows))
}
