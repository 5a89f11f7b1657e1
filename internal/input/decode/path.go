package decode

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/diag"
)

// step goes down by one segment of a dotted key. It returns nil if there is no such entry.
func (n *Value) step(segment string) (*Value, diag.Pos) {
	if i, err := strconv.Atoi(segment); err == nil && i >= 0 && i < len(n.Items) {
		return n.Items[i], n.Items[i].Pos
	}
	if i := n.field(segment); i >= 0 {
		return n.Fields[i].Value, n.Fields[i].Pos
	}
	return nil, diag.Pos{}
}

func (n *Value) field(key string) int {
	return slices.IndexFunc(n.Fields, func(f Field) bool { return f.Key == key })
}

// Get returns the value of a dotted key, or nil.
func (n *Value) Get(key string) *Value {
	for segment := range strings.SplitSeq(key, ".") {
		if n, _ = n.step(segment); n == nil {
			return nil
		}
	}
	return n
}

// Where returns the position of a dotted key or, if it is not given, that of the nearest key above it.
func (n *Value) Where(key string) diag.Pos {
	pos := diag.Pos{File: n.Pos.File}
	for segment := range strings.SplitSeq(key, ".") {
		next, at := n.step(segment)
		if next == nil {
			break
		}
		n, pos = next, at
	}
	return pos
}

// Locate gives a position to each diag.Error in err that has only a key.
func (n *Value) Locate(err error) error {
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
func (n *Value) With(f Field) (*Value, error) {
	segments := strings.Split(f.Key, ".")
	if slices.Contains(segments, "") || len(segments) > maxDepth {
		return nil, diag.Errorf(f.Pos, "%q is not a dotted key", f.Key).WithHint("a key looks like policy.post_send_fence")
	}
	return n.with(segments, 0, f)
}

func (n *Value) with(segments []string, depth int, f Field) (*Value, error) {
	if depth == len(segments) {
		return f.Value, nil
	}
	segment, above := segments[depth], strings.Join(segments[:depth], ".")
	index, notNumber := strconv.Atoi(segment)
	switch {
	case n.Kind == Scalar:
		return nil, diag.Errorf(f.Pos, "cannot set %s: %s is a single value", f.Key, above).WithHint("set %s as a whole", above)
	case n.Kind == List && (notNumber != nil || index < 0 || index > len(n.Items)):
		return nil, diag.Errorf(f.Pos, "cannot set %s: %s is a list of %d", f.Key, above, len(n.Items)).
			WithHint("index it by a number, counting from 0")
	}
	old, pos := n.step(segment)
	if old == nil || depth == len(segments)-1 {
		old, pos = &Value{Pos: f.Pos}, f.Pos
	}
	value, err := old.with(segments, depth+1, f)
	if err != nil {
		return nil, err
	}
	out := *n
	if n.Kind == List {
		out.Items = slices.Replace(slices.Clone(n.Items), index, min(index+1, len(n.Items)), value)
		return &out, nil
	}
	out.Kind, out.Fields = Map, slices.Clone(n.Fields)
	switch i := n.field(segment); {
	case value.Kind == Null:
		out.Fields = slices.DeleteFunc(out.Fields, func(f Field) bool { return f.Key == segment })
	case i < 0:
		out.Fields = append(out.Fields, Field{Key: segment, Pos: pos, Value: value})
	default:
		out.Fields[i] = Field{Key: segment, Pos: pos, Value: value}
	}
	return &out, nil
}

// Since returns as much of a tree as With has changed since base. It serves only to find faults with Into, which
// skips the nil items that stand for the unchanged ones of a list.
func (n *Value) Since(base *Value) *Value {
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
func (n *Value) Count() int {
	count := 1
	for _, item := range n.Items {
		count += item.Count()
	}
	for _, f := range n.Fields {
		count += f.Value.Count()
	}
	return count
}
