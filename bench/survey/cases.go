//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A subject writes a scenario of about n coordinates.
type subject struct {
	name  string
	write func(n int) string
}

func (s subject) String() string { return s.name }

var games = []subject{
	{"cournot", func(n int) string {
		return fmt.Sprintf("game: {type: cournot, players: %d, intercept: 100, slope: %g, cost: {from: 10, to: 20}, capacity: 20}", n, 10/float64(n))
	}},
	{"owners", func(n int) string {
		rng, owners := rand.New(rand.NewPCG(1, 1)), make([]string, n)
		for k := range owners {
			u := rng.Float64()
			owners[k] = fmt.Sprint("o", int(u*u*float64(n)/4))
		}
		return fmt.Sprintf("game: {type: cournot, owner: [%s], intercept: 100, slope: %g, cost: {from: 10, to: 20}, quadratic_cost: 1, capacity: 20}",
			strings.Join(owners, ", "), 10/float64(n))
	}},
	{"kelly", func(n int) string {
		return fmt.Sprintf("game: {type: kelly, players: %d, resources: 7, gain: {from: 1, to: 2}, budget: 1, supply: %d, barrier: 1}", n/7+1, n/40+2)
	}},
	{"congestion", func(n int) string {
		rng, links := rand.New(rand.NewPCG(1, 1)), min(n/4+3, 200)
		var text strings.Builder
		text.WriteString("game:\n  type: congestion\n  resources:\n")
		for s := range links {
			fmt.Fprintf(&text, "    r%d: [%.2f, %.2f, 0.1]\n", s, rng.Float64(), rng.Float64())
		}
		text.WriteString("  players:\n")
		for left := n; left > 0; {
			routes := make([]string, 2+rng.IntN(4))
			for r := range routes {
				s := rng.IntN(links)
				routes[r] = fmt.Sprintf("[r%d, r%d]", s, (s+1+rng.IntN(links-1))%links)
			}
			fmt.Fprintf(&text, "  - {load: %g, routes: [%s]}\n", float64(links)/float64(n), strings.Join(routes, ", "))
			left -= len(routes)
		}
		return text.String()
	}},
	{"formula", func(n int) string {
		return fmt.Sprintf("game: {type: formula, params: {c: {from: 10, to: 20, count: %d}}, players: [{name: q, count: %[1]d,"+
			" set: {type: box, lower: 0, upper: 20}, maximize: 'q[i] * (100 - 10 / %[1]d * sum(q) - c[i]) - (1 + q[i])^1.5'}]}", n)
	}},
}

const design = "\ndesign: {choose: {tax: {lower: 0, upper: 60}}, maximize: revenue}"

var taxed = subject{"tax", func(n int) string {
	return fmt.Sprintf("game: {type: formula, params: {tax: 5, cost: {from: 10, to: 40, count: %d}}, let: {price: '100 - 10 / %[1]d * sum(q)'},"+
		" players: [{name: q, count: %[1]d, set: {type: box, lower: 0, upper: 20}, maximize: 'q[i] * (price - cost[i] - tax - q[i])'}],"+
		" outputs: {price: price, revenue: 'tax * sum(q)'}}", n) + design
}}

// language is a market of twelve hours, with owners, ramps and a shared line.
var language = subject{"language", func(n int) string {
	plants := n/12 + 2
	owners := make([]string, plants)
	for k := range owners {
		owners[k] = fmt.Sprint("o", k/3)
	}
	return fmt.Sprintf(`game:
  type: formula
  params: {tax: 5, cost: {from: 10, to: 40, count: %d}, intercept: [60, 55, 60, 80, 110, 120, 100, 90, 110, 130, 100, 70]}
  let: {supply: "sum(u in 0..len(g) - 1, g[u]) / len(g)", price: intercept - 4 * supply}
  players:
    - name: g
      size: 12
      owner: [%s]
      set: {type: box, lower: 0, upper: "10 + cost[i] / 4"}
      maximize: sum((price - cost[i] - tax - g[i]) * g[i])
      constraints: {ramp: "-3 <= g[i][1..11] - g[i][0..10] <= 3"}
  shared: {line: supply <= 13}
  outputs: {price: price, revenue: tax * sum(supply)}`, plants, strings.Join(owners, ", ")) + design
}}

