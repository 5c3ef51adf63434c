package store

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/tatonne/tatonne/internal/system/wire"
)

// formatVersion is the first byte of every message. In version 1, a write to an absent key
// names version 0, and wins whenever the key is absent.
const formatVersion = 2

type kind uint64

const (
	kindCommit  kind = iota + 1 // records with patches, or the last of their parts
	kindPart                    // an earlier part of a commit too large for one message
	kindBegin                   // the place of a checkpoint; commits in mid-air there are void
	kindState                   // a part of a checkpoint: records with whole values
	kindEnd                     // a checkpoint is whole; the body is its place
	kindForeign                 // stands for a message on another subject, which a stream once set up too widely has kept
)

// A message is one entry of the log.
type message struct {
	legacy bool // it has format version 1
	kind   kind
	id     uint64 // shared by the messages of one commit or checkpoint
	index  uint64 // counts those messages from 0
	body   []byte
}

// base returns the place of a kindEnd message's checkpoint.
func (m message) base() uint64 {
	place, _ := binary.Uvarint(m.body)
	return place
}

func newID() uint64 { return rand.Uint64() }

// maxBody bounds a message's body, well under NATS's default cap.
const maxBody = 256 << 10

// encode compresses the body with S2: values have much in common, and a restart
// costs what it has to fetch.
func (m message) encode(buffer []byte) []byte {
	b := append(slices.Grow(buffer[:0], 20+s2.MaxEncodedLen(len(m.body))), formatVersion, byte(m.kind))
	b = binary.AppendUvarint(binary.LittleEndian.AppendUint64(b, m.id), m.index)
	return append(b, s2.Encode(b[len(b):cap(b)], m.body)...)
}

func decode(data []byte) (message, error) {
	r := wire.NewReader(data)
	version := r.Uvarint()
	if version > formatVersion {
		return message{}, fatalf("the store has format %d, and this release reads up to %d; upgrade it", version, formatVersion)
	}
	m := message{legacy: version == 1, kind: kind(r.Uvarint()), id: r.Uint64(), index: r.Uvarint()}
	packed := r.Rest()
	size, err := s2.DecodedLen(packed)
	if err == nil && size <= maxBody {
		m.body, err = s2.Decode(nil, packed)
	}
	if err != nil || size > maxBody || m.kind < kindCommit || m.kind > kindEnd {
		r.Fail()
	}
	return m, r.Close()
}

func appendRecord(b []byte, key string, version uint64, data []byte) []byte {
	return wire.AppendBytes(binary.AppendUvarint(wire.AppendBytes(b, key), version), data)
}

func eachRecord(records []byte, visit func(key []byte, version uint64, data []byte) error) error {
	r := wire.NewReader(records)
	for r.More() {
		key, version, data := r.Bytes(), r.Uvarint(), r.Bytes()
		if len(data) == 0 {
			return wire.ErrDamaged
		}
		if err := visit(key, version, data); err != nil {
			return err
		}
	}
	return r.Close()
}

// appendPatch appends what turns old into value: the new length, then for each
// run of changed bytes, the count of bytes to keep before it and the run.
func appendPatch(b, old, value []byte) []byte {
	const word, stride = 8, 256
	common := min(len(old), len(value))
	same := func(at int) bool {
		return at+word <= common && binary.LittleEndian.Uint64(old[at:]) == binary.LittleEndian.Uint64(value[at:])
	}
	b = binary.AppendUvarint(b, uint64(len(value)))
	for end := 0; end < len(value); {
		start := end
		for start+stride <= common && bytes.Equal(old[start:start+stride], value[start:start+stride]) {
			start += stride
		}
		for same(start) {
			start += word
		}
		b, end = binary.AppendUvarint(b, uint64(start-end)), start
		for end < len(value) && !same(end) {
			end = min(end+word, len(value))
		}
		b = wire.AppendBytes(b, value[start:end])
	}
	return b
}

// patched returns a new slice that holds old with the patch applied.
func patched(old, patch []byte) ([]byte, error) {
	r := wire.NewReader(patch)
	size := r.Uvarint()
	if size > uint64(len(old)+len(patch)) {
		return nil, wire.ErrDamaged
	}
	value := make([]byte, 0, size)
	for r.More() {
		keep, rest := r.Uvarint(), old[min(len(value), len(old)):]
		if keep > uint64(len(rest)) {
			return nil, wire.ErrDamaged
		}
		value = append(append(value, rest[:keep]...), r.Bytes()...)
	}
	if uint64(len(value)) != size {
		return nil, wire.ErrDamaged
	}
	return value, r.Close()
}
