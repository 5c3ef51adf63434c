package tree

import (
	"slices"
	"strings"
)

// The bounds of simple YAML. They also keep the reader's work linear.
const (
	simpleDepth = 8
	simpleKeys  = 16
	simpleKey   = 128 // bytes
)

// inFlow is the indent of a run that stands between brackets.
const inFlow = -1

// A reader reads the simple YAML that programs write: lists and small maps of
// numbers, words and quoted text without escapes. Its methods report whether the
// text was that simple. They fill in their node, or only check if it is nil; a
// list stays text until its entries are wanted.
type reader struct {
	text    string
	at      int
	depth   int
	place   Place
	counted int // the position that place belongs to
}

// flowRun reads entries for as long as each is followed by a comma or a bracket.
func (r *reader) flowRun() Node {
	start, run := r.at, Node{Kind: packed, indent: inFlow}
	for more := true; more; more = r.take(",") {
		if r.blanks(); !r.flow(nil) {
			r.at = start + len(run.raw)
			break
		}
		end := r.at
		if r.blanks(); r.peek() != ',' && r.peek() != ']' {
			r.at = start + len(run.raw)
			break
		}
		run.raw, run.length = r.text[start:end], run.length+1
	}
	return run
}

// blockRun reads entries that begin with a dash at indent, from just after the
// first dash. Unless whole, it leaves out the last, which other lines may continue.
func (r *reader) blockRun(indent int, whole bool) (run Node, ok bool) {
	start := r.at
	run = Node{Kind: packed, indent: indent}
	for r.block(nil, indent+2) {
		end := r.at
		more := r.spaces() == indent && r.take("- ")
		if more || whole {
			run.raw, run.length = strings.TrimRight(r.text[start:end], "\r\n"), run.length+1
		}
		if !more {
			r.at = end
			return run, true
		}
	}
	return run, false
}

// flow reads a scalar, or a list or a map in brackets.
func (r *reader) flow(n *Node) bool {
	if c := r.peek(); c != '[' && c != '{' {
		return r.scalar(n)
	}
	if r.depth++; r.depth > simpleDepth {
		return false
	}
	defer func() { r.depth-- }()
	r.begin(n, Map)
	if r.take("[") {
		wrap(n, r.flowRun())
		r.blanks()
		return r.take("]")
	}
	r.take("{")
	var keys keySet
	for more := true; more; more = r.take(",") {
		r.blanks()
		value, ok := r.key(n, &keys)
		if r.blanks(); !ok || !r.flow(value) {
			return false
		}
		r.blanks()
	}
	return r.take("}")
}

// block reads whole lines, from a value that begins at column indent.
func (r *reader) block(n *Node, indent int) bool {
	start := r.at
	if r.flow(n) && r.lineEnd() {
		return true
	}
	if r.depth++; r.depth > simpleDepth {
		return false
	}
	defer func() { r.depth-- }()
	r.at = start
	r.begin(n, Map)
	if r.take("- ") {
		run, ok := r.blockRun(indent, true)
		wrap(n, run)
		return ok
	}
	var keys keySet
	for {
		value, ok := r.key(n, &keys)
		if !ok || !r.blockValue(value, indent) {
			return false
		}
		if end := r.at; r.spaces() != indent {
			r.at = end
			return true
		}
	}
}

// blockValue reads what follows a key at column indent.
func (r *reader) blockValue(n *Node, indent int) bool {
	if r.spaces(); !r.lineEnd() {
		return r.flow(n) && r.lineEnd()
	}
	inner := r.spaces()
	return (inner > indent || inner == indent && strings.HasPrefix(r.text[r.at:], "- ")) && r.block(n, inner)
}

type keySet struct {
	names [simpleKeys]string
	count int
}

// key reads a new key and its colon, and returns the place for its value in n.
func (r *reader) key(n *Node, keys *keySet) (value *Node, ok bool) {
	start, key := r.at, Node{}
	if !r.scalar(&key) || r.at-start > simpleKey || !r.take(":") || r.peek() != ' ' && r.peek() != '\n' && r.peek() != '\r' ||
		keys.count == simpleKeys || slices.Contains(keys.names[:keys.count], key.Text) {
		return nil, false
	}
	keys.names[keys.count] = key.Text
	if keys.count++; n == nil {
		return nil, true
	}
	pair := &[2]Node{key}
	n.add(&pair[0], &pair[1])
	return &pair[1], true
}

func (r *reader) scalar(n *Node) bool {
	start, end := r.at, simpleEnd(r.text, r.at)
	if n != nil && end > start {
		if c := r.text[start]; c == '"' || c == '\'' {
			*n = scalar(r.text[start+1:end-1], true, r.here())
		} else {
			*n = scalar(r.text[start:end], false, r.here())
		}
	}
	r.at = end
	return end > start
}

func (r *reader) begin(n *Node, kind Kind) {
	if n != nil {
		*n = Node{Kind: kind, Place: r.here()}
	}
}

// wrap makes n the list of a run's entries.
func wrap(n *Node, run Node) {
	if n != nil {
		run.Kind, run.Place = List, n.Place
		*n = run
	}
}

func (r *reader) here() Place {
	if r.place.Line > 0 {
		for ; r.counted < r.at; r.counted++ {
			if r.text[r.counted] == '\n' {
				r.place.Line++
			}
		}
	}
	return r.place
}

func (r *reader) peek() byte {
	if r.at == len(r.text) {
		return 0
	}
	return r.text[r.at]
}

func (r *reader) take(prefix string) bool {
	found := strings.HasPrefix(r.text[r.at:], prefix)
	if found {
		r.at += len(prefix)
	}
	return found
}

func (r *reader) spaces() int {
	start := r.at
	for r.peek() == ' ' {
		r.at++
	}
	return r.at - start
}

func (r *reader) lineEnd() bool { return r.take("\n") || r.take("\r\n") || r.at == len(r.text) }

func (r *reader) blanks() {
	for r.spaces(); r.take("\n") || r.take("\r\n"); {
		r.spaces()
	}
}

// simpleEnd returns the end of the scalar at text[i], or i unless it is a number,
// a few words or a quoted text without escapes.
func simpleEnd(text string, i int) int {
	if i == len(text) {
		return i
	}
	first := text[i]
	if first == '"' || first == '\'' {
		for j := i + 1; j < len(text) && text[j] >= ' ' && text[j] <= '~' && text[j] != '\\'; j++ {
			if text[j] == first {
				return j + 1
			}
		}
		return i
	}
	if !alphanumeric(first) && (!sign(first) || i+1 == len(text) || !alphanumeric(text[i+1])) {
		return i
	}
	end := i + 1
	for j := end; j < len(text); j++ {
		if c := text[j]; alphanumeric(c) || sign(c) {
			end = j + 1
		} else if c != ' ' {
			break
		}
	}
	return end
}

func alphanumeric(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 || c == '_' }
func sign(c byte) bool         { return c == '.' || c == '-' || c == '+' }
