package scenario

import (
	"fmt"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/internal/format/gmns"
	"github.com/tatonne/tatonne/internal/system/spelling"
	"github.com/tatonne/tatonne/param"
)

type change struct {
	Link       linkName `json:"link" doc:"an id, or {from, to}"`
	Closed     *bool    `json:"closed,omitempty"`
	Capacity   *float64 `json:"capacity,omitempty" doc:"of the whole link"`
	Time       *float64 `json:"time,omitempty" doc:"the travel time when the link is empty"`
	Toll       *float64 `json:"toll,omitempty"`
	FromRound  int      `json:"from_round,omitempty" doc:"the first round in which it holds"`
	UntilRound *int     `json:"until_round,omitempty" doc:"the first round in which it no longer holds"`
}

func (r *roads) readChanges(d *roadData) error {
	for i, c := range r.Changes {
		links, err := d.find(c.Link)
		if err = param.At("link", err); err == nil && valueOr(c.UntilRound, 1) == 0 {
			err = param.Errorf("until_round", "must be after from_round, which is %d", c.FromRound)
		}
		if err != nil {
			return param.At(entryKey("changes", i), err)
		}
		d.Changes = append(d.Changes, traffic.Change{
			Links: links, Closed: c.Closed, Capacity: c.Capacity, Time: c.Time, Toll: c.Toll, From: c.FromRound, Until: valueOr(c.UntilRound, 0),
		})
	}
	return nil
}

// A linkName is an id, or the two ends.
type linkName struct {
	id   string
	ends *linkEnds
}

type linkEnds struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (l *linkName) decode(d *decoder, n *document.Node) error {
	if n.Kind == document.Map {
		return d.into(n, &l.ends)
	}
	if n.Kind != document.Scalar {
		return fmt.Errorf("must be an id or {from: …, to: …}, not %s", n.Describe())
	}
	l.id = gmns.ID(n.Text)
	return nil
}

func (*linkName) schema() schema { return anyOf(word(), schemaFor[linkEnds]()) }

// find returns the links that have a name: one, or the two ways of an undirected link.
func (d *roadData) find(name linkName) ([]int, error) {
	if d.byID == nil {
		d.byID, d.byEnds = make(map[string][]int, len(d.Links)), make(map[[2]int][]int, len(d.Links))
		for i, l := range d.Links {
			ends := [2]int{l.From, l.To}
			d.byID[d.LinkID(i)], d.byEnds[ends] = append(d.byID[d.LinkID(i)], i), append(d.byEnds[ends], i)
		}
	}
	if name.ends == nil {
		return d.findID(name.id)
	}
	from, knownFrom := d.names.Node(name.ends.From)
	to, knownTo := d.names.Node(name.ends.To)
	links := d.byEnds[[2]int{from, to}]
	if !knownFrom || !knownTo || links == nil {
		hint := ""
		if knownFrom && knownTo && d.byEnds[[2]int{to, from}] != nil {
			hint = ", though one leads the other way"
		}
		return nil, fmt.Errorf("unknown link: none leads from %.40s to %.40s%s", name.ends.From, name.ends.To, hint)
	}
	if len(links) > 1 {
		return nil, fmt.Errorf("%d links lead from %s to %s; name one by its id: %.200s", len(links), name.ends.From, name.ends.To, strings.Join(d.ids(links), ", "))
	}
	return links, nil
}

func (d *roadData) findID(id string) ([]int, error) {
	if links := d.byID[id]; links != nil {
		return links, nil
	}
	var named []string
	for _, l := range d.Links {
		if strings.Trim(l.ID, "0123456789") != "" {
			named = append(named, l.ID)
		}
	}
	if named == nil && len(d.Links) > 0 {
		return nil, fmt.Errorf("unknown link %.40q; the ids run from %s to %s, or give {from: …, to: …}", id, d.LinkID(0), d.LinkID(len(d.Links)-1))
	}
	return nil, fmt.Errorf("unknown link %.40q%s; give an id, or {from: …, to: …}", id, spelling.Suggest(id, named))
}

func (d *roadData) ids(links []int) []string {
	ids := make([]string, len(links))
	for k, i := range links {
		ids[k] = d.LinkID(i)
	}
	return ids
}
