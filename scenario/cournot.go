package scenario

import (
	"fmt"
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
	return s.checkOwners("game.owner", c.Owner, map[string]string{})
}

// checkOwners refuses a table's column of owners, at the key, in which two names are
// nearly alike. seen holds the names so far, by their plainest spelling.
func (s *Scenario) checkOwners(key string, owners []string, seen map[string]string) error {
	if s.columns[key] == nil {
		return nil
	}
	// In a spreadsheet, Acme and ACME may be one firm or two, and the market differs.
	checked := map[string]bool{}
	for row, owner := range owners {
		if checked[owner] {
			continue
		}
		folded := strings.ToLower(strings.TrimRight(strings.Join(strings.Fields(norm.NFKC.String(owner)), " "), "."))
		if other, ok := seen[folded]; ok && other != owner {
			return param.Errorf(fmt.Sprint("owner.", row),
				"%q and %q differ only in letter case, spacing or punctuation; spell one firm one way, or name two firms apart", other, owner)
		}
		seen[folded], checked[owner] = owner, true
	}
	return nil
}
