package learn

import (
	"cmp"

	"github.com/tatonne/tatonne/param"
)

// A Spec describes a method, as scenarios and requests do. The zero Spec is
// [Adaptive].
type Spec struct {
	Method      string      `json:"method,omitempty" enum:"adaptive,optimistic,omd,dmd" doc:"default adaptive; optimistic is another name for it"`
	Regularizer Regularizer `json:"regularizer,omitempty" enum:"euclidean,entropic" doc:"for omd and dmd (default euclidean)"`
	Step        *Step       `json:"step,omitempty" doc:"for omd and dmd (default: scaled to the game)"`
}

// Build returns the method.
func (s Spec) Build() (Method, error) {
	s.Method = cmp.Or(s.Method, "adaptive")
	h := cmp.Or(s.Regularizer, Euclidean)
	switch s.Method {
	case "adaptive", "optimistic":
		return Adaptive{}, s.checkBare()
	case "omd":
		step, err := s.step()
		return OMD{h, step}, cmp.Or(err, h.check())
	case "dmd":
		step, err := s.step()
		return DMD{h, step}, cmp.Or(err, h.check())
	default:
		return nil, param.OneOf("method", s.Method, "adaptive", "optimistic", "omd", "dmd")
	}
}

func (s Spec) step() (Step, error) {
	if s.Step == nil {
		return Step{}, nil
	}
	return *s.Step, param.At("step", s.Step.Check())
}

// checkBare refuses the settings that a method without any would ignore.
func (s Spec) checkBare() error {
	const remedy = "remove it, or set method to omd or dmd"
	if s.Step != nil {
		return param.Errorf("step", "%s finds its own step; %s", s.Method, remedy)
	}
	if cmp.Or(s.Regularizer, Euclidean) != Euclidean {
		return param.Errorf("regularizer", "%s is always euclidean; %s", s.Method, remedy)
	}
	return nil
}
