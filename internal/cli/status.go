package cli

import (
	"errors"
	"fmt"

	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/internal/system/outfile"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/scenario"
)

// The exit statuses.
const (
	statusDone        = 0
	statusFailed      = 1
	statusBadInput    = 2
	statusUnsettled   = 3
	statusInterrupted = 130
)

// An exitError chooses its own exit status.
type exitError struct {
	status int
	error
}

func (e exitError) Unwrap() error { return e.error }

// exitf returns an error that ends the command with this status.
func exitf(status int, format string, args ...any) error {
	return exitError{status, fmt.Errorf(format, args...)}
}

// usagef reports a mistake on the command line.
func usagef(format string, args ...any) error { return exitf(statusBadInput, format, args...) }

func status(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.status
	}
	switch {
	case err == nil:
		return statusDone
	case is[*scenario.Error](err), is[*param.Error](err), is[*memory.Error](err), errors.Is(err, outfile.ErrRefused):
		return statusBadInput
	default:
		return statusFailed
	}
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
