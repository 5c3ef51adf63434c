package server_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/internal/service/server"
)

// keywords are those of the Schema Object of OpenAPI 3.0.3.
var keywords = strings.Fields(`title multipleOf maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern
	maxItems minItems uniqueItems maxProperties minProperties required enum type allOf oneOf anyOf not items properties
	additionalProperties description format default nullable discriminator readOnly writeOnly xml externalDocs example deprecated`)

func checkSchema(t *testing.T, at string, value any) {
	t.Helper()
	schema, _ := value.(map[string]any)
	if schema["$ref"] != nil && len(schema) == 1 {
		return
	}
	for key, value := range schema {
		if !slices.Contains(keywords, key) || key == "type" && value == "null" {
			t.Errorf("%s has %s: %v", at, key, value)
		}
		switch key {
		case "items", "not", "additionalProperties":
			checkSchema(t, at+"/"+key, value)
		case "properties":
			for name, property := range value.(map[string]any) {
				checkSchema(t, at+"/"+name, property)
			}
		case "allOf", "oneOf", "anyOf":
			for _, choice := range value.([]any) {
				checkSchema(t, at+"/"+key, choice)
			}
		}
	}
}

func TestOpenAPI30HasOnlyItsOwnKeywords(t *testing.T) {
	api, _ := serve(t, server.Config{})
	_, text := api.send("GET", "/openapi-3.0.json", "")
	var doc struct {
		Components struct{ Schemas map[string]any }
		Paths      map[string]map[string]struct{ Parameters []struct{ Schema any } }
	}
	if err := json.Unmarshal([]byte(text), &doc); err != nil || len(doc.Paths) == 0 {
		t.Fatal(text, err)
	}
	for name, schema := range doc.Components.Schemas {
		checkSchema(t, name, schema)
	}
	for path, operations := range doc.Paths {
		for _, operation := range operations {
			for _, parameter := range operation.Parameters {
				checkSchema(t, path, parameter.Schema)
			}
		}
	}
	api.expect(422, "letters, digits", "GET", "/v1/agents/a%20b", "")
}
