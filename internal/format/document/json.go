package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tatonne/tatonne/param"
)

// jsonValueBytes is the memory that reading one value of JSON takes, at its peak.
const jsonValueBytes = 350

// A jsonParser turns the library's tokens into nodes. It stops at its first error.
type jsonParser struct {
	decoder *json.Decoder
	text    string
	place   Place
	counted int64 // the offset that place belongs to
}

func parseJSON(source, text string) (*Node, error) {
	if err := admit(source, text, jsonValueBytes); err != nil {
		return nil, err
	}
	if !utf8.ValidString(text) { // the library would put other characters in a name
		return nil, &Error{Place{Source: source}, errors.New("not valid JSON: save the file in UTF-8")}
	}
	p := jsonParser{decoder: json.NewDecoder(strings.NewReader(text)), text: text, place: Place{source, 1}}
	p.decoder.UseNumber()
	root, err := p.value(0)
	if err != nil {
		return nil, &Error{p.place, err}
	}
	if _, err := p.decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, &Error{p.here(), errors.New("not valid JSON: more text follows the end; keep one scenario in each file")}
	}
	return root, nil
}

// here returns the place of the latest token, which never spans lines.
func (p *jsonParser) here() Place {
	offset := p.decoder.InputOffset()
	p.place.Line += strings.Count(p.text[p.counted:offset], "\n")
	p.counted = offset
	return p.place
}

func (p *jsonParser) token() (json.Token, error) {
	token, err := p.decoder.Token()
	p.here()
	switch {
	case err == nil:
		return token, nil
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("not valid JSON: the file ends too soon; close every bracket and quote")
	default:
		return nil, fmt.Errorf("not valid JSON: %w (JSON has no comments, single quotes, trailing commas, NaN or Infinity)", err)
	}
}

func (p *jsonParser) value(depth int) (*Node, error) {
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Delim:
		if depth >= maxDepth {
			return nil, errTooDeep
		}
		n, fill := &Node{Place: p.place}, p.list
		if token == '{' {
			fill = p.mapping
		}
		if err = fill(n, depth+1); err == nil {
			_, err = p.token() // the closing bracket
		}
		return n, err
	case string:
		return scalar(token, true, p.place), nil
	case json.Number:
		return scalar(string(token), false, p.place), nil
	case bool:
		return scalar(strconv.FormatBool(token), false, p.place), nil
	default:
		return scalar("null", false, p.place), nil
	}
}

func (p *jsonParser) list(n *Node, depth int) error {
	for n.Kind = List; p.decoder.More(); {
		entry, err := p.value(depth)
		if err != nil {
			return param.At(strconv.Itoa(n.Len()), err)
		}
		n.add(nil, entry)
	}
	return nil
}

func (p *jsonParser) mapping(n *Node, depth int) error {
	lines := map[string]int{}
	for n.Kind = Map; p.decoder.More(); {
		key, err := p.value(depth) // the library admits only a string here
		if err != nil {
			return err
		}
		if line, repeated := lines[key.Text]; repeated {
			return duplicate(key, line)
		}
		lines[key.Text] = key.Place.Line
		value, err := p.value(depth)
		if err != nil {
			return param.At(key.Text, err)
		}
		n.add(key, value)
	}
	return nil
}
