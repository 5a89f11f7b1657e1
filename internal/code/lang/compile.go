package lang

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

type compiler struct {
	*builder
	*scope
	out    *routine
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

func (b *builder) newCompiler(arch *gpu.Arch) *compiler {
	return &compiler{builder: b, arch: arch, out: &routine{registers: 1, gpus: len(b.prog.GPUs)}, quiet: map[int][]gpu.Op{}}
}

func (b *builder) routine(body *function, arch *gpu.Arch) *routine {
	c := b.newCompiler(arch)
	r := c.out
	again := c.label()
	if c.place(again); arch == nil {
		c.launch = c.register()
	}
	c.enter(body, nil)
	r.names = slices.Sorted(maps.Keys(c.locals))
	var reported []operand
	for i, name := range b.prog.Observe {
		if c.locals[name].reg != 0 {
			flag, value := c.register(), c.register()
			r.observed, reported = append(r.observed, observed{i, flag.reg, value.reg}), append(reported, flag, value)
		}
	}
	c.block(body.Body.List)
	c.place(c.exit)
	if arch == nil {
		c.emit(body, instruction{code: opArith, operator: token.ADD, dst: c.launch.reg, args: []operand{c.launch, literal(1)}})
		c.jumpIfZero(body, c.arith(body, token.GEQ, c.launch, literal(b.launches)), again)
	}
	c.emit(body, instruction{code: opEnd, args: reported, pos: body.src.line(1 << 30), text: "the end of the kernel"})
	if len(b.list) > 0 {
		return r
	}
	for i := range r.code {
		r.code[i].target = c.labels[r.code[i].target]
	}
	if b.emitted += len(r.code); b.emitted > mostEmitted {
		b.stop(diag.Errorf(body.src.origin.Pos, "the kernels have more than %d instructions in all", mostEmitted))
		return r
	}
	if !r.findLive(&b.live) {
		b.stop(diag.Errorf(body.src.origin.Pos, "this code keeps too many registers over too many instructions").
			WithHint("use a loop in place of repeated code"))
		return r
	}
	r.checkShapes(&b.faults)
	for first, ops := range c.quiet {
		if r.dropped(first + slices.IndexFunc(ops, func(op gpu.Op) bool { return op.Kind == gpu.Atomic })) {
			for i, op := range ops {
				op.RMW = r.code[first+i].op.RMW
				r.code[first+i].op = op
			}
		}
	}
	return r
}

// checkUnused resolves the names in a function that no kernel calls.
func (b *builder) checkUnused(fn *function) {
	c := b.newCompiler(nil)
	c.dead = 1
	c.enter(fn, slices.Repeat([]operand{poison()}, len(fn.params)))
	c.block(fn.Body.List)
}

// enter opens a function's scope. A parameter that the function never assigns is the argument itself.
func (c *compiler) enter(fn *function, args []operand) {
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
		if _, taken := c.constants[name]; isParam[name] || !taken && !slices.Contains(coordinates(), name) {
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

func (c *compiler) register() operand {
	c.out.registers++
	return operand{reg: c.out.registers - 1}
}

func (c *compiler) label() label {
	c.labels = append(c.labels, 0)
	return label(len(c.labels) - 1)
}

func (c *compiler) place(l label) { c.labels[l] = len(c.out.code) }

func (c *compiler) emit(at ast.Node, in instruction) {
	if c.dead > 0 {
		return
	}
	if in.text == "" {
		in.pos, in.text = c.fn.src.pos(at), c.quote(at)
	}
	if c.out.code = append(c.out.code, in); len(c.out.code)+c.calls > mostInlined {
		c.tooLong()
	}
}

func (c *compiler) tooLong() {
	root := c.scope
	for root.caller != nil {
		root = root.caller
	}
	c.stop(diag.Errorf(root.fn.src.origin.Pos, "with its functions inlined, this code has more than %d instructions", mostInlined).
		WithHint("use a loop in place of repeated calls"))
}

// quote is a node's text, without the body of a loop or branch.
func (c *compiler) quote(n ast.Node) string {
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
	return c.fn.src.quote(n)
}

func (c *compiler) errorf(at ast.Node, format string, args ...any) *diag.Error {
	return diag.Errorf(c.fn.src.pos(at), format, args...)
}

// reject reports a fault and returns a stand-in for the value.
func (c *compiler) reject(e *diag.Error) operand {
	c.add(e)
	return poison()
}

// misuse is reject for a fault that depends on params or arguments, and so is none in code that they switch off.
func (c *compiler) misuse(e *diag.Error) operand {
	if c.dead == 0 {
		c.add(e)
	}
	return poison()
}

func (c *compiler) move(at ast.Node, to, from operand) {
	c.emit(at, instruction{code: opMove, dst: to.reg, args: []operand{from}})
}

func (c *compiler) jump(at ast.Node, to label) {
	c.emit(at, instruction{code: opJump, target: int(to)})
}

func (c *compiler) jumpIfZero(at ast.Node, cond operand, to label) {
	if cond.reg != 0 {
		c.emit(at, instruction{code: opJumpIfZero, args: []operand{cond}, target: int(to)})
	} else if cond.n == 0 {
		c.jump(at, to)
	}
}

// unless compiles code that is dead if skipped is true.
func (c *compiler) unless(skipped bool, compile func()) {
	c.dead += int(truth(skipped))
	compile()
	c.dead -= int(truth(skipped))
}

func (a operand) isFalse() bool { return a.reg == 0 && a.n == 0 }
func (a operand) isTrue() bool  { return a.reg == 0 && a.n != 0 }