// A variant changes a plain scenario, and is timed against it.
type variant struct {
	name      string
	overrides []string
}

func (v variant) String() string { return v.name }

func with(name string, overrides ...string) variant { return variant{name, overrides} }

const late = "\nfeedback: {delay: {type: uniform, max: 19}, noise: {type: gaussian, sigma: 0.1}}\n"

const plainLearner = "learner: {method: dmd, step: {scale: 0.01, power: 0.6}}\n"

var gameVariants = []variant{
	with("plain"),
	with("omd", "learner.method=omd"),
	with("entropic", "learner.regularizer=entropic"),
	with("adaptive", "learner={method: adaptive}"),
	with("payoff", "learner={method: adaptive}", "feedback.kind=payoff"),
	with("exact", "feedback=null"),
	with("synchronous", "feedback.delay.synchronous=true"),
	with("geometric", "feedback.delay={type: geometric, mean: 10}"),
	with("pareto", "feedback.delay={type: pareto, shape: 0.8, scale: 3}"),
	with("growing", "feedback.delay={type: growing, scale: 1, power: 0.5}"),
	with("replay", "feedback.delay={type: replay, values: [[1, 30, 4], [0, 7], [12]]}"),
	with("student", "feedback.noise={type: student, sigma: 0.1, freedom: 3}"),
	with("lossy", "feedback.loss=0.2", "feedback.duplicate=0.1"),
}

// fleet is n agents in five dimensions, under ten limits.
var fleet = subject{"fleet", func(n int) string {
	rng, rows := rand.New(rand.NewPCG(1, 1)), make([]string, 10)
	for k := range rows {
		row := make([]string, 5)
		for j := range row {
			row[j] = fmt.Sprintf("%.3f", 0.8*rng.Float64()-0.4)
		}
		rows[k] = "[" + strings.Join(row, ", ") + "]"
	}
	return fmt.Sprintf(`fleet:
  agents: %d
  size: 5
  graph: {type: ring}
  set: {type: box, lower: -4, upper: 4}
  loss: {type: quadratic, hessian: 1, linear: [-3, 2, -1, 3, -2]}
  limits: {upper: [%s1], baseline: 0, row_norm: 1, noise: 0.05, risk: 0.01, matrix: [%s]}
feedback: {noise: {type: gaussian, sigma: 0.5}}
`, n, strings.Repeat("1, ", 9), strings.Join(rows, ", "))
}}

var fleetVariants = []variant{
	with("plain"),
	with("constant", "fleet.limits.drift=0", "fleet.limits.curvature=0"),
	with("declared", "fleet.limits.drift=1e-4", "fleet.limits.curvature=0.01"),
	with("safe-ogd", "learner={method: safe-ogd}", "fleet.graph.type=complete"),
	with("path", "fleet.graph.type=path"),
	with("star", "fleet.graph.type=star"),
	with("grid", "fleet.graph.type=grid"),
	with("random", "fleet.graph.type=random"),
	with("complete", "fleet.graph.type=complete"),
	with("links", "fleet.links={delay: {type: uniform, max: 3}, loss: 0.2}"),
	with("late", "feedback.delay={type: geometric, mean: 10}"),
	with("formula", "fleet.loss={type: formula, minimize: 'sum((x - 2 - sin(t / 500))^2)'}"),
	with("squares", "fleet.loss={type: least-squares, data: samples.csv}"),
	with("logistic", "fleet.loss={type: logistic, data: samples.csv}"),
}

// samples returns a table of five features and a label.
func samples() []byte {
	rng := rand.New(rand.NewPCG(1, 1))
	text := []byte("a,b,c,d,e,y\n")
	for range 2000 {
		score := rng.NormFloat64()
		for range 5 {
			x := rng.NormFloat64()
			text, score = fmt.Appendf(text, "%.3f,", x), score+x
		}
		text = fmt.Appendf(text, "%d\n", map[bool]int{true: 1, false: -1}[score > 0])
	}
	return text
}
