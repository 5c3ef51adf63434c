package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tatonne/tatonne/internal/service/broker"
	"github.com/tatonne/tatonne/internal/system/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func embed(t *testing.T, dir string) *broker.Server {
	t.Helper()
	server := must(broker.Embed(broker.Config{Dir: dir}))
	t.Cleanup(server.Close)
	return server
}

func tryOpen(t *testing.T, server *broker.Server, embedded Embedded) (*Store, error) {
	t.Helper()
	conn := must(server.Connect())
	t.Cleanup(conn.Close)
	s, err := Open(t.Context(), conn, Options{Name: "test", Embedded: embedded, Log: slog.New(slog.DiscardHandler)})
	if err == nil {
		t.Cleanup(s.Close)
	}
	return s, err
}

// open returns a store that expects other writers.
func open(t *testing.T, server *broker.Server) *Store {
	t.Helper()
	return must(tryOpen(t, server, nil))
}

func put(t *testing.T, s *Store, key string, value []byte) {
	t.Helper()
	if err := trySwap(s, key, value); err != nil {
		t.Fatal(err)
	}
}

func trySwap(s *Store, key string, value []byte) error {
	for {
		if err := s.Swap(key, s.Get(key), value); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

func noise(seed byte, n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b)
	return b
}

func TestOnlyOneWriterWins(t *testing.T) {
	server := embed(t, t.TempDir())
	a, b := open(t, server), open(t, server)
	put(t, a, "k", []byte("first"))
	if err := b.Swap("k", Entry{}, []byte("second")); !errors.Is(err, ErrConflict) {
		t.Fatalf("a second creation: %v", err)
	}
	stale := b.Get("k")
	must(a.Delete("k"))
	put(t, a, "k", []byte("first"))
	for _, value := range []string{"first", "third", ""} {
		if err := b.Swap("k", stale, []byte(value)); !errors.Is(err, ErrConflict) {
			t.Errorf("a stale write of %q: %v", value, err)
		}
	}
	if got := open(t, server).Get("k").Value; string(got) != "first" {
		t.Errorf("the store holds %q", got)
	}
}

// Values of several messages, and the checkpoints that they bring on, interleave.
func TestServersCountTogether(t *testing.T) {
	const servers, workers = 3, 3
	each := uint64(8)
	if testing.Short() {
		each = 2
	}
	server := embed(t, t.TempDir())
	var writers sync.WaitGroup
	for i := range servers {
		s := open(t, server)
		s.stream.room = 16 << 10
		for j := range workers {
			writers.Go(func() {
				for done := uint64(0); done < each; {
					key, count := fmt.Sprint(j%2), uint64(0)
					old := s.Get(key)
					if old.Value != nil {
						count = binary.LittleEndian.Uint64(old.Value)
					}
					value := append(binary.LittleEndian.AppendUint64(nil, count+1), noise(byte(count), 20_000*i)...)
					if err := s.Swap(key, old, value); err == nil {
						done++
					} else if !errors.Is(err, ErrConflict) {
						t.Error(err)
						return
					}
				}
			})
		}
	}
	writers.Wait()
	s := open(t, server)
	for key, want := range map[string]uint64{"0": 2 * servers * each, "1": servers * each} {
		value := s.Get(key).Value
		if got := binary.LittleEndian.Uint64(value); got != want || !bytes.Equal(value[8:], noise(byte(want-1), len(value)-8)) {
			t.Errorf("key %s: count %d, want %d, or its bytes are wrong", key, got, want)
		}
	}
}

func TestSizeFollowsTheLiveState(t *testing.T) {
	if testing.Short() {
		t.Skip("writes megabytes")
	}
	server := embed(t, t.TempDir())
	s, sleeper := open(t, server), open(t, server)
	large := noise(0, 1_100_000) // over NATS's cap on a message
	put(t, s, "large", large)
	put(t, s, "gone", []byte("soon"))
	if err := sleeper.Sync(); err != nil {
		t.Fatal(err)
	}
	must(s.Delete("gone"))
	const rounds = 60
	for i := range rounds {
		put(t, s, "busy", noise(byte(i), 200_000))
	}
	s.Close()
	if held, live := must(s.stream.handle.Info(t.Context())).State.Bytes, uint64(s.Stats().Bytes); held > 6*live {
		t.Errorf("the stream holds %d bytes for a state of %d", held, live)
	}
	for name, s := range map[string]*Store{"a store that fell behind": sleeper, "a new store": open(t, server)} {
		if err := s.Sync(); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(s.Keys(""), []string{"busy", "large"}) || !bytes.Equal(s.Get("large").Value, large) ||
			!bytes.Equal(s.Get("busy").Value, noise(rounds-1, 200_000)) {
			t.Errorf("%s has the wrong contents; its keys are %v", name, s.Keys(""))
		}
	}
}

func TestHalfWrittenCommitsAndCheckpointsAreIgnored(t *testing.T) {
	server := embed(t, t.TempDir())
	s := open(t, server)
	put(t, s, "k", []byte("kept"))
	record := appendRecord(nil, "k", s.Get("k").Version, appendPatch(nil, nil, []byte("lost")))
	for _, m := range []message{
		{kind: kindPart, id: 1, body: record[:3]},
		{kind: kindBegin, id: 2},
		{kind: kindState, id: 2, index: 1, body: record},
		{kind: kindCommit, id: 1, index: 1, body: record[3:]},
		{kind: kindPart, id: 3, body: record},
	} {
		must(s.stream.publish(t.Context(), m, 0, nil))
	}
	if got := open(t, server).Get("k").Value; string(got) != "kept" {
		t.Errorf("the store holds %q", got)
	}
}

func TestAFullStreamLosesNothing(t *testing.T) {
	s := open(t, embed(t, t.TempDir()))
	put(t, s, "k", []byte("kept"))
	config := must(s.stream.js.Stream(t.Context(), "test")).CachedInfo().Config
	config.MaxBytes = 1000
	must(s.stream.js.UpdateStream(t.Context(), config))
	if err := s.Swap("k", s.Get("k"), noise(1, 2000)); !errors.Is(err, ErrFull) || s.Err() == nil {
		t.Errorf("writing to a full stream: %v", err)
	}
	if err := s.Sync(); err != nil || string(s.Get("k").Value) != "kept" {
		t.Errorf("reading a full stream: %q, %v", s.Get("k").Value, err)
	}
}

// testdata/v1.stream holds the subjects and messages of a stream: a checkpoint with a commit
// among its parts, then a commit in parts, a void write, a patch and a deletion.
func TestOpensAVersion1Stream(t *testing.T) {
	server := embed(t, t.TempDir())
	empty := open(t, server)
	empty.Close()
	r := wire.NewReader(must(os.ReadFile("testdata/v1.stream")))
	for r.More() {
		must(empty.stream.js.Publish(t.Context(), string(r.Bytes()), r.Bytes()))
	}
	s := open(t, server)
	if keys := s.Keys(""); s.checkpoint == 0 || !slices.Equal(keys, []string{"a", "c"}) ||
		string(s.Get("a").Value) != "the first value, patched" || string(s.Get("c").Value) != strings.Repeat("long ", 20) {
		t.Errorf("the store holds %q: %+v", keys, s.entries)
	}
}

func TestOpenRefuses(t *testing.T) {
	for want, spoil := range map[string]func(*stream){
		"upgrade": func(s *stream) { must(s.js.Publish(t.Context(), s.subject, []byte{formatVersion + 1})) },
		"missing": func(s *stream) { _ = s.purge(t.Context(), 2) },
		"could lose agents": func(s *stream) {
			config := must(s.js.Stream(t.Context(), "test")).CachedInfo().Config
			config.MaxMsgs, config.Discard = 100, jetstream.DiscardOld
			must(s.js.UpdateStream(t.Context(), config))
		},
	} {
		server := embed(t, t.TempDir())
		s := open(t, server)
		put(t, s, "a", []byte("1"))
		put(t, s, "b", []byte("2"))
		s.Close()
		spoil(s.stream)
		if _, err := tryOpen(t, server, server); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzPatch(f *testing.F) {
	long := noise(1, 1000)
	f.Add([]byte(nil), []byte("new"))
	f.Add(long, long[:600])
	f.Add(long[:601], long)
	f.Add(long, slices.Concat(long[:300], []byte("x"), long[301:]))
	f.Fuzz(func(t *testing.T, old, value []byte) {
		if got, err := patched(old, appendPatch(nil, old, value)); err != nil || !bytes.Equal(got, value) {
			t.Errorf("got %q, %v", got, err)
		}
		_, _ = decode(value)
		_, _ = (&table{entries: map[string]Entry{"": {Value: old}}, deleted: map[string]uint64{}}).update(1, value, false) // must not panic
	})
}

func TestPatchHoldsOnlyChanges(t *testing.T) {
	old := noise(1, 100_000)
	value := slices.Clone(old)
	value[5]++
	value[70_000]++
	if patch := appendPatch(nil, old, value); len(patch) > 40 {
		t.Errorf("two changed bytes took %d", len(patch))
	}
}
