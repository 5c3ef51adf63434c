package safe

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/cone"
)

var errDamaged = errors.New("the data is damaged or cut short")

// A codec writes or reads 8-byte words, so that one list of fields serves for both.
// A checksum of 4 bytes comes last.
type codec struct {
	data    []byte
	start   int
	reading bool
	err     error
}

func writer(b []byte) codec { return codec{data: b, start: len(b)} }

func (c *codec) seal() []byte {
	return binary.LittleEndian.AppendUint32(c.data, crc32.ChecksumIEEE(c.data[c.start:]))
}

func reader(data []byte) codec {
	end := len(data) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return codec{reading: true, err: errDamaged}
	}
	return codec{reading: true, data: data[:end]}
}

// finish returns the first error in reading.
func (c *codec) finish() error {
	if len(c.data) > 0 {
		c.fail(errDamaged)
	}
	return c.err
}

// fail keeps the first error, and reads no further.
func (c *codec) fail(err error) {
	if c.data = nil; c.err == nil {
		c.err = err
	}
}

func (c *codec) word(w *uint64) {
	switch {
	case !c.reading:
		c.data = binary.LittleEndian.AppendUint64(c.data, *w)
	case len(c.data) < 8:
		c.fail(errDamaged)
	default:
		*w, c.data = binary.LittleEndian.Uint64(c.data), c.data[8:]
	}
}

func (c *codec) version(want int) {
	got := want
	if c.ints(&got); got != want {
		c.fail(fmt.Errorf("the data has format version %d, and this program reads version %d", got, want))
	}
}

func (c *codec) ints(values ...*int) {
	for _, v := range values {
		w := uint64(*v)
		if c.word(&w); c.reading {
			*v = int(w)
		}
	}
}

func (c *codec) flags(values ...*bool) {
	for _, v := range values {
		var w uint64
		if *v {
			w = 1
		}
		if c.word(&w); c.reading {
			*v = w != 0
		}
	}
}

func (c *codec) numbers(values ...*float64) {
	for _, v := range values {
		w := math.Float64bits(*v)
		if c.word(&w); c.reading {
			*v = math.Float64frombits(w)
		}
	}
}

// vectors passes slices whose lengths both sides know.
func (c *codec) vectors(vectors ...[]float64) {
	for _, v := range vectors {
		for k := range v {
			c.numbers(&v[k])
		}
	}
}

// length passes the count of some items of a size, which must fit in the data.
func (c *codec) length(n, size int) int {
	if c.ints(&n); c.reading && (n < 0 || n > len(c.data)/size) {
		c.fail(errDamaged)
		return 0
	}
	return n
}

// list passes a slice with its length.
func (c *codec) list(v *[]float64) {
	if n := c.length(len(*v), 8); c.reading {
		*v = slices.Grow((*v)[:0], n)[:n]
	}
	c.vectors(*v)
}

// projector passes the state from which the next projection starts.
func (c *codec) projector(p *cone.Projector) {
	n := c.length(0, 1)
	if !c.reading {
		at := len(c.data)
		c.data = p.AppendState(c.data)
		binary.LittleEndian.PutUint64(c.data[at-8:], uint64(len(c.data)-at))
	} else if err := p.LoadState(c.data[:n]); err != nil {
		c.fail(err)
	} else {
		c.data = c.data[n:]
	}
}
