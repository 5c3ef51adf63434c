package nfg

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/tatonne/tatonne/internal/format/plaintext"
)

// A scanner cuts a file into braces, quoted labels and words. White space and
// commas only separate them. After its first error it yields no more tokens.
type scanner struct {
	name  string
	rest  string
	token string // the next token, or "" at the end
	line  int    // the line on which it starts
	err   error
}

func separates(r rune) bool { return r == ',' || unicode.IsSpace(r) }

// next returns the next token, and moves past it.
func (s *scanner) next() string {
	token := s.token
	text := strings.TrimLeftFunc(s.rest, separates)
	if text != "" {
		s.line += strings.Count(token, "\n") + strings.Count(s.rest[:len(s.rest)-len(text)], "\n")
	}
	n := strings.IndexFunc(text, func(r rune) bool { return r == '{' || r == '}' || r == '"' || separates(r) })
	switch {
	case n < 0:
		n = len(text)
	case text[0] == '"':
		for n = 1; n < len(text) && text[n] != '"'; n++ {
			if text[n] == '\\' {
				n++
			}
		}
		if n++; n > len(text) {
			s.fail("a quotation mark is never closed")
			return token
		}
	case n == 0:
		n = 1
	}
	s.token, s.rest = text[:n], text[n:]
	return token
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("%s:%d: %s", s.name, s.line, fmt.Sprintf(format, args...))
	}
	s.token, s.rest = "", ""
}

// want fails because the next token is not what it should be.
func (s *scanner) want(what string) {
	if s.token == "" {
		s.fail("expected %s, but the file ends", what)
	} else {
		s.fail("expected %s, found %.40q", what, s.token)
	}
}

// list reads a list in braces, calling item for each of its entries.
func (s *scanner) list(of string, item func()) {
	if s.token != "{" {
		s.want("{ and the " + of)
	}
	for s.next(); s.token != "}" && s.token != ""; {
		item()
	}
	if s.token == "" {
		s.want("} after the " + of)
	}
	s.next()
}

func (s *scanner) atLabel() bool { return strings.HasPrefix(s.token, `"`) }

// label reads quoted text, and returns a copy that does not hold on to the file.
func (s *scanner) label(what string) string {
	if !s.atLabel() {
		s.want(what + " in quotation marks")
		return ""
	}
	quoted := s.next()
	text := strings.ReplaceAll(strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`), `\\`, `\`)
	return strings.Clone(strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")))
}

// whole reads a whole number from least to most.
func (s *scanner) whole(what string, least, most int) int {
	n, err := strconv.Atoi(s.token)
	if err != nil || n < least || n > most {
		s.want(fmt.Sprintf("%s from %d to %d", what, least, most))
		return least
	}
	s.next()
	return n
}

// payoff reads a decimal number or a fraction.
func (s *scanner) payoff() float64 {
	above, below, fraction := strings.Cut(s.token, "/")
	x, ok := plaintext.Number(above)
	if fraction {
		divisor, finite := plaintext.Number(below)
		x, ok = x/divisor, ok && finite
	}
	if !ok || math.IsNaN(x) || math.IsInf(x, 0) {
		s.want("a payoff such as 5, -0.5 or 1/3")
	}
	s.next()
	return x
}
