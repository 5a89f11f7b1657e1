package scenario

import (
	"errors"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/decode"
	"github.com/collsim/collsim/internal/diag"
)

// File is a parsed scenario file, from which the scenario itself and each of its cases can be loaded.
type File struct {
	Source    Source
	Cases     []Case
	root      *decode.Node
	overrides Changes
	attached  *attachments
	faults    error // found while parsing, and reported with those of the scenario
}

// Case is a variant of a scenario.
type Case struct {
	Pos    diag.Pos
	Name   string  `key:"name"`
	Set    Changes `key:"set"`
	Expect Expect  `key:"expect"`
	// MaxLatency is in microseconds; 0 is no bound.
	MaxLatency float64 `key:"max_latency_us" min:"0.001"`
}

// Changes give dotted keys new values, in order.
type Changes []decode.Field

// DecodeNode reads a mapping of dotted keys.
func (c *Changes) DecodeNode(n *decode.Node) error {
	if n.Kind != decode.Map && n.Kind != decode.Null {
		return diag.Errorf(n.Pos, "set must be a mapping, not %s", n.Kind).WithHint("write it as set: {policy.post_send_fence: cheap}")
	}
	*c = n.Fields
	var errs []error
	for _, f := range n.Fields {
		if f.Value.Kind == decode.Null && f.Value.Text == "" {
			errs = append(errs, diag.Errorf(f.Pos, "%s is set to nothing", f.Key).WithHint("give it a value, or null to remove the key"))
		}
	}
	return errors.Join(errs...)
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
	return parse(src, overrides, newAttachments(nil, false))
}

// ParseSealed is Parse for a file whose loads read these attachments, and nothing from the disk.
func ParseSealed(src Source, overrides Changes, files []Attachment) (*File, error) {
	return parse(src, overrides, newAttachments(files, true))
}

func parse(src Source, overrides Changes, attached *attachments) (*File, error) {
	root, faults := decode.Parse(src.Name, src.Text)
	if root == nil {
		return nil, faults
	}
	if root.Kind != decode.Map {
		return nil, diag.Errorf(root.Pos, "a scenario is a mapping of keys, but this file holds %s", root.Kind).WithHint(smallest)
	}
	f := &File{Source: src, root: root, attached: attached}
	var caseChanges Changes
	for _, change := range overrides {
		if top, _, _ := strings.Cut(change.Key, "."); top == "cases" {
			caseChanges = append(caseChanges, change)
		} else {
			f.overrides = append(f.overrides, change)
		}
	}
	f.faults = errors.Join(faults, f.readCases(caseChanges), f.checkVariants())
	return f, nil
}

// readCases takes the cases out of the tree, so that loading one does not read them all again.
func (f *File) readCases(changes Changes) error {
	root, err := changes.apply(f.root)
	errs := []error{err}
	if list := root.Get("cases"); list != nil {
		errs = append(errs, decode.Under("cases", list, &f.Cases))
	}
	seen := map[string]bool{}
	for _, c := range f.Cases {
		if c.Name == "" {
			errs = append(errs, diag.Errorf(c.Pos, "this case has no name"))
		} else if seen[c.Name] {
			errs = append(errs, diag.Errorf(c.Pos, "an earlier case is also named %q", c.Name))
		}
		seen[c.Name] = true
	}
	f.root, err = f.root.With(without("cases"))
	return errors.Join(append(errs, err)...)
}

func without(key string) decode.Field { return decode.Field{Key: key, Value: &decode.Node{}} }

// checkVariants finds misspelt keys and values in the cases and the sweep, whichever of them is to be run.
func (f *File) checkVariants() error {
	var errs []error
	for _, c := range f.Cases {
		_, _, err := f.decode(c.Set)
		errs = append(errs, err)
	}
	_, doc, _ := f.decode(nil) // Load reports the scenario's own faults
	for _, axis := range doc.Sweep {
		for _, value := range axis.Value.Items {
			_, _, err := f.decode(Changes{without("sweep"), {Key: axis.Key, Pos: axis.Pos, Value: value}})
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// With returns the file with more changes, which come after its overrides. The two share the files that they read.
func (f *File) With(changes Changes) *File {
	changed := *f
	changed.overrides = slices.Concat(f.overrides, changes)
	return &changed
}

// Axes returns the sweep of a case or, if c is nil, of the scenario, with the faults in keys and values. It does not
// ask that the scenario can run as it stands.
func (f *File) Axes(c *Case) (Sweep, error) {
	var changes Changes
	if c != nil {
		changes = c.Set
	}
	root, doc, err := f.decode(changes)
	return doc.Sweep, inFileOrder(root.Locate(errors.Join(f.faults, err)))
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
	return nil, diag.Unknown(diag.Pos{File: f.Source.Name}, "case", name, names)
}

// Description returns the file's own description, if it has one.
func (f *File) Description() string {
	if n := f.root.Get("description"); n != nil {
		return n.Text
	}
	return ""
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
