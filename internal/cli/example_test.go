package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/scenario"
)

// The examples are a stranger's first runs, so each must work with no other file.
func TestExamplesRun(t *testing.T) {
	for _, name := range exampleNames() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !strings.HasPrefix(exampleText(name), "# ") {
				t.Error("the first line must describe it")
			}
			var out strings.Builder
			root, args := newRoot(), []string{"run", "-", "--json"}
			if testing.Short() {
				args = append(args, "--set", "rounds=1000")
			}
			root.SetArgs(args)
			root.SetIn(strings.NewReader(exampleText(name)))
			root.SetOut(&out)
			var result map[string]any
			if err := supervise(t.Context(), &out, root.ExecuteContext); err != nil {
				t.Fatal(err)
			}
			if err := json.Unmarshal([]byte(out.String()), &result); err != nil || result["actions"] == nil && result["link_flows"] == nil {
				t.Errorf("printed %s (%v)", &out, err)
			}
		})
	}
}

func TestSchemaAgreesWithTheDecoder(t *testing.T) {
	var schema jsonschema.Schema
	text, err := scenario.Schema()
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(name string, overrides ...string) error {
		root, err := document.Parse(name, exampleText(name))
		for _, override := range overrides {
			root, err = root.Set(override)
		}
		if err != nil {
			t.Fatal(err)
		}
		return resolved.Validate(root.Plain())
	}
	for _, name := range exampleNames() {
		if err := validate(name); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if err := validate("drifting", "fleet.limits.upper=[90, null]", "fleet.limits.lower=[null, 1]", "fleet.limits.true_noise=[1, 2]"); err != nil {
		t.Error(err)
	}
	for _, mistake := range []string{"game.slop=1", "game.type=market", "game.cost=x", "rounds=1.5", "feedback.delay.mean=1", "feedback.delay={type: fixed}", "learner.method=x"} {
		if validate("cournot", mistake) == nil {
			t.Errorf("%s passes", mistake)
		}
	}
}
