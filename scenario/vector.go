package scenario

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/internal/format/npy"
	"github.com/tatonne/tatonne/internal/format/table"
	"github.com/tatonne/tatonne/param"
)

// spacing is a vector written {from: 10, to: 20}.
type spacing struct {
	From  float64 `json:"from"`
	To    float64 `json:"to"`
	Count *int    `json:"count,omitempty" doc:"the length, where nothing else implies it"`
}

// tableRef is a vector or a matrix written {file: firms.csv, column: cost}.
type tableRef struct {
	File   file   `json:"file"`
	Column string `json:"column,omitempty" doc:"the heading of a column"`
	tableOptions
}

// namesFile reports whether n is meant as a [tableRef], even if misspelt.
func namesFile(n *document.Node) bool {
	for key := range n.Fields() {
		if key == "from" || key == "to" || key == "count" {
			return n.Get("file") != nil
		}
	}
	return n.Kind == document.Map
}

// number decodes a scalar that stands where a vector goes.
func number(n *document.Node) (float64, error) {
	x, err := n.Number()
	if slices.Contains([]string{".csv", ".tsv", ".xlsx"}, path.Ext(strings.ToLower(n.Text))) {
		err = fmt.Errorf("%w; to read a table, write {file: %.60s}, with `column: HEADING` for one column", err, n.Text)
	}
	return x, err
}

func (d *decoder) vector(n *document.Node) (param.Vector, error) {
	if n.Kind == document.Scalar {
		x, err := number(n)
		return param.All(x), err
	}
	if n.Kind == document.Map && !namesFile(n) && n.Get("count") == nil {
		var s spacing
		err := d.into(n, &s)
		return param.Range(s.From, s.To), err
	}
	values, err := d.list(n)
	return param.List(values...), err
}

// list decodes a vector whose length nothing implies. A number is a list of one.
func (d *decoder) list(n *document.Node) ([]float64, error) {
	switch {
	case namesArray(n):
		return readArray(d, n, flat((*npy.Array).Numbers))
	case namesFile(n):
		return d.fileList(n)
	case n.Kind == document.Map:
		return d.spacedList(n)
	case n.Kind != document.List:
		x, err := number(n)
		return []float64{x}, err
	case n.Len() == 0:
		return nil, errors.New("the list is empty; give at least one number")
	}
	if err := d.reserve(n.Len(), 8); err != nil {
		return nil, err
	}
	values := make([]float64, n.Len())
	for i, entry := range n.Entries() {
		var err error
		if values[i], err = entry.Number(); err != nil {
			return nil, param.At(strconv.Itoa(i), err)
		}
	}
	return values, nil
}

func (d *decoder) spacedList(n *document.Node) ([]float64, error) {
	var s spacing
	if err := d.into(n, &s); err != nil {
		return nil, err
	}
	switch {
	case s.Count == nil:
		return nil, param.Errorf("count", "missing; nothing else gives the length here")
	case *s.Count < 1 || *s.Count > param.MaxCoordinates:
		return nil, param.Errorf("count", "must be from 1 to the limit of 10^8 (%d), not %d", param.MaxCoordinates, *s.Count)
	}
	if err := d.reserve(*s.Count, 8); err != nil {
		return nil, param.At("count", err)
	}
	return param.Range(s.From, s.To).Expand("to", *s.Count, param.Finite)
}

func (d *decoder) fileList(n *document.Node) ([]float64, error) {
	t, heading, err := d.table(n)
	if err != nil {
		return nil, err
	}
	if heading == "" {
		return t.Vector()
	}
	column, err := d.column(t, heading)
	if err != nil {
		return nil, err
	}
	return column.Numbers()
}

// table decodes a [tableRef].
func (d *decoder) table(n *document.Node) (t *table.Table, heading string, err error) {
	var ref tableRef
	if err := d.into(n, &ref); err != nil {
		return nil, "", err
	}
	t, err = ref.File.with(ref.tableOptions).table()
	return t, ref.Column, err
}

// column finds a column, and notes it so that a later error can name its row.
func (d *decoder) column(t *table.Table, heading string) (table.Column, error) {
	column, err := t.Column(heading)
	if err != nil {
		return column, err
	}
	d.columns[strings.Join(d.path, ".")] = func(i int) string { return column.Place(min(max(i, 0), column.Len()-1)) }
	return column, d.reserve(column.Len(), 8)
}

// strings decodes a list of names. One name is a list of one.
func (d *decoder) strings(n *document.Node) ([]string, error) {
	switch n.Kind {
	case document.Map:
		if namesArray(n) {
			return readArray(d, n, flat((*npy.Array).Strings))
		}
		t, heading, err := d.table(n)
		if err != nil {
			return nil, err
		}
		if heading == "" {
			return nil, param.Errorf("column", "missing; give the heading of the column to read")
		}
		column, err := d.column(t, heading)
		if err != nil {
			return nil, err
		}
		return column.Strings()
	case document.List:
		if err := d.reserve(n.Len(), 16); err != nil {
			return nil, err
		}
		list := make([]string, n.Len())
		for i, entry := range n.Entries() {
			var err error
			if list[i], err = text(entry); err != nil {
				return nil, param.At(strconv.Itoa(i), err)
			}
		}
		return list, nil
	default:
		name, err := text(n)
		return []string{name}, err
	}
}

// rank returns 0 for a number, 1 for a vector and 2 for a list of rows or a whole file.
func (d *decoder) rank(n *document.Node) int {
	switch {
	case namesArray(n):
		rank, _ := readArray(d, n, arrayRank) // reading its entries gives the error
		return rank
	case namesFile(n) && n.Get("column") == nil:
		return 2
	case n.Kind == document.Map:
		return 1
	case n.Kind != document.List:
		return 0
	}
	for _, first := range n.Entries() {
		if first.Kind == document.List || first.Kind == document.Map {
			return 2
		}
		break
	}
	return 1
}

// rows decodes a list of rows, one row or a file. Even rows all have one length.
func (d *decoder) rows(n *document.Node, even bool) ([][]float64, error) {
	if d.rank(n) < 2 {
		row, err := d.list(n)
		return [][]float64{row}, err
	}
	if namesArray(n) {
		return readArray(d, n, arrayRows)
	}
	if n.Kind == document.Map {
		t, _, err := d.table(n)
		if err != nil {
			return nil, err
		}
		if even {
			return t.Matrix()
		}
		return t.Rows()
	}
	if err := d.reserve(n.Len(), 24); err != nil {
		return nil, err
	}
	rows := make([][]float64, n.Len())
	for i, entry := range n.Entries() {
		var err error
		if rows[i], err = d.list(entry); err == nil && even && len(rows[i]) != len(rows[0]) {
			err = fmt.Errorf("has %d entries, but the first row has %d", len(rows[i]), len(rows[0]))
		}
		if err != nil {
			return nil, param.At(strconv.Itoa(i), err)
		}
		if i == 0 && even { // the first row tells the size of all
			if err := d.reserve(len(rows)*len(rows[0]), 8); err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

// numbers is a field that takes a number, a vector or a matrix, and tells which.
type numbers struct {
	Rank int          // 0, 1 or 2
	Rows param.Matrix // one row below rank 2
}

func (x *numbers) decode(d *decoder, n *document.Node) (err error) {
	x.Rank = d.rank(n)
	x.Rows, err = d.rows(n, true)
	return err
}

func (*numbers) schema() schema { return reference("matrix") }
