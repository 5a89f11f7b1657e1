package isa

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// A decoder turns the words of one instruction into an instr.
type decoder struct {
	*Kernel
	*table
	constants map[uint32]*lanes

	in       *instr
	name     string
	operands []operand
	words    []string
	mods     modifiers
	first    int   // the kernel's first line
	index    int   // of the instruction
	written  []int // the vector registers that it sets
	fault    string
	indexing string // the operand that gfx9's s_set_gpr_idx_on has made relative
}

// decode reads the lines up to the next function's, and lists those that it cannot.
func (k *Kernel) decode(first int, set *table) (refused []string) {
	end := len(k.module.lines)
	for name, at := range k.module.labels {
		if at > first && (!strings.HasPrefix(name, ".L") || strings.HasPrefix(name, ".Lfunc_end")) {
			end = min(end, at)
		}
	}
	if end-first > mostInstructions {
		return []string{fmt.Sprintf("%s: more than %d instructions", k.module.file, mostInstructions)}
	}
	k.instrs = make([]instr, end-first)
	constants, indexing := map[uint32]*lanes{}, ""
	for i := range k.instrs {
		in := &k.instrs[i]
		in.line, in.target = k.module.lines[first+i], -1
		d := &decoder{Kernel: k, table: set, constants: constants, in: in, first: first, index: i, indexing: indexing}
		d.decodeLine()
		if indexing = d.indexing; d.fault != "" {
			where := in.at.String()
			if in.source != "" {
				where += " (" + in.source + ")"
			}
			refused = append(refused, fmt.Sprintf("%s: %s: %s", where, in.text, d.fault))
		}
	}
	if len(refused) == 0 && (k.open || len(k.instrs) == 0 || !k.instrs[len(k.instrs)-1].ends) {
		k.instrs = append(k.instrs, instr{line: line{text: "the end of the code"}, target: -1, ends: true, access: func(_ *wave, op *gpu.Op) bool {
			return issue(op, &gpu.Op{Kind: gpu.Fail, Text: "the wave ran past the end of its code"})
		}})
	}
	return refused
}

func (d *decoder) refuse(format string, args ...any) {
	d.fault = cmp.Or(d.fault, fmt.Sprintf(format, args...))
}

func (d *decoder) decodeLine() {
	first, second, dual := strings.Cut(asCompiled(d.in.text), " :: ")
	if d.decodeHalf(first); !dual || d.fault != "" {
		return
	}
	x, written, uses := d.in.compute, d.written, d.in.uses
	d.in.compute, d.in.uses = nil, registerSet{}
	if d.decodeHalf(second); d.fault != "" || x == nil || d.in.compute == nil || len(written) > len(workspace{}.held) {
		d.refuse("these cannot issue together")
		return
	}
	y, hazards := d.in.compute, slices.DeleteFunc(written, func(reg int) bool { return !d.in.uses.has(reg) })
	uses.each(d.in.uses.add)
	// Both halves read before either writes, so the first one's result is held back from the second.
	d.in.compute = func(w *wave) {
		held := &w.work.held
		for i, reg := range hazards {
			copy(held[i][:], w.lanesOf(reg))
		}
		x(w)
		for i, reg := range hazards {
			now := w.lanesOf(reg)
			for lane := range now {
				now[lane], held[i][lane] = held[i][lane], now[lane]
			}
		}
		y(w)
		for i, reg := range hazards {
			copy(w.lanesOf(reg), held[i][:])
		}
	}
}

func (d *decoder) decodeHalf(text string) {
	name, rest := cutWord(text)
	for _, encoding := range []string{"_dpp", "_sdwa", "_e32", "_e64"} {
		name = strings.TrimSuffix(name, encoding)
	}
	d.name, d.words, d.operands, d.mods = strings.Replace(name, "v_dual_", "v_", 1), fields(rest), nil, modifiers{}
	op, known := d.opcodes[d.name]
	if !known {
		d.refuse("unknown opcode")
		return
	}
	for _, word := range d.words {
		if o, ok := parseOperand(word); ok && len(d.mods) == 0 {
			d.operands = append(d.operands, o)
		} else {
			key, value, _ := strings.Cut(word, ":")
			d.mods[key] = value
		}
	}
	for i := range d.operands {
		d.resolve(&d.operands[i])
	}
	if d.indexing != "" && !strings.HasPrefix(d.name, "s_set_gpr_idx_") {
		op = whileIndexing(op)
	}
	before := len(d.written)
	if op(d); len(d.mods) > 0 {
		d.fault = "unknown operand or modifier " + strings.Join(slices.Sorted(maps.Keys(d.mods)), ", ")
	}
	d.describe(d.written[before:])
}

