package game

import (
	"strconv"

	"github.com/tatonne/tatonne/param"
)

// Names implements [Namer]: the labels, or else y for a single player, and q[0], q[1]
// for a family.
func (g *Formula) Names() []string { return g.names() }

// Entry returns the name that the formulas give to a family.
func (g *Formula) Entry(family int) string { return g.players[family].Name }

func (g *Formula) listNames() []string {
	names := make([]string, 0, g.sets.Players())
	var name []byte
	for _, p := range g.players {
		for i := range p.shape().Players() {
			name = p.appendName(name[:0], i)
			names = append(names, string(name))
		}
	}
	return names
}

func (p FormulaPlayer) appendName(b []byte, i int) []byte {
	if p.Labels != nil {
		return append(b, p.Labels[i]...)
	}
	if b = append(b, p.Name...); p.Count == 0 {
		return b
	}
	return appendIndex(b, i)
}

func appendIndex(b []byte, i int) []byte {
	return append(strconv.AppendInt(append(b, '['), int64(i), 10), ']')
}

func (p FormulaPlayer) checkLabels() error {
	seen := make(map[string]bool, len(p.Labels))
	for i, label := range p.Labels {
		switch key := "labels." + strconv.Itoa(i); {
		case label == "":
			return param.Errorf(key, "is empty; give each row a name")
		case seen[label]:
			return param.Errorf(key, "%q names an earlier row too; give each a name of its own", label)
		}
		seen[label] = true
	}
	return nil
}

// Owners join rows of a game's sets into players.
type Owners struct {
	Names []string // in order of first appearance
	Of    []int    // each row's place in Names, or −1 if it is a player by itself
}

// Totals returns, for each owner, the sum of its rows' values.
func (o *Owners) Totals(values []float64) []float64 {
	totals := make([]float64, len(o.Names))
	for row, owner := range o.Of {
		if owner >= 0 {
			totals[owner] += values[row]
		}
	}
	return totals
}

// Owners returns who owns each row, or nil if no entry names an owner. The caller
// must not change it.
func (g *Formula) Owners() *Owners {
	if g.owners.Of == nil {
		return nil
	}
	return &g.owners
}

func numberOwners(players []FormulaPlayer) (o Owners, err error) {
	numbers, rows := map[string]int{}, 0
	for f, p := range players {
		count := p.shape().Players()
		for i := 0; p.Owner != nil && i < count; i++ {
			name := p.Owner[i%len(p.Owner)]
			if name == "" {
				return o, param.Errorf(playerKey(f)+".owner."+strconv.Itoa(i), "is empty; give each row an owner")
			}
			if _, known := numbers[name]; !known {
				numbers[name], o.Names = len(o.Names), append(o.Names, name)
			}
			o.Of = append(unowned(o.Of, rows+i), numbers[name])
		}
		rows += count
	}
	if o.Of != nil {
		o.Of = unowned(o.Of, rows)
	}
	return o, nil
}

// unowned fills a list of owners to the length with rows that have none.
func unowned(of []int, length int) []int {
	for len(of) < length {
		of = append(of, -1)
	}
	return of
}
