// Package optional looks up the optional methods of games and sets.
//
// A struct that embeds a game has all of that game's methods, even if it replaces
// the gradients which they describe. A plain type assertion would take them at
// their word.
package optional

import (
	"reflect"
	"sync"
)

// Own returns v as a T, unless it is not one or may be one only by embedding a
// Base that is.
func Own[T, Base any](v Base) (T, bool) {
	method, ok := any(v).(T)
	if !ok {
		return method, false
	}
	outer := reflect.TypeOf(v)
	if outer.Kind() == reflect.Pointer {
		outer = outer.Elem()
	}
	if outer.Kind() != reflect.Struct {
		return method, true
	}
	for _, inner := range embeddedTypes(outer) {
		if implements[Base](inner) && implements[T](inner) {
			var none T
			return none, false
		}
	}
	return method, true
}

// embeddings remembers [embeddedTypes], since a million players' sets may share a type.
var embeddings sync.Map

func embeddedTypes(outer reflect.Type) []reflect.Type {
	known, _ := embeddings.Load(outer)
	types, ok := known.([]reflect.Type)
	if ok {
		return types
	}
	for field := range outer.Fields() {
		if field.Anonymous {
			types = append(types, field.Type)
		}
	}
	embeddings.Store(outer, types)
	return types
}

func implements[T any](t reflect.Type) bool {
	want := reflect.TypeFor[T]()
	return t.Implements(want) || reflect.PointerTo(t).Implements(want)
}

// Embedded returns the outermost Base that the struct v embeds under an exported
// name, as it does an interface of another package.
func Embedded[Base any](v Base) (Base, bool) { return embedded[Base](reflect.ValueOf(v)) }

func embedded[Base any](v reflect.Value) (inner Base, ok bool) {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() != reflect.Struct {
		return inner, false
	}
	for field, value := range v.Fields() {
		switch {
		case !field.Anonymous || !implements[Base](field.Type) || value.Kind() != reflect.Struct && value.IsZero():
			continue
		case value.CanInterface():
			inner, ok = value.Interface().(Base)
		}
		if !ok {
			inner, ok = embedded[Base](value)
		}
		if ok {
			break
		}
	}
	return inner, ok
}