// resolve numbers the variable that an operand names.
func (d *decoder) resolve(o *operand) {
	if o.kind != symbol {
		return
	}
	switch v := d.module.variables[o.name]; {
	case v == nil:
		d.refuse("%s is a function, or a variable of another file", o.name)
	case v.unknown != nil || len(v.data) > mostBytes:
		d.refuse("variable %s is over 1 MiB, or holds an address", o.name)
	case !slices.Contains(d.variables, o.name):
		d.variables = append(d.variables, o.name)
	}
	if o.reg = slices.Index(d.variables, o.name); o.relative {
		o.value -= d.sincePC()
	}
}

// sincePC is the distance in bytes from the last read of the program counter to this instruction's literal, which a
// relative symbol's addend makes up for. Only scalar instructions and hints lie between.
func (d *decoder) sincePC() uint64 {
	const word, farthest = 4, 16
	distance := uint64(word)
	for i := d.index - 1; i >= max(d.index-farthest, 0); i-- {
		text := d.instrs[i].text
		if strings.HasPrefix(text, "s_getpc_b64") || strings.HasPrefix(text, "s_get_pc_i64") {
			return distance
		}
		distance += word * (1 + bit(strings.Contains(text, "@")))
	}
	d.refuse("a relative address with no read of the program counter before it")
	return 0
}

// want checks the number of operands. After a fault they are placeholders, so that decoding can go on.
func (d *decoder) want(n int) []operand {
	if len(d.operands) != n {
		d.refuse("it has %d operands, not %d", len(d.operands), n)
		d.operands = make([]operand, n)
	}
	return d.operands
}

// use notes that an operand is read, as so many registers.
func (d *decoder) use(o operand, count int) operand {
	d.eachRegister(o, count, d.in.uses.add)
	d.touch(o, count, false)
	return o
}

// set notes that an operand is written. Lanes that are off keep their values, so that kills only a scalar register.
func (d *decoder) set(o operand, count int) operand {
	if o.kind != register {
		d.refuse("its destination is no register")
	}
	d.eachRegister(o, count, func(reg int) {
		if o.vector() {
			d.written = append(d.written, reg)
		} else {
			d.in.kills.add(reg)
		}
	})
	d.touch(o, count, true)
	return o
}

// setVector is set for an instruction that may write no lane, and so cannot kill a scalar register.
func (d *decoder) setVector(o operand, count int) operand {
	if !o.vector() {
		d.refuse("its destination is no vector register")
	}
	return d.set(o, count)
}

// eachRegister checks an operand, makes room for its registers in a wave, and calls f with each.
func (d *decoder) eachRegister(o operand, count int, f func(reg int)) {
	if d.checkRange(o, count); o.kind != register || o.reg == null || d.fault != "" {
		return
	}
	for reg := o.reg; reg < o.reg+count; reg++ {
		d.reserve(reg)
		f(reg)
	}
}

func (k *Kernel) reserve(reg int) {
	if reg >= firstAGPR {
		k.usedAGPRs = max(k.usedAGPRs, reg-firstAGPR+1)
	} else {
		k.usedVGPRs = max(k.usedVGPRs, reg-firstVGPR+1)
	}
}

func (d *decoder) checkRange(o operand, count int) {
	if o.kind == register && o.count < count && o.reg != null {
		d.refuse("an operand needs %d registers", count)
	}
}

// maskSize is how many registers hold a bit for each lane.
func (d *decoder) maskSize() int { return d.arch.WaveSize / 32 }
