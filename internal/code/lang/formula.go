package lang

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Formulas are the expressions outside kernels: params, counts, init, want and final. They may be floating-point.

type number struct {
	n       int64
	f       float64
	isFloat bool
}

func (x number) float() float64 {
	if x.isFloat {
		return x.f
	}
	return float64(x.n)
}

func (x number) String() string {
	if x.isFloat {
		return strconv.FormatFloat(x.f, 'g', -1, 64)
	}
	return strconv.FormatInt(x.n, 10)
}

// inputs is what a formula may read. err holds the first fault in evaluating it.
type inputs struct {
	vars []int64
	read func(gpu.Span) []byte
	err  error
	// shown, if not nil, collects the variables and elements that were read.
	shown []string
}

func (in *inputs) fail(format string, args ...any) number {
	if in.err == nil {
		in.err = fmt.Errorf(format, args...)
	}
	return number{}
}

func (in *inputs) show(name string, x number) number {
	if in.shown != nil {
		if text := name + " is " + x.String(); !slices.Contains(in.shown, text) {
			in.shown = append(in.shown, text)
		}
	}
	return x
}

type formula func(*inputs) number

func constant(x number) formula { return func(*inputs) number { return x } }

type formulaCompiler struct {
	*builder
	src    *source
	vars   []string
	memory bool // buffers may be read
	reads  int  // of variables and memory, so far
	bad    bool
}

// formula compiles an expression over the params and vars. It returns nil after a fault.
func (b *builder) formula(t Text, vars []string, memory bool) formula {
	if b.stopped {
		return nil
	}
	src, e := parseExpr(t, &b.faults)
	if e == nil {
		return nil
	}
	c := &formulaCompiler{builder: b, src: src, vars: vars, memory: memory}
	if f := c.expr(e); !c.bad {
		return f
	}
	return nil
}

func (c *formulaCompiler) reject(e *diag.Error) formula {
	c.bad = true
	c.add(e)
	return constant(number{})
}

func (c *formulaCompiler) expr(e ast.Expr) formula {
	if c.terms++; c.stopped {
		c.bad = true
		return constant(number{})
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if e.Kind == token.INT && strings.HasPrefix(e.Value, "0") && strings.Trim(e.Value, "0123456789") == "" && len(strings.TrimLeft(e.Value, "0")) > 1 {
			return c.reject(diag.Errorf(c.src.pos(e), "%s is ambiguous: it is decimal in YAML and octal in Go", e.Value).
				WithHint("leave out the leading zero, or write 0o for octal"))
		}
		if n, ok := integer(e); ok {
			return constant(number{n: n})
		}
		if f, err := strconv.ParseFloat(e.Value, 64); err == nil && e.Kind == token.FLOAT {
			return constant(number{f: f, isFloat: true})
		}
		return c.reject(diag.Errorf(c.src.pos(e), "%s is not a number of 64 bits", e.Value))
	case *ast.Ident:
		return c.name(e)
	case *ast.IndexExpr:
		if c.memory {
			return c.element(e)
		}
	case *ast.UnaryExpr:
		if left, op, ok := asBinary(e.Op); ok {
			return c.binary(e, op, constant(number{n: left}), c.expr(e.X))
		}
	case *ast.BinaryExpr:
		x, isX := c.modifier(e.X)
		y, isY := c.modifier(e.Y)
		if isX && isY && (e.Op == token.EQL || e.Op == token.NEQ) {
			return constant(number{n: truth(x == y == (e.Op == token.EQL))})
		}
		return c.binary(e, e.Op, c.expr(e.X), c.expr(e.Y))
	case *ast.CallExpr:
		name := c.src.quote(e.Fun)
		to, ok := conversions()[name]
		if !ok {
			return c.reject(diag.Unknown(c.src.pos(e), "function", name, slices.Sorted(maps.Keys(conversions()))))
		}
		if len(e.Args) != 1 {
			return c.reject(diag.Errorf(c.src.pos(e), "%s takes one argument", name))
		}
		arg := c.expr(e.Args[0])
		return func(in *inputs) number {
			x := arg(in)
			if x.isFloat {
				x.n = int64(x.f)
			}
			return number{n: to.wrap(x.n)}
		}
	}
	return c.reject(diag.Errorf(c.src.pos(e), "%s cannot stand in this expression", c.src.quote(e)).WithHint("%s", noSuchExpression(c.src, e)))
}

func (c *formulaCompiler) modifier(e ast.Expr) (string, bool) {
	name := c.src.quote(ast.Unparen(e))
	mod := c.constants[name].mod
	return mod, mod != "" && !slices.Contains(c.vars, name) && (!c.memory || c.buffers[name] == nil)
}

