package param

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

// A Vector is a list of numbers, or a rule that gives one of any length. The
// zero Vector is a setting that was left out.
type Vector struct {
	list     []float64
	from, to float64
	spaced   bool
}

// List returns the vector with these entries.
func List(values ...float64) Vector { return Vector{list: append([]float64{}, values...)} }

// All returns the vector whose every entry is value.
func All(value float64) Vector { return Range(value, value) }

// Range returns the vector of evenly spaced entries, both ends included.
func Range(from, to float64) Vector { return Vector{from: from, to: to, spaced: true} }

// IsZero reports whether the setting was left out.
func (v Vector) IsZero() bool { return v.list == nil && !v.spaced }

// Len returns the length of a list, and 0 for a vector that fits any length.
func (v Vector) Len() int { return len(v.list) }

// Or returns v, or All(value) if v was left out.
func (v Vector) Or(value float64) Vector {
	if v.IsZero() {
		return All(value)
	}
	return v
}

// Expand returns a new slice of v's n entries, or an [Error] for key if v was
// left out, has another length or breaks the bound.
func (v Vector) Expand(key string, n int, bound Bound) ([]float64, error) {
	switch {
	case v.IsZero():
		return nil, Errorf(key, "missing; give a number or a list of %d", n)
	case !v.spaced && len(v.list) != n:
		return nil, Errorf(key, "has %d entries; give %d, or one number for all", len(v.list), n)
	case !v.spaced:
		return slices.Clone(v.list), bound.Check(key, v.list...)
	case v.from == v.to:
		return slices.Repeat([]float64{v.from}, n), bound.Check(key, v.from)
	}
	for _, end := range [...]float64{v.from, v.to, v.from + (v.to-v.from)/2} {
		if err := bound.Check(key, end); err != nil {
			return nil, err
		}
	}
	return v.Entries(n), nil
}

// Entries returns a new slice of a list's entries, however many, or else of n that
// follow the rule.
func (v Vector) Entries(n int) []float64 {
	if !v.spaced {
		return slices.Clone(v.list)
	}
	values := make([]float64, n)
	step := (v.to - v.from) / float64(max(n-1, 1))
	for i := range values {
		values[i] = v.from + float64(step*float64(i))
	}
	if n > 1 {
		values[n-1] = v.to
	}
	return values
}

type span struct {
	From *float64 `json:"from"`
	To   *float64 `json:"to"`
}

// MarshalJSON writes a number, a list or {"from", "to"}.
func (v Vector) MarshalJSON() ([]byte, error) {
	switch {
	case !v.spaced:
		return json.Marshal(v.list)
	case v.from == v.to:
		return json.Marshal(v.from)
	default:
		return json.Marshal(span{&v.from, &v.to})
	}
}

// UnmarshalJSON reads what MarshalJSON writes.
func (v *Vector) UnmarshalJSON(data []byte) error {
	var (
		number float64
		list   []float64
		ends   span
	)
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	switch {
	case string(data) == "null":
		*v = Vector{}
	case json.Unmarshal(data, &number) == nil:
		*v = All(number)
	case json.Unmarshal(data, &list) == nil && !bytes.Contains(data, []byte("null")):
		*v = Vector{list: list}
	case strict.Decode(&ends) == nil && ends.From != nil && ends.To != nil:
		*v = Range(*ends.From, *ends.To)
	default:
		return errors.New(`want a number, a list of numbers or {"from": A, "to": B}`)
	}
	return nil
}

// A Matrix is a list of rows. Where the count of rows is implied, one row
// stands for all.
type Matrix [][]float64
