package document

import (
	"regexp"
	"strconv"
	"strings"
)

// YAML returns the document as text, without comments or aliases.
func (n *Node) YAML() []byte {
	if n.Kind != Map || n.Len() == 0 {
		return append(n.appendFlow(nil), '\n')
	}
	return n.appendBlock(nil, 0)
}

// appendBlock writes a list or a map over several lines, the first of which is
// already indented.
func (n *Node) appendBlock(b []byte, indent int) []byte {
	for i, item := range n.Entries() {
		if i > 0 {
			b = append(b, strings.Repeat(" ", indent)...)
		}
		if n.Kind == Map {
			b = append(appendKey(b, n.keys[i].Text), ':')
		} else {
			b = append(b, '-')
		}
		switch {
		case item.flat():
			b = append(item.appendFlow(append(b, ' ')), '\n')
		case n.Kind == Map:
			b = item.appendBlock(append(b, "\n"+strings.Repeat(" ", indent+2)...), indent+2)
		default:
			b = item.appendBlock(append(b, ' '), indent+2)
		}
	}
	return b
}

// flat reports whether the node reads well on one line.
func (n *Node) flat() bool {
	const mostKeys = 4
	for _, entry := range n.Entries() {
		if entry.Kind == List || entry.Kind == Map {
			return false
		}
	}
	return len(n.keys) <= mostKeys
}

func (n *Node) appendFlow(b []byte) []byte {
	switch n.Kind {
	case Null:
		return append(b, "null"...)
	case Scalar:
		if n.Quoted || !isNumber(n.Text) && !words.MatchString(n.Text) {
			return strconv.AppendQuote(b, n.Text)
		}
		return append(b, n.Text...)
	}
	brackets := "[]"
	if n.Kind == Map {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i, item := range n.Entries() {
		if i > 0 {
			b = append(b, ", "...)
		}
		if n.Kind == Map {
			b = append(appendKey(b, n.keys[i].Text), ": "...)
		}
		b = item.appendFlow(b)
	}
	return append(b, brackets[1])
}

func appendKey(b []byte, key string) []byte {
	if words.MatchString(key) {
		return append(b, key...)
	}
	return strconv.AppendQuote(b, key)
}

// words matches text that needs no quotes.
var words = regexp.MustCompile(`^[-+.]?\w([-+.\w ]*[-+.\w])?$`)
