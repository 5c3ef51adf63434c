package sim

import (
	"math"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
)

// scaleStep gives OMD or DMD a step if it has none. Learners cannot see the game,
// so this falls to the simulator, as it would to an analyst.
func scaleStep(m learn.Method, g game.Game, cfg Config) (learn.Method, error) {
	return scaleStepBy(m, func(h learn.Regularizer) (float64, error) {
		p, err := newScoreMap(g, h)
		if err != nil {
			return 0, err
		}
		return p.stiffness(), nil
	}, cfg)
}

// A stiffnessFunc estimates how a game's gradients answer to its players' scores.
type stiffnessFunc func(learn.Regularizer) (float64, error)

func scaleStepBy(m learn.Method, measure stiffnessFunc, cfg Config) (learn.Method, error) {
	var err error
	switch method := m.(type) {
	case learn.OMD:
		method.Step, err = stepFor(method.Step, method.Regularizer, measure, cfg)
		m = method
	case learn.DMD:
		method.Step, err = stepFor(method.Step, method.Regularizer, measure, cfg)
		m = method
	}
	return m, err
}

// stepFor returns the given step, or else one under which the stiffest mode of the
// game rings at first and is damped soon after.
func stepFor(given learn.Step, h learn.Regularizer, measure stiffnessFunc, cfg Config) (learn.Step, error) {
	if given != (learn.Step{}) {
		return given, nil
	}
	stiffness, err := measure(h)
	if err != nil {
		return given, err
	}
	delay := 0.0
	if delays, _ := transport.SampleDelays(cfg.Feedback.Delay, cfg.Rounds); len(delays) > 0 {
		slices.Sort(delays)
		delay = delays[len(delays)/2]
	}
	// Without delay, 2/stiffness is the edge of stability. Short delays may cross
	// it, as the step soon falls, and the slow modes need all the way they can get.
	const shortDelay = 20
	scale := 2 / (stiffness * (1 + delay/shortDelay))
	if !(scale > 0 && scale <= math.MaxFloat64) {
		scale = 1 // the gradients vanish, or are undefined: no step is better than another
	}
	// Two digits read well, and given back as a setting they repeat the run.
	scale, err = strconv.ParseFloat(strconv.FormatFloat(scale, 'g', 2, 64), 64)
	return learn.Step{Scale: scale, Power: learn.DefaultPower}, err
}

// A scoreMap measures how a game's gradients answer to its players' scores.
type scoreMap struct {
	gradient func(v, x []float64, t int)
	blocks   []set.Block
	mirrors  []learn.Mirror
	y        []float64 // the scores of the middle of the sets
	span     float64   // a change of scores that crosses much of the sets
}

func newScoreMap(g game.Game, h learn.Regularizer) (*scoreMap, error) {
	sets := g.Sets()
	p := &scoreMap{gradient: game.Evaluator(g), blocks: sets.Blocks(math.MaxInt), y: make([]float64, sets.Size())}
	for _, block := range p.blocks {
		mirror, err := h.Mirror(block.Sets)
		if err != nil {
			return nil, err
		}
		p.mirrors = append(p.mirrors, mirror)
		middle := make([]float64, block.Hi-block.Lo)
		set.Middle(middle, block.Sets)
		mirror.Scores(p.y[block.Lo:block.Hi], middle)
	}
	p.span = math.Sqrt(float64(len(p.y)))
	if h != learn.Entropic {
		p.span = 0
		for _, s := range sets.Members() {
			width := s.Diameter()
			if math.IsInf(width, 1) {
				width = 1 // a set without bounds gives no scale
			}
			p.span = math.Hypot(p.span, width)
		}
	}
	return p, nil
}

func (p *scoreMap) act(x, y []float64) {
	for b, block := range p.blocks {
		p.mirrors[b].Map(x[block.Lo:block.Hi], y[block.Lo:block.Hi])
	}
}

// stiffness estimates the Lipschitz constant of v(C(y)) in the middle of the sets,
// by power iteration. A game that is nearly linear gets the least stiffness at
// which one step does not cross the sets.
func (p *scoreMap) stiffness() float64 {
	const iterations = 12
	vector := func() []float64 { return make([]float64, len(p.y)) }
	x, v, moved, push := vector(), vector(), vector(), vector()
	p.act(x, p.y)
	p.gradient(v, x, 0)

	kernel.NewStream(0, 0, kernel.Probes).Uniforms(push)
	stiffness, last, step := kernel.Norm(v)/p.span/4, 0.0, 1e-5*p.span
	for k := range iterations {
		// Comparing actions, not gradients, leaves out pushes that the sets absorb.
		force := kernel.Norm(push)
		kernel.Affine(push, step/force, push, 0)
		kernel.Add(push, push, p.y)
		p.act(moved, push)
		p.gradient(push, moved, 0)
		kernel.Sub(push, push, v)
		kernel.Sub(moved, moved, x)
		response := kernel.Norm(moved)
		if gain := force / step * response / last; k > 0 && gain > stiffness {
			stiffness = gain
		}
		last = response
	}
	return stiffness
}
