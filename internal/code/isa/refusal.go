package isa

import (
	"cmp"
	"strings"

	"github.com/collsim/collsim/internal/code/flow"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// refuseWhenReached replaces an instruction that could not be decoded. To the analyses it does work with every register
// that it names, so no count that it might read stands still.
func (d *decoder) refuseWhenReached() {
	in, use := d.in, flow.Op{Kind: flow.Use}
	for _, word := range fields(in.text) {
		if o, ok := parseOperand(word); ok && o.kind == register {
			use.Args = append(use.Args, flowOperand(o, o.count))
		}
	}
	*in = instr{line: in.line, site: in.site, within: in.within, target: -1, refused: &diag.Error{Cause: d.fault, Hint: d.hint()}}
	in.meaning.ops = []flow.Op{use, {Kind: flow.Store}}
	in.access = func(_ *wave, op *gpu.Op) bool { return in.refusal(op, in.refused) }
}

func (d *decoder) hint() string {
	switch has := func(part string) bool { return strings.Contains(d.fault, part) }; {
	case has("label"):
		return "the listing may have been cut short or edited"
	case has("kernel's count"):
		return "the kernel's .vgpr_count must cover the functions that it calls: link them in one step"
	case has("operands") || has("destination") || has("must be") || has("needs") || has("missing"):
		return "write it as clang -S does for " + d.arch.Name
	case d.among("image_* tbuffer_* exp export v_interp*"):
		return "textures and graphics are not simulated: use plain loads and stores"
	case has("unknown opcode") && d.among("v_* s_*"):
		return "check its spelling for " + d.arch.Name + "; if it only computes, put plain arithmetic in its place"
	case has("unknown"):
		return "use a plain form of the instruction, or keep the waves off this path; docs/compiled.md lists what is not simulated"
	}
	return "keep the waves off this path, with other arguments or a macro; docs/compiled.md lists what is not simulated"
}

// refusal gives the machine the end of a run that has no verdict.
func (in *instr) refusal(op *gpu.Op, why *diag.Error) bool {
	where := ""
	if in.source != "" {
		where = " (" + in.source + ")"
	}
	err := diag.Errorf(in.at, "a wave reaches `%s` in %s%s, which cannot be simulated: %s", in.text, in.within.title(), where, why.Cause)
	err.Hint = cmp.Or(why.Hint, hintTooLarge)
	return issue(op, &gpu.Op{Kind: gpu.Diverge, Site: in.site, Text: err.Error(), Refusal: err})
}
