package tree

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// MaxSize is the most bytes that a document may have, with its aliases expanded.
const MaxSize = 64 << 20

const maxDepth = 100

// ErrTooLarge reports a document of more than [MaxSize] bytes.
var ErrTooLarge = errors.New("larger than the limit of 64 MiB for a scenario, with aliases expanded; move long lists to CSV files")

// An Error is a fault in the text of a document.
type Error struct {
	Place Place
	Err   error
}

func (e *Error) Error() string { return e.Place.String() + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Parse reads the one YAML document in text, which comes from the file source.
func Parse(source, text string) (*Node, error) { return parse(Place{source, 1}, text) }

func parse(start Place, text string) (*Node, error) {
	if len(text) > MaxSize {
		return nil, &Error{Place{Source: start.Source}, ErrTooLarge}
	}
	if short, runs := pack(text); runs != nil {
		p := parser{start: start, runs: runs}
		root, err := p.parse(short)
		if err == nil && p.found == len(runs) || errors.Is(err, ErrTooLarge) {
			return root, err
		}
		// An error may be the cut's doing, but a large text is too dear to read again.
		if err != nil && len(text) > 1<<20 {
			return nil, err
		}
	}
	return (&parser{start: start}).parse(text)
}

// A parser turns the library's nodes into ours.
type parser struct {
	start   Place
	runs    []Node
	found   int                  // the runs whose markers came back
	anchors map[*yaml.Node]*Node // nil while the anchored value is being read
	aliased int                  // the bytes that aliases stand for
}

func (p *parser) parse(text string) (*Node, error) {
	const bytesPerNode = 500
	nodes := 0
	for _, mark := range [...]string{",", ": ", ": ", `":`, "- ", "[", "{"} {
		nodes += strings.Count(text, mark)
	}
	if err := memory.Check("reading this much YAML", float64(nodes)*bytesPerNode); err != nil {
		return nil, &Error{p.place(0), err}
	}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return &Node{Place: p.start}, nil
	} else if err != nil {
		return nil, p.syntax(err)
	}
	if err := decoder.Decode(&second); err != nil && !errors.Is(err, io.EOF) {
		return nil, p.syntax(err)
	} else if err == nil && second.Content[0].ShortTag() != "!!null" {
		return nil, p.errorf(&second, "a second YAML document begins here; keep one scenario in each file")
	}
	p.anchors = map[*yaml.Node]*Node{}
	root, err := p.convert(first.Content[0], 0)
	if err != nil {
		return nil, err
	}
	const bytesPerByte = 16
	if err := memory.Check("expanding the aliases", float64(p.aliased)*bytesPerByte); err != nil {
		return nil, &Error{p.place(0), err}
	}
	return root, nil
}

func (p *parser) place(line int) Place { return Place{p.start.Source, line * p.start.Line} }

func (p *parser) errorf(y *yaml.Node, format string, args ...any) error {
	return &Error{p.place(y.Line), fmt.Errorf(format, args...)}
}

func (p *parser) syntax(err error) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{p.place(0), err}
	}
	message := "not valid YAML: " + fault.Message
	if from := fault.ContextMark.Line; from > 0 && from != fault.Mark.Line && p.start.Line > 0 {
		message += fmt.Sprintf(", %s that begins on line %d", fault.ContextMsg, from)
	}
	switch {
	case strings.Contains(message, "cannot start any token"):
		message += " (indent with spaces, not tabs, and quote text that begins with @, % or `)"
	case strings.Contains(message, "mapping values are not allowed"):
		message += " (check the indentation, and that a plain space follows each colon on this line and the one before)"
	case strings.Contains(message, "escape"), strings.Contains(message, "hexdecimal"):
		message += " (put a Windows path in single quotes, or write it with /)"
	}
	return &Error{p.place(fault.Mark.Line), errors.New(message)}
}

func (p *parser) convert(y *yaml.Node, depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, p.errorf(y, "lists and keys are nested more than %d deep", maxDepth)
	}
	if y.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(y.Tag, "!!") {
		return nil, p.errorf(y, "the YAML tag %s has no meaning here", y.Tag)
	}
	n := &Node{Place: p.place(y.Line), size: 1}
	var err error
	switch y.Kind {
	case yaml.AliasNode:
		if n = p.anchors[y.Alias]; n == nil {
			return nil, p.errorf(y, "the alias *%s stands for a value that holds it", y.Value)
		}
		p.aliased += n.size
	case yaml.SequenceNode:
		err = p.list(n, y, depth)
	case yaml.MappingNode:
		err = p.mapping(n, y, depth)
	default:
		*n = scalar(y.Value, y.Style != 0 && y.ShortTag() == "!!str", n.Place)
	}
	if y.Anchor != "" {
		p.anchors[y] = n
	}
	return n, err
}

func (p *parser) list(n *Node, y *yaml.Node, depth int) error {
	n.Kind, n.items = List, make([]*Node, 0, len(y.Content))
	for _, entry := range y.Content {
		item, err := p.convert(entry, depth+1)
		if err != nil {
			return err
		}
		if p.found < len(p.runs) && entry.Style == 0 && entry.Value == marker+strconv.Itoa(p.found) {
			run := &p.runs[p.found]
			run.Place, run.size, item = item.Place, len(run.raw), run
			p.found++
		}
		if n.add(nil, item); n.size > MaxSize {
			return &Error{p.place(entry.Line), ErrTooLarge}
		}
	}
	return nil
}

func (p *parser) mapping(n *Node, y *yaml.Node, depth int) error {
	n.Kind = Map
	lines := make(map[string]int, len(y.Content)/2)
	var merged []*Node
	for i := 0; i < len(y.Content); i += 2 {
		at := y.Content[i]
		key, err := p.convert(at, depth+1)
		if err != nil {
			return err
		}
		value, err := p.convert(y.Content[i+1], depth+1)
		if err != nil {
			return err
		}
		switch line, repeated := lines[key.Text]; {
		case key.Kind == List || key.Kind == Map:
			return p.errorf(at, "a key must be a word, not %s", key.Describe())
		case repeated:
			return p.errorf(at, "duplicate key %s, first given on line %d; keep one", key.Describe(), line)
		case at.ShortTag() == "!!merge" && value.Kind == List:
			merged = value.items
		case at.ShortTag() == "!!merge":
			merged = []*Node{value}
		default:
			n.add(key, value)
		}
		lines[key.Text] = at.Line
	}
	for _, base := range merged {
		if base.Kind != Map {
			return p.errorf(y, "<< takes a set of keys, or a list of them")
		}
		for i, key := range base.keys {
			if _, given := lines[key.Text]; !given {
				lines[key.Text] = key.Place.Line
				n.add(key, base.items[i])
			}
		}
	}
	if n.size > MaxSize {
		return &Error{n.Place, ErrTooLarge}
	}
	return nil
}
