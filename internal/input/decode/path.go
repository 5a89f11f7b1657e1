package decode

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/diag"
)

// step goes down by one part of a dotted key. It returns nil if there is no such entry.
func (n *Node) step(part string) (*Node, diag.Pos) {
	if i, err := strconv.Atoi(part); err == nil && i >= 0 && i < len(n.Items) {
		return n.Items[i], n.Items[i].Pos
	}
	if i := n.field(part); i >= 0 {
		return n.Fields[i].Value, n.Fields[i].Pos
	}
	return nil, diag.Pos{}
}

func (n *Node) field(key string) int {
	return slices.IndexFunc(n.Fields, func(f Field) bool { return f.Key == key })
}

// Get returns the value of a dotted key, or nil.
func (n *Node) Get(key string) *Node {
	for part := range strings.SplitSeq(key, ".") {
		if n, _ = n.step(part); n == nil {
			return nil
		}
	}
	return n
}

// Where returns the position of a dotted key or, if it is not given, that of the nearest key above it.
func (n *Node) Where(key string) diag.Pos {
	pos := diag.Pos{File: n.Pos.File}
	for part := range strings.SplitSeq(key, ".") {
		next, at := n.step(part)
		if next == nil {
			break
		}
		n, pos = next, at
	}
	return pos
}

// Locate gives a position to each diag.Error in err that has only a key.
func (n *Node) Locate(err error) error {
	var all []error
	for _, e := range Split(err) {
		if d := (*diag.Error)(nil); errors.As(e, &d) && d.Pos.File == "" {
			located := *d
			located.Pos = n.Where(d.Key)
			if d.Key != "" && !strings.Contains(d.Cause, d.Key) {
				located.Cause = d.Key + ": " + d.Cause
			}
			e = &located
		}
		all = append(all, e)
	}
	return errors.Join(all...)
}

// Split undoes errors.Join, and drops errors that repeat an earlier one.
func Split(errs ...error) []error {
	var all []error
	seen := map[string]bool{}
	var walk func(errs []error)
	walk = func(errs []error) {
		for _, err := range errs {
			if joined, ok := err.(interface{ Unwrap() []error }); ok {
				walk(joined.Unwrap())
			} else if err != nil && !seen[err.Error()] {
				seen[err.Error()] = true
				all = append(all, err)
			}
		}
	}
	walk(errs)
	return all
}

// With returns a tree in which the dotted key of f has its value. A number indexes a list, or extends it by one.
// A null value removes the key from its mapping.
func (n *Node) With(f Field) (*Node, error) {
	parts := strings.Split(f.Key, ".")
	if slices.Contains(parts, "") || len(parts) > maxDepth {
		return nil, diag.Errorf(f.Pos, "%q is not a dotted key", f.Key).WithHint("a key looks like policy.post_send_fence")
	}
	return n.with(parts, 0, f)
}

func (n *Node) with(parts []string, depth int, f Field) (*Node, error) {
	if depth == len(parts) {
		return f.Value, nil
	}
	part, above := parts[depth], strings.Join(parts[:depth], ".")
	index, notNumber := strconv.Atoi(part)
	switch {
	case n.Kind == Scalar:
		return nil, diag.Errorf(f.Pos, "cannot set %s: %s is a single value", f.Key, above).WithHint("set %s as a whole", above)
	case n.Kind == List && (notNumber != nil || index < 0 || index > len(n.Items)):
		return nil, diag.Errorf(f.Pos, "cannot set %s: %s is a list of %d", f.Key, above, len(n.Items)).
			WithHint("index it by a number, counting from 0")
	}
	old, pos := n.step(part)
	if old == nil || depth == len(parts)-1 {
		old, pos = &Node{Pos: f.Pos}, f.Pos
	}
	value, err := old.with(parts, depth+1, f)
	if err != nil {
		return nil, err
	}
	out := *n
	if n.Kind == List {
		out.Items = slices.Replace(slices.Clone(n.Items), index, min(index+1, len(n.Items)), value)
		return &out, nil
	}
	out.Kind, out.Fields = Map, slices.Clone(n.Fields)
	switch i := n.field(part); {
	case value.Kind == Null:
		out.Fields = slices.DeleteFunc(out.Fields, func(f Field) bool { return f.Key == part })
	case i < 0:
		out.Fields = append(out.Fields, Field{Key: part, Pos: pos, Value: value})
	default:
		out.Fields[i] = Field{Key: part, Pos: pos, Value: value}
	}
	return &out, nil
}

// Since returns the part of a tree that With has changed since base. It serves only to find faults with Into, which
// skips the nil items that stand for the unchanged ones of a list.
func (n *Node) Since(base *Node) *Node {
	out := *n
	out.Items, out.Fields = slices.Clone(n.Items), nil
	for i, item := range n.Items[:min(len(n.Items), len(base.Items))] {
		if out.Items[i] = nil; item != base.Items[i] {
			out.Items[i] = item.Since(base.Items[i])
		}
	}
	for i, f := range n.Fields {
		if i < len(base.Fields) && f.Key == base.Fields[i].Key {
			if f.Value == base.Fields[i].Value {
				continue
			}
			f.Value = f.Value.Since(base.Fields[i].Value)
		}
		out.Fields = append(out.Fields, f)
	}
	return &out
}

// Count returns how many values the tree holds.
func (n *Node) Count() int {
	count := 1
	for _, item := range n.Items {
		count += item.Count()
	}
	for _, f := range n.Fields {
		count += f.Value.Count()
	}
	return count
}
