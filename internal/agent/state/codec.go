// Package state saves and restores what agents remember, as named fields.
//
// A type lists its fields once, in a method that takes a [Codec], and that list
// serves for writing and for reading. Fields are found by name, so their order in
// the source is no part of the format.
//
// A field is its name and its data, each after its length. One with no name holds the
// prefix of the names that follow. A field's size seldom changes, so that successive
// snapshots differ little.
package state

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"strconv"

	"github.com/tatonne/tatonne/internal/system/wire"
)

// Fields holds the data of each field under its dotted name. Numbers take eight
// bytes each, least first, and a flag takes one.
type Fields map[string][]byte

// A Codec writes fields or reads them. After an error it reads no more.
type Codec struct {
	out   []byte
	start int // of the snapshot in out

	in      Fields // nil when writing
	partial bool
	err     error

	prefix  []byte
	written []byte // the prefix of the last field in out
	moved   bool   // the prefix may differ from that
}

// Begin starts a snapshot at the end of b, with a header that ends in its version.
// It reuses the codec's memory.
func (c *Codec) Begin(b []byte, header string) {
	*c = Codec{out: append(b, header...), start: len(b), prefix: c.prefix[:0], written: c.written[:0]}
}

// End returns the snapshot, with a CRC-32 of it.
func (c *Codec) End() []byte {
	out := c.out
	c.out = nil
	return binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out[c.start:]))
}

// Fields returns what a codec has written, if it began as the zero Codec.
func (c *Codec) Fields() (Fields, error) { return Parse(c.out) }

// Unseal checks the CRC-32 that ends data, and returns what comes before it.
func Unseal(data []byte) ([]byte, error) {
	end := len(data) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil, wire.ErrDamaged
	}
	return data[:end], nil
}

// longestPrefix keeps the names of a damaged snapshot from outgrowing it.
const longestPrefix = 256

// Parse returns the fields that lie between a snapshot's header and its checksum.
func Parse(body []byte) (Fields, error) {
	const typical = 24 // bytes in a field
	fields, r := make(Fields, min(len(body)/typical, 256)), wire.NewReader(body)
	for prefix := []byte(nil); r.More(); {
		if name, data := r.Bytes(), r.Bytes(); len(name) == 0 {
			prefix = data
		} else if len(prefix) > longestPrefix {
			r.Fail()
		} else {
			fields[string(prefix)+string(name)] = data
		}
	}
	return fields, r.Close()
}

// Reader returns a codec that reads the fields. It skips those that nobody asks
// for. If they are partial, as those of an older format are, a missing field keeps
// the value that it has; otherwise that is an error.
func Reader(fields Fields, partial bool) *Codec { return &Codec{in: fields, partial: partial} }

// Loaded reports whether the codec is reading, and has met no error.
func (c *Codec) Loaded() bool { return c.in != nil && c.err == nil }

// Err returns the first error in reading.
func (c *Codec) Err() error { return c.err }

// Check makes a field that was read an error unless it is valid.
func (c *Codec) Check(name string, valid bool) {
	if !valid && c.Loaded() {
		c.err = fmt.Errorf("field %s%s: %w", c.prefix, name, wire.ErrDamaged)
	}
}

// Enter puts the fields that follow under a name, until its result is passed to Leave.
func (c *Codec) Enter(name string) (mark int) {
	mark, c.prefix, c.moved = len(c.prefix), append(append(c.prefix, name...), '.'), true
	return mark
}

// EnterItem is Enter for item i of a list.
func (c *Codec) EnterItem(list string, i int) (mark int) {
	mark = c.Enter(list)
	c.prefix = append(strconv.AppendInt(c.prefix, int64(i), 10), '.')
	return mark
}

// Leave undoes an Enter.
func (c *Codec) Leave(mark int) { c.prefix, c.moved = c.prefix[:mark], true }

// put starts a field of so many bytes, and reports whether the codec is writing.
func (c *Codec) put(name string, size int) bool {
	if c.in != nil {
		return false
	}
	if c.moved && !bytes.Equal(c.prefix, c.written) {
		c.out, c.written = wire.AppendBytes(append(c.out, 0), c.prefix), append(c.written[:0], c.prefix...)
	}
	c.out, c.moved = binary.AppendUvarint(wire.AppendBytes(c.out, name), uint64(size)), false
	return true
}

// get returns a field's data, which must have the size unless that is negative.
func (c *Codec) get(name string, size int) ([]byte, bool) {
	data, ok := c.in[string(append(c.prefix, name...))]
	switch {
	case c.err != nil || !ok && c.partial:
		return nil, false
	case !ok:
		c.err = fmt.Errorf("field %s%s is missing", c.prefix, name)
	case size >= 0 && len(data) != size:
		c.err = fmt.Errorf("field %s%s has %d bytes, not %d", c.prefix, name, len(data), size)
	}
	return data, c.err == nil
}

// Word passes 64 bits.
func (c *Codec) Word(name string, w *uint64) {
	if c.put(name, 8) {
		c.out = binary.LittleEndian.AppendUint64(c.out, *w)
	} else if data, ok := c.get(name, 8); ok {
		*w = binary.LittleEndian.Uint64(data)
	}
}

// Int passes an integer.
func (c *Codec) Int(name string, v *int) {
	w := uint64(*v)
	c.Word(name, &w)
	*v = int(w)
}

// Bool passes a flag.
func (c *Codec) Bool(name string, v *bool) {
	var flag byte
	if *v {
		flag = 1
	}
	if c.put(name, 1) {
		c.out = append(c.out, flag)
	} else if data, ok := c.get(name, -1); ok {
		*v = bytes.Count(data, []byte{0}) < len(data) // a migrated one has eight bytes
	}
}

// Mark passes a flag that is seldom set, as a field that is there or not, and returns it.
func (c *Codec) Mark(name string, set bool) bool {
	if c.in != nil {
		_, set = c.in[string(append(c.prefix, name...))]
	} else if set {
		c.put(name, 0)
	}
	return set
}

// Float passes a number.
func (c *Codec) Float(name string, v *float64) {
	w := math.Float64bits(*v)
	c.Word(name, &w)
	*v = math.Float64frombits(w)
}

// Floats passes numbers whose count both sides know.
func (c *Codec) Floats(name string, values []float64) {
	if c.put(name, 8*len(values)) {
		c.out = wire.AppendFloats(c.out, values)
	} else if data, ok := c.get(name, 8*len(values)); ok {
		r := wire.NewReader(data)
		r.Floats(values)
	}
}

// List passes any count of records, each of width numbers.
func (c *Codec) List(name string, values *[]float64, width int) {
	if c.in != nil {
		data, ok := c.get(name, -1)
		if !ok {
			return
		}
		*values = make([]float64, len(data)/8/width*width)
	}
	c.Floats(name, *values)
}

// Bytes passes any number of bytes. Those that it reads are not a copy.
func (c *Codec) Bytes(name string, b *[]byte) {
	if c.put(name, len(*b)) {
		c.out = append(c.out, *b...)
	} else if data, ok := c.get(name, -1); ok {
		*b = data
	}
}
