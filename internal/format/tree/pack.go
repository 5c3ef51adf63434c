package tree

import (
	"strconv"
	"strings"
)

// The YAML library spends two microseconds and several hundred bytes on each
// value. So runs of simple list entries are cut out before it sees the text, and
// a numbered marker stands in for each. The cut is a guess, for it knows nothing
// of the strings around it; it holds only if every marker comes back from the
// library as an entry of a list.

const (
	marker   = "\uE000" // a private-use character
	shortRun = 24       // bytes
)

// pack returns text with its runs replaced by markers. Lines keep their numbers.
func pack(text string) (string, []Node) {
	if strings.Contains(text, marker) {
		return text, nil
	}
	var (
		out  strings.Builder
		runs []Node
		done int
	)
	for i := 0; i < len(text); {
		r := reader{text: text, at: i + 1}
		start, run := r.at, Node{}
		switch text[i] {
		case '[':
			r.blanks()
			start = r.at
			run = r.flowRun()
		case '\n':
			if indent := r.spaces(); r.take("- ") {
				start = r.at
				run, _ = r.blockRun(indent, false)
			}
		case '#':
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment) - 1
		}
		if len(run.raw) < shortRun {
			i++
			continue
		}
		out.WriteString(text[done:start])
		out.WriteString(marker + strconv.Itoa(len(runs)))
		if lines := strings.Count(run.raw, "\n"); lines > 0 {
			last := reader{text: run.raw[strings.LastIndexByte(run.raw, '\n')+1:]}
			out.WriteString(strings.Repeat("\n", lines) + last.text[:last.spaces()])
		}
		i = start + len(run.raw)
		runs, done = append(runs, run), i
	}
	if runs == nil {
		return text, nil
	}
	out.WriteString(text[done:])
	return out.String(), runs
}

// unpack yields the entries of a run, and reports whether all were wanted.
func (n *Node) unpack(yield func(*Node) bool) bool {
	r := reader{text: n.raw, place: n.Place}
	var entry Node
	for range n.length {
		if n.indent == inFlow {
			r.blanks()
			r.flow(&entry)
			r.blanks()
			r.take(",")
		} else {
			r.block(&entry, n.indent+2)
			r.spaces()
			r.take("- ")
		}
		if !yield(&entry) {
			return false
		}
	}
	return true
}
