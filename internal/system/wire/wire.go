// Package wire reads and writes the fields of the binary formats: snapshots,
// gossip and the server's log.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

// ErrDamaged reports data that its format does not allow.
var ErrDamaged = errors.New("the data is damaged or cut short")

// AppendBytes appends data after its length.
func AppendBytes[T string | []byte](b []byte, data T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(data))), data...)
}

// AppendFloats appends the bits of each value.
func AppendFloats(b []byte, values []float64) []byte {
	b = slices.Grow(b, 8*len(values))
	room := b[len(b):cap(b)]
	for i, x := range values {
		binary.LittleEndian.PutUint64(room[8*i:8*i+8], math.Float64bits(x))
	}
	return b[:len(b)+8*len(values)]
}

// AppendList appends values after their count.
func AppendList(b []byte, values []float64) []byte {
	return AppendFloats(binary.AppendUvarint(b, uint64(len(values))), values)
}

// A Reader takes fields off the front of a slice. After a failure it returns
// zeros, so that a caller can check once, at the end.
type Reader struct {
	data   []byte
	failed bool
}

// NewReader returns a Reader of data.
func NewReader(data []byte) Reader { return Reader{data: data} }

// More reports whether there is data left to read.
func (r *Reader) More() bool { return len(r.data) > 0 }

// Rest returns all that is left.
func (r *Reader) Rest() []byte { return r.Next(uint64(len(r.data))) }

// Fail marks the data as damaged.
func (r *Reader) Fail() { *r = Reader{failed: true} }

// Close returns [ErrDamaged] if a read failed or data is left.
func (r *Reader) Close() error {
	if r.failed || r.More() {
		return ErrDamaged
	}
	return nil
}

// Next returns the next n bytes, not a copy.
func (r *Reader) Next(n uint64) []byte {
	if n > uint64(len(r.data)) {
		r.Fail()
		return nil
	}
	field := r.data[:n:n]
	r.data = r.data[n:]
	return field
}

// Uvarint reads what [binary.AppendUvarint] wrote.
func (r *Reader) Uvarint() uint64 {
	x, n := binary.Uvarint(r.data)
	if n <= 0 {
		r.Fail()
		return 0
	}
	r.data = r.data[n:]
	return x
}

// Uint64 reads eight bytes, least first.
func (r *Reader) Uint64() uint64 {
	if field := r.Next(8); field != nil {
		return binary.LittleEndian.Uint64(field)
	}
	return 0
}

// Bytes reads what [AppendBytes] wrote.
func (r *Reader) Bytes() []byte { return r.Next(r.Uvarint()) }

// Floats fills values with what [AppendFloats] wrote.
func (r *Reader) Floats(values []float64) {
	for i := range values {
		values[i] = math.Float64frombits(r.Uint64())
	}
}

// List reads what [AppendList] wrote, into the memory of buffer if that has room.
func (r *Reader) List(buffer []float64) []float64 {
	n := r.Uvarint()
	if n > uint64(len(r.data)/8) {
		r.Fail()
		n = 0
	}
	buffer = slices.Grow(buffer[:0], int(n))[:n]
	r.Floats(buffer)
	return buffer
}
