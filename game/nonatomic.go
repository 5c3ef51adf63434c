package game

// Nonatomic is a game that knows whether its players are crowds of members too
// small to affect each other. Their gradients are then not those of their payoffs.
type Nonatomic interface{ Nonatomic() bool }

// Nonatomic implements [Nonatomic].
func (g *Congestion) Nonatomic() bool { return g.wardrop }
