package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/internal/format/libsvm"
	"github.com/tatonne/tatonne/internal/system/spelling"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/param"
)

// lossSpec is a fleet's loss.
type lossSpec struct {
	Type string `json:"type" enum:"quadratic,least-squares,logistic,formula"`

	Hessian  param.Matrix `json:"hessian,omitempty" types:"quadratic?" doc:"H in ½xᵀHx: a number, a diagonal or a matrix"`
	Linear   param.Matrix `json:"linear,omitempty" types:"quadratic?" doc:"a row for each agent, or one for all"`
	Constant param.Vector `json:"constant,omitzero" types:"quadratic?" doc:"added to each agent's loss"`

	Data   samples `json:"data,omitzero" types:"least-squares,logistic" doc:"a table or a LIBSVM file, whose rows are dealt to agents and rounds"`
	Target string  `json:"target,omitempty" types:"least-squares?,logistic?" doc:"the heading of the column to predict; the last by default"`
	Batch  *int    `json:"batch,omitempty" types:"least-squares?,logistic?" doc:"rows for each agent in each round; 1 by default"`
	Ridge  float64 `json:"ridge,omitempty" types:"least-squares?,logistic?" doc:"adds ½·ridge·|x|² to each loss"`

	Minimize string `json:"minimize,omitempty" types:"formula" doc:"the loss of agent i at the action x in round t"`
	Params   params `json:"params,omitempty" types:"formula?" doc:"numbers, vectors and matrices that the formula can name"`
}

func (s *lossSpec) build(agents, size int) (loss.Loss, error) {
	switch s.Type {
	case "least-squares":
		return s.regression(loss.NewLeastSquares, agents, size)
	case "logistic":
		return s.regression(loss.NewLogistic, agents, size)
	case "formula":
		return loss.NewFormula(loss.FormulaSpec{Minimize: s.Minimize, Params: s.Params.arrays()}, agents, size)
	default:
		return loss.NewQuadratic(loss.QuadraticSpec{Hessian: s.Hessian, Linear: s.Linear, Constant: s.Constant}, agents, size)
	}
}

func (s *lossSpec) regression(build func(loss.DataSpec, int) (*loss.Regression, error), agents, size int) (loss.Loss, error) {
	spec, place, err := s.Data.read(s.Target, size)
	if err != nil {
		return nil, err
	}
	if spec.Ridge = s.Ridge; s.Batch != nil {
		if spec.Batch = *s.Batch; spec.Batch < 1 {
			return nil, param.Errorf("batch", "must be 1 or more, not %d", spec.Batch)
		}
	}
	l, err := build(spec, agents)
	if cause, ok := errors.AsType[*param.Error](err); ok {
		if i, unnumbered := strconv.Atoi(strings.TrimPrefix(cause.Key, "data.")); unnumbered == nil {
			return nil, param.Errorf("data", "%s: %w", place(i), cause.Err)
		}
	}
	return l, err
}

// samples is a field that is written as a path, as {file: PATH}, or as a matrix.
type samples struct {
	file file
	rows param.Matrix
}

func (s *samples) decode(d *decoder, n *document.Node) (err error) {
	if n.Kind != document.List && !namesArray(n) {
		return s.file.decode(d, n)
	}
	s.rows, err = d.rows(n, true)
	return err
}

func (s *samples) schema() schema {
	return schema{"anyOf": []schema{s.file.schema(), reference("matrix")}}
}

// read returns the samples, and a function that says where a target stands.
func (s *samples) read(target string, size int) (spec loss.DataSpec, place func(i int) string, err error) {
	if s.rows == nil && !libsvm.Matches(s.file.Data) {
		return s.readTable(target, size)
	}
	if target != "" {
		return spec, nil, param.Errorf("target", "names a column, but only a table has headings")
	}
	if s.rows != nil {
		spec, err = separate(s.rows, size, size, "the list")
		return spec, func(i int) string { return fmt.Sprint("row ", i) }, err
	}
	data, err := libsvm.Parse(s.file.Name, s.file.Data, size)
	if err != nil {
		return spec, nil, param.At("data", err)
	}
	place = func(i int) string { return fmt.Sprintf("%s, line %d", s.file.Name, data.Lines[i]) }
	return loss.DataSpec{Features: data.Features, Targets: data.Targets}, place, nil
}

func (s *samples) readTable(target string, size int) (spec loss.DataSpec, place func(i int) string, err error) {
	t, err := s.file.table()
	if err != nil {
		return spec, nil, param.At("data", err)
	}
	records, err := t.Samples(size + 1)
	if err != nil {
		return spec, nil, param.At("data", err)
	}
	rows, header, column := records.Rows, records.Header, size
	named := func(names ...string) int {
		return slices.IndexFunc(header, func(heading string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(heading, strings.TrimSpace(name)) })
		})
	}
	// A column of text that should be the target must not leave the job to another.
	wanted := []string{strings.TrimSpace(target)}
	if target == "" {
		wanted = []string{"label", "target", "class"}
	}
	for _, heading := range records.Notes {
		if slices.ContainsFunc(wanted, func(name string) bool { return strings.EqualFold(heading, name) }) {
			return spec, nil, param.Errorf("data", "%s: the column %q holds text; write it as numbers or as yes and no, or add `target: HEADING` to predict another", s.file.Name, heading)
		}
	}
	if target != "" {
		if column = named(target); column < 0 {
			return spec, nil, param.Errorf("target", "%s has no column headed %q%s", s.file.Name, target, spelling.Suggest(target, header))
		}
	} else if k := named("label", "target", "class"); k >= 0 && k != len(header)-1 || k < 0 && named("y") == 0 {
		k = max(k, 0)
		return spec, nil, param.Errorf("data", "%s has a column %q that is not its last; add `target: HEADING` to say which to predict", s.file.Name, header[k])
	}
	name := s.file.Name
	if records.Notes != nil {
		name += fmt.Sprintf(", without its text in %.200q,", records.Notes)
	}
	spec, err = separate(rows, column, size, name)
	return spec, func(i int) string { return records.Place(i, column) }, err
}

// separate takes the targets from a column of rows, and leaves the features in them.
func separate(rows [][]float64, column, size int, name string) (loss.DataSpec, error) {
	if width := len(rows[0]); width != size+1 {
		return loss.DataSpec{}, param.Errorf("data", "%s has %d columns, but a size of %d needs %d: the features and the target", name, width, size, size+1)
	}
	spec := loss.DataSpec{Features: make([][]float64, len(rows)), Targets: make([]float64, len(rows))}
	for i, row := range rows {
		spec.Targets[i] = row[column]
		spec.Features[i] = slices.Delete(row, column, column+1)
	}
	return spec, nil
}
