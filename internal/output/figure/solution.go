package figure

import (
	"fmt"
	"strings"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

// Solution draws what the solver found for a scenario.
func Solution(s *scenario.Scenario, found *report.Result) []Figure {
	switch {
	case found.Cells != nil:
		return drawable(cellFigures(found.Cells)...)
	case found.Roads != nil:
		return drawable(roadFigures(found.Roads)...)
	case s.Fleet != nil:
		return drawable(optimum(s.Fleet, found.Point, found.Slack)...)
	default:
		return drawable(equilibrium(s.Game, found.Point)...)
	}
}

func equilibrium(g game.Game, at solve.Point) []Figure {
	names := report.NamesOf(g)
	figures := []Figure{amounts("actions", "Actions", "action", "coordinates", at.Actions, names.Coordinate)}
	if p := problem.Of(g); p.Payoffs != nil {
		payoffs := make([]float64, g.Sets().Players())
		p.RowPayoffs(payoffs, at.Actions, at.Round)
		figures = append(figures, amounts("payoffs", "Payoffs", "payoff", "players", payoffs, names.Player))
	}
	return figures
}

func optimum(fleet *sim.Fleet, at solve.Point, slack []float64) []Figure {
	x := at.Actions
	truth, err := fleet.Region()
	if err != nil {
		return nil
	}
	first := amounts("action", "Action", "value", "coordinates", x, func(j int) string { return fmt.Sprintf("x[%d]", j) })
	if len(x) == 2 {
		first = plane(fleet, truth, at.Round, "The actions that obey every limit, and the best of them.")
		first.Series = append(first.Series, baselineAndOptimum(truth, x[0], x[1])...)
	}
	second := amounts("slack", "Slack to the limits", "slack", "limits", slack, limitName)
	second.Caption = strings.TrimSpace(second.Caption + " A limit that binds has none.")
	return []Figure{first, second}
}
