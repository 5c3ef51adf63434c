package scenario

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/param"
)

// An Error is a fault in a scenario or in one of its data files.
type Error struct {
	Source string // the scenario's name, or the override at fault
	Line   int    // from 1; 0 if there is none
	Key    string // a dotted path; empty if the fault is not one key's
	Err    error
}

func (e *Error) Error() string {
	place := document.Place{Source: e.Source, Line: e.Line}.String()
	if e.Key == "" {
		return place + ": " + e.Err.Error()
	}
	return place + ": " + e.Key + ": " + e.Err.Error()
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Locate turns a [param.Error], such as a run gives for a setting that it
// refuses, into an [*Error] with the setting's line. Its key must start at the top
// of the scenario. Any other error, or nil, is returned as it is.
func (s *Scenario) Locate(err error) error {
	if _, ok := errors.AsType[*param.Error](err); !ok {
		return err
	}
	return s.locate(err)
}

func (s *Scenario) locate(err error) *Error {
	bad, ok := errors.AsType[*param.Error](err)
	if !ok {
		return &Error{Source: s.Document.name, Err: err}
	}
	place := s.Document.root.Find(bad.Key)
	located := &Error{place.Source, place.Line, bad.Key, bad.Err}
	if list, entry, ok := cutLast(bad.Key); ok && s.columns[list] != nil {
		if i, err := strconv.Atoi(entry); err == nil {
			located.Key, located.Err = list, fmt.Errorf("%s: %w", s.columns[list](i), bad.Err)
		}
	}
	return located
}

func cutLast(key string) (parent, last string, ok bool) {
	dot := strings.LastIndexByte(key, '.')
	return key[:max(dot, 0)], key[dot+1:], dot >= 0
}

func syntaxError(err error) error {
	if fault, ok := errors.AsType[*document.Error](err); ok {
		located := &Error{Source: fault.Place.Source, Line: fault.Place.Line, Err: fault.Err}
		if bad, ok := errors.AsType[*param.Error](fault.Err); ok {
			located.Key, located.Err = bad.Key, bad.Err
		}
		return located
	}
	return err
}
