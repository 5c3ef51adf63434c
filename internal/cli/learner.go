package cli

import (
	"fmt"

	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
)

// A usedMethod has the step too, since that may have been chosen for the user.
type usedMethod struct {
	Method      string            `json:"method"`
	Regularizer learn.Regularizer `json:"regularizer,omitempty"`
	Step        learn.Step        `json:"step,omitzero"`
}

func methodUsed(name string, method learn.Method) usedMethod {
	switch m := method.(type) {
	case learn.OMD:
		return usedMethod{name, m.Regularizer, m.Step}
	case learn.DMD:
		return usedMethod{name, m.Regularizer, m.Step}
	default:
		return usedMethod{Method: name}
	}
}

func (u usedMethod) String() string {
	if u.Regularizer == "" {
		return u.Method
	}
	return fmt.Sprintf("%s, %s, step %v", u.Method, u.Regularizer, u.Step)
}

// describeLearners shows the scenario's method, and those of the entries that have their own.
func describeLearners(r *report.Result, s *scenario.Scenario, end *sim.Result) {
	used := methodUsed(s.MethodName, end.Method)
	if r.Set("method", used.Method); used.Regularizer != "" {
		r.Set("regularizer", used.Regularizer)
		r.Set("step", used.Step)
	}
	text, own := used.String(), map[string]usedMethod{}
	for _, c := range s.Cohorts {
		if c.MethodName != "" {
			own[c.Name] = methodUsed(c.MethodName, end.Cohorts[c.Family].Method)
			text += fmt.Sprintf("; for %s, %v", c.Name, own[c.Name])
		}
	}
	if len(own) > 0 {
		r.Set("learners", own)
	}
	r.Fact("learner", "%s", text)
}
