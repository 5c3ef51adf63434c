package game

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/param"
)

// compile reads all of the spec's formulas into the game's model.
func (g *Formula) compile(s FormulaSpec) error {
	scope, err := g.declare(s)
	if err != nil {
		return err
	}
	payoffs, field, err := g.readPlayers(scope)
	if err != nil {
		return err
	}
	constraints, err := readConstraints(scope, s)
	if err != nil {
		return err
	}
	g.model = formula.NewModel(scope, payoffs, field, constraints)
	g.model.Sets = make([]formula.SetFunctions, len(g.players))
	for f, p := range g.players {
		if g.model.Sets[f], err = p.readSet(scope, g.model, f); err != nil {
			return param.At(playerKey(f)+".set", err)
		}
	}
	if err := g.readOutputs(scope, s.Outputs); err != nil {
		return param.At("outputs", err)
	}
	if g.gradient, err = g.model.Field.Program(); err == nil && payoffs != nil {
		g.payoffs, err = g.model.Payoffs.Program()
	}
	return param.At("players", err)
}

// declare returns the scope of all names that the formulas may use.
func (g *Formula) declare(s FormulaSpec) (*formula.Scope, error) {
	scope, err := formula.NewScope(s.Params, s.Vary...)
	if err != nil {
		return nil, param.At("params", err)
	}
	g.params = scope.Params()
	for _, name := range s.Vary {
		a := s.Params[name]
		p := vector(name, a.Values)
		if a.Columns > 1 {
			p.Shape = []int{len(a.Values) / a.Columns, a.Columns}
		}
		g.varied = append(g.varied, p)
	}
	if g.owners, err = numberOwners(g.players); err != nil {
		return nil, err
	}
	row := 0
	for f, p := range g.players {
		shape := p.shape()
		if err := cmp.Or(param.At("name", scope.Family(p.Name, p.Count, shape.Width())), p.checkLabels()); err != nil {
			return nil, param.At(playerKey(f), err)
		}
		if p.Owner != nil {
			scope.Own(f, g.owners.Of[row:][:shape.Players()])
		}
		row += shape.Players()
	}
	for _, d := range s.Let {
		if err := scope.Let(d.Name, d.Formula); err != nil {
			return nil, param.At("let", param.At(d.Name, err))
		}
	}
	return scope, nil
}

// readPlayers returns each family's payoffs, or nil if some have none, and its gradients.
func (g *Formula) readPlayers(scope *formula.Scope) (payoffs, field []formula.Expr, err error) {
	field = make([]formula.Expr, len(g.players))
	for f, p := range g.players {
		var e formula.Expr
		switch {
		case p.Gradient != "":
			field[f], err = scope.Direction(p.Gradient, f)
			e, err = field[f], param.At("gradient", err)
		case p.Minimize != "":
			if e, err = scope.Payoff(p.Minimize, f); err == nil {
				payoffs = append(payoffs, e.Negated())
			}
			err = param.At("minimize", err)
		default:
			e, err = scope.Payoff(p.Maximize, f)
			payoffs, err = append(payoffs, e), param.At("maximize", err)
		}
		if err != nil {
			return nil, nil, param.At(playerKey(f), err)
		}
		g.smooth, g.separable = g.smooth && e.Smooth(), g.separable && e.Separable()
	}
	derived, err := scope.Field(payoffs...)
	if err != nil {
		return nil, nil, param.At("players", err)
	}
	for f, p := range g.players {
		if p.Gradient == "" {
			field[f], derived = derived[0], derived[1:]
		}
		g.affine, g.varies = g.affine && g.smooth && field[f].Affine(), g.varies || field[f].Varies()
	}
	if len(payoffs) < len(field) {
		payoffs = nil
	}
	return payoffs, field, nil
}

// readConstraints returns the shared constraints, and then each family's own.
func readConstraints(scope *formula.Scope, s FormulaSpec) (all []formula.Constraint, err error) {
	read := func(key, kind string, list []Definition, family int) error {
		for k, d := range list {
			place := cmp.Or(d.Name, strconv.Itoa(k))
			more, err := scope.Constraints(key+"."+place, cmp.Or(d.Name, kind+"."+place), d.Formula, family)
			if err != nil {
				return err
			}
			all = append(all, more...)
		}
		return param.At(key, distinct(list))
	}
	shared := make([]Definition, len(s.Shared))
	for k, text := range s.Shared {
		shared[k].Formula = text
	}
	err = read("shared", "shared", append(shared, s.NamedShared...), formula.Shared)
	for f := 0; f < len(s.Players) && err == nil; f++ {
		err = read(playerKey(f)+".constraints", "constraints", s.Players[f].Constraints, f)
	}
	return all, err
}

// distinct refuses a name that is given twice.
func distinct(list []Definition) error {
	seen := make(map[string]bool, len(list))
	for _, d := range list {
		if seen[d.Name] {
			return param.Errorf(d.Name, "this name is given twice")
		}
		seen[d.Name] = d.Name != ""
	}
	return nil
}

func (g *Formula) readOutputs(scope *formula.Scope, outputs []Definition) error {
	if k := slices.IndexFunc(outputs, func(d Definition) bool { return d.Name == "" }); k >= 0 {
		return param.Errorf(strconv.Itoa(k), "an output needs a name")
	}
	for _, d := range outputs {
		e, err := scope.Output(d.Name, d.Formula)
		if err != nil {
			return param.At(d.Name, err)
		}
		output := formula.Output{Name: d.Name, Function: g.model.Function(e)}
		output.Rows, output.Columns = e.Shape()
		if _, err := output.Program(); err != nil {
			return param.At(d.Name, err)
		}
		g.model.Outputs = append(g.model.Outputs, output)
	}
	return distinct(outputs)
}
