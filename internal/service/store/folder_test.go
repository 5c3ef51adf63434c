package store

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/internal/service/broker"
	"github.com/tatonne/tatonne/internal/system/testenv"
)

// inFolder opens the store in dir as a server does, and closes it after use.
func inFolder(t *testing.T, dir string, salvage bool, use func(*Store)) error {
	t.Helper()
	server, err := broker.Embed(broker.Config{Dir: dir, Check: func() error { return CheckFolder(dir, salvage, quiet) }})
	if err != nil {
		return err
	}
	defer server.Close()
	conn := must(server.Connect())
	defer conn.Close()
	s := must(Open(t.Context(), conn, Options{Name: "test", Folder: dir, Embedded: server, Log: quiet}))
	defer s.Close()
	use(s)
	return nil
}

// killed returns a copy of the folder as a kill would leave it after some work.
func killed(t *testing.T, work func(*Store)) string {
	t.Helper()
	dir, copied := t.TempDir(), ""
	must(0, inFolder(t, dir, false, func(s *Store) {
		work(s)
		copied = copyOf(t, dir)
	}))
	return copied
}

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	copied := t.TempDir()
	must(0, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

func contents(dir string) map[string]string {
	files := map[string]string{}
	must(0, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		files[path] = string(data)
		return err
	}))
	return files
}

func filesOf(dir string) streamFiles {
	return streamFiles{filepath.Join(streamsFolder(dir), "test"), "test"}
}

func edit(path string, change func([]byte) []byte) {
	must(0, os.WriteFile(path, change(must(os.ReadFile(path))), 0o600))
}

func countTo(t *testing.T, n int) func(*Store) {
	t.Helper()
	return func(s *Store) {
		for i := range n {
			put(t, s, "k", fmt.Append(nil, i+1))
		}
	}
}

func TestEveryFlippedByteIsNoticed(t *testing.T) {
	dir := killed(t, countTo(t, 3))
	for _, path := range []string{filesOf(dir).path("msgs", "1.blk"), filesOf(dir).path("meta.inf")} {
		for i := range must(os.ReadFile(path)) {
			flip := func(data []byte) []byte { data[i] ^= 1 << (i % 8); return data }
			if edit(path, flip); CheckFolder(dir, false, quiet) == nil {
				t.Errorf("byte %d of %s", i, path)
			}
			edit(path, flip)
		}
	}
	must(0, CheckFolder(dir, false, quiet))
}

func TestOnlyATornTailIsDropped(t *testing.T) {
	original := killed(t, countTo(t, 40))
	for _, c := range []struct {
		name             string
		change           func([]byte) []byte // nil deletes the block
		opens, salvaged  string              // the count afterwards
		needsMarkToCatch bool
	}{
		{name: "a record begun", change: func(b []byte) []byte { return append(b, b[:40]...) }, opens: "40"},
		{name: "zeros", change: func(b []byte) []byte { return append(b, make([]byte, 4096)...) }, opens: "40"},
		{name: "a record cut", change: func(b []byte) []byte { return b[:len(b)-9] }, opens: "39"},
		{name: "an early bit", change: func(b []byte) []byte { b[len(b)*9/82] ^= 4; return b }, salvaged: "3"},
		{name: "half gone", change: func(b []byte) []byte { return b[:len(b)/2] }, salvaged: "19", needsMarkToCatch: true},
		{name: "emptied", change: func([]byte) []byte { return nil }},
		{name: "deleted"},
	} {
		for _, released := range []bool{false, true} {
			dir := copyOf(t, original)
			if released && (c.needsMarkToCatch || os.Remove(filepath.Join(dir, "test"+markSuffix)) != nil) {
				continue
			}
			if block := filesOf(dir).path("msgs", "1.blk"); c.change == nil {
				must(0, os.Remove(block))
			} else {
				edit(block, c.change)
			}
			before, got := contents(dir), ""
			read := func(s *Store) { got = string(s.Get("k").Value) }
			err := inFolder(t, dir, false, read)
			if got != c.opens || (err == nil) != (c.opens != "") {
				t.Errorf("%s: the count is %q, %v", c.name, got, err)
			}
			if err == nil {
				continue
			}
			if !maps.Equal(before, contents(dir)) || !strings.Contains(err.Error(), "backup") || strings.Contains(err.Error(), "--salvage") != (c.salvaged != "") {
				t.Errorf("%s: files changed, or it said %v", c.name, err)
			}
			_ = inFolder(t, dir, true, read)
			if err := inFolder(t, dir, false, read); got != c.salvaged {
				t.Errorf("%s: after salvage the count is %q, %v", c.name, got, err)
			}
		}
	}
}

func TestAnyBlockThatIsLostIsNoticed(t *testing.T) {
	if testing.Short() {
		t.Skip("writes megabytes")
	}
	dir := killed(t, func(s *Store) {
		for i := range 2 {
			put(t, s, "k", noise(byte(i), 17<<20))
			testenv.Await(t, "the checkpoint", func() bool { return s.Sync() == nil && !s.compacting.Load() })
		}
		put(t, s, "last", []byte("1"))
		s.compactions.Wait()
	})
	must(0, CheckFolder(dir, false, quiet))
	blocks := must(filesOf(dir).blocks())
	for _, b := range blocks {
		must(0, os.Rename(b.path, b.path+"~"))
		if CheckFolder(dir, false, quiet) == nil || len(blocks) < 3 {
			t.Errorf("block %d of %d", b.index, len(blocks))
		}
		must(0, os.Rename(b.path+"~", b.path))
	}
	if must(0, os.RemoveAll(filepath.Join(dir, "jetstream"))); CheckFolder(dir, false, quiet) == nil {
		t.Error("all of them")
	}
}
