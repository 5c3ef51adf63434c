package document

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// yamlValueBytes is the memory that reading one value of YAML takes, at its peak.
// Most take a quarter of this, but if the whole document is in brackets the library
// holds all its tokens at once.
const yamlValueBytes = 2000

// version12 matches a %YAML 1.2 directive. The library admits only 1.1, but the
// two differ in what scalars mean, and it hands those over as text.
var version12 = regexp.MustCompile(`\A((?:[ \t]*(?:[#%].*)?\n)*%YAML[ \t]+)1\.2\b`)

// A yamlParser turns the library's nodes into ours.
type yamlParser struct {
	start   Place
	anchors map[*yaml.Node]*Node // nil while the anchored value is being read
	aliased int                  // the bytes that aliases stand for
}

func parseYAML(start Place, text string) (*Node, error) {
	if err := admit(start.Source, text, yamlValueBytes); err != nil {
		return nil, err
	}
	p := &yamlParser{start: start, anchors: map[*yaml.Node]*Node{}}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(version12.ReplaceAllString(text, "${1}1.1")))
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
	root, err := p.convert(first.Content[0], 0)
	if err != nil {
		return nil, err
	}
	const bytesPerByte = 16
	if err := reserve(start.Source, "expanding the aliases", float64(p.aliased)*bytesPerByte); err != nil {
		return nil, err
	}
	return root, nil
}

func (p *yamlParser) place(line int) Place { return Place{p.start.Source, line * p.start.Line} }

func (p *yamlParser) errorf(y *yaml.Node, format string, args ...any) error {
	return &Error{p.place(y.Line), fmt.Errorf(format, args...)}
}

func (p *yamlParser) syntax(err error) error {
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
	case strings.Contains(message, "invalid Unicode character escape"):
		message += " (write the character itself)"
	case strings.Contains(message, "escape"), strings.Contains(message, "hexdecimal"):
		message += " (put a Windows path in single quotes, or write it with /)"
	}
	return &Error{p.place(fault.Mark.Line), errors.New(message)}
}

func (p *yamlParser) convert(y *yaml.Node, depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, &Error{p.place(y.Line), errTooDeep}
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
		n = scalar(y.Value, y.Style != 0 && y.ShortTag() == "!!str", n.Place)
	}
	if y.Anchor != "" {
		p.anchors[y] = n
	}
	return n, err
}

func (p *yamlParser) list(n *Node, y *yaml.Node, depth int) error {
	n.Kind, n.items = List, make([]*Node, 0, len(y.Content))
	for _, entry := range y.Content {
		item, err := p.convert(entry, depth+1)
		if err != nil {
			return err
		}
		if n.add(nil, item); n.size > MaxSize {
			return &Error{p.place(entry.Line), ErrTooLarge}
		}
	}
	return nil
}

func (p *yamlParser) mapping(n *Node, y *yaml.Node, depth int) error {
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
			return &Error{p.place(at.Line), duplicate(key, line)}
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
