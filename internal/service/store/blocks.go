package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/minio/highwayhash"

	"github.com/tatonne/tatonne/internal/system/wire"
)

// This file reads the files of an embedded NATS server, as its filestore.go writes them.
// NATS cannot be asked to: on starting, it cuts a block off at the first bad record.

// streamFiles is the folder of one stream.
type streamFiles struct{ dir, name string }

func streamsFolder(data string) string { return filepath.Join(data, "jetstream", "$G", "streams") }

func (f streamFiles) path(names ...string) string {
	return filepath.Join(append([]string{f.dir}, names...)...)
}

func checksum(key string, data []byte) []byte {
	sum := sha256.Sum256([]byte(key))
	return binary.LittleEndian.AppendUint64(nil, highwayhash.Sum64(data, sum[:]))
}

// described reports whether the stream's settings are whole. NATS overlooks a stream without them.
func (f streamFiles) described() bool {
	settings, _ := os.ReadFile(f.path("meta.inf"))
	sum, _ := os.ReadFile(f.path("meta.sum"))
	return string(sum) == hex.EncodeToString(checksum(f.name, settings))
}

func (f streamFiles) indexPath() string { return f.path("msgs", "index.db") }

// indexed returns the last place as of the time when NATS last wrote its index, or 0.
func (f streamFiles) indexed() uint64 {
	data, _ := os.ReadFile(f.indexPath())
	end := len(data) - hashSize
	if end < 2 || !bytes.Equal(data[end:], checksum(f.name, data[:end])) {
		return 0
	}
	r := wire.NewReader(data[2:end])
	for range 4 { // messages, bytes, the first place and its time
		r.Uvarint()
	}
	return r.Uvarint()
}

// A block is a file of records.
type block struct {
	path  string
	index int
	key   [sha256.Size]byte
}

// blocks returns the stream's blocks in order.
func (f streamFiles) blocks() (blocks []block, err error) {
	entries, err := os.ReadDir(f.path("msgs"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		number, ok := strings.CutSuffix(entry.Name(), ".blk")
		if index, err := strconv.Atoi(number); ok && err == nil {
			blocks = append(blocks, block{f.path("msgs", entry.Name()), index, sha256.Sum256(fmt.Appendf(nil, "%s-%d", f.name, index))})
		}
	}
	slices.SortFunc(blocks, func(a, b block) int { return cmp.Compare(a.index, b.index) })
	return blocks, err
}

// A record is length(4) place(8) time(8) subject's length(2) subject [headers' length(4) headers] data hash(8).
// The hash leaves the lengths out.
type record struct {
	place   uint64 // 0 unless it is a message
	subject []byte
	data    []byte
}

const (
	headSize   = 22
	hashSize   = 8
	hasHeaders = 1 << 31       // in the length
	noMessage  = 1<<63 | 1<<62 // in the place: erased, or the mark of a purge
)

// recordLength returns the length that the record at the start of data claims.
func recordLength(data []byte) int {
	if len(data) < headSize {
		return headSize + hashSize
	}
	return int(binary.LittleEndian.Uint32(data) &^ hasHeaders)
}

// parse reads the record that is the first length bytes of data.
func (b block) parse(data []byte, length int) (r record, ok bool) {
	if length < headSize+hashSize || length > len(data) {
		return r, false
	}
	body := wire.NewReader(data[headSize : length-hashSize])
	var headers []byte
	if r.subject = body.Next(uint64(binary.LittleEndian.Uint16(data[20:]))); len(r.subject) > 0 && !bytes.HasPrefix(r.subject, []byte("tatonne.")) {
		return r, false // which spares a search through damage most of the hashing
	}
	if binary.LittleEndian.Uint32(data)&hasHeaders != 0 {
		if size := body.Next(4); len(size) == 4 {
			headers = body.Next(uint64(binary.LittleEndian.Uint32(size)))
		}
	}
	if r.data = body.Rest(); body.Close() != nil || headers != nil && !bytes.HasSuffix(headers, []byte("\r\n\r\n")) {
		return r, false
	}
	hash, _ := highwayhash.New64(b.key[:]) // the key has the right size
	for _, part := range [][]byte{data[4:20], r.subject, headers, r.data} {
		hash.Write(part)
	}
	if place := binary.LittleEndian.Uint64(data[4:]); place&noMessage == 0 {
		r.place = place
	}
	return r, hash.Sum64() == binary.LittleEndian.Uint64(data[length-hashSize:])
}

// holdsMessage reports whether a whole message lies anywhere in data, which begins with a bad record.
func (b block) holdsMessage(data []byte) bool {
	if _, ok := b.parse(data, len(data)); ok {
		return true // only its length is wrong
	}
	for ; len(data) > 0; data = data[1:] {
		if r, ok := b.parse(data, recordLength(data)); ok && r.place != 0 {
			return true
		}
	}
	return false
}
