package server

import (
	"cmp"

	"github.com/danielgtaylor/huma/v2"
)

// standardize takes out of the document what OpenAPI 3.0 does not allow, since huma
// serves that version too: a keyword of its own, and a description beside a reference.
// Requests are checked as before, with messages that were made earlier.
func standardize(doc *huma.OpenAPI) {
	var visit func(*huma.Schema)
	visit = func(s *huma.Schema) {
		if s == nil {
			return
		}
		s.PatternDescription = ""
		if s.Ref != "" {
			target := doc.Components.Schemas.SchemaFromRef(s.Ref)
			target.Description, s.Description = cmp.Or(target.Description, s.Description), ""
		}
		visit(s.Items)
		for _, property := range s.Properties {
			visit(property)
		}
	}
	for _, schema := range doc.Components.Schemas.Map() {
		visit(schema)
	}
	for _, path := range doc.Paths {
		for _, operation := range []*huma.Operation{path.Get, path.Put, path.Post, path.Patch, path.Delete} {
			for _, parameter := range cmp.Or(operation, new(huma.Operation)).Parameters {
				visit(parameter.Schema)
			}
		}
	}
}
