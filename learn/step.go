package learn

import (
	"cmp"
	"fmt"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
)

// A Step is a rule for the step size in round t: Scale/(t + 1)^Power, or with
// Type "loglog" Scale/(τ ln τ ln ln τ) for τ = t + 16, which shrinks fast enough
// for delays that grow like t ln t.
type Step struct {
	Type  string  `json:"type,omitempty" enum:"power,loglog" doc:"default power"`
	Scale float64 `json:"scale"`
	Power float64 `json:"power,omitempty" doc:"the step is scale/(t + 1)^power; 0 keeps it constant"`
}

// DefaultPower is the Power of a step that is left to be scaled to the game.
const DefaultPower = 0.6

// Check returns an error that names the first setting at fault.
func (s Step) Check() error {
	if s.Type == "loglog" && s.Power != 0 {
		return param.Errorf("power", "a loglog step has no power; remove it")
	}
	return cmp.Or(
		param.OneOf("type", cmp.Or(s.Type, "power"), "power", "loglog"),
		param.Positive.Check("scale", s.Scale),
		param.NonNegative.Check("power", s.Power),
	)
}

// String returns the rule as a scenario would give it.
func (s Step) String() string {
	if s.Type == "loglog" {
		return fmt.Sprintf("{type: loglog, scale: %v}", s.Scale)
	}
	return fmt.Sprintf("{scale: %v, power: %v}", s.Scale, s.Power)
}

// A Schedule gives the sizes of a [Step]. It computes them a batch at a time,
// since one power costs as much as a round of a small game.
type Schedule struct {
	Step  Step
	end   int // sizes holds the rounds just before this one
	sizes [64]float64
}

// At returns the step size in round t.
func (s *Schedule) At(t int) float64 {
	if t >= s.end || t < s.end-len(s.sizes) {
		s.compute(t)
	}
	return s.sizes[t-s.end+len(s.sizes)]
}

func (s *Schedule) compute(from int) {
	var workspace [len(s.sizes)]float64
	sizes, logs := s.sizes[:], workspace[:]
	s.end = from + len(sizes)
	for k := range sizes {
		sizes[k] = float64(from + k + 1)
	}
	if s.Step.Type != "loglog" {
		kernel.Log(logs, sizes)
		kernel.Affine(logs, -s.Step.Power, logs, 0)
		kernel.Exp(sizes, logs)
		kernel.Affine(sizes, s.Step.Scale, sizes, 0)
		return
	}
	kernel.Affine(sizes, 1, sizes, 15)
	kernel.Log(logs, sizes)
	kernel.Mul(sizes, sizes, logs)
	kernel.Log(logs, logs)
	kernel.Mul(sizes, sizes, logs)
	kernel.Fill(logs, s.Step.Scale)
	kernel.Div(sizes, logs, sizes)
}
