package compiled

import (
	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/decode"
)

// mostBeyondX is what the 16 bits hold in which gfx12 passes a workgroup's y or z.
const mostBeyondX = 1 << 16

// An Extent is the size of a block or a grid: a count in x, and any in y and z.
type Extent struct {
	syntax.Text
	Y, Z syntax.Text
}

// DecodeValue reads a single value, or a list of up to three.
func (e *Extent) DecodeValue(n *decode.Value) error {
	items, axes := n.Items, []*syntax.Text{&e.Text, &e.Y, &e.Z}
	if n.Kind == decode.Scalar {
		items = []*decode.Value{n}
	}
	bad := func(at diag.Pos) error {
		return diag.Errorf(at, "threads and workgroups are each a count, [x, y] or [x, y, z]").WithHint("a count is a number or an expression of params")
	}
	if len(items) == 0 || len(items) > len(axes) {
		return bad(n.Pos)
	}
	*e = Extent{}
	for i, item := range items {
		if item == nil || item.Kind != decode.Scalar || item.Text == "" && n.Kind == decode.List {
			return bad(n.Pos)
		}
		*axes[i] = syntax.Text{Value: item.Text, Pos: item.TextPos}
	}
	return nil
}

// Shape evaluates the extent of a key, which may have most in all. What is left out is 1, as is all after a fault.
func (e *Extent) Shape(key string, most int64, names *expr.Scope, faults *syntax.Faults) isa.Shape {
	if e.Y.Value == "" {
		return isa.Shape{int(names.Count(e.Text, key, 1, most)), 1, 1}
	}
	x := names.Count(e.Text, key+" in x", 1, most)
	y := names.Count(e.Y, key+" in y", 1, min(most, mostBeyondX))
	z := names.Count(e.Z, key+" in z", 1, min(most, mostBeyondX))
	shape := isa.Shape{int(x), int(y), int(z)}
	if x*y*z > most {
		faults.Add(diag.Errorf(e.Pos, "%s is %v, which makes %d", key, shape, x*y*z).WithHint("there may be at most %d in all", most))
		return isa.Shape{1, 1, 1}
	}
	return shape
}
