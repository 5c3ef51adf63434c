package solve

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/internal/model/reply"
)

// The most [reply.Search.Work] in one look at all players, and then in a glance at each.
const searchWork, glanceWork = 4e9, 5e4

// turns yields the players in random order, each with the effort that its search may take. Once
// the work is spent the rest get a glance, unless a payoff takes so long that even that is dear.
func (e *examination) turns(ctx context.Context, random *rand.Rand, effort reply.Effort) iter.Seq2[int, reply.Effort] {
	return func(yield func(int, reply.Effort) bool) {
		budget := e.replies.Work + searchWork
		for _, i := range random.Perm(e.replies.Players()) {
			if e.replies.Work > budget {
				effort = reply.Glance
			}
			if ctx.Err() != nil || e.replies.Work > budget+glanceWork*float64(e.replies.Players()) || !yield(i, effort) {
				return
			}
		}
	}
}

// bestReplies yields each player's best reply to the profile that x begins with, and
// reports whether it searched thoroughly for all.
func (e *examination) bestReplies(ctx context.Context, x, sizes []float64, yield func(reply.Reply)) (complete bool) {
	profile, left := e.replies.At(x[:e.profile], sizes), e.replies.Players()
	for i, effort := range e.turns(ctx, newRandom(), reply.Thorough) {
		if yield(profile.Best(ctx, i, effort)); effort == reply.Thorough {
			left--
		}
	}
	return left == 0
}

// seekDeviation completes a certificate with what the payoffs say of x, and of the
// stationary point that it is near.
func (e *examination) seekDeviation(ctx context.Context, c *Certificate, x []float64, found *stationary) {
	if found == nil {
		found = &stationary{z: x, sizes: e.sizes(x)}
	}
	same, proved, curved, gains := found.distance(x) <= 1e-13, true, false, 0.0
	spike := false
	note := func(r reply.Reply) { proved, curved, spike = proved && r.Proved, curved || r.Curved, spike || r.Spike }
	var strongest reply.Reply
	complete := e.bestReplies(ctx, x, found.sizes, func(r reply.Reply) {
		if note(r); r.Gain == 0 {
			return
		}
		// Beside an equilibrium a player gains a little by following its slope, which the
		// distance has counted. A jump, or a cliff that it has slid down, counts in full.
		relative := max(r.Distance, r.Share)
		if !same {
			relative = r.Share
		}
		if same || r.Abrupt || r.Distance < near {
			c.Relative = max(c.Relative, relative)
		}
		if gains += r.Gain; c.Deviation == nil || relative > c.Deviation.Relative || relative == c.Deviation.Relative && r.Gain > strongest.Gain {
			c.Deviation, strongest = &Deviation{r.Row, r.Action, r.Gain, relative}, r
		}
	})
	// However slight its gain, a reply far from the stationary point shows that it is no equilibrium.
	if !same && c.Relative < near {
		complete = e.bestReplies(ctx, found.z, found.sizes, func(r reply.Reply) {
			note(r)
			c.Relative = max(c.Relative, r.Distance, r.Share)
		}) && complete
	}
	if c.Deviation != nil && c.Deviation.Relative >= near {
		c.Reason = "" // no doubt is left
	}
	if spike && !proved && c.Relative < near {
		c.Relative, c.Reason = math.NaN(), "a payoff is singular here, and may have no maximum"
	}
	if c.Gap = max(c.Gap, gains); math.IsInf(c.Gap, 1) {
		c.Gap = math.NaN()
	}
	switch {
	case e.concave:
		c.Basis = Concave
	case proved && complete:
		c.Basis = Exhaustive
	default:
		c.Basis, c.Stationary = Sampled, curved || !complete || !e.convexSets
	}
}

// respond lets one player after another in x move to its best reply, and returns how many did.
func (e *examination) respond(ctx context.Context, x []float64, random *rand.Rand, most int, effort reply.Effort) (moved int) {
	sizes := e.sizes(x)
	profile := e.replies.At(x[:e.profile], sizes)
	for i, effort := range e.turns(ctx, random, effort) {
		if moved == most {
			break
		}
		if r := profile.Best(ctx, i, effort); r.Gain > 0 {
			for k, j := range r.Coordinates {
				x[j] = r.Action[k]
			}
			profile, moved = e.replies.At(x[:e.profile], sizes), moved+1
		}
	}
	if moved > 0 {
		e.reweigh(x)
	}
	return moved
}

// pursue goes on from x by turns of better replies and of Newton's method, and returns a
// point at which it finds no better reply, or nil if the turns circle or the work runs out.
func (e *examination) pursue(ctx context.Context, x []float64, random *rand.Rand, work float64) []float64 {
	x = slices.Clone(x)
	var visited [][]float64
	most, circles := e.replies.Players(), 0
	for turn := 0; turn < 100 && ctx.Err() == nil && e.replies.Work < work; turn++ {
		if e.respond(ctx, x, random, most, reply.Quick) == 0 && e.respond(ctx, x, random, most, reply.Thorough) == 0 && turn > 0 {
			return x
		}
		// Newton's method does not see the drops that lie beyond the nearest, so it can undo
		// a reply. After a circle the players therefore have some turns to themselves.
		for range 4 * circles {
			e.respond(ctx, x, random, most, reply.Quick)
		}
		if found := e.betweenJumps(ctx, x, followDamping); found != nil {
			x = found.z
		}
		if slices.ContainsFunc(visited, func(y []float64) bool { return e.relative(x, y) < 1e-9 }) {
			if most, circles = (most+3)/4, circles+1; circles == 4 {
				break
			}
		}
		visited = append(visited[max(len(visited)-8, 0):], slices.Clone(x))
	}
	return nil
}
