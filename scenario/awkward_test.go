package scenario

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tatonne/tatonne/internal/format/document"
)

// pathsOf lists the keys below n, with the first entry of each list.
func pathsOf(prefix string, n *document.Node) []string {
	var paths []string
	for key, value := range n.Fields() {
		paths = append(append(paths, prefix+key), pathsOf(prefix+key+".", value)...)
	}
	for i, entry := range n.Entries() {
		if n.Kind == document.List && i == 0 {
			paths = append(append(paths, prefix+"0"), pathsOf(prefix+"0.", entry)...)
		}
	}
	return paths
}

// Every key of every example gets every kind of wrong value. A fuzzer of bytes
// is slow to reach these.
func TestAwkwardValuesNeverPanic(t *testing.T) {
	values := []string{"null", "0", "-1", "1e308", "-1e308", "4e18", "x", "''", "[]", "{}", "[[]]", "[null]", "[1]", "[[1], [2, 3]]", "{file: costs.csv}"}
	examples, _ := filepath.Glob("../internal/cli/examples/*.yaml")
	if len(examples) == 0 {
		t.Fatal("no examples")
	}
	for _, example := range examples {
		text, err := os.ReadFile(example)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range pathsOf("", mustBuildSample(t, string(text)).Document.root) {
			for _, value := range values {
				if err := tryOverride(string(text), path+"="+value); err != nil {
					t.Errorf("%s with %s=%s: %v", filepath.Base(example), path, value, err)
				}
			}
		}
	}
}

func tryOverride(text, override string) (fault error) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = fmt.Errorf("panic: %v", cause)
		}
	}()
	_, err := buildSample(text, override)
	if _, located := errors.AsType[*Error](err); located {
		return nil
	}
	return err
}
