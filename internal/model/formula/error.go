package formula

import (
	"fmt"
	"strings"
	"unicode"
)

// An Error points at the place in a formula that is wrong.
type Error struct {
	Text   string
	Offset int // in bytes, or negative if the fault is not in one place
	Reason string

	personal bool // the formula would do if it had an i
}

// Error gives the reason, and below it the formula with a mark under the place.
func (e *Error) Error() string {
	if e.Offset < 0 {
		return e.Reason
	}
	const margin = 60
	blank := func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}
	before, after := []rune(strings.Map(blank, e.Text[:e.Offset])), []rune(strings.Map(blank, e.Text[e.Offset:]))
	column := len(before) + 1
	if len(before) > margin {
		before = append([]rune("..."), before[len(before)-margin:]...)
	}
	if len(after) > margin {
		after = append(after[:margin], []rune("...")...)
	}
	line := strings.TrimRight(string(before)+string(after), " ")
	return fmt.Sprintf("at character %d: %s\n    %s\n    %*s", column, e.Reason, line, len(before)+1, "^")
}

const nowhere = -1

// fail abandons the work in hand, from however deep in a formula. Every exported
// function that can reach it defers catch.
func fail(offset int, format string, args ...any) {
	panic(&Error{Offset: offset, Reason: fmt.Sprintf(format, args...)})
}

func catch(err *error, text string) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		cause.Text, *err = text, cause
	default:
		panic(cause)
	}
}
