package decode

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/diag"
)

// Fold returns what all the spellings of a name share: lower case, with no - or _ after the first character.
func Fold(name string) string {
	if name == "" {
		return ""
	}
	return strings.ToLower(name[:1] + strings.ReplaceAll(strings.ReplaceAll(name[1:], "-", ""), "_", ""))
}

// A Speller is a map type whose keys have one right spelling. Other maps hold users' own names, which are exact.
type Speller interface {
	Spell(key string) string
}

// keyCache holds the Keys of the types met so far.
type keyCache map[reflect.Type][]reflect.StructField

func (c keyCache) of(t reflect.Type) []reflect.StructField {
	keys, ok := c[t]
	if !ok {
		keys = Keys(t)
		c[t] = keys
	}
	return keys
}

func findKey(keys []reflect.StructField, name string) int {
	if i := slices.IndexFunc(keys, func(k reflect.StructField) bool { return k.Name == name }); i >= 0 {
		return i
	}
	name = Fold(name)
	return slices.IndexFunc(keys, func(k reflect.StructField) bool { return Fold(k.Name) == name })
}

// below returns the right spelling of one step down from a type, and the type there. That is nil if the step is
// unknown, or if the type reads its own YAML.
func (c keyCache) below(t reflect.Type, segment string) (string, reflect.Type) {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == nil || reflect.PointerTo(t).Implements(reflect.TypeFor[Unmarshaler]()):
	case t.Implements(reflect.TypeFor[Speller]()):
		return reflect.Zero(t).Interface().(Speller).Spell(segment), t.Elem()
	case t.Kind() == reflect.Map || t.Kind() == reflect.Slice:
		return segment, t.Elem()
	case t.Kind() == reflect.Struct:
		if keys := c.of(t); findKey(keys, segment) >= 0 {
			key := keys[findKey(keys, segment)]
			return key.Name, key.Type
		}
	}
	return segment, nil
}

// Respell returns the tree with each key spelled as the type t has it, so that Get and With find it. Unknown keys
// stay. The error lists keys that are given in two spellings; the tree is still good.
func Respell(n *Value, t reflect.Type) (*Value, error) {
	d := newDecoder()
	n = d.respell(n, t)
	return n, errors.Join(d.errs...)
}

// RespellKey is Respell for a dotted key. It also returns the type of the key's value, or nil.
func RespellKey(key string, t reflect.Type) (string, reflect.Type) {
	segments, cache := strings.Split(key, "."), keyCache{}
	for i, segment := range segments {
		segments[i], t = cache.below(t, segment)
	}
	return strings.Join(segments, "."), t
}

func (d *decoder) respell(n *Value, t reflect.Type) *Value {
	if t == nil || n.Kind != List && n.Kind != Map {
		return n
	}
	out := *n
	out.Items, out.Fields = slices.Clone(n.Items), slices.Clone(n.Fields)
	for i, item := range n.Items {
		_, elem := d.keys.below(t, strconv.Itoa(i))
		out.Items[i] = d.respell(item, elem)
	}
	for i, f := range n.Fields {
		key, elem := d.keys.below(t, f.Key)
		out.Fields[i].Key, out.Fields[i].Value = key, d.respell(f.Value, elem)
	}
	var err error
	out.Fields, err = Distinct(out.Fields)
	d.fail(err)
	return &out
}

// Distinct keeps the first field with each key. A later one is a fault, unless a merge key brought it in.
func Distinct(fields []Field) ([]Field, error) {
	var errs []error
	first := map[string]diag.Pos{}
	fields = slices.DeleteFunc(slices.Clone(fields), func(f Field) bool {
		pos, repeated := first[f.Key]
		if !repeated {
			first[f.Key] = f.Pos
		} else if !f.merged && len(errs) < maxFaults {
			errs = append(errs, diag.Errorf(f.Pos, "the key %q is given twice", f.Key).WithHint("the first is at %s", pos))
		}
		return repeated
	})
	return fields, errors.Join(errs...)
}
