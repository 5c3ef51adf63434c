package report

import (
	"bufio"
	"encoding/json"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/set"
)

// A Profile is every player's action, which JSON shows as a list per player.
type Profile struct {
	Sets    set.Product
	Actions []float64
}

// WriteJSON writes one object, with a line for each key in the order of Set.
func (r *Result) WriteJSON(w io.Writer) error {
	out := &encoder{Writer: bufio.NewWriterSize(w, 1<<16)}
	out.text("{")
	for i, f := range r.object() {
		if i > 0 {
			out.text(",")
		}
		out.text("\n  " + strconv.Quote(f.key) + ": ")
		if err := out.value(f.value); err != nil {
			return err
		}
	}
	out.text("\n}\n")
	return out.Flush()
}

func (r *Result) object() object {
	if len(r.Notes) > 0 {
		r.Set("notes", r.Notes)
	}
	return r.fields
}

// An encoder leaves write errors to Flush, which reports the first.
type encoder struct {
	*bufio.Writer
	formatter
}

func (e *encoder) text(s string) { _, _ = e.WriteString(s) }

func (e *encoder) value(value any) error {
	switch v := value.(type) {
	case func() any:
		return e.value(v())
	case float64:
		e.text(string(appendJSON(nil, v)))
	case []float64:
		e.text("[")
		_ = e.format(e.Writer, len(v), 1, func(b []byte, i int) []byte { return appendJSON(appendComma(b, i), v[i]) })
		e.text("]")
	case [][]float64:
		e.text("[")
		if len(v) > 0 {
			_ = e.format(e.Writer, len(v), len(v[0]), func(b []byte, i int) []byte { return appendList(appendComma(b, i), v[i]) })
		}
		e.text("]")
	case object:
		return e.object(v)
	case []object:
		return e.objects(v)
	case game.Quantity:
		return e.array(v.Shape, v.Values)
	case []game.Quantity:
		return e.list(len(v), func(i int) error { return e.value(v[i]) })
	case *Result:
		return e.object(v.object())
	case []*Result:
		return e.list(len(v), func(i int) error { return e.value(v[i]) })
	case Profile:
		e.profile(v)
	default:
		text, err := json.Marshal(v)
		_, _ = e.Write(text)
		return err
	}
	return nil
}

// An object keeps its keys in order.
type object []field

func (e *encoder) object(o object) error {
	e.text("{")
	for i, f := range o {
		key, _ := json.Marshal(f.key) // a string cannot fail
		e.text(string(appendComma(nil, i)) + string(key) + ":")
		if err := e.value(f.value); err != nil {
			return err
		}
	}
	e.text("}")
	return nil
}

func (e *encoder) objects(list []object) error {
	return e.list(len(list), func(i int) error { return e.object(list[i]) })
}

// array writes nested lists of the shape.
func (e *encoder) array(shape []int, values []float64) error {
	switch len(shape) {
	case 0:
		return e.value(values[0])
	case 1:
		return e.value(values)
	case 2:
		return e.value(slices.Collect(slices.Chunk(values, shape[1])))
	}
	size := len(values) / shape[0]
	return e.list(shape[0], func(i int) error { return e.array(shape[1:], values[i*size:][:size]) })
}

func (e *encoder) list(n int, item func(i int) error) error {
	e.text("[")
	for i := range n {
		e.text(string(appendComma(nil, i)))
		if err := item(i); err != nil {
			return err
		}
	}
	e.text("]")
	return nil
}

func (e *encoder) profile(p Profile) {
	e.text("[")
	x, before := p.Actions, 0
	for _, family := range p.Sets {
		shape := family.Layout()
		_ = e.format(e.Writer, shape.Players(), shape.Size()/max(shape.Players(), 1), func(b []byte, i int) []byte {
			return appendList(appendComma(b, before+i), shape.Of(x, i))
		})
		x, before = x[shape.Size():], before+shape.Players()
	}
	e.text("]")
}

func appendComma(b []byte, i int) []byte {
	if i > 0 {
		return append(b, ',')
	}
	return b
}

func appendList(b []byte, x []float64) []byte {
	b = append(b, '[')
	for k, v := range x {
		b = appendJSON(appendComma(b, k), v)
	}
	return append(b, ']')
}

func appendJSON(b []byte, x float64) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(b, "null"...)
	}
	return appendFloat(b, x)
}

// appendFloat writes the fewest digits that read back as x.
func appendFloat(b []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case size == 0:
		return append(b, '0')
	case size < 1e-6 || size >= 1e15:
		return strconv.AppendFloat(b, x, 'e', -1, 64)
	default:
		return strconv.AppendFloat(b, x, 'f', -1, 64)
	}
}

// A formatter turns long lists into text on all threads, a batch at a time:
// finding a number's digits costs more than many rounds of play.
type formatter struct{ buffers [][]byte }

// format writes items 0 to n − 1 in order. Each has about width numbers.
func (f *formatter) format(w io.Writer, n, width int, item func(b []byte, i int) []byte) error {
	const batchNumbers = 1 << 13
	if f.buffers == nil {
		f.buffers = make([][]byte, runtime.GOMAXPROCS(0))
	}
	batch := max(batchNumbers/max(width, 1), 1)
	for lo := 0; lo < n; lo += batch * len(f.buffers) {
		buffers := f.buffers[:min(len(f.buffers), (n-lo+batch-1)/batch)]
		fill := func(k int) {
			b := buffers[k][:0]
			for i := lo + k*batch; i < min(lo+(k+1)*batch, n); i++ {
				b = item(b, i)
			}
			buffers[k] = b
		}
		var group sync.WaitGroup
		for k := 1; k < len(buffers); k++ {
			group.Go(func() { fill(k) })
		}
		fill(0)
		group.Wait()
		for _, b := range buffers {
			if _, err := w.Write(b); err != nil {
				return err
			}
		}
	}
	return nil
}
