package text

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/diag"
)

// value compiles an expression that may not be a modifier.
func (c *emitter) value(e ast.Expr) operand { return c.number(e, c.expr(e)) }

func (c *emitter) number(at ast.Node, v operand) operand {
	if v.mod != "" {
		return c.misuse(c.errorf(at, "the modifier %s stands where a number is needed", v.mod).
			WithHint("a modifier can only be passed to a call, or compared with another"))
	}
	return v
}

func (c *emitter) expr(e ast.Expr) operand {
	if c.faults.Stopped() {
		return poison()
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if n, ok := expr.Integer(e); ok {
			return literal(n)
		}
		return c.reject(c.errorf(e, "%s is not an integer of 64 bits", e.Value))
	case *ast.Ident:
		return c.name(e)
	case *ast.UnaryExpr:
		if left, op, ok := expr.AsBinary(e.Op); ok {
			return c.arith(e, op, literal(left), c.value(e.X))
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return c.logical(e)
		}
		return c.binary(e, c.expr(e.X), c.expr(e.Y))
	case *ast.IndexExpr:
		of, index := c.value(e.X), c.value(e.Index)
		return c.compute(e, instruction{code: opIndex, args: []operand{of, index}})
	case *ast.CallExpr:
		results := c.call(e)
		if len(results) != 1 {
			return c.reject(c.errorf(e, "%s gives %s where one is needed", c.quote(e.Fun), diag.Counted(len(results), "value")))
		}
		return results[0]
	}
	return c.reject(c.errorf(e, "kernel code has no expression like %s", c.quote(e)).WithHint("%s", c.fn.src.Hint(e)))
}

func (c *emitter) compute(at ast.Node, in instruction) operand {
	result := c.register()
	in.dst = result.reg
	c.emit(at, in)
	return result
}

func (c *emitter) name(id *ast.Ident) operand {
	if v, ok := c.locals[id.Name]; ok {
		return v
	}
	if v, ok := c.constant(id.Name); ok {
		return v
	}
	if id.Name == "launch" && c.arch == nil {
		return c.launch
	}
	if i := slices.Index(expr.Coordinates(), id.Name); i >= 0 {
		return c.compute(id, instruction{code: opCoordinate, args: []operand{literal(int64(i))}})
	}
	if c.names.Buffer(id.Name) != nil {
		return c.reject(c.errorf(id, "%s is a buffer, not a register", id.Name).WithHint("read it with load(%s)", id.Name))
	}
	valid := slices.Concat(slices.Sorted(maps.Keys(c.locals)), c.names.ConstantNames(), expr.Coordinates())
	return c.reject(diag.Unknown(c.fn.src.Pos(id), "name", id.Name, valid))
}

func (c *emitter) binary(e *ast.BinaryExpr, x, y operand) operand {
	switch {
	case x.bad || y.bad:
		return poison()
	case x.mod != "" && y.mod != "" && (e.Op == token.EQL || e.Op == token.NEQ):
		return literal(expr.Truth(x.mod == y.mod == (e.Op == token.EQL)))
	}
	return c.arith(e, e.Op, c.number(e.X, x), c.number(e.Y, y))
}

func (c *emitter) arith(at ast.Node, op token.Token, x, y operand) operand {
	if x.reg == 0 && y.reg == 0 {
		if n, err := expr.Arith(op, x.n, y.n); err == nil {
			return literal(n)
		}
	}
	return c.compute(at, instruction{code: opArith, operator: op, args: []operand{x, y}})
}

func (c *emitter) logical(e *ast.BinaryExpr) operand {
	test := func(e ast.Expr) operand { return c.arith(e, token.NEQ, c.value(e), literal(0)) }
	x := test(e.X)
	if x.reg == 0 {
		if x.isTrue() == (e.Op == token.LAND) {
			return test(e.Y)
		}
		c.unless(true, func() { test(e.Y) })
		return x
	}
	result, done := c.register(), c.label()
	if c.move(e, result, x); e.Op == token.LOR {
		x = c.arith(e, token.EQL, x, literal(0))
	}
	c.jumpIfZero(e, x, done)
	c.move(e, result, test(e.Y))
	c.place(done)
	return result
}

// assert fails unless cond holds, and then shows the operands that made it false.
func (c *emitter) assert(call *ast.CallExpr, cond ast.Expr) {
	if e, ok := ast.Unparen(cond).(*ast.BinaryExpr); ok && e.Op == token.LAND {
		c.assert(call, e.X)
		c.assert(call, e.Y)
		return
	}
	holds, fail := c.label(), instruction{code: opFail}
	show := func(e ast.Expr, v operand) operand {
		if _, spelled := e.(*ast.BasicLit); !spelled && v.mod == "" && c.quote(e) != "false" {
			fail.labels, fail.args = append(fail.labels, c.quote(e)), append(fail.args, v)
		}
		return v
	}
	var try func(ast.Expr) (always bool)
	try = func(alternative ast.Expr) (always bool) {
		var v operand
		switch e, ok := ast.Unparen(alternative).(*ast.BinaryExpr); {
		case ok && e.Op == token.LOR:
			always = try(e.X)
			c.unless(always, func() { always = try(e.Y) || always })
			return always
		case ok && expr.IsComparison(e.Op):
			v = c.binary(e, show(e.X, c.expr(e.X)), show(e.Y, c.expr(e.Y)))
		default:
			v = show(alternative, c.value(alternative))
		}
		c.jumpIfZero(call, c.arith(call, token.EQL, v, literal(0)), holds)
		return v.isTrue()
	}
	try(cond)
	c.emit(call, fail)
	c.place(holds)
}
