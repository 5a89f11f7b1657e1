package expr

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
)

// Formula compiles an expression over the params and some variables. It returns nil after a fault.
func (s *Scope) Formula(t syntax.Text, vars []string) *Formula { return s.parse(t, vars, false) }

// Condition is Formula for an expression that may also read buffers.
func (s *Scope) Condition(t syntax.Text, vars []string) *Formula { return s.parse(t, vars, true) }

// Value is Formula for an expression that is already parsed. After a fault its value means nothing.
func (s *Scope) Value(src *syntax.Source, e ast.Expr, vars []string) *Formula {
	return (&compiler{Scope: s, src: src, vars: vars}).expr(e)
}

// Address is Value for the address of a reference's first element.
func (s *Scope) Address(src *syntax.Source, e ast.Expr, vars []string) *Formula {
	return (&compiler{Scope: s, src: src, vars: vars}).reference(address, e)
}

type compiler struct {
	*Scope
	src    *syntax.Source
	vars   []string
	memory bool // buffers may be read
	reads  int  // of variables and memory, so far
	bad    bool
}

func (s *Scope) parse(t syntax.Text, vars []string, memory bool) *Formula {
	if s.faults.Stopped() {
		return nil
	}
	src, e := syntax.ParseExpr(t, s.faults)
	if e == nil {
		return nil
	}
	c := &compiler{Scope: s, src: src, vars: vars, memory: memory}
	if f := c.expr(e); !c.bad {
		return f
	}
	return nil
}

func whole(n int64) *Formula      { return &Formula{value: Number{Int: n}} }
func floating(x float64) *Formula { return &Formula{value: Number{Float: x, IsFloat: true}} }

func (c *compiler) reject(e *diag.Error) *Formula {
	c.bad = true
	c.faults.Add(e)
	return whole(0)
}

func (c *compiler) expr(e ast.Expr) *Formula {
	if c.faults.Stopped() {
		c.bad = true
		return whole(0)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return c.literal(e)
	case *ast.Ident:
		return c.name(e)
	case *ast.IndexExpr:
		if c.memory {
			return c.element(e)
		}
	case *ast.UnaryExpr:
		if left, op, ok := AsBinary(e.Op); ok {
			return c.binary(e, op, whole(left), c.expr(e.X))
		}
	case *ast.BinaryExpr:
		x, isX := c.modifier(e.X)
		y, isY := c.modifier(e.Y)
		if isX && isY && (e.Op == token.EQL || e.Op == token.NEQ) {
			return whole(Truth(x == y == (e.Op == token.EQL)))
		}
		return c.binary(e, e.Op, c.expr(e.X), c.expr(e.Y))
	case *ast.CallExpr:
		name := c.src.Quote(e.Fun)
		to, ok := Conversions()[name]
		if !ok {
			return c.reject(diag.Unknown(c.src.Pos(e), "function", name, slices.Sorted(maps.Keys(Conversions()))))
		}
		if len(e.Args) != 1 {
			return c.reject(diag.Errorf(c.src.Pos(e), "%s takes one argument", name))
		}
		arg := c.expr(e.Args[0])
		return &Formula{kind: converted, to: to, args: []*Formula{arg}, varies: arg.varies}
	}
	return c.reject(diag.Errorf(c.src.Pos(e), "%s cannot stand in this expression", c.src.Quote(e)).WithHint("%s", c.src.Hint(e)))
}

func (c *compiler) literal(e *ast.BasicLit) *Formula {
	if e.Kind == token.INT && strings.HasPrefix(e.Value, "0") && strings.Trim(e.Value, "0123456789") == "" && len(strings.TrimLeft(e.Value, "0")) > 1 {
		return c.reject(diag.Errorf(c.src.Pos(e), "%s is ambiguous: it is decimal in YAML and octal in Go", e.Value).
			WithHint("leave out the leading zero, or write 0o for octal"))
	}
	if n, ok := Integer(e); ok {
		return whole(n)
	}
	if f, err := strconv.ParseFloat(e.Value, 64); err == nil && e.Kind == token.FLOAT {
		return floating(f)
	}
	return c.reject(diag.Errorf(c.src.Pos(e), "%s is not a number of 64 bits", e.Value))
}

func (c *compiler) modifier(e ast.Expr) (string, bool) {
	name := c.src.Quote(ast.Unparen(e))
	mod := c.Modifier(name)
	return mod, mod != "" && !slices.Contains(c.vars, name) && (!c.memory || c.buffers[name] == nil)
}

func (c *compiler) name(id *ast.Ident) *Formula {
	if i := slices.Index(c.vars, id.Name); i >= 0 {
		if c.memory && c.buffers[id.Name] != nil {
			return c.reject(diag.Errorf(c.src.Pos(id), "%q is both a buffer and an observed register", id.Name).WithHint("rename one"))
		}
		c.reads++
		return &Formula{kind: variable, variable: i, text: id.Name, varies: i == 0}
	}
	if c.memory && c.buffers[id.Name] != nil {
		return c.element(id)
	}
	if v, ok := c.constants[id.Name]; ok && v.Modifier != "" {
		return c.reject(diag.Errorf(c.src.Pos(id), "%s is a modifier, not a number", id.Name))
	} else if ok {
		return whole(v.Int)
	}
	if text, ok := c.macros[id.Name]; ok {
		if f, err := strconv.ParseFloat(strings.TrimSuffix(text, "f"), 64); err == nil {
			return floating(f)
		}
		return c.reject(diag.Errorf(c.src.Pos(id), "param %s is %s, which only HIP source can read", id.Name, text))
	}
	if c.buffers[id.Name] != nil {
		return c.reject(diag.Errorf(c.src.Pos(id), "%s is a buffer, not a number", id.Name).
			WithHint("a pointer into it is written %s[n], and stands in args or in a buffer of type ptr or struct", id.Name))
	}
	valid := slices.Concat(Named(c.vars), c.ConstantNames())
	if c.memory {
		valid = append(valid, c.BufferNames()...)
	}
	return c.reject(diag.Unknown(c.src.Pos(id), "name", id.Name, valid))
}

func (c *compiler) binary(e ast.Expr, op token.Token, left, right *Formula) *Formula {
	return &Formula{kind: operation, op: op, text: c.src.Quote(e), args: []*Formula{left, right}, varies: left.varies || right.varies}
}

func (c *compiler) reference(kind formulaKind, e ast.Expr) *Formula {
	r, fault := c.Reference(c.src, e)
	if fault != nil {
		return c.reject(fault)
	}
	f := &Formula{kind: kind, ref: r, args: []*Formula{whole(0), whole(0), whole(r.Count)}}
	for i, index := range []ast.Expr{r.Rank, r.Low, r.High} {
		if index != nil {
			f.args[i] = c.expr(index)
		}
	}
	return f
}

// element checks constant indexes at once, and not at the end of a run.
func (c *compiler) element(e ast.Expr) *Formula {
	before := c.reads
	f := c.reference(element, e)
	if f.kind == element && f.ref.Struct > 0 {
		return c.reject(f.ref.Opaque(c.src.Pos(e)))
	}
	if c.reads == before && !c.bad {
		var in Inputs
		if f.locate(&in); in.Err != nil {
			return c.reject(diag.Errorf(c.src.Pos(e), "%v", in.Err))
		}
	}
	c.reads++
	return f
}
