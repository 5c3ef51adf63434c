package scenario

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/internal/system/spelling"
	"github.com/tatonne/tatonne/param"
)

// A decoder fills descriptions from a document, strictly. A key that is absent or
// null leaves its field as it was, so defaults are set beforehand. Errors are
// [param.Error]s, keyed from the node that was given.
type decoder struct {
	files   *fileCache
	columns map[string]func(i int) string
	path    []string // the keys above the node being decoded

	unchecked float64 // bytes reserved since memory was last checked
}

// reserve asks for memory that is about to be allocated. Many small requests add
// up, as when each row of a matrix is a rule or a file's column.
func (d *decoder) reserve(entries int, entryBytes uintptr) error {
	if d.unchecked += float64(entries) * float64(entryBytes); d.unchecked < memory.Threshold {
		return nil
	}
	bytes := d.unchecked
	d.unchecked = 0
	return memory.Check("the list", 2*bytes) // whoever takes it makes a copy
}

// An unmarshaler says for itself how it is written.
type unmarshaler interface {
	decode(d *decoder, n *document.Node) error
	schema() schema
}

// into decodes n into what target points at.
func (d *decoder) into(n *document.Node, target any) (err error) {
	switch p := target.(type) {
	case unmarshaler:
		return p.decode(d, n)
	case *param.Vector:
		*p, err = d.vector(n)
	case *[]float64:
		*p, err = d.list(n)
	case *param.Matrix:
		*p, err = d.rows(n, true)
	case *[][]float64:
		*p, err = d.rows(n, false)
	case *[]string:
		*p, err = d.strings(n)
	default:
		err = d.value(n, reflect.ValueOf(target).Elem())
	}
	return err
}

// child decodes the node under key.
func (d *decoder) child(key string, n *document.Node, v reflect.Value) error {
	d.path = append(d.path, key)
	err := d.into(n, v.Addr().Interface())
	d.path = d.path[:len(d.path)-1]
	return param.At(key, err)
}

func (d *decoder) value(n *document.Node, v reflect.Value) error {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return d.into(n, v.Interface())
	case reflect.Struct:
		return d.object(n, v)
	case reflect.Slice:
		return d.slice(n, v)
	case reflect.Map:
		return d.mapping(n, v)
	case reflect.String:
		s, err := text(n)
		v.SetString(s)
		return err
	case reflect.Bool:
		b, err := n.Bool()
		v.SetBool(b)
		return err
	case reflect.Float64:
		x, err := n.Number()
		v.SetFloat(x)
		return err
	default:
		return integer(n, v)
	}
}

func text(n *document.Node) (string, error) {
	if n.Kind != document.Scalar {
		return "", fmt.Errorf("must be text, not %s", n.Describe())
	}
	return n.Text, nil
}

func integer(n *document.Node, v reflect.Value) error {
	whole, err := n.Integer()
	switch {
	case err != nil:
		return err
	case v.CanInt() && whole.IsInt64() && !v.OverflowInt(whole.Int64()):
		v.SetInt(whole.Int64())
	case v.CanUint() && whole.IsUint64() && !v.OverflowUint(whole.Uint64()):
		v.SetUint(whole.Uint64())
	case whole.Sign() < 0:
		return fmt.Errorf("must be 0 or more, not %.40s", n.Text)
	default:
		return fmt.Errorf("%.40s is too large for a %d-bit whole number", n.Text, v.Type().Bits())
	}
	return nil
}

