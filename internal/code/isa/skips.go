package isa

import (
	"slices"

	"github.com/collsim/collsim/internal/code/flow"
)

// graph returns the code as each lane runs it.
func (k *Kernel) graph() []flow.Instr {
	code := make([]flow.Instr, len(k.instrs))
	for i := range code {
		in := &k.instrs[i]
		code[i].Ops, code[i].Fails = in.meaning.ops, in.fails
		k.successors(i, func(next int) { code[i].Next = append(code[i].Next, next) })
		if to := k.skip(i); to > i+1 {
			code[i].Next = append(code[i].Next, to)
			code[i].Ops = append(slices.Clip(code[i].Ops), flow.Op{Kind: flow.Branch, Args: code[i].Ops[len(code[i].Ops)-1].Args})
		}
	}
	k.nameSlots(code)
	return code
}

// skip returns where the lanes that an instruction switches off come back, if no branch says so, or else 0.
// The compiler leaves out the branch round a short run of straight code.
func (k *Kernel) skip(from int) int {
	const longest = 128
	if !k.instrs[from].meaning.narrows {
		return 0
	}
	var inner registerSet // the masks that were saved since
	for i := from + 1; i < min(from+longest, len(k.instrs)) && k.instrs[i].target < 0 && !k.instrs[i].ends; i++ {
		in := &k.instrs[i]
		if in.meaning.widens && !inner.has(in.meaning.mask) {
			return i
		}
		// What directly follows may still be working out the mask of an else.
		if in.meaning.narrows || in.uses.has(exec) && (i > from+2 || len(in.meaning.ops) == 0 || in.meaning.ops[0].Kind == flow.Copy) {
			in.kills.each(inner.add)
		}
	}
	return 0
}

// nameSlots makes a variable of each lane of the registers that only hold spilled scalars.
func (k *Kernel) nameSlots(code []flow.Instr) {
	var other registerSet
	for i := range code {
		for _, op := range code[i].Ops {
			for n := 0; n < len(op.Defs) && k.instrs[i].meaning.slot == 0; n++ {
				other.add(op.Defs[n])
			}
		}
	}
	other.add(firstVGPR) // it begins with the thread's number
	for i := range code {
		slot := k.instrs[i].meaning.slot
		reg := (slot - allRegisters) / mostLanes
		if slot == 0 || other.has(reg) {
			continue
		}
		switch op := &code[i].Ops[0]; {
		case !slices.Contains(op.Defs, reg):
			op.Kind, op.Args = flow.Copy, []flow.Operand{{Var: slot, Size: 1}}
		case len(op.Args) == 2:
			code[i].Ops = append(code[i].Ops, flow.Op{Kind: flow.Copy, Defs: []int{slot}, Args: op.Args[:1]})
		}
	}
}
