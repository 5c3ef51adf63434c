package param_test

import (
	"encoding/json"
	"testing"

	"github.com/tatonne/tatonne/param"
)

func TestVectorSurvivesJSON(t *testing.T) {
	for _, text := range []string{`2.5`, `[1,2]`, `[]`, `{"from":0,"to":3}`, `null`} {
		var v param.Vector
		if err := json.Unmarshal([]byte(text), &v); err != nil {
			t.Fatal(err)
		}
		if again, err := json.Marshal(v); err != nil || string(again) != text {
			t.Errorf("%s came back as %s (%v)", text, again, err)
		}
	}
}

func TestVectorRefusesOtherJSON(t *testing.T) {
	for _, text := range []string{`"1"`, `[1,null]`, `[[1]]`, `{"from":1}`, `{"file":"a.csv"}`, `1e999`} {
		if json.Unmarshal([]byte(text), new(param.Vector)) == nil {
			t.Errorf("%s: no error", text)
		}
	}
}
