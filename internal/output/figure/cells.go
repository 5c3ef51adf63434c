package figure

import (
	"cmp"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
)

// cellFigures draws the outputs and a few actions of several results against their last
// setting, with a line for each combination of the others.
func cellFigures(cells []report.Cell) []Figure {
	if len(cells) == 0 {
		return nil
	}
	labels, last := newLabeler(cells[0].Settings), len(cells[0].Settings)-1
	numeric := !slices.ContainsFunc(cells, func(c report.Cell) bool { return math.IsNaN(lastNumber(c.Settings)) })
	x, mark := chart.Axis{Label: labels[cells[0].Settings[last].Key]}, chart.Joined
	if !numeric || x.Label == "equilibrium" {
		x.Whole, mark = true, chart.Dots
	}
	size := 1
	for size < len(cells) && cells[size].Settings[:last].String() == cells[0].Settings[:last].String() {
		size++
	}
	var figures []Figure
	for group := range slices.Chunk(cells, size) {
		if numeric {
			group = slices.SortedStableFunc(slices.Values(group), func(a, b report.Cell) int { return cmp.Compare(lastNumber(a.Settings), lastNumber(b.Settings)) })
		}
		lines, names := follow(group, numeric)
		for _, f := range lines {
			k := slices.IndexFunc(figures, func(other Figure) bool { return other.Name == f.Name })
			if k < 0 {
				k, figures = len(figures), append(figures, f)
				figures[k].X, figures[k].Series, figures[k].Caption = x, nil, "At each equilibrium."+f.Caption
			}
			for _, s := range f.Series {
				if s.Mark = mark; last > 0 {
					s.Name = labels.of(group[0].Settings[:last]) + "; " + s.Name
				}
				if !numeric {
					s.Labels = names[:len(s.X)]
				}
				if figures[k].Numbers = append(figures[k].Numbers, s); len(figures[k].Series) < chart.Colors {
					figures[k].Series = append(figures[k].Series, s)
				}
			}
		}
	}
	return figures
}

// follow returns the lines through the cells that settled, and those cells' last settings.
func follow(cells []report.Cell, numeric bool) (lines outputs, names []string) {
	for k, cell := range cells {
		x, results := float64(k), []report.Cell{cell}
		if numeric {
			x = lastNumber(cell.Settings)
		}
		if cell.Cells != nil {
			results = cell.Cells
		}
		for _, r := range results {
			quantities := r.Outputs
			if actions := r.Point.Actions; actions != nil {
				quantities = append(slices.Clip(quantities), game.Quantity{Name: "actions", Shape: []int{len(actions)}, Values: actions})
			}
			if r.Good {
				lines.add(x, quantities)
				names = append(names, brief(cell.Settings[len(cell.Settings)-1].Value))
			}
		}
	}
	return lines, names
}
