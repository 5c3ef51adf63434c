package report

import (
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game"
)

// label adds the coordinates' labels to the JSON, in the shape of the actions.
// The game has one family.
func (r *Result) label(key string, g game.Game, labels []string) {
	if labels != nil {
		r.Set(key, func() any {
			shape := g.Sets()[0].Layout()
			rows := make([][]string, shape.Players())
			for i := range rows {
				rows[i] = labels[shape.Offset(i):shape.Offset(i+1)]
			}
			return rows
		})
	}
}

// labelled formats as much of an action as fits a table's cell. Where there is
// a choice, it leaves out what is not used.
func labelled(x []float64, labels []string) string {
	const width = 44
	var parts []string
	used := 0
	for k, v := range x {
		if v == 0 && len(x) > 1 {
			continue
		}
		part := Name(labels[k]) + ": " + strconv.FormatFloat(v+0, 'g', 4, 64)
		if used += len(part) + 2; used > width && parts != nil {
			parts = append(parts, "…")
			break
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return "0"
	}
	return strings.Join(parts, ", ")
}
