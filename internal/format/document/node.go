// Package document reads YAML and JSON into immutable nodes, each of which
// remembers where it was written.
package document

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A Kind is the shape of a [Node].
type Kind uint8

// The shapes of a node.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// A Node is one value of a document. Aliases share nodes, so none may change.
type Node struct {
	Kind   Kind
	Quoted bool   // a scalar that can only be text
	Text   string // a scalar as it was written
	Place  Place

	items []*Node // a list's entries or a map's values
	keys  []*Node
	size  int // bytes of text, with aliases expanded
}

// A Place is a line of a file, or the override that gave a value.
type Place struct {
	Source string
	Line   int // from 1; 0 if the source has no lines
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.Source
	}
	return p.Source + ":" + strconv.Itoa(p.Line)
}

// Len returns the number of a list's entries or a map's keys.
func (n *Node) Len() int { return len(n.items) }

// Entries yields a list's entries, or a map's values.
func (n *Node) Entries() iter.Seq2[int, *Node] { return slices.All(n.items) }

// Fields yields a map's keys and values, in the order written.
func (n *Node) Fields() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for i, key := range n.keys {
			if !yield(key.Text, n.items[i]) {
				return
			}
		}
	}
}

// Get returns a map's value for key, or nil if it is absent or null.
func (n *Node) Get(key string) *Node {
	for name, value := range n.Fields() {
		if name == key && value.Kind != Null {
			return value
		}
	}
	return nil
}

// Find returns the place of a dotted path, or of as much of it as was written.
func (n *Node) Find(path string) Place {
	place := n.Place
	for path != "" {
		var (
			key   Place
			child *Node
		)
		if key, child, path = n.step(path); child == nil {
			break
		}
		n, place = child, key
	}
	return place
}

// step follows the first key of path. A map's keys may themselves hold dots.
func (n *Node) step(path string) (at Place, child *Node, rest string) {
	if n.Kind == List {
		head, rest, _ := strings.Cut(path, ".")
		if i, err := strconv.Atoi(head); err == nil && i >= 0 && i < len(n.items) {
			return n.items[i].Place, n.items[i], rest
		}
	}
	for i, key := range n.keys {
		tail, ok := strings.CutPrefix(path, key.Text)
		if ok && (tail == "" || tail[0] == '.') && (child == nil || len(tail) <= len(rest)) {
			at, child, rest = key.Place, n.items[i], strings.TrimPrefix(tail, ".")
		}
	}
	return at, child, rest
}

// Describe names the value for an error message.
func (n *Node) Describe() string {
	switch n.Kind {
	case Null:
		return "an empty value"
	case List:
		return "a list"
	case Map:
		return "a set of keys"
	default:
		return strconv.Quote(abridge(n.Text))
	}
}

func abridge(s string) string {
	const most = 60
	if len(s) > most {
		return strings.ToValidUTF8(s[:most], "") + "…"
	}
	return s
}

func (n *Node) add(key, value *Node) {
	n.items = append(n.items, value)
	n.size += value.size
	if key != nil {
		n.keys = append(n.keys, key)
		n.size += key.size
	}
}

func scalar(text string, quoted bool, place Place) *Node {
	n := &Node{Kind: Scalar, Quoted: quoted, Text: text, Place: place, size: len(text) + 1}
	switch text {
	case "", "~", "null", "Null", "NULL":
		if !quoted {
			n.Kind = Null
		}
	}
	return n
}
