// Package scenario turns a YAML or JSON description, and the data files that it
// names, into a game or a fleet with its learner and feedback.
//
// [Load] does it in one call. To build many variants of one scenario, or to
// build it on another machine, keep its [Document].
package scenario

import (
	"errors"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/internal/system/spelling"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

// DefaultTolerance is the relative gap within which most games count as settled.
const DefaultTolerance = 1e-2

// A Scenario is ready to be played or solved.
type Scenario struct {
	Type   string // the game's type, or "fleet"
	Game   game.Game
	Method learn.Method
	Config sim.Config

	// A fleet has these in place of Game and Method.
	Fleet   *sim.Fleet
	Learner safe.Learner

	// MethodName is the game's learner.method, or its default.
	MethodName string
	// Cohorts describes the families that have a learner or feedback of their own.
	Cohorts []Cohort
	// Tolerance is the relative gap within which a run counts as settled.
	Tolerance float64
	// Design is what the key `design` asks for, or nil. See [Scenario.Parametric].
	Design *solve.DesignSpec
	// Document is what the scenario was built from.
	Document *Document

	designParams params
	parametric   parametric // nil if the game has no params
	toRun        bool
	columns      map[string]func(i int) string // by key, where the entries read from a table stand
}

// Load reads and builds the scenario at path, with overrides as in [Document.With].
func Load(path string, overrides ...string) (*Scenario, error) {
	doc, err := Open(path)
	if err != nil {
		return nil, err
	}
	if doc, err = doc.With(overrides...); err != nil {
		return nil, err
	}
	return doc.Build()
}

// Build checks the document, reads its data files and returns what it describes.
// Every error is an [*Error].
func (d *Document) Build() (*Scenario, error) { return d.build(false) }

// BuildToRun is like Build, but refuses a game too large to run before it spends
// time and memory on building it.
func (d *Document) BuildToRun() (*Scenario, error) { return d.build(true) }

func (d *Document) build(toRun bool) (*Scenario, error) {
	s := &Scenario{Document: d, Tolerance: DefaultTolerance, toRun: toRun, columns: map[string]func(int) string{}}
	if err := s.build(); err != nil {
		return nil, s.locate(err)
	}
	return s, nil
}

// A description is part of a scenario as it was written.
type description interface {
	// build fills in its part of s, or fails with a [param.Error] whose key is
	// relative to the description.
	build(s *Scenario) error
}

// A variant is a named kind of description. New returns one with its defaults.
type variant struct {
	name string
	new  func() description
}

// topLevel lists the top-level keys of which a scenario has exactly one.
var topLevel = []variant{
	{"game", func() description { return new(gameScenario) }},
	{"fleet", func() description { return new(fleetScenario) }},
}

func (s *Scenario) build() error {
	root := s.Document.root
	var chosen description
	for _, top := range topLevel {
		if root.Get(top.name) == nil {
			continue
		}
		if chosen != nil {
			return param.Errorf(top.name, "a scenario has either a game or a fleet, not both")
		}
		chosen = top.new()
	}
	if chosen == nil {
		return noSubject(root)
	}
	if err := (&decoder{files: s.Document.files, columns: s.columns}).into(root, chosen); err != nil {
		return err
	}
	return chosen.build(s)
}

func noSubject(root *document.Node) error {
	for key := range root.Fields() {
		if hint := spelling.Suggest(key, names(topLevel)); hint != "" && root.Get(key) != nil {
			return param.Errorf(key, "unknown key%s", hint)
		}
	}
	return errors.New("a scenario needs the key `game` or `fleet`, with its settings indented below; `tatonne example` lists some to start from")
}

func names(variants []variant) []string {
	list := make([]string, len(variants))
	for i, f := range variants {
		list[i] = f.name
	}
	return list
}
