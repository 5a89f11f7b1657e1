package isa

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/code/flow"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// A cell is a variable of the analyses that is no register: a lane that holds a spilled scalar, or a word of scratch.
// Its number is allRegisters plus its index in the routine.
type cell struct {
	within    *instance // nil for scratch
	reg, lane int
	row       int
}

type cellNamer struct {
	*routine
	numbers map[cell]int
}

func (n *cellNamer) number(c cell) int {
	if n.numbers[c] == 0 {
		n.numbers[c], n.cells = allRegisters+len(n.cells), append(n.cells, c)
	}
	return n.numbers[c]
}

func variableOperand(variable int) []flow.Operand { return []flow.Operand{{Var: variable, Size: 1}} }

// nameLanes makes a cell of each lane of the registers in which a function only keeps spilled scalars.
func (n *cellNamer) nameLanes(code []flow.Instr, f *instance) {
	var written, read registerSet // as a whole
	written.add(firstVGPR)        // it begins with the thread's number
	for i := f.base; i < f.base+f.size; i++ {
		if in := &n.instrs[i]; in.meaning.slot == 0 && in.call == nil && !n.savesForCaller(i) {
			for _, op := range code[i].Ops {
				for _, reg := range op.Defs {
					written.add(reg)
				}
			}
			in.uses.each(read.add)
		}
	}
	for i := f.base; i < f.base+f.size; i++ {
		m := &n.instrs[i].meaning
		reg, lane := (m.slot-allRegisters)/mostLanes, (m.slot-allRegisters)%mostLanes
		if m.slot == 0 || written.has(reg) {
			continue
		}
		variable := n.number(cell{within: f, reg: reg, lane: lane})
		if !m.writesLane() {
			code[i].Ops[0].Kind, code[i].Ops[0].Args = flow.Copy, variableOperand(variable)
			continue
		}
		spill := flow.Op{Defs: []int{variable}}
		if m.laneSource >= 0 {
			spill.Kind, spill.Args = flow.Copy, variableOperand(m.laneSource)
		}
		code[i].Ops = append(code[i].Ops[:bit(read.has(reg))], spill)
	}
}

// savesForCaller reports whether an instruction stores all lanes of a register as a function opens, or loads them
// as it returns.
func (r *routine) savesForCaller(at int) bool {
	in := &r.instrs[at]
	a := in.meaning.memory
	if !in.wholeWave || a == nil {
		return false
	}
	reg, step := a.dst.reg, 1
	if a.kind == gpu.Store {
		reg, step = a.data[0].reg, -1
	}
	for i := at + step; i >= in.within.base; i += step {
		switch other := &r.instrs[i]; {
		case other.call != nil:
			return step > 0 && other.call.kind != plainCall
		case other.target >= 0 || other.ends || other.meaning.slot != 0 && other.uses.has(reg):
			return false
		}
	}
	return true
}

// A sample is a register's value in the first two lanes. That tells what is the same in all lanes from what is not,
// and gfx1250 puts the lane's number in a pointer to scratch.
type sample [2]uint32

// A guesser finds the accesses to fixed words of scratch, by running the instructions whose operands are constant.
type guesser struct {
	cellNamer
	code []flow.Instr
	wave *wave
	rows map[int]int // the offset that each such access has
}

// nameScratch makes a cell of each word of scratch that is accessed at a fixed place, as spills and structs are.
// An access that it cannot place is left as it is; stale.go catches one that reads a count.
func (k *Kernel) nameScratch(n cellNamer, code []flow.Instr) {
	w := &wave{work: new(workspace)}
	w.code, w.routine, w.width = k.bareCode(), n.routine, k.arch.WaveSize
	w.vector = make([]uint32, (n.usedVGPRs+n.usedAGPRs)*w.width)
	g := &guesser{n, code, w, map[int]int{}}
	start := map[int]sample{}
	if n.id != 0 {
		const anyStack = 1 << 20
		start[stackPointer] = sample{anyStack, anyStack}
	}
	g.run(start)
	for _, i := range slices.Sorted(maps.Keys(g.rows)) {
		g.rewrite(i)
	}
}

func (g *guesser) run(start map[int]sample) {
	ways := make([]int, len(g.code))
	for i := range g.code {
		for _, next := range g.code[i].Next {
			ways[next]++
		}
	}
	known, waiting := map[int]map[int]sample{0: start}, map[int]bool{0: true}
	// meet keeps what both ways to an instruction agree on, of the variables below some number.
	meet := func(at int, values map[int]sample, below int) {
		before, seen := known[at]
		size := len(before)
		if !seen {
			known[at] = maps.Clone(values)
		}
		maps.DeleteFunc(before, func(variable int, x sample) bool {
			y, ok := values[variable]
			return variable < below && (!ok || x != y)
		})
		if !seen || len(before) < size {
			waiting[at] = true
		}
	}
	for len(waiting) > 0 {
		i := slices.Min(slices.Collect(maps.Keys(waiting)))
		delete(waiting, i)
		values := maps.Clone(known[i])
		for g.step(i, values); len(g.code[i].Next) == 1 && ways[g.code[i].Next[0]] == 1 && g.code[i].Next[0] != 0; g.step(i, values) {
			i = g.code[i].Next[0]
		}
		for _, next := range g.code[i].Next {
			// The lanes that have run an if pass by its else, whose lanes still have their own registers.
			if end := g.endOfElse(next); end > 0 && len(g.code[i].Next) == 1 && known[next] != nil {
				meet(next, values, firstVGPR)
				next = end
			}
			meet(next, values, math.MaxInt)
		}
	}
}

