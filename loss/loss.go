// Package loss defines what the agents of a fleet minimise together.
//
// [Quadratic], [NewLeastSquares] and [NewLogistic] are built in. Any other loss,
// time-varying or non-convex, is a [Func] or a type that implements [Loss].
package loss

// A Loss gives each agent of a fleet its own function of the action in each
// round. It is safe for concurrent use.
//
// A loss may have any of these further methods. They save work, or let a result
// claim more; [Period], [Convex] and [Mean] use them.
//
//	Period() int
//	Convex() bool
//	Mean(grad, x []float64, t int) float64 // like Eval, averaged over the agents
type Loss interface {
	// Agents returns the number of agents.
	Agents() int
	// Size returns the number of coordinates of an action.
	Size() int
	// Eval returns an agent's loss at x in round t, or NaN where it has none.
	// Unless grad is nil, it writes the gradient there.
	Eval(grad, x []float64, agent, t int) float64
}

// Period returns the number of rounds after which l repeats: 1 if it does not
// change, and 0 if it is not known to repeat.
func Period(l Loss) int {
	if p, ok := l.(interface{ Period() int }); ok {
		return max(p.Period(), 0)
	}
	return 0
}

// Convex reports whether l says that its mean over the agents is convex in every
// round. Only then is a stationary point known to be the optimum.
func Convex(l Loss) bool {
	c, ok := l.(interface{ Convex() bool })
	return ok && c.Convex()
}

// A Func makes a [Loss] of a function.
type Func struct {
	Count, Dim int // the numbers of agents and of coordinates
	// F is the loss's Eval.
	F func(grad, x []float64, agent, t int) float64
	// Repeats is the number of rounds after which F repeats: 1 if it ignores t,
	// and 0 if it never does.
	Repeats int
	// IsConvex promises that the mean of F over the agents is convex in x.
	IsConvex bool
}

// Agents implements [Loss].
func (f Func) Agents() int { return f.Count }

// Size implements [Loss].
func (f Func) Size() int { return f.Dim }

// Eval implements [Loss].
func (f Func) Eval(grad, x []float64, agent, t int) float64 { return f.F(grad, x, agent, t) }

// Period returns f.Repeats.
func (f Func) Period() int { return f.Repeats }

// Convex returns f.IsConvex.
func (f Func) Convex() bool { return f.IsConvex }
