// Package param holds what the descriptions of sets, games, learners and limits
// share: vectors whose length comes from their context, and errors that name a
// key. A scenario turns the key into a line of its file, the server into a field
// of the request.
package param

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tatonne/tatonne/internal/system/spelling"
)

// An Error says which setting is wrong, and why.
type Error struct {
	Key string // a dotted path, in which a number indexes a list: "players.2.load"
	Err error
}

func (e *Error) Error() string { return e.Key + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an [Error] for the setting key.
func Errorf(key, format string, args ...any) error {
	return &Error{Key: key, Err: fmt.Errorf(format, args...)}
}

// At places err under key, extending the path that it may already have. It
// returns nil if err is nil.
func At(key string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*Error](err); ok {
		return &Error{Key: key + "." + inner.Key, Err: inner.Err}
	}
	return &Error{Key: key, Err: err}
}

// OneOf returns an [Error] for key unless value is among the choices.
func OneOf[S ~string](key string, value S, choices ...S) error {
	names := make([]string, len(choices))
	for i, choice := range choices {
		if value == choice {
			return nil
		}
		names[i] = string(choice)
	}
	list := strings.Join(names, ", ")
	if value == "" {
		return Errorf(key, "missing; use one of %s", list)
	}
	return Errorf(key, "unknown value %q%s; use one of %s", value, spelling.Suggest(string(value), names), list)
}
