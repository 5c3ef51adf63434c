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
	maxClauses = 8
	maxLength  = 1 << 20

	bytesPerCharacter = 2000 // of syntax, nodes and code, in the densest formulas
)

type kind uint8

const (
	literal   kind = iota // number
	reference             // word
	operation             // args[0] word args[1]
	subscript             // args[0][args[1]]
	call                  // word(args...)
	series                // sum(word in args[0]..args[1], args[2])
	list                  // [args...]
	slice                 // args[0][args[1]..args[2]]
	clause                // [args[2] for word in args[0]..args[1]], or that clause alone
)

// A syntax is a node of the syntax tree: a part of a formula as it was written.
type syntax struct {
	kind   kind
	offset int
	word   string
	number float64
	args   []*syntax
	filter []*syntax // of a range: comparisons, all of which must hold
}

// A parser reads a formula by recursive descent.
type parser struct {
	text    string
	token   string // the next token, or "" at the end
	offset  int    // where it starts
	end     int    // where it ends
	nesting int
}

// parse reads expressions joined by comparisons, a lone one or a <= b <= c, and then
// any clauses such as "for l in 0..9", or one of conditions alone.
func parse(text string) (sides, comparisons, clauses []*syntax) {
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
	if p.is("if") && comparisons != nil {
		src := &syntax{kind: clause, offset: p.offset}
		p.conditions(src)
		return sides, comparisons, p.finish([]*syntax{src})
	}
	for p.is("for") || p.is(",") && clauses != nil {
		if len(clauses) == maxClauses {
			fail(p.offset, "a constraint may have at most %d ranges", maxClauses)
		}
		clauses = append(clauses, p.clause())
	}
	return sides, comparisons, p.finish(clauses)
}

func (p *parser) finish(clauses []*syntax) []*syntax {
	if p.token != "" {
		p.unexpected("an operator or the end of the formula")
	}
	return clauses
}

// clause reads a range, and the word or comma that introduces it.
func (p *parser) clause() *syntax {
	if p.next(); !isName(p.token) {
		p.unexpected("the name of an index, as in for j in 0..9")
	}
	src := p.take(clause)
	p.span(src)
	return src
}

// span reads "in a..b" and any conditions after it, as in "if bus[u] == n and u != i".
func (p *parser) span(src *syntax) {
	for _, opener := range [...]string{"in", ".."} {
		p.expect(opener)
		src.args = append(src.args, p.sum())
	}
	p.conditions(src)
}

func (p *parser) conditions(src *syntax) {
	for joiner := "if"; p.is(joiner); joiner = "and" {
		p.next()
		left := p.sum()
		if !p.is("==", "=", "!=", "<", "<=", ">", ">=") {
			p.unexpected("a comparison, such as ==")
		}
		condition := p.take(operation, left)
		condition.args, src.filter = append(condition.args, p.sum()), append(src.filter, condition)
	}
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
var typeset = [...][2]string{{"**", "^"}, {"−", "-"}, {"×", "*"}, {"·", "*"}, {"≤", "<="}, {"≥", ">="}, {"≠", "!="}}

func (p *parser) next() {
	s := strings.TrimLeftFunc(p.text[p.end:], unicode.IsSpace)
	first, size := utf8.DecodeRuneInString(s)
	switch {
	case startsName(first):
		size = len(s) - len(strings.TrimLeftFunc(s, extendsName))
	case isNumber(s):
		size = len(s) - len(afterNumber(s))
	case len(s) > 1 && slices.Contains([]string{"..", "**", "//", "<=", ">=", "==", "!="}, s[:2]):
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

// take makes a tree of the next token.
func (p *parser) take(k kind, args ...*syntax) *syntax {
	src := &syntax{kind: k, offset: p.offset, word: p.token, args: args}
	p.next()
	return src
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
	case p.token == ":":
		fail(p.offset, "expected %s, found \":\"; a slice is written v[a..b], with both ends included", want)
	case p.token == "for":
		fail(p.offset, "expected %s, found \"for\"; write sum(j in a..b, f) for a sum, or [f for j in a..b] for a vector", want)
	case isName(p.token) || isNumber(p.token) || p.token == "(":
		fail(p.offset, "expected %s, found %.40q; to multiply, write *", want, p.token)
	}
	fail(p.offset, "expected %s, found %q", want, p.token)
}

func (p *parser) sum() *syntax     { return p.chain(p.product, "+", "-") }
func (p *parser) product() *syntax { return p.chain(p.signed, "*", "/", "%") }

func (p *parser) chain(operand func() *syntax, operators ...string) *syntax {
	left := operand()
	for p.is(operators...) {
		left = p.take(operation, left)
		left.args = append(left.args, operand())
	}
	return left
}

// signed reads a power and its signs: -a^b is -(a^b), and a^b^c is a^(b^c).
// Every way of nesting passes through here.
func (p *parser) signed() *syntax {
	if p.nesting > maxNesting {
		fail(p.offset, "the formula is nested more than %d deep, which is the limit", maxNesting)
	}
	p.nesting++
	defer func() { p.nesting-- }()
	left := &syntax{kind: literal, offset: p.offset}
	if !p.is("+", "-") {
		if left = p.indexed(); !p.is("^") {
			return left
		}
	}
	left = p.take(operation, left)
	left.args = append(left.args, p.signed())
	return left
}

func (p *parser) indexed() *syntax {
	src := p.atom()
	for p.is("[") {
		src = p.take(subscript, src)
		src.offset = p.offset
		src.args = append(src.args, p.sum())
		if p.is("..") {
			p.next()
			src.kind, src.args = slice, append(src.args, p.sum())
		}
		if p.is(",") {
			fail(p.offset, "each index takes brackets of its own, as in x[i][j]")
		}
		p.expect("]")
	}
	return src
}

func (p *parser) atom() *syntax {
	switch {
	case isNumber(p.token):
		src := p.take(literal)
		src.number, _ = strconv.ParseFloat(src.word, 64) // too large a number is infinite, and refused later
		return src
	case isName(p.token):
		src := p.take(reference)
		if p.is("(") {
			p.next()
			p.arguments(src)
		}
		return src
	case p.is("("):
		p.next()
		src := p.sum()
		p.expect(")")
		return src
	case p.is("["):
		src := p.take(list)
		first := p.sum()
		if !p.is("for") {
			src.args = p.items(first, "]")
			return src
		}
		src = p.clause()
		src.args = append(src.args, first)
		p.expect("]")
		return src
	}
	p.unexpected("a number, a name or (")
	return nil
}

// arguments makes src, a name, the call or series that it turns out to begin.
func (p *parser) arguments(src *syntax) {
	first := p.sum()
	if !p.is("in") || first.kind != reference {
		src.kind, src.args = call, p.items(first, ")")
		return
	}
	if src.word != "sum" {
		fail(p.offset, "only sum takes a range, as in sum(j in 0..2, q[j])")
	}
	src.kind, src.word = series, first.word
	p.span(src)
	p.expect(",")
	src.args = append(src.args, p.sum())
	p.expect(")")
}

func (p *parser) items(first *syntax, closer string) []*syntax {
	items := []*syntax{first}
	for p.is(",") {
		p.next()
		items = append(items, p.sum())
	}
	p.expect(closer)
	return items
}
