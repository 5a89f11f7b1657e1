// Package sweep runs a scenario for every combination of some keys' values, and keeps the results in folders.
package sweep

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/input/scenario"
	"github.com/collsim/collsim/internal/job/runner"
	"github.com/collsim/collsim/internal/report"
)

// MaxPoints bounds a sweep, whose report is held in memory.
const MaxPoints = 100_000

// Grid is a sweep whose keys and values have been checked.
type Grid struct {
	file      *scenario.File
	variant   *scenario.Case
	overrides scenario.Changes
	axes      scenario.Sweep
	size      int
}

// ParseAxes reads the KEY=A,B,C arguments of --vary. The values are the items of a YAML list.
func ParseAxes(args []string) (scenario.Sweep, error) {
	var axes scenario.Sweep
	var errs []error
	for _, arg := range args {
		key, text, _ := strings.Cut(arg, "=")
		pos := diag.Pos{File: "--vary " + key}
		values, err := decode.ParseValue(pos, "["+text+"]")
		if err == nil && len(values.Items) == 0 {
			err = diag.Errorf(pos, "the values are missing").WithHint("write KEY=A,B,C, as in --vary ranks=2,4,8")
		}
		axes, errs = append(axes, decode.Field{Key: strings.TrimSpace(key), Pos: pos, Value: values}), append(errs, err)
	}
	return axes.Respelled(), errors.Join(errs...)
}

// New joins a file's own sweep with more axes. An override pins an axis of the file to its one value, and an axis
// in vary replaces any earlier one with its key. The case may be nil.
func New(file *scenario.File, variant *scenario.Case, overrides scenario.Changes, vary scenario.Sweep) (*Grid, error) {
	own, err := file.Axes(variant)
	if err != nil {
		return nil, err
	}
	g := &Grid{file: file, variant: variant, overrides: overrides, axes: slices.Clone(own), size: 1}
	for _, change := range overrides {
		if i := g.axis(change.Key); i >= 0 {
			g.axes[i].Value = &decode.Value{Kind: decode.List, Items: []*decode.Value{change.Value}}
		}
	}
	for _, axis := range vary {
		if i := g.axis(axis.Key); i >= 0 {
			g.axes[i] = axis
		} else {
			g.axes = append(g.axes, axis)
		}
	}
	if err := g.check(); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *Grid) axis(key string) int {
	return slices.IndexFunc(g.axes, func(axis decode.Field) bool { return axis.Key == key })
}

func (g *Grid) check() error {
	pos := diag.Pos{File: g.file.Source.Name}
	if len(g.axes) == 0 {
		return diag.Errorf(pos, "there is nothing to vary").WithHint("add sweep: to the scenario, or --vary KEY=A,B,C")
	}
	for _, axis := range g.axes {
		if g.size *= len(axis.Value.Items); g.size > MaxPoints {
			return diag.Errorf(pos, "the sweep has more than %d points", MaxPoints).WithHint("vary fewer keys or values")
		}
	}
	var errs []error
	for _, axis := range g.axes {
		if top, _, _ := strings.Cut(axis.Key, "."); top == "sweep" || top == "cases" {
			errs = append(errs, diag.Errorf(axis.Pos, "%s cannot be varied", top).WithHint("vary the keys that it sets"))
			continue
		}
		for _, value := range axis.Value.Items {
			_, err := g.file.With(scenario.Changes{{Key: axis.Key, Pos: axis.Pos, Value: value}}).Axes(g.variant)
			errs = append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	// A scenario that runs neither as it stands nor at any point is itself at fault.
	_, err := g.prepare(nil)
	for i := 0; i < g.size && err != nil; i++ {
		if _, pointErr := g.prepare(g.changes(i)); pointErr == nil {
			return nil
		}
	}
	return err
}

// changes returns a combination. The last axis changes fastest.
func (g *Grid) changes(index int) scenario.Changes {
	changes := make(scenario.Changes, len(g.axes))
	for i, axis := range slices.Backward(g.axes) {
		values := axis.Value.Items
		changes[i] = decode.Field{Key: axis.Key, Pos: axis.Pos, Value: values[index%len(values)]}
		index /= len(values)
	}
	return changes
}

func (g *Grid) prepare(changes scenario.Changes) (*runner.Job, error) {
	return runner.Prepare(g.file.With(changes), g.variant)
}

// Heading returns the sweep with no points.
func (g *Grid) Heading() *report.Sweep {
	name := g.file.Source.Name
	if g.variant != nil {
		name += ", case " + g.variant.Name
	}
	s := &report.Sweep{Name: strings.ToValidUTF8(name, "\uFFFD"), Description: g.file.Description()}
	if loaded, err := g.file.Load(g.variant); err == nil {
		s.Description = loaded.Description
	}
	for _, axis := range g.axes {
		s.Keys = append(s.Keys, axis.Key)
	}
	return s
}

func setOf(changes []decode.Field) report.Set {
	set := make(report.Set, len(changes))
	for i, change := range changes {
		set[i] = report.Assignment{Key: change.Key, Value: typed(change.Value)}
	}
	return set
}

// typed gives a YAML value its JSON type.
func typed(n *decode.Value) any {
	switch n.Kind {
	case decode.Null:
		return nil
	case decode.Map:
		return setOf(n.Fields)
	case decode.List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = typed(item)
		}
		return items
	}
	if _, err := strconv.ParseFloat(n.Text, 64); err == nil && json.Valid([]byte(n.Text)) || n.Text == "true" || n.Text == "false" {
		return json.RawMessage(n.Text)
	}
	return n.Text
}

// Shard is every Nth point of a sweep, from the Ith on. The zero value is the whole sweep.
type Shard struct{ I, N int }

// Set reads I/N.
func (s *Shard) Set(text string) error {
	left, right, _ := strings.Cut(text, "/")
	i, errI := strconv.Atoi(left)
	n, errN := strconv.Atoi(right)
	if errI != nil || errN != nil || i < 1 || i > n || n > MaxPoints {
		return fmt.Errorf("write I/N, as in 2/8, with I from 1 to N and N at most %d", MaxPoints)
	}
	*s = Shard{i, n}
	return nil
}

// Type names the value in a command's help.
func (Shard) Type() string     { return "I/N" }
func (s Shard) String() string { return fmt.Sprintf("%d/%d", cmp.Or(s.I, 1), cmp.Or(s.N, 1)) }

// Points lists the indices of a shard's points.
func (g *Grid) Points(s Shard) []int {
	var indices []int
	for i := max(s.I-1, 0); i < g.size; i += max(s.N, 1) {
		indices = append(indices, i)
	}
	return indices
}
