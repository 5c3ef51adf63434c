package game

// Table returns player p's payoffs as [NewFinite] takes them. The caller must not change them.
func (g *Finite) Table(p int) []float64 { return g.payoffs[p] }

// PureEquilibria yields each profile of pure strategies that no player would leave.
func (g *Finite) PureEquilibria(yield func(x []float64) bool) {
	for cell := range g.payoffs[0] {
		if !g.stands(cell) {
			continue
		}
		x := make([]float64, g.shape.Size())
		for p := range g.payoffs {
			g.shape.Of(x, p)[cell%g.count(p)], cell = 1, cell/g.count(p)
		}
		if !yield(x) {
			return
		}
	}
}

// stands reports whether every player's strategy in a cell of the tables is a best reply.
func (g *Finite) stands(cell int) bool {
	stride := 1
	for p, table := range g.payoffs {
		first := cell - cell/stride%g.count(p)*stride
		for s := range g.count(p) {
			if table[first+s*stride] > table[cell] {
				return false
			}
		}
		stride *= g.count(p)
	}
	return true
}
