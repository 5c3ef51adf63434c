package outfile

import (
	"errors"
	"os"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, want string) {
	t.Helper()
	got, err := os.ReadFile("out")
	if check(t, err); string(got) != want {
		t.Errorf("the file holds %q, want %q", got, want)
	}
}

func TestWholeOrNotAtAll(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, Write("out", nil, []byte("old")))
	f, err := Create("out", nil)
	check(t, err)
	_, _ = f.WriteString("half")
	check(t, f.Flush())
	holds(t, "old")
	f.Discard()
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
	check(t, Write("out", nil, []byte("new")))
	holds(t, "new")
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, Write("out", nil, []byte("input")))
	check(t, os.Link("out", "twin"))
	for _, path := range []string{"out", "./out", "twin", ".", "absent/out"} {
		if err := Write(path, []string{"out"}, nil); !errors.Is(err, ErrRefused) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	holds(t, "input")
}
