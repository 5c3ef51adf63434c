package report

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game"
)

// A Tidy table has a row for each number: some keys, perhaps indices, and the value.
type Tidy struct {
	Name    string // of its file
	keys    []string
	indexed bool // it has a column for an index even if no value has one
	blocks  []block
}

// A block is some rows of a table.
type block struct {
	lead   []byte                       // the cells that all of its rows begin with, each with its comma
	cells  func(b []byte, k int) []byte // the further keys and indices of value k, likewise; or nil
	rank   int                          // how many of those are indices
	values []float64
}

// Tables returns the result's tidy tables. Four are always there, if only as headers, so
// that no file of an earlier result is left among them.
func (r *Result) Tables() []*Tidy {
	if r.tables == nil {
		r.tables = []*Tidy{
			{Name: "actions", keys: []string{"player", "coordinate"}},
			{Name: "payoffs", keys: []string{"player", "owner"}},
			{Name: "prices", keys: []string{"constraint", "player", "side"}, indexed: true},
			{Name: "outputs", keys: []string{"output"}, indexed: true},
		}
	}
	return r.tables
}

// table returns the table of this name, which is made with these keys if it is new.
func (r *Result) table(name string, keys ...string) *Tidy {
	k := slices.IndexFunc(r.Tables(), func(t *Tidy) bool { return t.Name == name })
	if k < 0 {
		k, r.tables = len(r.tables), append(r.tables, &Tidy{Name: name, keys: keys})
	}
	return r.tables[k]
}

// tabulate adds rows to a table.
func (r *Result) tabulate(name string, rows block, keys ...string) {
	t := r.table(name, keys...)
	t.blocks = append(t.blocks, rows)
}

// gather adds the tables of one of several results, whose rows get further keys in front.
func (r *Result) gather(part *Result, keys, cells []string) {
	for _, t := range part.Tables() {
		k := slices.IndexFunc(r.tables, func(own *Tidy) bool { return own.Name == t.Name })
		if k < 0 {
			k, r.tables = len(r.tables), append(r.tables, &Tidy{Name: t.Name, keys: slices.Concat(keys, t.keys), indexed: t.indexed})
		}
		for _, b := range t.blocks {
			b.lead = append(appendCells(nil, cells...), b.lead...)
			r.tables[k].blocks = append(r.tables[k].blocks, b)
		}
	}
}

func appendCells(b []byte, cells ...string) []byte {
	for _, cell := range cells {
		b = append(appendCell(b, cell), ',')
	}
	return b
}

// appendKey appends the cell of entry i: its name if there are names, or else i.
func appendKey(b []byte, names []string, i int) []byte {
	if names != nil {
		return appendCells(b, names[i])
	}
	return append(strconv.AppendInt(b, int64(i), 10), ',')
}

// arrayRows lists an array after some keys. Its indices count from first, or from 0 if that is nil.
func arrayRows(q game.Quantity, first []int, keys ...string) block {
	return block{appendCells(nil, keys...), func(b []byte, k int) []byte {
		stride := len(q.Values)
		for d, extent := range q.Shape {
			stride /= extent
			index := k / stride % extent
			if first != nil {
				index += first[d]
			}
			b = appendKey(b, nil, index)
		}
		return b
	}, len(q.Shape), q.Values}
}

// WriteCSV writes the table. A value that is not finite is left empty.
func (t *Tidy) WriteCSV(w io.Writer) error {
	rank := 0
	for _, b := range t.blocks {
		rank = max(rank, b.rank)
	}
	header := appendCells(nil, t.keys...)
	if t.indexed {
		rank, header = max(rank, 1), append(header, "index,"...)
	}
	for d := 2; d <= rank; d++ {
		header = appendCells(header, "index"+strconv.Itoa(d))
	}
	if _, err := w.Write(append(header, "value\n"...)); err != nil {
		return err
	}
	var rows formatter
	for _, block := range t.blocks {
		padding := strings.Repeat(",", rank-block.rank)
		err := rows.format(w, len(block.values), 1, func(b []byte, k int) []byte {
			if b = append(b, block.lead...); block.cells != nil {
				b = block.cells(b, k)
			}
			if b = append(b, padding...); block.values[k]-block.values[k] == 0 {
				b = appendFloat(b, block.values[k])
			}
			return append(b, '\n')
		})
		if err != nil {
			return err
		}
	}
	return nil
}
