package report

import (
	"errors"
	"fmt"
	"math"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/solve"
)

// Judge gives the verdict on an equilibrium, with the keys that back it. A relative gap
// of NaN is one that could not be measured.
func (r *Result) Judge(gap, relativeGap, tolerance float64) {
	r.Good, r.Gap, r.RelativeGap = relativeGap <= tolerance, gap, relativeGap
	verdict := "not settled"
	r.Verdict = fmt.Sprintf("Not settled: the relative gap is %.3g, above the tolerance of %g.", relativeGap, tolerance)
	switch {
	case r.Good:
		verdict, r.Verdict = "settled", fmt.Sprintf("Settled: the relative gap is %.3g, within the tolerance of %g.", relativeGap, tolerance)
	case math.IsNaN(relativeGap):
		verdict, r.Verdict = "unknown", "Unknown: the relative gap could not be measured."
	}
	r.Fact("gap", "%s", Number(gap))
	r.Set("settled", r.Good)
	r.Set("verdict", verdict)
	r.Set("gap", gap)
	r.Set("relative_gap", relativeGap)
	r.Set("tolerance", tolerance)
}

// judgeStretch is Judge by the worst relative gap in the last stretch of play.
func (r *Result) judgeStretch(gap, worst, final, tolerance float64) {
	r.Judge(gap, worst, tolerance)
	if final < worst {
		r.Set("final_relative_gap", final)
		if !r.Good && final <= tolerance {
			r.Verdict += fmt.Sprintf("\nThat is the worst in the last tenth of play. The last round alone, at %.3g, would pass.", final)
		}
	}
}

// Certify gives the verdict on a game, and what it rests on.
func (r *Result) Certify(g game.Game, c solve.Certificate, tolerance float64) {
	r.judgeStretch(c.Gap, c.Relative, c.Final, tolerance)
	if c.Reason != "" && !r.Good {
		r.Set("reason", c.Reason)
		r.prose = append(r.prose, "Why the distance from equilibrium is in doubt: "+c.Reason+".")
	}
	if c.Deviation != nil && !r.Good && (c.Deviation.Relative > tolerance || !math.IsNaN(c.Relative)) {
		r.deviation(problem.Of(g), c.Deviation)
	}
	if c.Basis != "" {
		r.Set("basis", c.Basis)
	}
	switch {
	case !r.Good:
	case c.Basis == solve.Concave:
		r.Fact("replies", "none is better: each payoff is concave in its own action")
	case c.Basis == solve.Exhaustive:
		r.Fact("replies", "none is better, by an exhaustive search of each player's set")
	case c.Basis == solve.Sampled:
		r.Fact("replies", "a search of each player's set found none better")
	}
	if c.Stationary && r.Good {
		r.Set("stationary_only", true)
		r.Notes = append(r.Notes, map[bool]string{
			true:  "A payoff is not concave, or a constraint may not be convex, and the search for better replies could only sample the sets: a narrow peak can escape it.",
			false: "The game gives no payoffs, and its gradients rise in places. This solves its variational inequality, but a player might gain by a large move.",
		}[c.Basis != ""])
	}
}

// Solution gives the verdict on what the solver found. If the model has no equilibrium, that
// leads it, in place of what is in doubt of a point that means nothing.
func (r *Result) Solution(g game.Game, found *solve.Solution, tolerance float64) {
	if errors.Is(found.Obstacle, solve.ErrInfeasible) || errors.Is(found.Obstacle, solve.ErrUnbounded) {
		r.Judge(found.Gap, found.Relative, tolerance)
		r.Set("verdict", "not settled")
		r.Set("reason", found.Obstacle.Error())
		r.Verdict = "Not settled: " + found.Obstacle.Error() + "."
		return
	}
	if r.Certify(g, found.Certificate, tolerance); found.Obstacle != nil {
		r.Notes = append(r.Notes, "Why it fell short: "+found.Obstacle.Error()+".")
	}
}

// deviation leads the verdict with a player's better reply.
func (r *Result) deviation(p *problem.Problem, d *solve.Deviation) {
	reply, name := object{{"player", d.Player}, {"action", d.Action}, {"gain", d.Gain}}, p.Name(d.Player)
	if p.Owners != nil && p.Owners.Of[d.Player] >= 0 {
		name = p.Owners.Names[p.Owners.Of[d.Player]]
	}
	who := fmt.Sprint("player ", d.Player)
	if name != "" {
		reply, who = append(reply, field{"name", name}), Name(name)
	}
	r.Set("verdict", "not settled")
	r.Set("deviation", reply)
	sentence := fmt.Sprintf("%s can gain %s by a deviation to %s.", who, Number(d.Gain), Numbers(d.Action))
	if math.IsNaN(r.RelativeGap) {
		r.Verdict = "Not settled: " + sentence
	} else {
		r.Verdict += "\nA better reply: " + sentence
	}
}
