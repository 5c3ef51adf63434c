package scenario

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/sim"
)

// A limitsSection is what the agents are told, with the truth beside it.
type limitsSection struct {
	safe.LimitsSpec
	Upper limitBounds `json:"upper,omitzero" doc:"the most that each reading may be; null for none"`
	Lower limitBounds `json:"lower,omitzero" doc:"the least that each reading may be; null for none"`
	Risk  *float64    `json:"risk,omitempty" doc:"the chance that any action is ever unsafe; 0.01 by default"`

	Matrix    param.Matrix `json:"matrix,omitempty" doc:"the true rows, which only the simulator sees"`
	Offset    param.Vector `json:"offset,omitzero" doc:"added to each row's reading; 0 by default"`
	Readings  formulas     `json:"readings,omitempty" doc:"in place of matrix and offset: a formula for each true reading, over the actions, t and params"`
	TrueNoise param.Vector `json:"true_noise,omitzero" doc:"the noise to simulate, if not the declared one"`
}

// build returns limits on an action of a size. If they have formulas, those give so many readings.
func (l *limitsSection) build(size, readings int) (own sim.OwnLimits, err error) {
	n, given := len(l.Matrix), "the matrix has %d rows"
	switch {
	case l.Readings != nil && l.Matrix != nil:
		return own, param.Errorf("readings", "give either readings or a matrix, not both")
	case l.Readings != nil:
		n, given = readings, "there are %d readings"
	case n > 0 && len(l.Matrix[0]) != size:
		return own, param.Errorf("matrix", "row 0 has %d entries, but size is %d", len(l.Matrix[0]), size)
	case n == 0 && (!l.Upper.IsZero() || !l.Lower.IsZero() || !l.Noise.IsZero() || !l.Margin.IsZero() || l.Slopes != nil):
		return own, param.Errorf("matrix", "missing; give the truth as a row for each limit, or as readings")
	}
	spec := l.LimitsSpec
	if spec.Upper, err = l.Upper.expand("upper", n, given); err != nil {
		return own, err
	}
	if spec.Lower, err = l.Lower.expand("lower", n, given); err != nil {
		return own, err
	}
	if spec.Risk = valueOr(l.Risk, 0); l.Risk != nil && *l.Risk == 0 {
		return own, param.Errorf("risk", "must be a number above 0; noisy readings cannot rule out all risk")
	}
	if !spec.Margin.IsZero() { // Go would take a margin of 0 as left out
		if _, err := spec.Margin.Expand("margin", n, param.Positive); err != nil {
			return own, err
		}
	}
	own = sim.OwnLimits{Limits: spec.Build(), Matrix: l.Matrix, Readings: l.Readings}
	if !l.TrueNoise.IsZero() {
		own.TrueNoises, err = l.TrueNoise.Expand("true_noise", n, param.NonNegative)
	}
	if err == nil && !l.Offset.IsZero() {
		own.Offset, err = l.Offset.Expand("offset", n, param.Finite)
	}
	return own, err
}

// limitBounds is a vector in which null is no bound.
type limitBounds struct {
	param.Vector
	list []*float64 // if it was written as a list
}

func (b *limitBounds) IsZero() bool { return b.Vector.IsZero() && b.list == nil }

func (b *limitBounds) decode(d *decoder, n *document.Node) (err error) {
	if n.Kind != document.List || n.Len() == 0 {
		b.Vector, err = d.vector(n)
		return err
	}
	if err := d.reserve(n.Len(), 16); err != nil {
		return err
	}
	for k, entry := range n.Entries() {
		if entry.Kind == document.Null {
			b.list = append(b.list, nil)
			continue
		}
		x, err := entry.Number()
		if text := strings.ToLower(entry.Text); err != nil && (text == "none" || strings.Contains(text, "inf")) || math.IsInf(x, 0) {
			err = fmt.Errorf("must be a finite number, not %.20s; write null where there is no limit", entry.Text)
		}
		if err != nil {
			return param.At(strconv.Itoa(k), err)
		}
		b.list = append(b.list, &x)
	}
	return nil
}

func (*limitBounds) schema() schema {
	return anyOf(reference("vector"), listOf(orNull(schemaFor[float64]())))
}

// expand returns nil, or a bound for each of n readings.
func (b *limitBounds) expand(key string, n int, given string) ([]*float64, error) {
	if length := max(b.Len(), len(b.list)); length > 0 && length != n {
		return nil, param.Errorf(key, "has %d entries, but "+given, length, n)
	} else if b.Vector.IsZero() {
		return b.list, nil
	}
	values, err := b.Expand(key, n, param.Finite)
	list := make([]*float64, len(values))
	for k := range values {
		list[k] = &values[k]
	}
	return list, err
}

// formulas is one formula, a list of them, or a table's column of them.
type formulas []string

func (f *formulas) decode(d *decoder, n *document.Node) (err error) {
	if *f, err = d.strings(n); err == nil && len(*f) == 0 {
		return errors.New("is empty; give a formula for each limit")
	}
	// In [max(a, b)], YAML sees two entries.
	if k := slices.IndexFunc(*f, func(text string) bool { return strings.Count(text, "(") > strings.Count(text, ")") }); k >= 0 && k+1 < len(*f) {
		return param.Errorf(strconv.Itoa(k), "%.40q has an open bracket; inside […], put a formula that has a comma in quotes", (*f)[k])
	}
	return err
}

func (*formulas) schema() schema { return reference("names") }
