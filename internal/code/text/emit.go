package text

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// An emitter compiles one routine.
type emitter struct {
	*Compiler
	*scope
	out    *Routine
	arch   *gpu.Arch // nil on the host
	launch operand   // on the host, which loops over launches
	labels []int
	calls  int
	// dead is above 0 in code that a constant condition skips. Its names are checked, but nothing is emitted.
	dead int
	// quiet has the lowering of each atomic for when its value is dropped, by its first instruction.
	quiet map[int][]gpu.Op
}

type label int

// A scope is a kernel's body or one inlined call.
type scope struct {
	fn      *function
	caller  *scope
	locals  map[string]operand
	results []operand
	exit    label
	loops   []loop
}

type loop struct {
	name       string
	next, exit label
}

func (b *Compiler) newEmitter(arch *gpu.Arch) *emitter {
	return &emitter{Compiler: b, arch: arch, out: &Routine{arch: arch, registers: 1, gpus: b.env.GPUs}, quiet: map[int][]gpu.Op{}}
}

func (b *Compiler) routine(body *function, arch *gpu.Arch) *Routine {
	c := b.newEmitter(arch)
	r := c.out
	again := c.label()
	if c.place(again); arch == nil {
		c.launch = c.register()
	}
	c.enter(body, nil)
	r.names = slices.Sorted(maps.Keys(c.locals))
	var reported []operand
	for i, name := range c.env.Observe {
		if c.locals[name].reg != 0 {
			flag, value := c.register(), c.register()
			r.observed, reported = append(r.observed, observed{i, flag.reg, value.reg}), append(reported, flag, value)
		}
	}
	c.block(body.Body.List)
	c.place(c.exit)
	if arch == nil {
		c.emit(body, instruction{code: opArith, operator: token.ADD, dst: c.launch.reg, args: []operand{c.launch, literal(1)}})
		c.jumpIfZero(body, c.arith(body, token.GEQ, c.launch, literal(b.env.Launches)), again)
	}
	c.emit(body, instruction{code: opEnd, args: reported, pos: body.src.Line(1 << 30), text: "the end of the kernel"})
	if b.faults.Len() > 0 {
		return r
	}
	for i := range r.code {
		r.code[i].target = c.labels[r.code[i].target]
	}
	if b.emitted += len(r.code); b.emitted > mostEmitted {
		b.faults.Stop(diag.Errorf(body.src.Line(1), "the kernels have more than %d instructions in all", mostEmitted))
		return r
	}
	if !r.findLive(&b.live) {
		b.faults.Stop(diag.Errorf(body.src.Line(1), "this code keeps too many registers over too many instructions").
			WithHint("use a loop in place of repeated code"))
		return r
	}
	r.checkShapes(b.faults)
	for first, ops := range c.quiet {
		if r.code[first+slices.IndexFunc(ops, func(op gpu.Op) bool { return op.Kind == gpu.Atomic })].dropped {
			for i, op := range ops {
				op.RMW = r.code[first+i].op.RMW
				r.code[first+i].op = op
			}
		}
	}
	if b.faults.Len() == 0 {
		r.findSpins()
	}
	return r
}

// checkUnused resolves the names in a function that no kernel calls.
func (b *Compiler) checkUnused(fn *function) {
	c := b.newEmitter(nil)
	c.dead = 1
	c.enter(fn, slices.Repeat([]operand{poison()}, len(fn.params)))
	c.block(fn.Body.List)
}

// enter opens a function's scope. A parameter that the function never assigns is the argument itself.
func (c *emitter) enter(fn *function, args []operand) {
	c.called[fn] = true
	c.spend(fn)
	c.scope = &scope{fn: fn, caller: c.scope, locals: map[string]operand{}, exit: c.label()}
	isParam := map[string]bool{}
	for i, name := range fn.params {
		c.locals[name], isParam[name] = args[i], true
	}
	fresh := func(name string) operand {
		reg, first := c.register(), c.locals[name]
		if c.locals[name] = reg; isParam[name] {
			c.move(fn.Name, reg, c.number(fn.Name, first))
		} else if c.dead == 0 {
			c.out.code = append(c.out.code, instruction{code: opMove, dst: reg.reg, args: []operand{literal(0)}})
		}
		return reg
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(fn.assigned()))) {
		if _, taken := c.constant(name); isParam[name] || !taken && !slices.Contains(expr.Coordinates(), name) {
			fresh(name)
		}
	}
	var names []string
	if fn.results > 0 {
		names = fn.resultNames()
	}
	for i := range fn.results {
		name := ""
		if names != nil {
			name = names[i]
		}
		c.results = append(c.results, fresh(name))
	}
	delete(c.locals, "")
}

