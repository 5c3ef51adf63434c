package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/system/spelling"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

type designSection struct {
	solve.DesignSpec
	Params params `json:"params,omitempty" doc:"further numbers for the objective, such as what was observed"`
}

// A parametric description can be written as formulas with params.
type parametric interface {
	Formulas() (game.FormulaSpec, error)
}

// Parametric returns the game as formulas in which these params vary, for
// [solve.Sensitivities] and [solve.Design]. The params of a built-in game are its numbers.
// A name may also be given as the key that sets it.
func (s *Scenario) Parametric(names ...string) (*game.Formula, error) {
	if _, limited := s.Game.(*sim.Limited); limited {
		return nil, errors.New("a game with unknown limits has no derivatives in its params; write the limits as constraints, or compare values with solve --vary")
	}
	if s.parametric == nil {
		return nil, fmt.Errorf("type %s has no params to differentiate in; compare values with solve --vary", s.Type)
	}
	spec, err := s.parametric.Formulas()
	if err != nil {
		return nil, s.Locate(param.At("game", err))
	}
	known := slices.Sorted(maps.Keys(spec.Params))
	for _, name := range names {
		name = strings.TrimPrefix(strings.TrimPrefix(name, "game."), "params.")
		if !slices.Contains(known, name) {
			return nil, &param.Error{Key: name, Err: noSuchParam(name, known)}
		}
		if !slices.Contains(spec.Vary, name) {
			spec.Vary = append(spec.Vary, name)
		}
	}
	for name, values := range s.designParams.arrays() {
		if slices.Contains(known, name) {
			return nil, s.Locate(param.Errorf("design.params."+name, "the game has a param of this name too; choose another"))
		}
		spec.Params[name] = values
	}
	g, err := game.NewFormula(spec)
	if err != nil {
		return nil, s.Locate(param.At("game", err))
	}
	return g, nil
}

// WithNumbers returns a built-in game with other values for some params of [Scenario.Parametric].
func (s *Scenario) WithNumbers(params []game.Quantity) (game.Game, error) {
	var overrides []string
	if c, ok := s.parametric.(*congestion); ok {
		return c.withNumbers(params)
	}
	for _, p := range params {
		var value any = p.Values
		if len(p.Shape) == 0 {
			value = p.Values[0]
		}
		text, _ := json.Marshal(value) // params are finite
		overrides = append(overrides, "game."+p.Name+"="+string(text))
	}
	doc, err := s.Document.With(overrides...)
	if err != nil {
		return nil, err
	}
	changed, err := doc.Build()
	if err != nil {
		return nil, err
	}
	return changed.Game, nil
}

func noSuchParam(name string, known []string) error {
	if len(known) == 0 {
		return errors.New("the game has no params; name the number under game.params, and use that name in the formulas")
	}
	hint := spelling.Suggest(name, known)
	if hint == "" {
		hint = "; it has " + strings.Join(known[:min(len(known), 20)], ", ")
	}
	return errors.New("the game has no such param" + hint)
}

// CheckOverride refuses an override, KEY=VALUE, that would change nothing in the document
// that it leads to: one that adds a param which nothing names, as a misspelling does.
func (d *Document) CheckOverride(override string, result *Document) error {
	var known []string
	if g := d.root.Get("game"); g != nil && g.Get("params") != nil {
		for name := range g.Get("params").Fields() {
			known = append(known, name)
		}
	}
	key, _, _ := strings.Cut(override, "=")
	name, isParam := strings.CutPrefix(strings.TrimSpace(key), "game.params.")
	switch exists := slices.Contains(known, name); {
	case exists && !isParam && name != "rounds" && name != "seed" && d.root.Get(name) == nil:
		return fmt.Errorf("write a param's whole key, game.params.%s", name)
	case exists || !isParam || strings.ContainsAny(name, ".["):
		return nil
	}
	mentions := regexp.MustCompile(`\b`+regexp.QuoteMeta(strings.ToValidUTF8(name, ""))+`\b`).FindAll(result.YAML(), 2)
	if without, err := result.With(key + "=null"); len(mentions) == 1 && err == nil {
		if _, err := without.Build(); err == nil { // or else a formula in a data file needs it
			return noSuchParam(name, known)
		}
	}
	return nil
}
