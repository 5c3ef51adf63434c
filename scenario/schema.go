package scenario

import (
	"encoding/json"
	"maps"
	"reflect"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/param"
)

// A schema is a JSON Schema.
type schema map[string]any

// Schema returns the JSON Schema of scenarios, for completion in editors. It is
// drawn from the types that scenarios are decoded into.
func Schema() ([]byte, error) {
	var choices []schema
	for _, top := range topLevel {
		choices = append(choices, schemaOf(reflect.TypeOf(top.new())))
	}
	number, fromFile := schemaFor[float64](), schemaFor[tableRef]()
	return json.MarshalIndent(schema{
		"$schema": "http://json-schema.org/draft-07/schema#", // the draft that editors know best
		"title":   "Tatonne scenario",
		"oneOf":   choices,
		"definitions": schema{
			"vector": anyOf(number, listOf(number), schemaFor[spacing](), fromFile),
			"matrix": anyOf(reference("vector"), listOf(reference("vector"))),
			"names":  anyOf(word(), listOf(word()), fromFile),
		},
	}, "", "  ")
}

func schemaFor[T any]() schema       { return schemaOf(reflect.TypeFor[T]()) }
func reference(name string) schema   { return schema{"$ref": "#/definitions/" + name} }
func anyOf(choices ...schema) schema { return schema{"anyOf": choices} }
func listOf(items schema) schema     { return schema{"type": "array", "items": items} }
func word() schema                   { return schema{"type": []string{"string", "number"}} }

// schemaOf describes what [decoder.into] accepts for a type.
func schemaOf(t reflect.Type) schema {
	switch p := reflect.New(t).Interface().(type) {
	case unmarshaler:
		return p.schema()
	case *param.Vector, *[]float64:
		return reference("vector")
	case *param.Matrix, *[][]float64:
		return reference("matrix")
	case *[]string:
		return reference("names")
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Struct:
		return objectSchema(fieldsOf(t))
	case reflect.Slice:
		return listOf(schemaOf(t.Elem()))
	case reflect.Map:
		return schema{"type": "object", "additionalProperties": schemaOf(t.Elem())}
	case reflect.String:
		return word()
	case reflect.Bool:
		return schema{"type": "boolean"}
	case reflect.Float64:
		return schema{"type": []string{"number", "string"}, "pattern": document.RatioPattern}
	default:
		return schema{"type": "integer"}
	}
}

func objectSchema(fields []field) schema {
	properties, required := schema{}, []string{}
	for _, f := range fields {
		property := schemaOf(f.typ)
		if f.enum != nil {
			property = schema{"enum": f.enum}
		}
		if !f.required || f.types != nil {
			property = orNull(property)
		}
		if f.doc != "" {
			property["description"] = f.doc
		}
		properties[f.name] = property
		if f.required && f.types == nil {
			required = append(required, f.name)
		}
	}
	object := schema{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
	if i := findField(fields, "type"); i >= 0 && fields[i].enum != nil {
		var rules []schema
		for _, kind := range fields[i].enum {
			rules = append(rules, whenType(kind, typeRule(fields, kind)))
		}
		object["allOf"] = rules
	}
	return object
}

// orNull also admits a key with no value, which counts as left out.
func orNull(s schema) schema { return anyOf(s, schema{"type": "null"}) }

// typeRule requires and forbids the keys that depend on a type.
func typeRule(fields []field, kind string) schema {
	properties, required := schema{}, []string{}
	for _, f := range fields {
		switch may, must := f.belongs(kind); {
		case must:
			required, properties[f.name] = append(required, f.name), schema{"not": schema{"type": "null"}}
		case !may:
			properties[f.name] = schema{"type": "null"}
		}
	}
	return schema{"required": required, "properties": properties}
}

func whenType(kind string, then schema) schema {
	return schema{"if": schema{"properties": schema{"type": schema{"const": kind}}, "required": []string{"type"}}, "then": then}
}

// unionSchema describes an object whose key `type` chooses among variants.
func unionSchema(variants []variant) schema {
	selector := schema{"type": schema{"enum": names(variants)}}
	var rules []schema
	for _, f := range variants {
		object := schemaOf(reflect.TypeOf(f.new()))
		if properties, ok := object["properties"].(schema); ok {
			maps.Copy(properties, selector)
		}
		rules = append(rules, whenType(f.name, object))
	}
	return schema{"type": "object", "required": []string{"type"}, "properties": selector, "allOf": rules}
}
