package tatonne

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/tatonne/tatonne/internal/system/wire"
)

// A snapshot is the magic, a version, named parts, and a CRC-32 of all that. Each
// part is its name, 8 bytes of length, and its data. A later release may add parts
// without a new version, since a reader skips those that it does not know.
const (
	snapshotMagic   = "tatonne agent\n"
	snapshotVersion = 1
)

// Snapshot returns all that the agent remembers, its description included, in the
// memory of buffer if that has room. [Restore] reads it, in this release and later ones.
func (a *Agent) Snapshot(buffer []byte) []byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	p := parts{out: append(append(buffer[:0], snapshotMagic...), snapshotVersion)}
	p.out = append(p.header("config", len(a.config)), a.config...)
	a.parts(&p)
	return binary.LittleEndian.AppendUint32(p.out, crc32.ChecksumIEEE(p.out))
}

// Restore returns an agent that acts exactly as the one whose [Agent.Snapshot] this is.
func Restore(snapshot []byte) (*Agent, error) {
	p, err := openParts(snapshot)
	if err != nil {
		return nil, fmt.Errorf("snapshot: %w", err)
	}
	var c Config
	if err := json.Unmarshal(p.in["config"], &c); err != nil {
		return nil, fmt.Errorf("snapshot: part config: %w", err)
	}
	a, err := New(c)
	if err != nil {
		return nil, fmt.Errorf("snapshot: %w", err)
	}
	a.parts(p)
	if p.err == nil && (a.received < 0 || a.received+a.open.count() > a.round || !a.open.precede(a.round)) {
		p.err = wire.ErrDamaged
	}
	if p.err != nil {
		return nil, fmt.Errorf("snapshot: %w", p.err)
	}
	return a, nil
}

func (a *Agent) parts(p *parts) {
	counts := [...]float64{float64(a.round), float64(a.received)}
	p.floats("counts", counts[:])
	a.round, a.received = int(counts[0]), int(counts[1])
	p.floats("action", a.action)
	a.player.parts(p)
	p.binary("unanswered", &a.open) // last, because its size varies
}

// parts writes or reads a snapshot's parts, so that one list of them serves for both.
type parts struct {
	out []byte
	in  map[string][]byte // nil when writing
	err error
}

func openParts(snapshot []byte) (*parts, error) {
	body, ok := bytes.CutPrefix(snapshot, []byte(snapshotMagic))
	if !ok {
		return nil, errors.New("this is not the snapshot of an agent")
	}
	r := wire.NewReader(body[:max(len(body)-crc32.Size, 0)])
	if version := r.Uvarint(); version > snapshotVersion {
		return nil, fmt.Errorf("it has format %d, and this release reads up to %d; upgrade it", version, snapshotVersion)
	}
	if end := len(snapshot) - crc32.Size; binary.LittleEndian.Uint32(snapshot[end:]) != crc32.ChecksumIEEE(snapshot[:end]) {
		return nil, wire.ErrDamaged
	}
	p := &parts{in: map[string][]byte{}}
	for r.More() {
		name := r.Bytes()
		p.in[string(name)] = r.Next(r.Uint64())
	}
	return p, r.Close()
}

func (p *parts) header(name string, size int) []byte {
	return binary.LittleEndian.AppendUint64(wire.AppendBytes(p.out, name), uint64(size))
}

func (p *parts) floats(name string, values []float64) {
	if p.in == nil {
		p.out = wire.AppendFloats(p.header(name, 8*len(values)), values)
		return
	}
	data := p.in[name]
	if len(data) != 8*len(values) {
		p.err = cmp.Or(p.err, fmt.Errorf("part %s has %d bytes, not %d", name, len(data), 8*len(values)))
		return
	}
	r := wire.NewReader(data)
	r.Floats(values)
}

// A binaryPart has a form of its own, which it cannot fail to write.
type binaryPart interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

func (p *parts) binary(name string, part binaryPart) {
	if p.in == nil {
		p.out = p.header(name, 0)
		start := len(p.out)
		p.out, _ = part.AppendBinary(p.out)
		binary.LittleEndian.PutUint64(p.out[start-8:], uint64(len(p.out)-start))
		return
	}
	if err := part.UnmarshalBinary(p.in[name]); err != nil {
		p.err = cmp.Or(p.err, fmt.Errorf("part %s: %w", name, err))
	}
}