func (d *decoder) slice(n *document.Node, v reflect.Value) error {
	if n.Kind != document.List {
		return fmt.Errorf("must be a list, such as [a, b], not %s", n.Describe())
	}
	if err := d.reserve(n.Len(), v.Type().Elem().Size()); err != nil {
		return err
	}
	v.Set(reflect.MakeSlice(v.Type(), n.Len(), n.Len()))
	for i, entry := range n.Entries() {
		if err := d.child(strconv.Itoa(i), entry, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) mapping(n *document.Node, v reflect.Value) error {
	if n.Kind != document.Map {
		return fmt.Errorf("must be names with values, such as {a: …, b: …}, not %s", n.Describe())
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), n.Len()))
	for key, value := range n.Fields() {
		if value.Kind == document.Null && value.Place.Line == 0 {
			continue // an override removed it
		}
		entry := reflect.New(v.Type().Elem()).Elem()
		if err := d.child(key, value, entry); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), entry)
	}
	return nil
}

// object decodes a struct. It lets pass the keys that the caller has read.
func (d *decoder) object(n *document.Node, v reflect.Value, read ...string) error {
	fields := fieldsOf(v.Type())
	if n.Kind != document.Map {
		return fmt.Errorf("must be keys with values, not %s; the keys are %s", n.Describe(), strings.Join(keys(fields, ""), ", "))
	}
	kind, err := typeOf(n, v, fields)
	if err != nil {
		return err
	}
	for key, value := range n.Fields() {
		i := findField(fields, key)
		if i < 0 && !slices.Contains(read, key) {
			if value.Kind == document.Null && value.Place.Line == 0 {
				continue // an override removed it
			}
			return unknownKey(key, value, keys(fields, kind))
		}
		if i < 0 || value.Kind == document.Null {
			continue
		}
		if err := d.field(fields[i], kind, value, v); err != nil {
			return err
		}
	}
	for _, f := range fields {
		if _, must := f.belongs(kind); must && n.Get(f.name) == nil {
			return missingKey(f, kind)
		}
	}
	return nil
}

// typeOf returns the value of the key `type`, on which the other keys depend.
func typeOf(n *document.Node, v reflect.Value, fields []field) (string, error) {
	i := findField(fields, "type")
	if i < 0 {
		return "", nil
	}
	if given := n.Get("type"); given != nil {
		return given.Text, fields[i].checkEnum(given)
	}
	return v.FieldByIndex(fields[i].index).String(), nil
}

func (d *decoder) field(f field, kind string, n *document.Node, parent reflect.Value) error {
	if may, _ := f.belongs(kind); !may && kind != "" {
		owners := strings.ReplaceAll(strings.Join(f.types, " or "), "?", "")
		return param.Errorf(f.name, "belongs to type %s, not %s; remove it (on the command line, set it to null)", owners, kind)
	}
	if err := f.checkEnum(n); err != nil {
		return err
	}
	return d.child(f.name, n, parent.FieldByIndex(f.index))
}

func (f field) checkEnum(n *document.Node) error {
	if f.enum == nil {
		return nil
	}
	return param.OneOf(f.name, n.Text, f.enum...)
}

// keys returns the names that go with a type, or all of them if it is unknown.
func keys(fields []field, kind string) []string {
	var list []string
	for _, f := range fields {
		if may, _ := f.belongs(kind); (may || kind == "") && f.name[0] != '$' {
			list = append(list, f.name)
		}
	}
	return list
}

func unknownKey(key string, value *document.Node, known []string) error {
	hint := spelling.Suggest(key, known)
	if value.Kind == document.Null && strings.ContainsAny(key, ":=") {
		hint = " (write `key: value`, with a space after the colon)"
	} else if _, err := strconv.Atoi(key); err == nil && value.Kind == document.Null {
		hint = " (write numbers with a decimal point, and no commas)"
	}
	return param.Errorf(key, "unknown key%s; the keys here are %s", hint, strings.Join(known, ", "))
}

func missingKey(f field, kind string) error {
	switch {
	case f.enum != nil:
		return param.OneOf(f.name, "", f.enum...)
	case f.types != nil:
		return param.Errorf(f.name, "missing; type %s needs it", kind)
	case f.doc != "":
		return param.Errorf(f.name, "missing; give %s", f.doc)
	default:
		return param.Errorf(f.name, "missing; it is required")
	}
}
