package tatonne_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up, as in docs/architecture.md. Those
// that learn lie below those that hold the truth, and so cannot reach it.
var layers = []string{
	"set param kernel dense activeset root memory plaintext wire outfile team testenv",
	"tatonne learn safe cone feedback network",
	"game traffic loss formula",
	"sim solve minimize",
	"sweep scenario tree table tntp nfg libsvm",
	"server store cluster broker report figure chart",
	"cli onearena",
}

func TestImportsPointDown(t *testing.T) {
	const module = "github.com/tatonne/tatonne"
	layer := func(path string) int {
		name := path[strings.LastIndex(path, "/")+1:]
		k := slices.IndexFunc(layers, func(l string) bool { return slices.Contains(strings.Fields(l), name) })
		if k < 0 {
			t.Fatalf("%s belongs to no layer", path)
		}
		return k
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