func (fn *function) resultNames() (names []string) {
	for _, field := range fn.Type.Results.List {
		for _, id := range field.Names {
			names = append(names, id.Name)
		}
	}
	return names
}

func (c *emitter) register() operand {
	c.out.registers++
	return operand{reg: c.out.registers - 1}
}

func (c *emitter) label() label {
	c.labels = append(c.labels, 0)
	return label(len(c.labels) - 1)
}

func (c *emitter) place(l label) { c.labels[l] = len(c.out.code) }

func (c *emitter) emit(at ast.Node, in instruction) {
	if c.dead > 0 {
		return
	}
	if in.text == "" {
		in.pos, in.text = c.fn.src.Pos(at), c.quote(at)
	}
	if c.out.code = append(c.out.code, in); len(c.out.code)+c.calls > mostInlined {
		c.tooLong()
	}
}

func (c *emitter) tooLong() {
	root := c.scope
	for root.caller != nil {
		root = root.caller
	}
	c.faults.Stop(diag.Errorf(root.fn.src.Line(1), "with its functions inlined, this code has more than %d instructions", mostInlined).
		WithHint("use a loop in place of repeated calls"))
}

// quote is the text of an expression or a statement, without the body of a loop or branch.
func (c *emitter) quote(n ast.Node) string {
	switch n := n.(type) {
	case *function:
		return "the next launch"
	case *ast.ForStmt:
		if n.Cond != nil {
			return "for " + c.quote(n.Cond)
		}
		return "for"
	case *ast.RangeStmt:
		return "for range " + c.quote(n.X)
	case *ast.IfStmt:
		return "if " + c.quote(n.Cond)
	}
	return c.fn.src.Quote(n)
}

func (c *emitter) errorf(at ast.Node, format string, args ...any) *diag.Error {
	return diag.Errorf(c.fn.src.Pos(at), format, args...)
}

// reject reports a fault and returns a stand-in for the value.
func (c *emitter) reject(e *diag.Error) operand {
	c.faults.Add(e)
	return poison()
}

// misuse is reject for a fault that depends on params or arguments, and so is none in code that they switch off.
func (c *emitter) misuse(e *diag.Error) operand {
	if c.dead == 0 {
		c.faults.Add(e)
	}
	return poison()
}

func (c *emitter) move(at ast.Node, to, from operand) {
	c.emit(at, instruction{code: opMove, dst: to.reg, args: []operand{from}})
}

func (c *emitter) jump(at ast.Node, to label) {
	c.emit(at, instruction{code: opJump, target: int(to)})
}

func (c *emitter) jumpIfZero(at ast.Node, cond operand, to label) {
	if cond.reg != 0 {
		c.emit(at, instruction{code: opJumpIfZero, args: []operand{cond}, target: int(to)})
	} else if cond.n == 0 {
		c.jump(at, to)
	}
}

// unless compiles code that is dead if skipped is true.
func (c *emitter) unless(skipped bool, compile func()) {
	c.dead += int(expr.Truth(skipped))
	compile()
	c.dead -= int(expr.Truth(skipped))
}

func (a operand) isFalse() bool { return a.reg == 0 && a.n == 0 }
func (a operand) isTrue() bool  { return a.reg == 0 && a.n != 0 }

// constant looks up a param or a built-in name.
func (c *emitter) constant(name string) (operand, bool) {
	v, ok := c.names.Constant(name)
	return operand{n: v.Int, mod: v.Modifier, bad: v.Bad}, ok
}
