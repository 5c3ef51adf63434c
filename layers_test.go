package tatonne_test

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers lists folders from the bottom up, as in docs/architecture.md. A package
// belongs to the nearest listed folder at or above it. Those that learn lie below
// those that hold the truth, and so cannot reach it.
var layers = []string{
	"set param internal/numeric internal/system",
	". learn safe feedback network internal/agent",
	"game loss solve internal/model",
	"sim",
	"scenario sweep internal/format internal/experiment",
	"internal/service internal/output",
	"internal/cli",
}

func TestImportsPointDown(t *testing.T) {
	const module = "github.com/tatonne/tatonne"
	layer := func(pkg string) int {
		folder := strings.TrimPrefix(strings.TrimPrefix(pkg, module), "/")
		for folder = path.Clean(folder); ; folder = path.Dir(folder) {
			if k := slices.IndexFunc(layers, func(l string) bool { return slices.Contains(strings.Fields(l), folder) }); k >= 0 {
				return k
			} else if !strings.Contains(folder, "/") {
				t.Fatalf("%s belongs to no layer", pkg)
			}
		}
	}
	out, err := exec.Command("go", "list", "-f", `{{if ne .Name "main"}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layer(imported) > layer(paths[0]) {
				t.Errorf("%s imports %s, from a layer above", paths[0], imported)
			}
		}
	}
}
