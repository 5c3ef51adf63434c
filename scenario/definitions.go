package scenario

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/param"
)

// definitions are formulas by name, in the order of the file.
type definitions []game.Definition

func (list *definitions) decode(_ *decoder, n *document.Node) error {
	if n.Kind != document.Map {
		return fmt.Errorf("must be names with formulas, such as {total: sum(q)}, not %s", n.Describe())
	}
	for name, value := range n.Fields() {
		if value.Kind == document.Null && value.Place.Line == 0 {
			continue // an override removed it
		}
		text, err := formulaText(value)
		if err != nil {
			return param.At(name, err)
		}
		*list = append(*list, game.Definition{Name: name, Formula: text})
	}
	return nil
}

func (*definitions) schema() schema {
	return schema{"type": "object", "additionalProperties": anyOf(word(), schema{"type": "array"})}
}

// constraints are formulas by name, or in a list.
type constraints []game.Definition

func (list *constraints) decode(d *decoder, n *document.Node) error {
	// Any other mapping gives names to formulas.
	if n.Kind == document.Map && (n.Get("file") == nil || n.Get("column") == nil) {
		return (*definitions)(list).decode(d, n)
	}
	texts, err := d.strings(n)
	for _, text := range texts {
		*list = append(*list, game.Definition{Formula: text})
	}
	return err
}

func (*constraints) schema() schema { return anyOf(reference("names"), new(definitions).schema()) }

// formulaText returns the formula that n holds. YAML reads [a, b] as a list, which
// means the same as a formula.
func formulaText(n *document.Node) (string, error) {
	switch {
	case n.Kind == document.Scalar && strings.EqualFold(strings.TrimLeft(n.Text, "+-"), ".inf"):
		return strings.ToLower(strings.Replace(n.Text, ".", "", 1)), nil
	case n.Kind == document.Scalar:
		return n.Text, nil
	case n.Kind != document.List || n.Len() == 0:
		return "", fmt.Errorf("must be a formula, not %s", n.Describe())
	}
	entries := make([]string, n.Len())
	for i, entry := range n.Entries() {
		var err error
		if entries[i], err = formulaText(entry); err != nil {
			return "", param.At(strconv.Itoa(i), err)
		}
	}
	return "[" + strings.Join(entries, ", ") + "]", nil
}

// isFormula reports whether n, where numbers may stand, is meant as a formula. A
// number with a decimal comma and the name of a table have hints of their own.
func isFormula(n *document.Node) bool {
	if n.Kind == document.Scalar {
		_, err := n.Number()
		return err != nil && strings.Trim(n.Text, "0123456789,. -") != "" && !strings.HasSuffix(strings.ToLower(n.Text), ".csv")
	}
	for _, entry := range n.Entries() {
		if n.Kind == document.List && isFormula(entry) {
			return true
		}
	}
	return false
}

// A bound is a [flatVector] or a formula.
type bound struct {
	flatVector
	formula string
}

func (b *bound) decode(d *decoder, n *document.Node) (err error) {
	if isFormula(n) {
		b.formula, err = formulaText(n)
		return err
	}
	return b.flatVector.decode(d, n)
}

func (*bound) schema() schema { return anyOf(reference("matrix"), word(), schema{"type": "array"}) }

// A total is a list of numbers or a formula.
type total struct {
	values  []float64
	formula string
}

func (t *total) decode(d *decoder, n *document.Node) (err error) {
	if isFormula(n) {
		t.formula, err = formulaText(n)
	} else {
		t.values, err = d.list(n)
	}
	return err
}

func (*total) schema() schema { return anyOf(reference("vector"), word(), listOf(word())) }
