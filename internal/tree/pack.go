package tree

import (
	"strconv"
	"strings"
)

// The YAML library spends a microsecond and several hundred bytes on each entry
// of a list. So long runs of simple entries are cut out before it sees the text,
// and a numbered marker stands in for each. The cut is a guess, for it knows
// nothing of strings or comments; it holds only if every marker comes back from
// the parser as an entry of a list.

const (
	marker   = "\uE000" // a private-use character
	shortRun = 8
)

// A run is text that was cut out, and the number of entries in it.
type run struct {
	text    string
	entries int
}

// pack returns text with its runs replaced by markers. Lines keep their numbers.
func pack(text string) (string, []run) {
	if strings.Contains(text, marker) {
		return text, nil
	}
	var (
		out  strings.Builder
		runs []run
		done int
	)
	for i := 0; i < len(text); {
		var start, end, entries int
		switch {
		case text[i] == '[':
			start, end, entries = flowRun(text, i+1)
		case text[i] == '\n':
			start, end, entries = blockRun(text, i+1)
		case text[i] == '#':
			comment, _, _ := strings.Cut(text[i:], "\n")
			end = i + len(comment)
		}
		i = max(i+1, end)
		if entries < shortRun {
			continue
		}
		cut := text[start:end]
		out.WriteString(text[done:start])
		out.WriteString(marker + strconv.Itoa(len(runs)))
		if lines := strings.Count(cut, "\n"); lines > 0 {
			last := cut[strings.LastIndexByte(cut, '\n')+1:]
			out.WriteString(strings.Repeat("\n", lines) + last[:skipSpaces(last, 0)])
		}
		runs, done = append(runs, run{cut, entries}), end
	}
	if runs == nil {
		return text, nil
	}
	out.WriteString(text[done:])
	return out.String(), runs
}

// flowRun matches `a, b, c` from text[i] on. Each entry must be followed by a
// comma or a bracket.
func flowRun(text string, i int) (start, end, entries int) {
	start = skipBlanks(text, i)
	for i = start; ; i = skipBlanks(text, i+1) {
		stop := simpleEnd(text, i)
		if stop == i {
			return start, end, entries
		}
		if i = skipBlanks(text, stop); i == len(text) || text[i] != ',' && text[i] != ']' {
			return start, end, entries
		}
		if end, entries = stop, entries+1; text[i] == ']' {
			return start, end, entries
		}
	}
}

// blockRun matches lines `- a` of one indentation from text[i] on. It leaves out
// the last, which the lines below it may continue.
func blockRun(text string, i int) (start, end, entries int) {
	dash := skipSpaces(text, i)
	if !strings.HasPrefix(text[dash:], "- ") {
		return 0, 0, 0
	}
	lead := text[i : dash+2]
	for start, i = dash+2, dash+2; ; i += len(lead) {
		stop := simpleEnd(text, i)
		if stop == i {
			return start, end, entries
		}
		i = stop + lineBreak(text, stop)
		if i == stop || !strings.HasPrefix(text[i:], lead) {
			return start, end, entries
		}
		end, entries = stop, entries+1
	}
}

// simpleEnd returns the end of the entry at text[i], or i unless it is a number,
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

// unpack yields the entries of a packed node, and reports whether all were wanted.
func (n *Node) unpack(yield func(*Node) bool) bool {
	text, place := n.Text, n.Place
	var entry Node
	for i := 0; i < len(text); {
		end := simpleEnd(text, i)
		switch {
		case end == i: // a separator
			if text[i] == '\n' && place.Line > 0 {
				place.Line++
			}
			i++
			continue
		case text[i] == '"' || text[i] == '\'':
			entry = scalar(text[i+1:end-1], true, place)
		default:
			entry = scalar(text[i:end], false, place)
		}
		if !yield(&entry) {
			return false
		}
		i = end
	}
	return true
}

func alphanumeric(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 || c == '_' }
func sign(c byte) bool         { return c == '.' || c == '-' || c == '+' }

func skipSpaces(text string, i int) int {
	for i < len(text) && text[i] == ' ' {
		i++
	}
	return i
}

func skipBlanks(text string, i int) int {
	for {
		i = skipSpaces(text, i)
		n := lineBreak(text, i)
		if n == 0 {
			return i
		}
		i += n
	}
}

// lineBreak returns the length of the line break at text[i], if there is one.
func lineBreak(text string, i int) int {
	switch {
	case strings.HasPrefix(text[i:], "\n"):
		return 1
	case strings.HasPrefix(text[i:], "\r\n"):
		return 2
	default:
		return 0
	}
}
