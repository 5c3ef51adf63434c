package memory

import "sync"

// Buffers is a pool of byte slices that serve one purpose. The zero value is ready.
type Buffers struct{ pool sync.Pool }

// Get returns an empty slice, which may have room.
func (b *Buffers) Get() *[]byte {
	if buffer, ok := b.pool.Get().(*[]byte); ok {
		*buffer = (*buffer)[:0]
		return buffer
	}
	return new([]byte)
}

// Put takes a slice back, unless it is so large that small uses should not keep it alive.
func (b *Buffers) Put(buffer *[]byte) {
	if cap(*buffer) <= Threshold {
		b.pool.Put(buffer)
	}
}
