package tatonne

import (
	"slices"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/system/wire"
)

// migrateLearner names the fields of a learner of version 1. The rules that adaptive
// and optimistic then had are gone, and today's carries on from their point, at their step.
func migrateLearner(s *state.Splitter, c *Config) {
	switch c.Learner.Method {
	case "omd":
		s.Take(c.Size, "learner.", "scores")
		return
	case "dmd":
		s.Take(c.Size, "learner.", "scores latest")
		return
	}
	old := oldLearner{&state.Splitter{Reader: s.Reader, Fields: state.Fields{}}, 1}
	if c.Set.Type == "box" && c.Limits == nil {
		old.units = c.Size
	}
	convert := old.adaptive
	if c.Learner.Method == "optimistic" {
		convert = old.optimistic
	}
	fields := convert(c.Size)
	fields["reach"] = old.each(1)
	for name, values := range fields {
		s.Fields["learner."+name] = wire.AppendFloats(nil, values)
	}
	for _, name := range []string{"x", "scores", "fast", "mean", "slow"} {
		s.Fields["learner."+name] = old.Fields["x"]
	}
	s.Reader = old.Reader
}

// An oldLearner holds the fields of a rule of version 1.
type oldLearner struct {
	*state.Splitter
	units int // that have a step of their own today
}

// get returns a field's first n numbers, or zeros if it is damaged.
func (o oldLearner) get(name string, n int) []float64 {
	values, r := make([]float64, n), wire.NewReader(o.Fields[name])
	r.Floats(values)
	return values
}

func (o oldLearner) each(value float64) []float64 { return slices.Repeat([]float64{value}, o.units) }

func (o oldLearner) adaptive(size int) map[string][]float64 {
	o.Take(size, "", "x steps squares from trend heading wake home")
	o.Take(o.units, "", "count age due")
	o.TakeRecords(o.units, "epoch.", "began length lag straightness tether squares span turns turned failures")
	gain, horizon, squares, noise := o.get("steps", o.units), o.get("epoch.length", o.units), o.get("epoch.squares", o.units), o.each(0)
	for i := range gain {
		horizon[i] = max(horizon[i], 1)
		gain[i], noise[i] = gain[i]*horizon[i], squares[i]/horizon[i]
	}
	return map[string][]float64{"gain": gain, "horizon": horizon, "lag": o.get("epoch.lag", o.units), "noise": noise}
}

func (o oldLearner) optimistic(size int) map[string][]float64 {
	o.Take(size, "", "x base sum moved before")
	o.Take(1, "batch.", "began extra count age lag echo lead")
	rounds, lag, squares := 1+o.get("batch.extra", 1)[0], o.get("batch.lag", 1)[0], 0.0
	for _, move := range o.get("moved", size) {
		squares += move * move / float64(o.units)
	}
	return map[string][]float64{
		"gain": o.each(o.get("batch.lead", 1)[0]), "horizon": o.each(2 * (rounds + lag)), "lag": o.each(lag), "noise": o.each(squares / rounds),
	}
}
