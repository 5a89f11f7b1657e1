package expr

import (
	"fmt"
	"go/token"
	"slices"
	"strconv"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Number is an integer or, if IsFloat, a floating-point value.
type Number struct {
	Int     int64
	Float   float64
	IsFloat bool
}

// AsFloat returns either kind as a float.
func (x Number) AsFloat() float64 {
	if x.IsFloat {
		return x.Float
	}
	return float64(x.Int)
}

func (x Number) String() string {
	if x.IsFloat {
		return strconv.FormatFloat(x.Float, 'g', -1, 64)
	}
	return strconv.FormatInt(x.Int, 10)
}

func (x Number) apply(op token.Token, y Number) (Number, error) {
	if !x.IsFloat && !y.IsFloat {
		n, err := Arith(op, x.Int, y.Int)
		return Number{Int: n}, err
	}
	a, b := x.AsFloat(), y.AsFloat()
	switch {
	case IsComparison(op):
		return Number{Int: compare(op, a, b)}, nil
	case op == token.ADD:
		a += b
	case op == token.SUB:
		a -= b
	case op == token.MUL:
		a *= b
	case op == token.QUO && b == 0:
		return Number{}, errDivision
	case op == token.QUO:
		a /= b
	default:
		return Number{}, errOperator
	}
	return Number{Float: a, IsFloat: true}, nil
}

// Inputs is what one evaluation reads and reports.
type Inputs struct {
	Vars []int64
	Read func(gpu.Span) []byte
	// Err is the first fault.
	Err error
	// Shown, if not nil, collects the variables and elements that were read.
	Shown []string
}

// Fail reports a fault, unless there has been one.
func (in *Inputs) Fail(format string, args ...any) {
	if in.Err == nil {
		in.Err = fmt.Errorf(format, args...)
	}
}

func (in *Inputs) show(name string, x Number) Number {
	if in.Shown != nil {
		if text := name + " is " + x.String(); !slices.Contains(in.Shown, text) {
			in.Shown = append(in.Shown, text)
		}
	}
	return x
}

// A Formula is a compiled expression outside a kernel, which may be floating-point. It does not change, so several
// goroutines may evaluate it.
type Formula struct {
	kind     formulaKind
	text     string
	value    Number // of a constant
	variable int
	op       token.Token
	to       Conversion
	ref      Reference
	args     []*Formula
	varies   bool // it reads the first variable, which Fill counts up
}

type formulaKind uint8

const (
	constant  formulaKind = iota
	variable              // Inputs.Vars[variable]
	operation             // args[0] op args[1]
	converted             // args[0], wrapped
	element               // the content of ref, at the rank args[0] and the index args[1]
	address               // of ref, likewise; a slice ends at args[2]
)

// Terms counts the operands and operators.
func (f *Formula) Terms() int64 {
	n := int64(1)
	for _, arg := range f.args {
		n += arg.Terms()
	}
	return n
}

// Uses reports whether the formula reads a variable, given by its index.
func (f *Formula) Uses(v int) bool {
	return f.kind == variable && f.variable == v || slices.ContainsFunc(f.args, func(arg *Formula) bool { return arg.Uses(v) })
}

// Eval returns the formula's value, which means nothing if it sets in.Err.
func (f *Formula) Eval(in *Inputs) Number {
	switch f.kind {
	case variable:
		return in.show(f.text, Number{Int: in.Vars[f.variable]})
	case operation:
		a := f.args[0].Eval(in)
		if f.op == token.LAND || f.op == token.LOR {
			if (a.AsFloat() != 0) == (f.op == token.LAND) {
				a = f.args[1].Eval(in)
			}
			return Number{Int: Truth(a.AsFloat() != 0)}
		}
		x, err := a.apply(f.op, f.args[1].Eval(in))
		if err != nil {
			in.Fail("%s %w", f.text, err)
		}
		return x
	case converted:
		x := f.args[0].Eval(in)
		if x.IsFloat {
			x.Int = int64(x.Float)
		}
		return Number{Int: f.to.Wrap(x.Int)}
	case element:
		span, rank, i := f.locate(in)
		if in.Err != nil {
			return Number{}
		}
		return in.show(f.ref.ElementName(rank, i), f.ref.Decode(in.Read(span)))
	case address:
		span, _, _ := f.locate(in)
		return Number{Int: int64(span.Addr)}
	}
	return f.value
}

func (f *Formula) locate(in *Inputs) (span gpu.Span, rank, index int64) {
	g, i, j := f.args[0].Eval(in), f.args[1].Eval(in), f.args[2].Eval(in)
	slice := f.kind == address && f.ref.Slice
	if !slice {
		j = Number{Int: i.Int + 1}
	}
	span, err := f.ref.Span(g.Int, i.Int, j.Int, slice)
	if g.IsFloat || i.IsFloat || j.IsFloat {
		in.Fail("an index of %s is not an integer", f.ref.Name)
	} else if err != nil {
		in.Fail("%w", err)
	}
	return span, g.Int, i.Int
}
