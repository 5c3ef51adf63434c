package formula

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tatonne/tatonne/internal/system/memory"
)

const (
	maxNesting = 200
	maxLength  = 1 << 20

	bytesPerCharacter = 2000 // of phrases, nodes and code, in the densest formulas
)

type form uint8

const (
	literal   form = iota // number
	reference             // word
	operation             // args[0] word args[1]
	subscript             // args[0][args[1]]
	call                  // word(args...)
	series                // sum(word in args[0]..args[1], args[2])
	list                  // [args...]
)

// A phrase is a part of a formula as it was written.
type phrase struct {
	form   form
	offset int
	word   string
	number float64
	args   []*phrase
}

// A parser reads a formula by recursive descent.
type parser struct {
	text    string
	token   string // the next token, or "" at the end
	offset  int    // where it starts
	end     int    // where it ends
	nesting int
}

// parse reads expressions joined by comparisons: a lone one, or a <= b <= c.
func parse(text string) (sides, comparisons []*phrase) {
	if len(text) > maxLength {
		fail(nowhere, "the formula is longer than the limit of 1 MiB; put its numbers in params, and use sum")
	}
	if err := memory.Check("compiling the formula", bytesPerCharacter*float64(len(text))); err != nil {
		fail(nowhere, "%v", err)
	}
	p := &parser{text: text}
	p.next()
	sides = append(sides, p.sum())
	for p.is("<=", ">=", "==", "=", "<", ">") {
		comparisons, sides = append(comparisons, p.take(operation)), append(sides, p.sum())
	}
	if p.token != "" {
		p.unexpected("an operator or the end of the formula")
	}
	return sides, comparisons
}

func isDigit(r rune) bool     { return '0' <= r && r <= '9' }
func startsName(r rune) bool  { return r == '_' || unicode.IsLetter(r) }
func extendsName(r rune) bool { return startsName(r) || isDigit(r) }

func isName(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return startsName(first) && strings.TrimLeftFunc(word, extendsName) == ""
}

func isNumber(word string) bool {
	word = strings.TrimPrefix(word, ".")
	return word != "" && isDigit(rune(word[0]))
}

// afterNumber returns what follows the number at the start of s.
func afterNumber(s string) string {
	s = strings.TrimLeftFunc(s, isDigit)
	if strings.HasPrefix(s, ".") && !strings.HasPrefix(s, "..") {
		s = strings.TrimLeftFunc(s[1:], isDigit)
	}
	for _, mark := range [...]string{"e", "e+", "e-", "E", "E+", "E-"} {
		if power, ok := strings.CutPrefix(s, mark); ok && power != "" && isDigit(rune(power[0])) {
			return strings.TrimLeftFunc(power, isDigit)
		}
	}
	return s
}

// typeset maps the signs of printed mathematics, as they are pasted, to ours.
var typeset = [...][2]string{{"**", "^"}, {"−", "-"}, {"×", "*"}, {"·", "*"}, {"≤", "<="}, {"≥", ">="}}

func (p *parser) next() {
	s := strings.TrimLeftFunc(p.text[p.end:], unicode.IsSpace)
	first, size := utf8.DecodeRuneInString(s)
	switch {
	case startsName(first):
		size = len(s) - len(strings.TrimLeftFunc(s, extendsName))
	case isNumber(s):
		size = len(s) - len(afterNumber(s))
	case len(s) > 1 && slices.Contains([]string{"..", "**", "//", "<=", ">=", "=="}, s[:2]):
		size = 2
	}
	p.offset = len(p.text) - len(s)
	p.token, p.end = s[:size], p.offset+size
	for _, sign := range typeset {
		if p.token == sign[0] {
			p.token = sign[1]
		}
	}
}

func (p *parser) is(tokens ...string) bool { return slices.Contains(tokens, p.token) }

// take makes a phrase of the next token.
func (p *parser) take(f form, args ...*phrase) *phrase {
	ph := &phrase{form: f, offset: p.offset, word: p.token, args: args}
	p.next()
	return ph
}

func (p *parser) expect(token string) {
	if p.token != token {
		p.unexpected(strconv.Quote(token))
	}
	p.next()
}

func (p *parser) unexpected(want string) {
	switch {
	case p.token == "":
		fail(p.offset, "expected %s, but the formula ends", want)
	case p.token == "//":
		fail(p.offset, "// is not an operator; write a / b, or floor(a / b) to round down")
	case isName(p.token) || isNumber(p.token) || p.token == "(":
		fail(p.offset, "expected %s, found %.40q; to multiply, write *", want, p.token)
	}
	fail(p.offset, "expected %s, found %q", want, p.token)
}

func (p *parser) sum() *phrase     { return p.chain(p.product, "+", "-") }
func (p *parser) product() *phrase { return p.chain(p.signed, "*", "/", "%") }

func (p *parser) chain(operand func() *phrase, operators ...string) *phrase {
	left := operand()
	for p.is(operators...) {
		left = p.take(operation, left)
		left.args = append(left.args, operand())
	}
	return left
}

// signed reads a power and its signs: -a^b is -(a^b), and a^b^c is a^(b^c).
// Every way of nesting passes through here.
func (p *parser) signed() *phrase {
	if p.nesting > maxNesting {
		fail(p.offset, "the formula is nested more than %d deep, which is the limit", maxNesting)
	}
	p.nesting++
	defer func() { p.nesting-- }()
	left := &phrase{form: literal, offset: p.offset}
	if !p.is("+", "-") {
		if left = p.indexed(); !p.is("^") {
			return left
		}
	}
	left = p.take(operation, left)
	left.args = append(left.args, p.signed())
	return left
}

func (p *parser) indexed() *phrase {
	ph := p.atom()
	for p.is("[") {
		ph = p.take(subscript, ph)
		ph.offset = p.offset
		ph.args = append(ph.args, p.sum())
		if p.is(",") {
			fail(p.offset, "each index takes brackets of its own, as in x[i][j]")
		}
		p.expect("]")
	}
	return ph
}

func (p *parser) atom() *phrase {
	switch {
	case isNumber(p.token):
		ph := p.take(literal)
		ph.number, _ = strconv.ParseFloat(ph.word, 64) // too large a number is infinite, and refused later
		return ph
	case isName(p.token):
		ph := p.take(reference)
		if p.is("(") {
			p.next()
			p.arguments(ph)
		}
		return ph
	case p.is("("):
		p.next()
		ph := p.sum()
		p.expect(")")
		return ph
	case p.is("["):
		ph := p.take(list)
		ph.args = p.items(p.sum(), "]")
		return ph
	}
	p.unexpected("a number, a name or (")
	return nil
}

// arguments makes ph, a name, the call or series that it turns out to begin.
func (p *parser) arguments(ph *phrase) {
	first := p.sum()
	if !p.is("in") || first.form != reference {
		ph.form, ph.args = call, p.items(first, ")")
		return
	}
	if ph.word != "sum" {
		fail(p.offset, "only sum takes a range, as in sum(j in 0..2, q[j])")
	}
	ph.form, ph.word = series, first.word
	for _, closer := range [...]string{"in", "..", ","} {
		p.expect(closer)
		ph.args = append(ph.args, p.sum())
	}
	p.expect(")")
}

func (p *parser) items(first *phrase, closer string) []*phrase {
	items := []*phrase{first}
	for p.is(",") {
		p.next()
		items = append(items, p.sum())
	}
	p.expect(closer)
	return items
}
