package scenario

import (
	"errors"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/decode"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/verify"
)

// File is a parsed scenario file, from which the scenario itself and each of its cases can be loaded.
type File struct {
	Source    Source
	Cases     []Case
	root      *decode.Node
	overrides Changes
	faults    error // found while parsing, and reported with those of the scenario
}

// Case is a variant of a scenario.
type Case struct {
	Name   string  `key:"name"`
	Set    Changes `key:"set"`
	Expect Expect  `key:"expect"`
}

// Changes give dotted keys new values, in order.
type Changes []decode.Field

// DecodeNode reads a mapping of dotted keys.
func (c *Changes) DecodeNode(n *decode.Node) error {
	if n.Kind != decode.Map && n.Kind != decode.Null {
		return diag.Errorf(n.Pos, "set must be a mapping, not %s", n.Kind).WithHint("write it as set: {policy.post_send_fence: cheap}")
	}
	*c = n.Fields
	return nil
}

// ParseChanges reads the KEY=VALUE arguments of --set.
func ParseChanges(args []string) (Changes, error) {
	var changes Changes
	var errs []error
	for _, arg := range args {
		key, text, _ := strings.Cut(arg, "=")
		pos := diag.Pos{File: "--set " + key}
		if strings.TrimSpace(text) == "" {
			errs = append(errs, diag.Errorf(pos, "the value is missing").WithHint("write KEY=VALUE, as in --set ranks=4"))
			continue
		}
		value, err := decode.ParseValue(pos, text)
		errs = append(errs, err)
		changes = append(changes, decode.Field{Key: strings.TrimSpace(key), Pos: pos, Value: value})
	}
	return changes, errors.Join(errs...)
}

// apply makes every change that it can.
func (c Changes) apply(root *decode.Node) (*decode.Node, error) {
	var errs []error
	for _, change := range c {
		if next, err := root.With(change); err != nil {
			errs = append(errs, err)
		} else {
			root = next
		}
	}
	return root, errors.Join(errs...)
}

// Parse reads a file's YAML and its list of cases. The overrides are applied after whichever case is loaded.
func Parse(src Source, overrides Changes) (*File, error) {
	root, faults := decode.Parse(src.Name, src.Text)
	if root == nil {
		return nil, faults
	}
	if root.Kind != decode.Map {
		return nil, diag.Errorf(root.Pos, "a scenario is a mapping of keys, but this file holds %s", root.Kind).WithHint(smallest)
	}
	// Load reports what is wrong with the overrides and the cases, together with the file's other faults.
	changed, _ := overrides.apply(root)
	var doc document
	_ = decode.Into(changed, &doc)
	return &File{Source: src, Cases: doc.Cases, root: root, overrides: overrides, faults: faults}, nil
}

const smallest = "the smallest scenario is `collective: {op: allreduce}`"

// Case returns the case with this name.
func (f *File) Case(name string) (*Case, error) {
	names := make([]string, len(f.Cases))
	for i, c := range f.Cases {
		if names[i] = c.Name; c.Name == name {
			return &f.Cases[i], nil
		}
	}
	return nil, diag.Unknown(f.root.Where("cases"), "case", name, names)
}

// Description returns the file's own description, if it has one.
func (f *File) Description() string {
	if n := f.root.Get("description"); n != nil {
		return n.Text
	}
	return ""
}

// Expect lists the verdicts that satisfy `check`, as the file spells them. Empty means pass.
type Expect []expectation

// expectation is a verdict or, one past the last of them, any failure.
type expectation uint8

func (expectation) Names() []string { return append(verify.Unchecked.Names(), "fail") }

// DecodeNode reads one name or a list of them.
func (e *Expect) DecodeNode(n *decode.Node) error {
	items := n.OneOrMany()
	if len(items) == 0 {
		return diag.Errorf(n.Pos, "expect lists no verdict")
	}
	*e = make(Expect, len(items))
	var errs []error
	for i, item := range items {
		errs = append(errs, decode.Under("expect", item, &(*e)[i]))
	}
	return errors.Join(errs...)
}

// List returns the spellings.
func (e Expect) List() []string {
	if len(e) == 0 {
		return []string{verify.Pass.String()}
	}
	names := make([]string, len(e))
	for i, x := range e {
		names[i] = x.Names()[x]
	}
	return names
}

// Allows reports whether v is as expected.
func (e Expect) Allows(v verify.Verdict) bool {
	names := e.List()
	return slices.Contains(names, v.String()) || v.Failed() && slices.Contains(names, "fail")
}

// Sweep lists the keys to vary, in the file's order. Each value is a list.
type Sweep []decode.Field

// DecodeNode reads a mapping of dotted keys to lists.
func (s *Sweep) DecodeNode(n *decode.Node) error {
	const hint = "write it as sweep: {topology: [mi300x, mi355x]}"
	if n.Kind != decode.Map && n.Kind != decode.Null {
		return diag.Errorf(n.Pos, "sweep must be a mapping, not %s", n.Kind).WithHint(hint)
	}
	var errs []error
	for _, f := range n.Fields {
		if len(f.Value.Items) == 0 {
			errs = append(errs, diag.Errorf(f.Pos, "the sweep over %s needs a list of values", f.Key).WithHint(hint))
		}
	}
	*s = n.Fields
	return errors.Join(errs...)
}