// endOfElse returns where the lanes meet again, if an instruction turns from an if to its else, or else 0.
func (g *guesser) endOfElse(at int) int {
	const farthest = 16
	for len(g.code[at].Ops) == 0 && !g.instrs[at].ends { // hints and waits
		at++
	}
	if in := &g.instrs[at]; in.meaning.widens && strings.Contains(in.text, "_saveexec_") {
		for i := at; i < min(at+farthest, len(g.code)) && len(g.code[i].Next) > 0; i++ {
			if len(g.code[i].Next) > 1 {
				return slices.Max(g.code[i].Next)
			}
		}
	}
	return 0
}

// load puts what is known of some operands into the wave, and reports whether that is all of them.
func (g *guesser) load(operands []flow.Operand, values map[int]sample) bool {
	for _, o := range operands {
		for reg := o.Var; reg < o.Var+o.Size; reg++ {
			switch x, ok := values[reg]; {
			case !ok || reg >= allRegisters:
				return false
			case reg < firstVGPR:
				g.wave.scalar[reg] = x[0]
			default:
				copy(g.wave.lanesOf(reg), x[:])
			}
		}
	}
	return true
}

func (g *guesser) step(i int, values map[int]sample) {
	type result struct {
		variable int
		value    sample
	}
	in, w, ops := &g.instrs[i], g.wave, g.code[i].Ops
	if offset, ok := g.offset(in, values); ok {
		g.rows[i], ops = offset, g.cellOps(in, offset)
	} else {
		delete(g.rows, i)
	}
	var results []result
	var computed []int
	for n, op := range ops {
		switch {
		case op.Kind == flow.Copy && op.Args[0].Size == 0:
			results = append(results, result{op.Defs[0], sample{uint32(op.Args[0].Const), uint32(op.Args[0].Const)}})
		case op.Kind == flow.Copy:
			if x, ok := values[op.Args[0].Var]; ok {
				results = append(results, result{op.Defs[0], x})
			}
		case in.meaning.simple>>n&1 != 0 && in.compute != nil && g.load(op.Args, values):
			computed = append(computed, op.Defs...)
		}
	}
	if len(computed) > 0 {
		w.setScalar(exec, 2, lowBits(len(sample{})))
		in.compute(w)
	}
	for _, reg := range computed {
		if reg >= firstVGPR {
			results = append(results, result{reg, sample(w.lanesOf(reg))})
		} else if reg != exec && reg != exec+1 {
			results = append(results, result{reg, sample{w.scalar[reg], w.scalar[reg]}})
		}
	}
	for _, op := range ops {
		for _, variable := range op.Defs {
			delete(values, variable)
		}
	}
	for _, r := range results {
		values[r.variable] = r.value
	}
}

// offset returns the place in scratch that all lanes of an access reach, if it is known.
func (g *guesser) offset(in *instr, values map[int]sample) (offset int, known bool) {
	a := in.meaning.memory
	if a == nil || a.direct || a.kind == gpu.Atomic || !a.flat && !in.meaning.stack || !g.load(in.meaning.address, values) {
		return 0, false
	}
	var at [len(sample{})]uint64
	a.address(g.wave, at[:], 0)
	return int(uint32(at[0])), inScratch(at[0], 0) && inScratch(at[1], 1) && uint32(at[0]) == uint32(at[1])
}

// cellOps describes an access as moves to or from cells.
func (g *guesser) cellOps(in *instr, offset int) (ops []flow.Op) {
	a := in.meaning.memory
	var cells, regs []int
	for row := offset / 4; row < (offset+a.bytes+3)/4; row++ {
		cells = append(cells, g.number(cell{row: row}))
	}
	for n := range a.registers() {
		regs = append(regs, choose(a.kind == gpu.Load, a.dst, a.data[0]).reg+n)
	}
	to, from := choose(a.kind == gpu.Load, regs, cells), choose(a.kind == gpu.Load, cells, regs)
	if offset%4 == 0 && a.bytes%4 == 0 {
		for n := range to {
			ops = append(ops, flow.Op{Kind: flow.Copy, Defs: to[n : n+1], Args: variableOperand(from[n])})
		}
		return ops
	}
	mix := flow.Op{Kind: flow.Logic, Defs: to}
	if a.kind == gpu.Store || a.half.bits > 0 {
		from = slices.Concat(from, to)
	}
	for _, variable := range from {
		mix.Args = append(mix.Args, variableOperand(variable)...)
	}
	return append(ops, mix)
}

func (g *guesser) rewrite(i int) {
	in := &g.instrs[i]
	a, ops := in.meaning.memory, g.cellOps(in, g.rows[i])
	if in.placed = true; a.kind == gpu.Store && !in.wholeWave && !g.isCallers(i, a.data[0].reg) {
		ops = append(ops, flow.Op{Kind: flow.Keep, Args: []flow.Operand{flowOperand(a.data[0], a.registers())}})
	}
	g.code[i].Ops = ops
}

// isCallers reports whether a register still holds what the function was called with, and is no argument.
func (r *routine) isCallers(at, reg int) bool {
	for i := r.instrs[at].within.base; i < at; i++ {
		if in := &r.instrs[i]; in.target >= 0 || in.call != nil || in.meaning.definition(reg) != nil {
			return false
		}
	}
	return argumentMask(reg, 1) == 0
}

func (k *Kernel) bareCode() *code { return &code{dispatch: &dispatch{Kernel: k}} }
