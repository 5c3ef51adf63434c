package figure

import (
	"path/filepath"
	"testing"

	"github.com/tatonne/tatonne/scenario"
)

func TestThePapersScenariosCanBeDrawn(t *testing.T) {
	paths := must(filepath.Glob("../../../examples/papers/*.yaml"))
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range paths {
		if figures := draw(t, must(scenario.Load(path, "rounds=100"))); len(figures) < 5 {
			t.Errorf("%s has only %d figures", path, len(figures))
		}
	}
}
