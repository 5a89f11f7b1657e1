// Package text compiles kernel text to bytecode, and interprets that as a wave's gpu.Code.
package text

import (
	"maps"
	"slices"

	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Limits that keep a slip of the finger from taking all memory or time.
const (
	mostCallDepth = 100
	mostInlined   = 20_000   // instructions and calls in one routine
	mostEmitted   = 1 << 19  // instructions in all routines
	mostCompiled  = 32 << 20 // bytes of code, counting each inlined call
	mostLive      = 1 << 25  // live registers, summed over the instructions that findLive visits
)

// Env is what kernels need to know of their program, besides its names.
type Env struct {
	GPUs     int
	Launches int64
	Observe  []string // the observed registers
}

// A Compiler compiles the kernels of one program, which share its functions and its limits.
type Compiler struct {
	names     *expr.Scope
	faults    *syntax.Faults
	env       Env
	functions map[string]*function
	called    map[*function]bool
	// What counts towards the limits.
	compiledBytes, emitted, live int
}

// NewCompiler reads a program's functions. If they do not parse, only CheckSyntax is of use.
func NewCompiler(functions syntax.Text, names *expr.Scope, env Env, faults *syntax.Faults) (c *Compiler, parsed bool) {
	c = &Compiler{names: names, faults: faults, env: env, called: map[*function]bool{}}
	c.functions, parsed = parseFunctions(functions, faults)
	return c, parsed
}

// Compile returns a kernel's routine for each architecture, where nil is the host. Equal architectures share one.
// The routines may be run only if the program has no fault.
func (b *Compiler) Compile(code syntax.Text, archs []*gpu.Arch) []*Routine {
	src, decl := syntax.ParseBody(code, b.faults)
	if decl == nil {
		return nil
	}
	body := &function{FuncDecl: decl, src: src}
	routines, byName := make([]*Routine, len(archs)), map[string]*Routine{}
	for i, arch := range archs {
		name := ""
		if arch != nil {
			name = arch.Name
		}
		if byName[name] == nil {
			byName[name] = b.routine(body, arch)
		}
		routines[i] = byName[name]
	}
	return routines
}

// CheckSyntax parses a kernel, where more cannot be done.
func (b *Compiler) CheckSyntax(code syntax.Text) {
	if b.faults.Stopped() {
		return
	}
	if src, decl := syntax.ParseBody(code, b.faults); decl != nil {
		b.spend(&function{FuncDecl: decl, src: src})
	}
}

// CheckUnused resolves the names in the functions that no kernel has called.
func (b *Compiler) CheckUnused() {
	for _, name := range slices.Sorted(maps.Keys(b.functions)) {
		if fn := b.functions[name]; !b.called[fn] && !b.faults.Stopped() {
			b.checkUnused(fn)
		}
	}
}

// spend counts a function's text as compiled once more.
func (b *Compiler) spend(fn *function) {
	if b.compiledBytes += int(fn.End() - fn.Pos()); b.compiledBytes > mostCompiled {
		b.faults.Stop(diag.Errorf(fn.src.Pos(fn), "with its functions inlined, the program has more than %d MiB of code", mostCompiled>>20).
			WithHint("use a loop in place of repeated calls"))
	}
}
