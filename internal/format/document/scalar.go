package document

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/tatonne/tatonne/internal/format/plaintext"
)

// RatioPattern matches the fractions and percentages that stand for numbers.
const RatioPattern = `^[-+]?([0-9]+/[1-9][0-9]*|[0-9.]+ ?%)$`

// Number returns the finite number that the node holds. As in YAML 1.2, 010 is ten.
// A fraction or a percentage may be quoted, as in JSON it must be.
func (n *Node) Number() (float64, error) {
	x, ok := number(n.Text)
	if !ok {
		if x, ok := ratio(n.Text); ok {
			return x, nil
		}
	}
	switch {
	case n.Kind == Scalar && ok && n.Quoted:
		return 0, fmt.Errorf("must be a number; remove the quotes from %s", n.Describe())
	case n.Kind == Scalar && ok:
		return x, nil
	case isNumber(strings.Replace(n.Text, ",", ".", 1)):
		return 0, fmt.Errorf("must be a number, not %s; write a decimal point, and no commas", n.Describe())
	default:
		return 0, fmt.Errorf("must be a finite number, not %s", n.Describe())
	}
}

// Integer returns the whole number that the node holds, exactly; 1e4 is one.
func (n *Node) Integer() (*big.Int, error) {
	x, err := n.Number()
	if err != nil {
		return nil, err
	}
	exact, _, err := big.ParseFloat(strings.ReplaceAll(n.Text, "_", ""), 10, 256, big.ToZero)
	if err != nil || x != math.Trunc(x) || !exact.IsInt() {
		return nil, errors.New("must be a whole number, not " + abridge(n.Text))
	}
	whole, _ := exact.Int(nil)
	return whole, nil
}

// Bool returns the truth value that the node holds.
func (n *Node) Bool() (bool, error) {
	switch strings.ToLower(n.Text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	default:
		return false, fmt.Errorf("must be true or false, not %s", n.Describe())
	}
}

// Plain returns the node as the maps, slices, numbers and strings of JSON.
func (n *Node) Plain() any {
	switch {
	case n.Kind == Null:
		return nil
	case n.Kind == List:
		list := make([]any, n.Len())
		for i, entry := range n.Entries() {
			list[i] = entry.Plain()
		}
		return list
	case n.Kind == Map:
		fields := make(map[string]any, n.Len())
		for key, value := range n.Fields() {
			fields[key] = value.Plain()
		}
		return fields
	case !n.Quoted && (n.Text == "true" || n.Text == "false"):
		return n.Text == "true"
	}
	if x, ok := number(n.Text); ok && !n.Quoted {
		return x
	}
	return n.Text
}

// number also reads 1_000.
func number(text string) (float64, bool) {
	x, ok := plaintext.Number(strings.ReplaceAll(text, "_", ""))
	return x, ok && text[0] != '_'
}

func ratio(text string) (float64, bool) {
	if digits, ok := strings.CutSuffix(text, "%"); ok {
		return plaintext.Percent(strings.TrimSuffix(digits, " "))
	}
	return plaintext.Fraction(text)
}

func isNumber(text string) bool {
	_, ok := number(text)
	return ok
}
