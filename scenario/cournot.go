package scenario

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
)

type cournot struct{ game.CournotSpec }

func (c *cournot) size() (players, coordinates float64) {
	if c.Owner != nil {
		return 1, float64(c.Players)
	}
	return float64(c.Players), float64(c.Players)
}

func (c *cournot) build(s *Scenario) error {
	g, err := game.NewCournot(c.CournotSpec)
	if err != nil {
		return err
	}
	s.Game = g
	if s.columns["game.owner"] == nil {
		return nil
	}
	// In a spreadsheet, Acme and ACME may be one firm or two, and the market differs.
	seen := make(map[string]string, len(g.Names()))
	for _, owner := range g.Names() {
		folded := strings.ToLower(strings.TrimRight(strings.Join(strings.Fields(norm.NFKC.String(owner)), " "), "."))
		if other, ok := seen[folded]; ok {
			return param.Errorf(fmt.Sprint("owner.", slices.Index(c.Owner, owner)),
				"%q and %q differ only in letter case, spacing or punctuation; spell one firm one way, or name two firms apart", other, owner)
		}
		seen[folded] = owner
	}
	return nil
}
