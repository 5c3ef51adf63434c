// Package nfg reads finite games in the strategic form of the Gambit project.
//
// A file names the players and gives their strategies, as counts or as labels.
// Then come either every player's payoff for each choice of strategies, or a
// list of outcomes and the number of one for each choice. In both layouts the
// first player's strategy varies fastest.
package nfg

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tatonne/tatonne/internal/format/plaintext"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
)

// A Game is what a file holds.
type Game struct {
	Players    []string    // a blank name becomes "Player 1" and so on
	Strategies []string    // the labels of all players' strategies in turn; nil unless each has one
	Counts     []int       // of each player's strategies
	Payoffs    [][]float64 // for each player, for each choice of strategies
}

// Parse reads a file. Its errors begin with the name and the line.
func Parse(name string, data []byte) (*Game, error) {
	text, err := plaintext.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	r := reader{scanner: scanner{name: name, rest: text, line: 1}}
	r.next()
	r.header()
	r.strategies()
	if r.atLabel() {
		r.next() // a comment
	}
	r.game.Payoffs = make([][]float64, len(r.game.Players))
	switch {
	case r.err != nil:
	case r.token == "{":
		r.choices(r.outcomes())
	default:
		r.payoffs()
	}
	if r.err != nil {
		return nil, r.err
	}
	return &r.game, nil
}

type reader struct {
	scanner
	game  Game
	cells float64 // the number of choices of strategies, which may overflow an int
}

func (r *reader) header() {
	if strings.EqualFold(r.token, "EFG") {
		r.fail("this game is in extensive form; have Gambit export it in strategic form, as .nfg")
	}
	if !strings.EqualFold(r.next(), "NFG") || r.next() != "1" {
		r.fail("not a Gambit strategic-form file, which begins with NFG 1 R")
	}
	if !strings.EqualFold(r.token, "R") && !strings.EqualFold(r.token, "D") {
		r.want("R after NFG 1")
	}
	r.next()
	r.label("a title")
	r.list("players' names", func() {
		r.game.Players = append(r.game.Players, cmp.Or(r.label("a player's name"), fmt.Sprint("Player ", len(r.game.Players)+1)))
	})
	if len(r.game.Players) == 0 {
		r.fail("the game has no players")
	}
}

func (r *reader) strategies() {
	r.cells = 1
	all := 0
	r.list("players' strategies", func() {
		count := 0
		if r.token == "{" {
			r.list("labels of a player's strategies", func() {
				if label := r.label("a strategy's label"); label != "" {
					r.game.Strategies = append(r.game.Strategies, label)
				}
				count++
			})
		} else {
			count = r.whole("a count of strategies", 1, param.MaxCoordinates)
		}
		if count == 0 {
			r.fail("player %d has no strategies", len(r.game.Counts)+1)
		}
		r.game.Counts, r.cells = append(r.game.Counts, count), r.cells*float64(count)
		all += count
	})
	if len(r.game.Strategies) != all {
		r.game.Strategies = nil
	}
	if len(r.game.Counts) != len(r.game.Players) {
		r.fail("the file names %d players, but gives strategies for %d", len(r.game.Players), len(r.game.Counts))
	}
}

// payoffs reads the body of the payoff layout.
func (r *reader) payoffs() {
	players, found := len(r.game.Players), 0
	for ; r.token != ""; found++ {
		p := found % players
		r.game.Payoffs[p] = append(r.game.Payoffs[p], r.payoff())
	}
	if want := r.cells * float64(players); float64(found) != want {
		r.fail("expected %.15g payoffs for %d players with %s strategies, found %d", want, players, r.shape(), found)
	}
}

// outcomes reads the list of outcomes, and puts before it outcome 0, which pays nothing.
func (r *reader) outcomes() [][]float64 {
	players := len(r.game.Players)
	outcomes := [][]float64{make([]float64, players)}
	r.list("outcomes", func() {
		var payoffs []float64
		line := r.line
		r.list("payoffs of an outcome", func() {
			if r.atLabel() && payoffs == nil {
				r.next()
			} else {
				payoffs = append(payoffs, r.payoff())
			}
		})
		if len(payoffs) != players {
			r.line = line
			r.fail("expected %d payoffs in outcome %d, one for each player, found %d", players, len(outcomes), len(payoffs))
		}
		outcomes = append(outcomes, payoffs)
	})
	return outcomes
}

// choices reads which outcome each choice of strategies leads to.
func (r *reader) choices(outcomes [][]float64) {
	var chosen []int
	for r.token != "" {
		chosen = append(chosen, r.whole("an outcome's number", 0, len(outcomes)-1))
	}
	if float64(len(chosen)) != r.cells {
		r.fail("expected %.15g outcome numbers for %s strategies, found %d", r.cells, r.shape(), len(chosen))
	} else if err := memory.Check("the game", 8*r.cells*float64(len(r.game.Players))); err != nil {
		r.fail("%v", err)
	}
	if r.err != nil {
		return
	}
	for p := range r.game.Payoffs {
		r.game.Payoffs[p] = make([]float64, len(chosen))
		for cell, outcome := range chosen {
			r.game.Payoffs[p][cell] = outcomes[outcome][p]
		}
	}
}

// shape spells the counts of strategies as 2×3.
func (r *reader) shape() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(r.game.Counts), "[]"), " ", "×")
}
