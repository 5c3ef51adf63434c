package tatonne

import (
	"cmp"
	"math"
	"slices"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A climber is the player of an agent without limits: a learner's block of one.
type climber struct {
	learner  learn.Stateful
	queued   []float64 // the memory of arrivals
	arrivals learn.Arrivals
	longest  []float64 // one number for gauge, or nil if the method has a step of its own

	// With payoff feedback.
	prober *learn.Prober
	center []float64
}

func (c *Config) climber(s set.Set) (*climber, error) {
	method, err := c.method(s)
	if err != nil {
		return nil, err
	}
	var start []float64
	if !c.Start.IsZero() {
		if start, err = c.Start.Expand("start", c.Size, param.Finite); err != nil {
			return nil, err
		}
		if !set.Contains(s, start) {
			return nil, param.Errorf("start", "lies outside the set")
		}
		s.Project(start, start) // Contains allows for rounding
	}
	return newClimber(c, s, method, start)
}

func newClimber(c *Config, s set.Set, method learn.Method, start []float64) (*climber, error) {
	sets, n := set.Repeat(s, 1), c.Size
	learner, err := method.New(sets, start)
	if err != nil {
		return nil, param.At("learner", err)
	}
	p := &climber{learner: learner.(learn.Stateful), queued: make([]float64, n+2)}
	p.arrivals = learn.Arrivals{Sum: p.queued[:n], Count: p.queued[n : n+1], Age: p.queued[n+1:]}
	if c.Learner.lacksStep() {
		p.longest = make([]float64, 1)
	}
	if c.Feedback.Kind == feedback.Payoff {
		p.prober, p.center = learn.NewProber(sets, c.Seed), make([]float64, n)
	}
	return p, nil
}

func (c *Config) method(s set.Set) (learn.Method, error) {
	l := c.Learner
	switch {
	case c.Fleet != nil:
		return nil, param.Errorf("limits", "missing; the members of a fleet need them")
	case l.Method == "safe-ogd":
		return nil, param.Errorf("limits", "missing; safe-ogd needs them")
	case l.Explore != 0:
		return nil, param.Errorf("learner.explore", "only safe-ogd explores; remove this")
	case l.Step != nil && l.Step.Scale > largest:
		return nil, checkNumber("learner.step.scale", l.Step.Scale)
	}
	if l.lacksStep() {
		// With gradients of length 1 at most, the first step goes about halfway across the set.
		l.Step = &learn.Step{Scale: cmp.Or(s.Diameter()/2, 1), Power: learn.DefaultPower}
		if l.Regularizer == learn.Entropic {
			l.Step.Scale = math.Sqrt(float64(c.Size))
		}
	}
	method, err := learn.Spec{Method: l.Method, Regularizer: l.Regularizer, Step: l.Step}.Build()
	return method, param.At("learner", err)
}

func (l Learner) lacksStep() bool { return l.Step == nil && (l.Method == "omd" || l.Method == "dmd") }

// gauge divides the gradients by the longest so far, which is all that an agent
// knows of its objective's units.
func (p *climber) gauge() {
	sum, count := p.arrivals.Sum, max(p.arrivals.Count[0], 1)
	if p.longest[0] = max(p.longest[0], math.Sqrt(kernel.Dot(sum, sum))/count); p.longest[0] > 0 {
		kernel.Affine(sum, 1/p.longest[0], sum, 0)
	}
}

func (p *climber) act(x []float64, round int) {
	if round > 0 {
		if p.longest != nil {
			p.gauge()
		}
		p.learner.Learn(round-1, &p.arrivals)
		clear(p.queued)
	}
	if p.prober == nil {
		p.learner.Act(x)
		return
	}
	p.learner.Act(p.center)
	p.prober.Perturb(x, p.center, round)
}

func (p *climber) observe(round, age int, _, gradient []float64, payoff float64, _ []float64) error {
	if p.prober != nil {
		p.prober.Estimate(gradient, 0, round, payoff)
	}
	kernel.Add(p.arrivals.Sum, p.arrivals.Sum, gradient)
	p.arrivals.Count[0]++
	p.arrivals.Age[0] += float64(age)
	return nil
}

func (p *climber) describe(s *Status) {
	if s.Round > 0 {
		s.Center = slices.Clone(p.center)
	}
}

func (p *climber) parts(parts *parts) {
	parts.floats("arrivals", p.queued)
	parts.floats("learner", p.learner.State())
	if p.longest != nil {
		parts.floats("longest", p.longest)
	}
	if p.prober != nil {
		parts.floats("prober", p.prober.State())
		parts.floats("center", p.center)
	}
}
