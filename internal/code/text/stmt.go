package text

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/collsim/collsim/internal/diag"
)

func (c *emitter) block(list []ast.Stmt) {
	for _, s := range list {
		c.stmt(s, "")
	}
}

func (c *emitter) stmt(s ast.Stmt, name string) {
	if c.faults.Stopped() {
		return
	}
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.BlockStmt:
		c.block(s.List)
	case *ast.LabeledStmt:
		c.stmt(s.Stmt, s.Label.Name)
	case *ast.ExprStmt:
		if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok {
			c.call(call)
		} else if !c.expr(s.X).bad {
			c.faults.Add(c.errorf(s, "%s is not used", c.quote(s)).WithHint("assign it, or put it in assert(...)"))
		}
	case *ast.AssignStmt:
		c.assignment(s)
	case *ast.IncDecStmt:
		op := token.ADD
		if s.Tok == token.DEC {
			op = token.SUB
		}
		c.assign(s, s.X, c.arith(s, op, c.value(s.X), literal(1)))
	case *ast.IfStmt:
		c.stmt(s.Init, "")
		cond, otherwise, done := c.value(s.Cond), c.label(), c.label()
		c.jumpIfZero(s, cond, otherwise)
		c.unless(cond.isFalse(), func() {
			if c.block(s.Body.List); s.Else != nil {
				c.jump(s, done)
			}
		})
		c.place(otherwise)
		c.unless(cond.isTrue(), func() { c.stmt(s.Else, "") })
		c.place(done)
	case *ast.ForStmt:
		c.stmt(s.Init, "")
		c.loop(s, name, func() operand {
			if s.Cond == nil {
				return literal(1)
			}
			return c.value(s.Cond)
		}, func() { c.block(s.Body.List) }, func() { c.stmt(s.Post, "") })
	case *ast.RangeStmt:
		c.rangeLoop(s, name)
	case *ast.BranchStmt:
		c.branch(s)
	case *ast.ReturnStmt:
		if len(s.Results) > 0 || c.fn.results > 0 && c.fn.resultNames() == nil {
			for i, v := range c.values(s, s.Results, len(c.results)) {
				c.move(s, c.results[i], v)
			}
		}
		c.jump(s, c.exit)
	default:
		c.faults.Add(c.errorf(s, "kernel code has no such statement").
			WithHint("it has assignments, calls, if, for, break, continue and return; a register needs no declaration"))
	}
}

func (c *emitter) loop(at ast.Stmt, name string, cond func() operand, body, post func()) {
	top, l := c.label(), loop{name, c.label(), c.label()}
	c.place(top)
	goOn := cond()
	c.jumpIfZero(at, goOn, l.exit)
	c.unless(goOn.isFalse(), func() {
		c.loops = append(c.loops, l)
		body()
		c.loops = c.loops[:len(c.loops)-1]
		c.place(l.next)
		post()
		c.jump(at, top)
	})
	c.place(l.exit)
}

func (c *emitter) rangeLoop(s *ast.RangeStmt, name string) {
	if s.Value != nil {
		c.faults.Add(c.errorf(s, "range counts up to an integer, and gives one value"))
		return
	}
	i, limit := c.register(), c.register()
	c.move(s, limit, c.value(s.X))
	c.move(s, i, literal(0))
	c.loop(s, name, func() operand { return c.arith(s, token.LSS, i, limit) }, func() {
		if s.Key != nil {
			c.assign(s, s.Key, i)
		}
		c.block(s.Body.List)
	}, func() { c.move(s, i, c.arith(s, token.ADD, i, literal(1))) })
}

func (c *emitter) branch(s *ast.BranchStmt) {
	if s.Tok != token.BREAK && s.Tok != token.CONTINUE {
		c.faults.Add(c.errorf(s, "kernel code has no %s", s.Tok).WithHint("use for, break and continue"))
		return
	}
	for _, l := range slices.Backward(c.loops) {
		if s.Label != nil && s.Label.Name != l.name {
			continue
		}
		if s.Tok == token.BREAK {
			c.jump(s, l.exit)
		} else {
			c.jump(s, l.next)
		}
		return
	}
	c.faults.Add(c.errorf(s, "%s is not inside its loop", c.quote(s)))
}

