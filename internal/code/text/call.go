package text

import (
	"go/ast"
	"maps"
	"slices"

	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

type side uint8

const (
	anywhere side = iota
	onGPU
	onHost
)

type builtin struct {
	params  string // for messages
	args    int
	more    bool // it takes further arguments
	side    side
	compile func(*emitter, *ast.CallExpr) []operand
}

func builtins() map[string]builtin {
	const update = "ref, value, modifiers..."
	all := map[string]builtin{
		"load":        {"ref, modifiers...", 1, true, anywhere, (*emitter).load},
		"store":       {update, 2, true, anywhere, (*emitter).store},
		"atomic_add":  {update, 2, true, anywhere, rmwCall(gpu.Add)},
		"atomic_or":   {update, 2, true, anywhere, rmwCall(gpu.Or)},
		"atomic_and":  {update, 2, true, anywhere, rmwCall(gpu.And)},
		"atomic_max":  {update, 2, true, anywhere, rmwCall(gpu.MaxUnsigned)},
		"atomic_exch": {update, 2, true, anywhere, rmwCall(gpu.Exchange)},
		"atomic_cas":  {"ref, old, new, modifiers...", 3, true, anywhere, rmwCall(gpu.CompareSwap)},
		"fence":       {"order, scope", 1, true, anywhere, (*emitter).fence},
		"syncthreads": {"", 0, false, onGPU, (*emitter).syncThreads},
		"wait":        {"", 0, false, anywhere, bare(gpu.Wait)},
		"barrier":     {"", 0, false, onGPU, bare(gpu.Barrier)},
		"writeback":   {"scope", 1, false, onGPU, bare(gpu.Writeback)},
		"invalidate":  {"scope", 1, false, onGPU, bare(gpu.Invalidate)},
		"hdp_flush":   {"rank", 1, false, anywhere, device(gpu.HDPFlush)},
		"sdma_copy":   {"queue, dst, src", 3, false, onGPU, device(gpu.SDMACopy)},
		"sdma_add":    {"queue, ref, value", 3, false, onGPU, device(gpu.SDMAAdd)},
		"sdma_quiet":  {"queue", 1, false, onGPU, device(gpu.SDMAQuiet)},
		"nic_write":   {"dst, src, strict or relaxed", 2, true, onHost, device(gpu.NICWrite)},
		"nic_read":    {"ref", 1, false, onHost, device(gpu.NICRead)},
		"nic_wait":    {"", 0, false, onHost, bare(gpu.NICWait)},
		"vec":         {"a, b, ...", 1, true, anywhere, (*emitter).vec},
		"assert": {"condition", 1, false, anywhere, func(c *emitter, call *ast.CallExpr) []operand {
			c.assert(call, call.Args[0])
			return nil
		}},
	}
	for name, to := range expr.Conversions() {
		all[name] = builtin{"x", 1, false, anywhere, func(c *emitter, call *ast.CallExpr) []operand {
			x := c.value(call.Args[0])
			if x.reg == 0 {
				return []operand{literal(to.Wrap(x.n))}
			}
			return []operand{c.compute(call, instruction{code: opWrap, wrap: to, args: []operand{x}})}
		}}
	}
	return all
}

func (c *emitter) call(call *ast.CallExpr) []operand {
	name := c.quote(call.Fun)
	if call.Ellipsis.IsValid() {
		return []operand{c.reject(c.errorf(call, "a call cannot spread an argument with ..."))}
	}
	if fn := c.functions[name]; fn != nil {
		return c.inline(call, fn)
	}
	b, ok := builtins()[name]
	switch n := len(call.Args); {
	case !ok:
		valid := slices.Concat(slices.Sorted(maps.Keys(c.functions)), slices.Sorted(maps.Keys(builtins())))
		e := diag.Unknown(c.fn.src.Pos(call), "function", name, valid)
		if hint := syntax.HIPHint(name); hint != "" {
			e.Hint = hint
		}
		c.faults.Add(e)
	case n < b.args || n > b.args && !b.more:
		c.faults.Add(c.errorf(call, "%s cannot take %s", name, diag.Counted(n, "argument")).WithHint("write %s(%s)", name, b.params))
	case c.dead == 0 && b.side == onGPU && c.arch == nil:
		c.faults.Add(c.errorf(call, "a host thread cannot call %s", name).WithHint("move it to a kernel on a GPU"))
	case c.dead == 0 && b.side == onHost && c.arch != nil:
		c.faults.Add(c.errorf(call, "only a host thread can call %s", name).WithHint("move it to a kernel with at: host"))
	default:
		return b.compile(c, call)
	}
	return []operand{poison()}
}

func (c *emitter) vec(call *ast.CallExpr) []operand {
	in := instruction{code: opVector}
	for _, e := range call.Args {
		in.args = append(in.args, c.value(e))
	}
	return []operand{c.compute(call, in)}
}

// A target is a compiled reference.
type target struct {
	expr.Reference
	span  operand
	count int64 // of elements, or -1 if that is not constant
}

// target compiles a reference. Only a device copies floating-point elements, as it does not look at them.
func (c *emitter) target(e ast.Expr, copied bool) target {
	r, fault := c.names.Reference(c.fn.src, e)
	if fault != nil {
		return target{expr.Reference{Buffer: &expr.Buffer{}, Slice: r.Slice}, c.reject(fault), -1}
	}
	if r.Struct > 0 {
		c.misuse(r.Opaque(c.fn.src.Pos(e)))
	} else if r.Type.Float() && !copied {
		c.misuse(c.errorf(e, "%s holds %s, and code works on integers", r.Name, r.Type).WithHint("give the buffer an integer type"))
	}
	args := []operand{literal(0), literal(0), literal(r.Count)}
	for i, index := range []ast.Expr{r.Rank, r.Low, r.High} {
		if index != nil {
			args[i] = c.value(index)
		}
	}
	t := target{r, c.compute(e, instruction{code: opAddress, buffer: r.Buffer, slice: r.Slice, args: args}), 1}
	if r.Slice {
		if t.count = args[2].n - args[1].n; args[1].reg != 0 || args[2].reg != 0 || args[1].bad || args[2].bad {
			t.count = -1
		}
	}
	return t
}

// element is target for an operation on one element.
func (c *emitter) element(call *ast.CallExpr, e ast.Expr) target {
	t := c.target(e, false)
	if t.Slice {
		c.faults.Add(c.errorf(e, "%s works on one element, not a slice", c.quote(call.Fun)))
	}
	return t
}

// issue emits the instructions of one call. The one that accesses memory gets the operands of access.
func (c *emitter) issue(call *ast.CallExpr, ops []gpu.Op, access instruction) {
	c.calls++
	for _, op := range ops {
		var in instruction
		if op.Kind != gpu.Wait && op.Kind != gpu.Writeback && op.Kind != gpu.Invalidate {
			in = access
			op.RMW = access.op.RMW
		}
		in.code, in.op, in.call = opIssue, op, c.calls
		c.emit(call, in)
	}
}

func (c *emitter) load(call *ast.CallExpr) []operand {
	t, result := c.target(call.Args[0], false), c.register()
	if t.count > mostLoaded {
		c.misuse(c.errorf(call, "a vector holds at most %d elements, not %d", mostLoaded, t.count).WithHint("load the slice in a loop"))
	}
	ops := c.lower(call, gpu.PrimLoad, c.modifiers(call.Args[1:], gpu.Plain))
	c.issue(call, ops, instruction{dst: result.reg, args: []operand{t.span}, buffer: t.Buffer, slice: t.Slice})
	return []operand{result}
}

func (c *emitter) store(call *ast.CallExpr) []operand {
	t, v := c.target(call.Args[0], false), c.value(call.Args[1])
	if vec, ok := call.Args[1].(*ast.CallExpr); ok && c.quote(vec.Fun) == "vec" && t.count >= 0 && t.count != int64(len(vec.Args)) {
		c.misuse(c.errorf(call, "%s has %s, but the vector has %d", c.quote(call.Args[0]), diag.Counted(int(t.count), "element"), len(vec.Args)))
	}
	c.emit(call, instruction{code: opUse, args: []operand{v}})
	ops := c.lower(call, gpu.PrimStore, c.modifiers(call.Args[2:], gpu.Plain))
	c.issue(call, ops, instruction{args: []operand{t.span, v}, buffer: t.Buffer, slice: t.Slice})
	return nil
}

func rmwCall(rmw gpu.RMW) func(*emitter, *ast.CallExpr) []operand {
	return func(c *emitter, call *ast.CallExpr) []operand {
		t := c.element(call, call.Args[0])
		data := []operand{c.value(call.Args[1])}
		if rmw == gpu.CompareSwap {
			data = slices.Insert(data, 0, c.value(call.Args[2])) // the machine wants the new value first
		}
		c.emit(call, instruction{code: opUse, args: data})
		result := c.register()
		in := instruction{dst: result.reg, args: append([]operand{t.span}, data...), buffer: t.Buffer, op: gpu.Op{RMW: rmw}}
		if rmw == gpu.MaxUnsigned && t.Type.Signed() {
			in.op.RMW = gpu.MaxSigned
		}
		m := c.modifiers(call.Args[1+len(data):], gpu.Relaxed)
		ops := c.lower(call, gpu.PrimAtomic, m)
		if ops != nil {
			c.quiet[len(c.out.code)] = c.lower(call, gpu.PrimAtomicNoReturn, m)
		}
		c.issue(call, ops, in)
		return []operand{result}
	}
}

func (c *emitter) fence(call *ast.CallExpr) []operand {
	m := c.modifiers(call.Args, gpu.Plain)
	if !m.ordered && !m.bad {
		c.misuse(c.errorf(call, "a fence needs an order").WithHint("use acquire, release, acq_rel or seq_cst; relaxed switches it off"))
	} else if m.order != gpu.Relaxed {
		c.issue(call, c.lower(call, gpu.PrimFence, m), instruction{})
	}
	return nil
}

func (c *emitter) syncThreads(call *ast.CallExpr) []operand {
	if c.dead == 0 {
		c.issue(call, c.arch.SyncThreads(gpu.Workgroup), instruction{})
	}
	return nil
}

func bare(kind gpu.OpKind) func(*emitter, *ast.CallExpr) []operand {
	return func(c *emitter, call *ast.CallExpr) []operand {
		op := gpu.Op{Kind: kind}
		for _, e := range call.Args {
			if i := c.choice(e, "scope", gpu.System.Names()); i >= 0 && c.dead == 0 {
				load, _ := c.arch.Lower(gpu.PrimLoad, gpu.Relaxed, gpu.Scope(i))
				op.Scope = load[0].Scope // a scope has the same bits on these as on a load
			}
		}
		c.issue(call, []gpu.Op{op}, instruction{})
		return nil
	}
}

// device compiles a request to an HDP, a copy queue or a NIC.
func device(kind gpu.OpKind) func(*emitter, *ast.CallExpr) []operand {
	return func(c *emitter, call *ast.CallExpr) []operand {
		var in instruction
		op, args := gpu.Op{Kind: kind}, call.Args
		if most, what := c.out.unitLimit(kind); what != "" {
			unit := c.value(args[0])
			if unit.reg == 0 && !unit.bad && (unit.n < 0 || unit.n > most) {
				c.misuse(c.errorf(call, "there is no %s %d", what, unit.n).WithHint("it must be from 0 to %d", most))
			}
			in.args, args = []operand{unit}, args[1:]
		}
		switch kind {
		case gpu.SDMACopy, gpu.NICWrite:
			dst, src := c.target(args[0], true), c.target(args[1], true)
			to, from := dst.count*int64(dst.Type.Size()), src.count*int64(src.Type.Size())
			if to >= 0 && from >= 0 && to != from {
				c.misuse(c.errorf(call, "%s copies %d bytes into %d", c.quote(call.Fun), from, to).WithHint("make both references the same size"))
			}
			in.args = append(in.args, dst.span, src.span)
			for _, e := range args[2:] {
				op.Relaxed = c.choice(e, "ordering", []string{"strict", "relaxed"}) == 1
			}
			if len(args) > 3 {
				c.faults.Add(c.errorf(call, "nic_write takes one ordering, strict or relaxed"))
			}
		case gpu.SDMAAdd:
			t := c.element(call, args[0])
			in.buffer, in.args = t.Buffer, append(in.args, t.span, c.value(args[1]))
		case gpu.NICRead:
			in.args = []operand{c.target(args[0], true).span}
		}
		c.issue(call, []gpu.Op{op}, in)
		return nil
	}
}
