package feedback

import (
	"github.com/tatonne/tatonne/param"
)

// Noise describes what is added to each number of a message. The zero Noise adds
// nothing.
type Noise struct {
	Type     string  `json:"type" enum:"gaussian,uniform,student"`
	Sigma    float64 `json:"sigma" doc:"the standard deviation"`
	Freedom  float64 `json:"freedom,omitempty" types:"student" doc:"the degrees of freedom, above 2"`
	Relative bool    `json:"relative,omitempty" doc:"multiply the noise by the size of the value"`
}

func (n Noise) check() error {
	if n == (Noise{}) {
		return nil
	}
	if err := param.OneOf("type", n.Type, "gaussian", "uniform", "student"); err != nil {
		return err
	}
	if n.Type == "student" && !(n.Freedom > 2) {
		return param.Errorf("freedom", "must be above 2 for the noise to have a standard deviation, not %v", n.Freedom)
	}
	return param.NonNegative.Check("sigma", n.Sigma)
}