func (c *emitter) assignment(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		for i, v := range c.values(s, s.Rhs, len(s.Lhs)) {
			c.assign(s, s.Lhs[i], v)
		}
		return
	}
	if len(s.Lhs) != 1 || len(s.Rhs) != 1 {
		c.faults.Add(c.errorf(s, "%s takes one register and one value", s.Tok))
		return
	}
	op := s.Tok - token.ADD_ASSIGN + token.ADD // go/token lists both in the same order
	c.assign(s, s.Lhs[0], c.arith(s, op, c.value(s.Lhs[0]), c.value(s.Rhs[0])))
}

// values evaluates the right side of an assignment or return, which must give n values.
func (c *emitter) values(at ast.Node, list []ast.Expr, n int) []operand {
	var values []operand
	for _, e := range list {
		if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && len(list) == 1 && n > 1 {
			values = c.call(call)
			break
		}
		v := c.value(e)
		if n > 1 { // as in a, b = b, a
			copied := c.register()
			c.move(at, copied, v)
			v = copied
		}
		values = append(values, v)
	}
	if len(values) == n {
		return values
	}
	if len(values) != 1 || !values[0].bad {
		c.faults.Add(c.errorf(at, "%s has %s where it needs %d", c.quote(at), diag.Counted(len(values), "value"), n))
	}
	return nil
}

func (c *emitter) assign(at ast.Node, target ast.Expr, v operand) {
	id, ok := target.(*ast.Ident)
	if !ok {
		c.faults.Add(c.errorf(target, "only a register can be assigned, not %s", c.quote(target)).
			WithHint("write memory with store(ref, value), and build a vector with vec(a, b)"))
		return
	}
	if id.Name == "_" {
		return
	}
	reg := c.locals[id.Name]
	if reg.reg == 0 {
		c.faults.Add(c.errorf(id, "%s is a param or built in, and cannot be assigned", id.Name).WithHint("give the register another name"))
		return
	}
	c.move(at, reg, v)
	for _, o := range c.out.observed {
		if c.caller == nil && c.env.Observe[o.index] == id.Name {
			c.move(at, operand{reg: o.value}, v)
			c.move(at, operand{reg: o.flag}, literal(1))
		}
	}
}

// inline compiles a call of a declared function in place.
func (c *emitter) inline(call *ast.CallExpr, fn *function) []operand {
	var args []operand
	for _, e := range call.Args {
		args = append(args, c.expr(e))
	}
	var fault *diag.Error
	for s, depth := c.scope, 0; s != nil; s, depth = s.caller, depth+1 {
		if depth == mostCallDepth {
			fault = c.errorf(call, "calls are nested more than %d deep", mostCallDepth)
		}
		if s.fn == fn {
			fault = c.errorf(call, "%s is called recursively", fn.Name.Name).WithHint("functions are inlined; use a loop")
		}
	}
	if len(args) != len(fn.params) {
		fault = c.errorf(call, "%s takes %s, not %d", fn.Name.Name, diag.Counted(len(fn.params), "argument"), len(args))
	}
	if c.faults.Stopped() {
		return []operand{poison()}
	}
	if fault != nil {
		return []operand{c.reject(fault)}
	}
	if c.calls++; len(c.out.code)+c.calls > mostInlined {
		c.tooLong()
		return []operand{poison()}
	}
	c.enter(fn, args)
	if c.block(fn.Body.List); fn.results > 0 && !returns(fn.Body) {
		c.faults.Add(c.errorf(fn.Name, "%s can reach its end without returning a value", fn.Name.Name))
	}
	c.place(c.exit)
	results := c.results
	c.scope = c.caller
	return results
}

// returns reports whether a statement ends in a return or in a loop with no condition.
func returns(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BlockStmt:
		return slices.ContainsFunc(s.List, returns)
	case *ast.LabeledStmt:
		return returns(s.Stmt)
	case *ast.IfStmt:
		return returns(s.Body) && returns(s.Else)
	case *ast.ForStmt:
		return s.Cond == nil
	}
	return false
}
