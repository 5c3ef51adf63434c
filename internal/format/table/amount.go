package table

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"

	"github.com/tatonne/tatonne/internal/format/plaintext"
)

// An amount is a cell taken apart into its digits and what a number format puts
// around them.
type amount struct {
	digits   string
	currency string
	sign     byte // '+', '-', '(' as accountants write a minus, or 0
	percent  bool
}

// amountOf takes off each ornament at most once, in whatever order they come.
func amountOf(cell string) amount {
	if isBare(cell) {
		return amount{digits: cell}
	}
	var a amount
	for rest, more := strings.Map(plain, cell), true; more; {
		a.digits = strings.TrimSpace(rest)
		rest, more = a.peel(a.digits)
	}
	if a.digits == "" && a.sign == '-' && a.currency != "" {
		return amount{digits: "0", currency: a.currency} // an accountant's zero
	}
	a.digits = strings.ReplaceAll(a.digits, "'", " ")
	return a
}

// isBare reports whether a cell has only digits and marks, as most have.
func isBare(cell string) bool {
	for i := range len(cell) {
		if c := cell[i]; c-'0' > 9 && c != '.' && c != ',' {
			return false
		}
	}
	return true
}

// peel takes the outermost ornament off text, and reports whether there was one.
func (a *amount) peel(text string) (rest string, ok bool) {
	if text == "" {
		return "", false
	}
	last := len(text) - 1
	switch {
	case strings.HasSuffix(text, ".-"), strings.HasSuffix(text, ",-"): // no cents
		return text[:last-1], true
	case !a.percent && text[last] == '%':
		a.percent = true
		return text[:last], true
	case a.sign == 0 && text[0] == '(' && text[last] == ')':
		a.sign = '('
		return text[1:last], true
	case a.sign == 0 && (text[0] == '-' || text[0] == '+'):
		a.sign = text[0]
		return text[1:], true
	case a.sign == 0 && text[last] == '-':
		a.sign = '-'
		return text[:last], true
	case a.currency == "":
		a.currency, rest = cutCurrency(text)
		return rest, a.currency != ""
	}
	return text, false
}

// value reads the amount with this decimal mark.
func (a amount) value(mark marks) (x float64, ok bool) {
	switch {
	case a.digits == "" || a.digits[0] != '.' && a.digits[0] != ',' && !allDigits(a.digits[:1]):
		return 0, false
	case a.percent:
		x, ok = plaintext.Percent(withPoint(a.digits, mark))
		ok = ok && a.currency == ""
	case strings.Contains(a.digits, "/"):
		x, ok = fraction(a.digits)
	default:
		x, ok = plaintext.Number(withPoint(a.digits, mark))
	}
	if a.sign == '-' || a.sign == '(' {
		x = -x
	}
	return x, ok
}

// fraction reads 3/4 or 1 3/4, but not the dates 3/2024 and 2023/24, nor two
// players' payoffs such as 3/3 and 5/1.
func fraction(digits string) (float64, bool) {
	whole, ratio, mixed := strings.Cut(digits, " ")
	if !mixed {
		whole, ratio = "0", digits
	}
	over, under, _ := strings.Cut(ratio, "/")
	if !allDigits(whole) || !allDigits(over) || isYear(over) || isYear(under) && under != "2000" || under == over || under == "1" {
		return 0, false
	}
	units, okWhole := plaintext.Number(whole)
	part, ok := plaintext.Fraction(ratio)
	return units + part, ok && okWhole && (!mixed || part < 1)
}

func isYear(text string) bool {
	return len(text) == 4 && allDigits(text) && "1900" < text && text < "2100"
}

// plain gives typographic signs and digits their plain forms.
func plain(r rune) rune {
	switch r {
	case '−', '–':
		return '-'
	case '\u00a0', '\u202f', '\u2009':
		return ' '
	case '’':
		return '\''
	}
	if '＄' <= r && r <= '９' { // full-width
		return r - '０' + '0'
	}
	return r
}

// cutCurrency takes a currency off either end of text. The name is empty if there is none.
func cutCurrency(text string) (name, rest string) {
	inName := func(r rune) bool { return unicode.IsLetter(r) || unicode.Is(unicode.Sc, r) }
	rest = strings.TrimLeftFunc(text, inName)
	if name = text[:len(text)-len(rest)]; isCurrency(name) {
		if isSign(name) {
			return name, rest
		}
		if len(rest) != 1 { // TL1 is a name
			return name, strings.TrimPrefix(rest, ".")
		}
	}
	text = strings.TrimSuffix(text, ".")
	rest = strings.TrimRightFunc(text, inName)
	if name = text[len(rest):]; isCurrency(name) {
		return name, rest
	}
	return "", text
}

// localCurrencies are written with letters. Prefixes such as the k of k€ multiply,
// so not every word that ends in a sign will do.
var localCurrencies = strings.Fields(`US$ A$ AU$ C$ CA$ HK$ MX$ NT$ NZ$ R$ S$ CN¥ JP¥
	Fr Ft Kč kr Kr lei RM Rp Rs SFr TL zł грн лв руб 円 元 원`)

func isCurrency(name string) bool {
	if len(name) == 3 && name == strings.ToUpper(name) {
		if _, err := currency.ParseISO(name); err == nil {
			return true
		}
	}
	return name != "" && (isSign(name) && utf8.RuneCountInString(name) == 1 || slices.Contains(localCurrencies, name))
}

// isSign reports whether a name ends in a currency sign.
func isSign(name string) bool {
	r, _ := utf8.DecodeLastRuneInString(name)
	return unicode.Is(unicode.Sc, r)
}

// truth reads yes and true as 1, and no and false as 0.
func truth(cell string) (x float64, ok bool) {
	switch strings.ToLower(cell) {
	case "yes", "true", "y":
		return 1, true
	case "no", "false", "n":
		return 0, true
	}
	return 0, false
}
