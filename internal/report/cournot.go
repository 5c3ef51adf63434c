package report

import "github.com/tatonne/tatonne/game"

func (r *Result) cournot(g *game.Cournot, x []float64) {
	r.Fact("price", "%s", Number(g.Price(x)))
	r.Set("price", g.Price(x))
	if g.Plants() == nil || g.Sets().Players() == len(x) && g.Plants()[0] == g.Names()[0] {
		return
	}
	r.Set("plants", func() any { // shaped like the actions
		shape := g.Sets()[0].Layout()
		plants := make([][]string, shape.Players())
		for i := range plants {
			plants[i] = g.Plants()[shape.Offset(i):shape.Offset(i+1)]
		}
		return plants
	})
}
