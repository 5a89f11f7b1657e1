// Package schema describes a scenario's keys, for editors and for shell completion. It derives them from the structs
// that the loader fills, so the two cannot drift apart.
package schema

import (
	"encoding"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/collsim/collsim/internal/code/compiled"
	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/input/scenario"
	"github.com/collsim/collsim/internal/input/topo"
)

// A schema is a JSON Schema, or one nested in it. The zero value allows anything.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Type        types              `json:"type,omitempty"`
	Enum        []any              `json:"enum,omitempty"`
	Examples    []string           `json:"examples,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     json.Number        `json:"minimum,omitempty"`
	Maximum     json.Number        `json:"maximum,omitempty"`
	MinItems    int                `json:"minItems,omitempty"`
	MaxItems    int                `json:"maxItems,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Patterns    map[string]*schema `json:"patternProperties,omitempty"`
	// Others is false, or the *schema of the keys that the user names.
	Others any                `json:"additionalProperties,omitempty"`
	Defs   map[string]*schema `json:"$defs,omitempty"`

	// choices are the values worth offering, each in one spelling.
	choices []string
}

// types is one type's name, or a list of them.
type types []string

func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// JSON returns the JSON Schema of a scenario file.
func JSON() ([]byte, error) {
	root, err := document()
	if err != nil {
		return nil, err
	}
	set, sweep := dotted(root)
	root.Dialect, root.Title, root.Type = "https://json-schema.org/draft/2020-12/schema", "collsim scenario", types{"object"}
	root.Patterns = map[string]*schema{"^x-": {Description: "Not read: a place for YAML anchors."}}
	array := describe(reflect.TypeFor[compiled.Array](), "")
	array.Type, array.Required = types{"object"}, []string{"count", "init"}
	root.Defs = map[string]*schema{
		"set":      set,
		"sweep":    sweep,
		"argument": {AnyOf: []*schema{text(), {Type: types{"null"}}, listOf(def("argument")), array}},
	}
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

// document describes the plain keys.
func document() (*schema, error) {
	builtins, err := topo.Builtins()
	if err != nil {
		return nil, err
	}
	name := &schema{Type: types{"string"}}
	for _, t := range builtins {
		name.Examples = append(name.Examples, t.Name)
	}
	name.choices = name.Examples
	root := describe(scenario.DocumentType(), "")
	root.Properties["topology"] = oneOrMany(name)
	root.Properties["cases"].Items.Required = []string{"name"}
	about := descriptions()
	walk(root, func(at place, n *schema) { n.Description = about[at.key] })
	return root, nil
}

// describe follows the rules of decode.Into.
func describe(t reflect.Type, tag reflect.StructTag) *schema {
	switch reflect.New(t).Interface().(type) {
	case **decode.Value:
		return &schema{}
	case *scenario.Changes:
		return def("set")
	case *scenario.Sweep:
		return def("sweep")
	case *compiled.Arg:
		return def("argument")
	case *compiled.Extent:
		return &schema{AnyOf: []*schema{text(), {Type: types{"array"}, MinItems: 1, MaxItems: 3, Items: text()}}}
	case *scenario.Expect:
		return oneOrMany(describe(t.Elem(), tag))
	case *time.Duration:
		return &schema{Type: types{"string", "number"}, Pattern: "^[0-9.]", Minimum: "0"}
	case encoding.TextUnmarshaler: // a size
		return &schema{Type: types{"string", "integer"}, Pattern: `^[0-9][0-9._]* *([kKmMgGtT][iI]?)?[bB]?$`, Minimum: "0"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), tag)
	case reflect.Struct:
		return structure(t, tag)
	case reflect.Map:
		return &schema{Type: types{"object", "null"}, Others: describe(t.Elem(), tag)}
	case reflect.Slice:
		if _, named := untagged(t.Elem(), "Name"); named {
			return &schema{Type: types{"object", "null"}, Others: describe(t.Elem(), tag)}
		}
		return &schema{Type: types{"array", "null"}, Items: describe(t.Elem(), tag)}
	}
	return scalar(reflect.Zero(t), tag)
}

func untagged(t reflect.Type, name string) (reflect.Type, bool) {
	if t.Kind() != reflect.Struct {
		return nil, false
	}
	f, ok := t.FieldByName(name)
	return f.Type, ok && f.Tag == ""
}

func structure(t reflect.Type, tag reflect.StructTag) *schema {
	keys := decode.Keys(t)
	if value, ok := untagged(t, "Value"); ok && len(keys) == 0 {
		return describe(value, tag)
	}
	n := &schema{Type: types{"object", "null"}, Properties: map[string]*schema{}, Others: false}
	for _, key := range keys {
		n.Properties[key.Name] = describe(key.Type, key.Tag)
	}
	return n
}

func scalar(zero reflect.Value, tag reflect.StructTag) *schema {
	if e, ok := zero.Interface().(decode.Enum); ok {
		return enum(e)
	}
	switch zero.Kind() {
	case reflect.String:
		return text()
	case reflect.Bool:
		return &schema{Type: types{"boolean"}, choices: []string{"true", "false"}}
	}
	n := &schema{Type: types{"integer"}, Minimum: json.Number(tag.Get("min")), Maximum: json.Number(tag.Get("max"))}
	if zero.CanFloat() {
		n.Type = types{"number"}
	}
	if zero.CanUint() && n.Minimum == "" {
		n.Minimum = "0"
	}
	if tag.Get("zero") == "auto" {
		return &schema{AnyOf: []*schema{n, {Enum: []any{"auto"}}}, choices: []string{"auto"}}
	}
	return n
}

// enum lists names and aliases, each as the value that YAML makes of it.
func enum(e decode.Enum) *schema {
	n := &schema{choices: e.Names()}
	names := e.Names()
	if a, ok := e.(interface{ Aliases() map[string]string }); ok {
		names = slices.Concat(names, slices.Sorted(maps.Keys(a.Aliases())))
	}
	for _, name := range names {
		var value any = name
		if x, err := strconv.Atoi(name); err == nil {
			value = x
		} else if name == "true" || name == "false" {
			value = name == "true"
		}
		if !slices.Contains(n.Enum, value) {
			n.Enum = append(n.Enum, value)
		}
	}
	return n
}

// text is any single value, since the loader takes its spelling.
func text() *schema { return &schema{Type: types{"string", "number", "boolean"}} }

func def(name string) *schema { return &schema{Ref: "#/$defs/" + name} }

func listOf(item *schema) *schema { return &schema{Type: types{"array"}, MinItems: 1, Items: item} }

func oneOrMany(item *schema) *schema {
	return &schema{AnyOf: []*schema{item, listOf(item)}, choices: item.choices}
}