func (c *formulaCompiler) name(id *ast.Ident) formula {
	if i := slices.Index(c.vars, id.Name); i >= 0 {
		if c.memory && c.buffers[id.Name] != nil {
			return c.reject(diag.Errorf(c.src.pos(id), "%q is both a buffer and an observed register", id.Name).WithHint("rename one"))
		}
		c.reads++
		return func(in *inputs) number { return in.show(id.Name, number{n: in.vars[i]}) }
	}
	if c.memory && c.buffers[id.Name] != nil {
		return c.element(id)
	}
	if v, ok := c.constants[id.Name]; ok && v.mod != "" {
		return c.reject(diag.Errorf(c.src.pos(id), "%s is a modifier, not a number", id.Name))
	} else if ok {
		return constant(number{n: v.n})
	}
	if text, ok := c.macros[id.Name]; ok {
		if f, err := strconv.ParseFloat(strings.TrimSuffix(text, "f"), 64); err == nil {
			return constant(number{f: f, isFloat: true})
		}
		return c.reject(diag.Errorf(c.src.pos(id), "param %s is %s, which only HIP source can read", id.Name, text))
	}
	valid := slices.Concat(c.vars, slices.Sorted(maps.Keys(c.constants)))
	if c.memory {
		valid = append(valid, c.bufferNames()...)
	}
	return c.reject(diag.Unknown(c.src.pos(id), "name", id.Name, valid))
}

func (c *formulaCompiler) binary(e ast.Expr, op token.Token, left, right formula) formula {
	text := c.src.quote(e)
	return func(in *inputs) number {
		a := left(in)
		if op == token.LAND || op == token.LOR {
			if (a.float() != 0) == (op == token.LAND) {
				a = right(in)
			}
			return number{n: truth(a.float() != 0)}
		}
		x, err := a.apply(op, right(in))
		if err != nil {
			return in.fail("%s %w", text, err)
		}
		return x
	}
}

func (x number) apply(op token.Token, y number) (number, error) {
	if !x.isFloat && !y.isFloat {
		n, err := arith(op, x.n, y.n)
		return number{n: n}, err
	}
	a, b := x.float(), y.float()
	switch {
	case isComparison(op):
		return number{n: compare(op, a, b)}, nil
	case op == token.ADD:
		a += b
	case op == token.SUB:
		a -= b
	case op == token.MUL:
		a *= b
	case op == token.QUO && b == 0:
		return number{}, errDivision
	case op == token.QUO:
		a /= b
	default:
		return number{}, errOperator
	}
	return number{f: a, isFloat: true}, nil
}

func (c *formulaCompiler) element(e ast.Expr) formula {
	r, fault := c.reference(c.src, e)
	if fault != nil {
		return c.reject(fault)
	}
	before := c.reads
	rank, index := constant(number{}), constant(number{})
	if r.rank != nil {
		rank = c.expr(r.rank)
	}
	if r.low != nil {
		index = c.expr(r.low)
	}
	locate := func(in *inputs) (gpu.Span, string) {
		g, i := rank(in), index(in)
		span, err := r.span(g.n, i.n, i.n+1, false)
		if g.isFloat || i.isFloat {
			in.fail("an index of %s is not an integer", r.name)
		} else if err != nil {
			in.fail("%w", err)
		}
		return span, r.elementName(g.n, i.n)
	}
	if c.reads == before && !c.bad {
		var in inputs
		if locate(&in); in.err != nil {
			return c.reject(diag.Errorf(c.src.pos(e), "%v", in.err))
		}
	}
	c.reads++
	return func(in *inputs) number {
		span, name := locate(in)
		if in.err != nil {
			return number{}
		}
		return in.show(name, r.decode(in.read(span)))
	}
}

// count evaluates an expression of params that must lie in a range. It is least if absent or at fault.
func (b *builder) count(t Text, what string, least, most int64) int64 {
	if t.Value == "" {
		return least
	}
	if e := decode.Ambiguous(t.Value, true); e != nil {
		b.add(diag.Errorf(t.Pos, "%s: %s", what, e.Cause).WithHint("%s", e.Hint))
		return least
	}
	f := b.formula(t, nil, false)
	if f == nil {
		return least
	}
	var in inputs
	x := f(&in)
	switch {
	case in.err != nil:
		b.add(diag.Errorf(t.Pos, "%s: %v", what, in.err))
	case x.isFloat:
		b.add(diag.Errorf(t.Pos, "%s is %s, which is not an integer", what, t.Value))
	case x.n < least || x.n > most:
		b.add(diag.Errorf(t.Pos, "%s is %d", what, x.n).WithHint("it must be from %d to %d", least, most))
	default:
		return x.n
	}
	return least
}
