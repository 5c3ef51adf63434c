package learn

import (
	"cmp"

	"github.com/tatonne/tatonne/param"
)

// A Spec describes a method, as scenarios and requests do.
type Spec struct {
	Method      string      `json:"method,omitempty" enum:"omd,dmd"`
	Regularizer Regularizer `json:"regularizer,omitempty" enum:"euclidean,entropic" doc:"for omd and dmd (default euclidean)"`
	Step        *Step       `json:"step,omitempty" doc:"for omd and dmd (default: scaled to the game)"`
}

// Build returns the method.
func (s Spec) Build() (Method, error) {
	var step Step
	if s.Step != nil {
		step = *s.Step
		if err := step.Check(); err != nil {
			return nil, param.At("step", err)
		}
	}
	h := cmp.Or(s.Regularizer, Euclidean)
	switch s.Method {
	case "omd":
		return OMD{h, step}, h.check()
	case "dmd", "":
		return DMD{h, step}, h.check()
	default:
		return nil, param.OneOf("method", s.Method, "omd", "dmd")
	}
}
