package isa

import (
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/code/flow"
)

// graph returns the code as each lane runs it.
func (k *Kernel) graph(r *routine) []flow.Instr {
	code, stack, loops := make([]flow.Instr, len(r.instrs)), false, false
	for i := range code {
		in := &r.instrs[i]
		code[i].Ops, code[i].Fails = in.meaning.ops, in.fails
		if !in.fails {
			r.successors(i, func(next int) { code[i].Next = append(code[i].Next, r.pastFarBranch(i, next)) })
		}
		stack, loops = stack || in.meaning.stack, loops || in.call == nil && in.target >= 0 && in.target <= i
		if to := r.skip(i); to > i+1 {
			code[i].Next = append(code[i].Next, to)
			code[i].Ops = append(slices.Clip(code[i].Ops), flow.Op{Kind: flow.Branch, Args: code[i].Ops[len(code[i].Ops)-1].Args})
		}
	}
	names := cellNamer{r, map[cell]int{}}
	for _, f := range r.copies {
		names.nameLanes(code, f)
	}
	if stack && loops {
		k.nameScratch(names, code)
	}
	return code
}

// pastFarBranch returns where a conditional branch leads, if the compiler has made it one round a far branch.
func (r *routine) pastFarBranch(from, next int) int {
	if next != from+1 || r.instrs[from].target <= next {
		return next
	}
	last := r.instrs[from].target - 1
	for i := next; i < last; i++ {
		in := &r.instrs[i]
		if name, _ := cutWord(in.text); in.meaning.reference != toLabel &&
			!slices.Contains([]string{"s_getpc_b64", "s_get_pc_i64", "s_sext_i32_i16", "s_wait_alu", "s_delay_alu", "s_nop"}, name) {
			return next
		}
	}
	if in := &r.instrs[last]; in.ends && in.target >= 0 && in.call == nil && !strings.HasPrefix(in.text, "s_branch") {
		return in.target
	}
	return next
}

// skip returns where the lanes that an instruction switches off come back, if no branch says so, or else 0.
// The compiler leaves out the branch round a short run of straight code.
func (r *routine) skip(from int) int {
	const longest = 128
	if !r.instrs[from].meaning.narrows {
		return 0
	}
	var inner registerSet // the masks that were saved since
	for i := from + 1; i < min(from+longest, len(r.instrs)) && r.instrs[i].target < 0 && !r.instrs[i].ends && r.instrs[i].call == nil; i++ {
		in := &r.instrs[i]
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

// markWholeWave finds the short runs for which all lanes are switched on and then restored. No lane branches there.
func markWholeWave(instrs []instr) {
	const longest = 64
	for i := range instrs {
		if text := instrs[i].text; !strings.Contains(text, "or_saveexec_") || !strings.HasSuffix(text, " -1") {
			continue
		}
		for end := i + 1; end < min(i+longest, len(instrs)) && instrs[end].target < 0; end++ {
			if !instrs[end].kills.has(exec) {
				continue
			}
			for n := i; n <= end && strings.HasPrefix(instrs[end].text, "s_mov_"); n++ {
				instrs[n].wholeWave, instrs[n].meaning.narrows, instrs[n].meaning.widens = true, false, false
			}
			break
		}
	}
}
