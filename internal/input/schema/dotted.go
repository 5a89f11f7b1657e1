package schema

import (
	"maps"
	"slices"
	"strings"
)

// place is where a value stands.
type place struct {
	// key is dotted, with # for an index and * for a name of the user's.
	key string
	// pointer refers to the value's schema.
	pointer string
}

func (p place) fixed() bool { return !strings.ContainsAny(p.key, "#*") }

// walk visits all that a dotted key can name, in the order of the keys.
func walk(root *schema, visit func(place, *schema)) {
	var below func(place, *schema)
	below = func(at place, n *schema) {
		step := func(segment, pointer string, child *schema) {
			next := place{strings.TrimPrefix(at.key+"."+segment, "."), at.pointer + pointer}
			visit(next, child)
			below(next, child)
		}
		for _, name := range slices.Sorted(maps.Keys(n.Properties)) {
			step(name, "/properties/"+name, n.Properties[name])
		}
		if named, ok := n.Others.(*schema); ok {
			step("*", "/additionalProperties", named)
		}
		if n.Items != nil {
			step("#", "/items", n.Items)
		}
	}
	below(place{pointer: "#"}, root)
}

// dotted describes the two mappings of dotted keys: a case's set, and the sweep.
func dotted(root *schema) (set, sweep *schema) {
	mapping := func() *schema {
		return &schema{Type: types{"object", "null"}, Properties: map[string]*schema{}, Patterns: map[string]*schema{}, Others: false}
	}
	set, sweep = mapping(), mapping()
	asPattern := strings.NewReplacer(".", `\.`, "#", "[0-9]+", "*", "[^.]+")
	walk(root, func(at place, n *schema) {
		if strings.HasPrefix(at.key, "cases") {
			return
		}
		value := &schema{AnyOf: []*schema{{Ref: at.pointer}, {Type: types{"null"}}}} // null removes the key
		pattern := "^" + asPattern.Replace(at.key)
		if at.fixed() {
			set.Properties[at.key], sweep.Properties[at.key] = value, listOf(value)
		} else {
			set.Patterns[pattern+"$"], sweep.Patterns[pattern+"$"] = value, listOf(value)
		}
		// What lies inside a value of several shapes is left to the loader.
		if n.Ref != "" || slices.ContainsFunc(n.AnyOf, func(shape *schema) bool { return shape.Items != nil }) {
			set.Patterns[pattern+`\.`], sweep.Patterns[pattern+`\.`] = &schema{}, listOf(&schema{})
		}
	})
	return set, sweep
}

// Key is a dotted key that takes a single value.
type Key struct {
	Name, Description string
	// Values is empty if they cannot be listed.
	Values []string
}

// Keys lists, in order, the dotted keys that are the same in every scenario, and those of some buffers.
func Keys(buffers ...string) ([]Key, error) {
	root, err := document()
	if err != nil {
		return nil, err
	}
	var keys []Key
	walk(root, func(at place, n *schema) {
		if at.fixed() && n.Others == nil && n.Items == nil && n.Ref == "" {
			keys = append(keys, Key{at.key, n.Description, n.choices})
		}
		if rest, ok := strings.CutPrefix(at.key, "buffers.*."); ok && n.Others == nil {
			for _, name := range buffers {
				keys = append(keys, Key{"buffers." + name + "." + rest, n.Description, n.choices})
			}
		}
	})
	return keys, nil
}
