package document

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Set returns a document like n but for one override, KEY=VALUE: a dotted path,
// which is created if absent, and a YAML value. The rest is shared with n.
func (n *Node) Set(override string) (*Node, error) {
	place := Place{Source: "--set " + abridge(override)}
	key, text, _ := strings.Cut(override, "=")
	// Both players.0.load and players[0].load are natural to type.
	path := strings.Split(strings.NewReplacer("[", ".", "]", "").Replace(strings.TrimSpace(key)), ".")
	if strings.TrimSpace(text) == "" || slices.Contains(path, "") || len(path) > maxDepth {
		return nil, &Error{place, errors.New("write KEY=VALUE, such as feedback.delay.max=9; the value null removes a key")}
	}
	value, err := parseYAML(place, text)
	if err != nil {
		return nil, err
	}
	root, err := n.with(path, 0, value, place)
	if err != nil {
		return nil, &Error{place, err}
	}
	return root, nil
}

// with returns a copy of n, the node at path[:depth], with value at path.
func (n *Node) with(path []string, depth int, value *Node, place Place) (*Node, error) {
	if depth == len(path) {
		return value, nil
	}
	out := &Node{Kind: Map, Place: n.Place, items: slices.Clone(n.items), keys: slices.Clone(n.keys)}
	name, parent := path[depth], strings.Join(path[:depth], ".")
	var i int
	switch n.Kind {
	case Scalar:
		return nil, fmt.Errorf("%s is %s, which has no keys or entries; set it as a whole", parent, n.Describe())
	case List:
		var err error
		if i, err = strconv.Atoi(name); err != nil || i < 0 || i >= n.Len() {
			return nil, fmt.Errorf("%s is a list of %d entries, numbered from 0; it has no entry %q", parent, n.Len(), name)
		}
		out.Kind = List
	default:
		key := scalar(name, false, place)
		if i = slices.IndexFunc(n.keys, func(k *Node) bool { return k.Text == name }); i < 0 {
			i = n.Len()
			out.add(key, &Node{Place: place})
		} else if depth == len(path)-1 {
			out.keys[i] = key
		}
	}
	child, err := out.items[i].with(path, depth+1, value, place)
	out.items[i] = child
	return out, err
}
