package text

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

type modifiers struct {
	order   gpu.Order
	scope   gpu.Scope
	ordered bool // an order was spelled out
	bad     bool
}

// choice returns the index among valid of the modifier that an expression stands for, or -1.
func (c *emitter) choice(e ast.Expr, what string, valid []string) int {
	if id, ok := e.(*ast.Ident); ok {
		_, local := c.locals[id.Name]
		if _, known := c.constant(id.Name); !known && !local {
			names := slices.Concat(valid, c.fn.params)
			for _, name := range c.names.ConstantNames() {
				if mod := c.names.Modifier(name); mod != name && slices.Contains(valid, mod) {
					names = append(names, name)
				}
			}
			c.faults.Add(diag.Unknown(c.fn.src.Pos(e), what, id.Name, names))
			return -1
		}
	}
	v := c.expr(e)
	i := slices.Index(valid, v.mod)
	if i < 0 && !v.bad {
		c.misuse(c.errorf(e, "%s is no %s that can stand here", c.quote(e), what).
			WithHint("use one of %s, or a param or parameter that holds one", strings.Join(valid, ", ")))
	}
	return i
}

// modifiers reads the trailing arguments of a call. An order or scope overrides plain, nt and volatile.
func (c *emitter) modifiers(args []ast.Expr, otherwise gpu.Order) modifiers {
	const hint, order, scope = 0, 1, 2
	orders := gpu.Plain.Names()
	names := slices.Concat(orders, gpu.System.Names())
	m := modifiers{order: otherwise, scope: gpu.System}
	given := [...]int{-1, -1, -1}
	for _, e := range args {
		i, group := c.choice(e, "modifier", names), hint
		if i >= len(orders) {
			group = scope
		} else if i >= int(gpu.Relaxed) {
			group = order
		}
		if i < 0 {
			m.bad = true
		} else if first := given[group]; first >= 0 && first != i {
			c.misuse(c.errorf(e, "%s and %s contradict each other", names[first], names[i]).WithHint("keep one"))
		} else {
			given[group] = i
		}
	}
	if given[hint] >= 0 {
		m.order = gpu.Order(given[hint])
	}
	if given[scope] >= 0 {
		m.order, m.scope = gpu.Relaxed, gpu.Scope(given[scope]-len(orders))
	}
	if given[order] >= 0 {
		m.order, m.ordered = gpu.Order(given[order]), true
	}
	return m
}

// lower returns the instructions of a primitive. A host thread finishes each access before the next, so needs no others.
func (c *emitter) lower(call *ast.CallExpr, p gpu.Primitive, m modifiers) []gpu.Op {
	if c.dead > 0 || m.bad {
		return nil
	}
	if !slices.Contains(p.Orders(), m.order) {
		var valid []string
		for _, o := range p.Orders() {
			valid = append(valid, o.String())
		}
		c.faults.Add(c.errorf(call, "%s cannot be %s", c.quote(call.Fun), m.order).WithHint("it can be %s", strings.Join(valid, ", ")))
		return nil
	}
	if c.arch != nil {
		ops, _ := c.arch.Lower(p, m.order, m.scope) // the order is valid
		return ops
	}
	switch p {
	case gpu.PrimLoad:
		return []gpu.Op{{Kind: gpu.Load, Scope: gpu.System}}
	case gpu.PrimStore:
		return []gpu.Op{{Kind: gpu.Store, Scope: gpu.System}}
	case gpu.PrimFence:
		return nil
	}
	return []gpu.Op{{Kind: gpu.Atomic, Scope: gpu.System, Returns: p == gpu.PrimAtomic}}
}
