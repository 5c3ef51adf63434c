package report

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

// A Trace is a [sim.Observer] that streams the actions played to a table, in
// memory that does not grow with the run.
type Trace struct {
	shapes []set.Layout
	every  int
	rows   []traceRow
	sink   traceSink
}

type traceRow struct {
	Round      int64   `parquet:"round,delta"`
	Agent      int64   `parquet:"agent,delta"`
	Coordinate int64   `parquet:"coordinate,delta"`
	Action     float64 `parquet:"action"`
}

type traceSink interface {
	Write(rows []traceRow) (int, error)
	Close() error
}

// NewTrace returns a trace of rounds 0, every, 2·every and so on, for agents laid
// out as shapes say. The extension of name chooses CSV or Parquet.
func NewTrace(w io.Writer, name string, every int, shapes []set.Layout) (*Trace, error) {
	const batchRows, groupRows = 1 << 15, 1 << 19
	t := &Trace{shapes: shapes, every: every, rows: make([]traceRow, 0, batchRows)}
	switch strings.ToLower(filepath.Ext(name)) {
	case ".csv", "": // a pipe has no extension
		t.sink = &csvSink{w: w}
		_, err := io.WriteString(w, "round,agent,coordinate,action\n")
		return t, err
	case ".parquet":
		t.sink = parquet.NewGenericWriter[traceRow](w, parquet.MaxRowsPerRowGroup(groupRows), parquet.Compression(&parquet.Snappy))
		return t, nil
	default:
		return nil, fmt.Errorf("%s: the name must end in .csv or .parquet", name)
	}
}

// Next implements [sim.Observer].
func (t *Trace) Next(round int) int {
	return round + min((t.every-round%t.every)%t.every, math.MaxInt-round)
}

// Observe implements [sim.Observer].
func (t *Trace) Observe(f *sim.Frame) error {
	x, agent := f.Actions, int64(0)
	for _, shape := range t.shapes {
		for i := range shape.Players() {
			for k, action := range shape.Of(x, i) {
				if t.rows = append(t.rows, traceRow{int64(f.Round), agent, int64(k), action}); len(t.rows) == cap(t.rows) {
					if err := t.flush(); err != nil {
						return err
					}
				}
			}
			agent++
		}
		x = x[shape.Size():]
	}
	return nil
}

func (t *Trace) flush() error {
	_, err := t.sink.Write(t.rows)
	if t.rows = t.rows[:0]; err != nil {
		return fmt.Errorf("writing the trace: %w", err)
	}
	return nil
}

// Close writes the end of the table. It does not close the writer.
func (t *Trace) Close() error {
	if err := t.flush(); err != nil {
		return err
	}
	return t.sink.Close()
}

type csvSink struct {
	w io.Writer
	formatter
}

func (s *csvSink) Write(rows []traceRow) (int, error) {
	return len(rows), s.format(s.w, len(rows), 1, func(b []byte, i int) []byte {
		row := &rows[i]
		b = append(strconv.AppendInt(b, row.Round, 10), ',')
		b = append(strconv.AppendInt(b, row.Agent, 10), ',')
		b = append(strconv.AppendInt(b, row.Coordinate, 10), ',')
		return append(appendFloat(b, row.Action), '\n')
	})
}

func (*csvSink) Close() error { return nil }
