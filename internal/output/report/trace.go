package report

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/tatonne/tatonne/sim"
)

// A Trace is a [sim.Observer] that streams the actions played to a table, in
// memory that does not grow with the run.
type Trace interface {
	sim.Observer
	// Close writes the end of the table. It does not close the writer.
	Close() error
}

type trace[R row] struct {
	every int
	list  func(f *sim.Frame, add func(R) bool)
	rows  []R
	sink  traceSink[R]
}

type row interface{ appendCSV(b []byte) []byte }

const traceHeader = "round,agent,coordinate,action"

type traceRow struct {
	Round      int64   `parquet:"round,delta"`
	Agent      int64   `parquet:"agent,delta"`
	Coordinate int64   `parquet:"coordinate,delta"`
	Action     float64 `parquet:"action"`
}

func (row traceRow) appendCSV(b []byte) []byte {
	b = append(strconv.AppendInt(b, row.Round, 10), ',')
	b = append(strconv.AppendInt(b, row.Agent, 10), ',')
	b = append(strconv.AppendInt(b, row.Coordinate, 10), ',')
	return appendFloat(b, row.Action)
}

// A namedRow is that of a game whose players or coordinates have names.
type namedRow struct {
	traceRow
	Name  string `parquet:"name,dict"`
	Label string `parquet:"label,dict"`
}

func (row namedRow) appendCSV(b []byte) []byte {
	return appendCell(appendCells(append(row.traceRow.appendCSV(b), ','), row.Name), row.Label)
}

type traceSink[R row] interface {
	Write(rows []R) (int, error)
	Close() error
}

// NewTrace returns a trace of rounds 0, every, 2·every and so on, for agents laid
// out and called as n says. The extension of name chooses CSV or Parquet.
func NewTrace(w io.Writer, name string, every int, n Names) (Trace, error) {
	list := func(f *sim.Frame, add func(traceRow) bool) {
		x, agent := f.Actions, int64(0)
		for _, shape := range n.Shapes {
			for i := range shape.Players() {
				for k, action := range shape.Of(x, i) {
					if !add(traceRow{int64(f.Round), agent, int64(k), action}) {
						return
					}
				}
				agent++
			}
			x = x[shape.Size():]
		}
	}
	if n.Players == nil && n.Labels == nil {
		return newTrace(w, name, every, traceHeader, list)
	}
	return newTrace(w, name, every, traceHeader+",name,label", func(f *sim.Frame, add func(namedRow) bool) {
		j := 0
		list(f, func(row traceRow) bool {
			named := namedRow{traceRow: row}
			if n.Players != nil {
				named.Name = n.Players[row.Agent]
			}
			if n.Labels != nil {
				named.Label = n.Labels[j]
			}
			j++
			return add(named)
		})
	})
}

func newTrace[R row](w io.Writer, name string, every int, header string, list func(*sim.Frame, func(R) bool)) (Trace, error) {
	const batchRows, groupRows = 1 << 15, 1 << 19
	t := &trace[R]{list: list, every: every, rows: make([]R, 0, batchRows)}
	switch strings.ToLower(filepath.Ext(name)) {
	case ".csv", "": // a pipe has no extension
		t.sink = &csvSink[R]{w: w}
		_, err := io.WriteString(w, header+"\n")
		return t, err
	case ".parquet":
		t.sink = parquet.NewGenericWriter[R](w, parquet.MaxRowsPerRowGroup(groupRows), parquet.Compression(&parquet.Snappy))
		return t, nil
	default:
		return nil, fmt.Errorf("%s: the name must end in .csv or .parquet", name)
	}
}

func (t *trace[R]) Next(round int) int {
	return round + min((t.every-round%t.every)%t.every, math.MaxInt-round)
}

func (*trace[R]) ReadsPrices(int) bool { return false }

func (t *trace[R]) Observe(f *sim.Frame) (err error) {
	t.list(f, func(row R) bool {
		if t.rows = append(t.rows, row); len(t.rows) == cap(t.rows) {
			err = t.flush()
		}
		return err == nil
	})
	return err
}

func (t *trace[R]) flush() error {
	_, err := t.sink.Write(t.rows)
	if t.rows = t.rows[:0]; err != nil {
		return fmt.Errorf("writing the trace: %w", err)
	}
	return nil
}

func (t *trace[R]) Close() error {
	if err := t.flush(); err != nil {
		return err
	}
	return t.sink.Close()
}

type csvSink[R row] struct {
	w io.Writer
	formatter
}

func (s *csvSink[R]) Write(rows []R) (int, error) {
	return len(rows), s.format(s.w, len(rows), 1, func(b []byte, i int) []byte { return append(rows[i].appendCSV(b), '\n') })
}

func (*csvSink[R]) Close() error { return nil }
