package scenario

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A field is a key of a description. Struct tags declare it:
//
//	json:"name,omitempty"   its name; without omitempty or omitzero it is required
//	enum:"a,b"              the values that it may take
//	types:"a,b?"            required if the sibling key `type` is a, optional if b, else an error
//	doc:"text"              what editors show
type field struct {
	name     string
	index    []int
	typ      reflect.Type
	required bool
	enum     []string
	types    []string
	doc      string
}

// belongs reports whether the field may, and must, be given beside this type.
func (f field) belongs(kind string) (may, must bool) {
	if f.types == nil {
		return true, f.required
	}
	must = slices.Contains(f.types, kind)
	return must || slices.Contains(f.types, kind+"?"), must
}

var fieldCache sync.Map // reflect.Type to []field

// fieldsOf returns the keys of a struct. Those of embedded structs count as its
// own, unless it has one of the same name.
func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" || name == "-" || !f.IsExported() {
			continue
		}
		fields = append(fields, field{
			name: name, index: f.Index, typ: f.Type, required: !strings.Contains(options, "omit"),
			enum: tagList(f, "enum"), types: tagList(f, "types"), doc: f.Tag.Get("doc"),
		})
	}
	fieldCache.Store(t, fields)
	return fields
}

func tagList(f reflect.StructField, key string) []string {
	if tag := f.Tag.Get(key); tag != "" {
		return strings.Split(tag, ",")
	}
	return nil
}

func findField(fields []field, name string) int {
	return slices.IndexFunc(fields, func(f field) bool { return f.name == name })
}
