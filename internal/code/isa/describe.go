package isa

import (
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/code/flow"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Instructions as package flow sees them. A vector instruction is taken to write all lanes, and not to read exec:
// the lanes that are off have branched round it (see skips.go).

// A meaning is what the analysis of spins needs to know of an instruction.
type meaning struct {
	ops    []flow.Op
	memory *access
	// narrows says that it may switch lanes off, and widens that it switches on those of the register mask.
	narrows, widens bool
	mask            int
	// slot names the lane of a register that a v_writelane or v_readlane moves a scalar to or from, or is 0.
	slot int
	// laneSource is the register that a v_writelane moves, or -1 for a constant, or else readsLane.
	laneSource int

	symbol    string // that an operand names
	reference reference
	stack     bool // it accesses scratch, or makes a pointer to it
	// simple has a bit for each of ops that is integer arithmetic within a lane, as addresses are made by.
	simple  uint8
	address []flow.Operand // of an access
}

const readsLane = -2

func flowOperand(o operand, size int) flow.Operand {
	if o.kind != register || o.reg == null {
		return flow.Operand{Const: int64(o.value)}
	}
	return flow.Operand{Var: o.reg, Size: min(size, o.count)}
}

func flowOperands(regs *registerSet) (all []flow.Operand) {
	regs.each(func(reg int) { all = append(all, flow.Operand{Var: reg, Size: 1}) })
	return all
}

func (d *decoder) among(names string) bool {
	for name := range strings.FieldsSeq(names) {
		if stem, open := strings.CutSuffix(name, "*"); d.name == name || open && strings.HasPrefix(d.name, stem) {
			return true
		}
	}
	return false
}

// describe notes the meaning of the instruction, or the half of one, that has just been decoded.
// written are the vector registers that it sets.
func (d *decoder) describe(written []int) {
	if d.fault != "" {
		return
	}
	m := &d.in.meaning
	op := flow.Op{Args: flowOperands(&d.in.uses), Defs: slices.Clone(written)}
	d.in.kills.each(func(reg int) { op.Defs = append(op.Defs, reg) })
	plain := len(d.words) <= len(d.operands) && !slices.ContainsFunc(d.operands, func(o operand) bool {
		return o.neg || o.abs || o.sel.bits > 0 || o.kind == symbol || o.kind == decimal
	})
	if len(written) > 0 && (d.operands[0].sel.bits > 0 || d.modifier("dst_unused") == "UNUSED_PRESERVE" || d.among("v_writelane_b32")) {
		op.Args = append(op.Args, flow.Operand{Var: written[0], Size: 1})
	}
	m.stack = m.stack || d.among("scratch_*") || strings.Contains(d.in.text, "src_private_base") || strings.Contains(d.in.text, "src_flat_scratch")
	if first := len(m.ops); plain && d.indexing == "" && d.among(simpleOpcodes) {
		defer func() { m.simple |= uint8(lowBits(len(m.ops)) &^ lowBits(first)) }()
	}
	switch {
	case d.in.call != nil:
	case m.memory != nil:
		d.describeAccess(op)
	case d.in.target >= 0:
		m.ops = append(m.ops, flow.Op{Kind: flow.Branch, Args: op.Args})
	case d.in.clock != nil:
		m.ops = append(m.ops, flow.Op{Kind: flow.Clock, Defs: op.Defs})
	case d.among("v_movrel* s_movrel*") || d.indexing != "" || len(op.Defs) == 0 && !d.among("v_cmpx_*"):
		if op.Kind = flow.Use; len(op.Args)+len(op.Defs) > 0 {
			m.ops = append(m.ops, op)
		}
	case d.describeExec(op, plain):
	case plain && d.describeArithmetic(op):
	default:
		if d.among("s_and* s_or* s_xor* s_not* s_nor* s_nand* s_xnor* v_and_b* v_or_b* v_or3* v_cmp* s_cmp* s_bitcmp* v_cndmask* v_readfirstlane*") {
			op.Kind = flow.Logic
		}
		op.Masks, op.OneLane = op.Kind == flow.Logic && d.among("s_*") && d.in.uses.has(exec), d.among("v_readfirstlane*")
		if d.among("v_writelane_b32 v_readlane_b32") && d.operands[2].kind == integer {
			m.slot = allRegisters + mostLanes*d.operands[bit(d.among("v_readlane_b32"))].reg + int(d.operands[2].value%mostLanes)
			m.laneSource = choose(d.among("v_readlane_b32"), readsLane, choose(d.operands[1].kind == register, d.operands[1].reg, -1))
		}
		m.ops = append(m.ops, op)
	}
}

const simpleOpcodes = `s_add* s_sub* s_and_b* s_or_b* s_lshl* s_lshr* s_mul_i32 s_cmp_* s_cselect_* v_add_u32 v_add_nc_* v_add_co_* v_addc_co_u32
	v_or_b32 v_and_b32 v_lshl* v_cmp_ne_u* v_cmp_eq_u* v_cndmask_b32 v_mbcnt_* v_sub_u32 v_sub_nc_* v_subrev_u32 v_subrev_nc_u32`

func (d *decoder) modifier(key string) string {
	for _, word := range d.words {
		if name, value, _ := strings.Cut(word, ":"); name == key {
			return value
		}
	}
	return ""
}

func (d *decoder) describeAccess(op flow.Op) {
	m, a := &d.in.meaning, d.in.meaning.memory
	var data registerSet
	for _, o := range a.data[:a.values()] {
		for reg := o.reg; reg < o.reg+a.registers(); reg++ {
			data.add(reg)
		}
	}
	offset, _ := parseInteger(d.modifier("offset"))
	if last := d.operands[len(d.operands)-1]; a.template.Path == gpu.Scalar && last.kind == integer {
		offset += last.value
	}
	at := flow.Op{Offset: int64(offset), Shared: a.template.Path == gpu.LDS}
	for _, o := range d.operands[min(1, len(op.Defs)):] {
		if o.kind == register && d.in.uses.has(o.reg) && (!data.has(o.reg) || at.Address == nil && o.count <= 2 && !d.among("buffer_*")) {
			at.Address = append(at.Address, flowOperand(o, o.count))
		}
	}
	for _, o := range d.operands[min(1, len(op.Defs)):] { // a store's data follows its address
		if o.kind == register && o.reg != null && (a.kind == gpu.Load || len(m.address) == 0 && o == d.operands[0] || !o.vector()) {
			m.address = append(m.address, flowOperand(o, o.count))
		}
	}
	for word := range op.Defs {
		load := at
		load.Kind, load.Defs, load.Offset = choose(d.among("scratch_*"), flow.Use, flow.Load), op.Defs[word:word+1], at.Offset+4*int64(word)
		if a.half.bits > 0 {
			load.Args = []flow.Operand{{Var: op.Defs[word], Size: 1}}
		}
		load.Line, load.Form = d.in.source, string([]byte{byte(a.template.Path), byte(a.template.Scope), byte(bit(a.template.NT)), byte(a.bytes)})
		m.ops = append(m.ops, load)
	}
	if a.kind != gpu.Load || len(op.Defs) == 0 {
		at.Kind, at.Args = flow.Store, flowOperands(&data)
		at.Idempotent = a.kind == gpu.Atomic && idempotent(a.rmw)
		m.ops = append(m.ops, at)
	}
}

func idempotent(rmw gpu.RMW) bool { return rmw != gpu.Add && rmw != gpu.Xor && rmw != gpu.Custom }

// describeExec describes an instruction that writes exec, and returns false for any other.
func (d *decoder) describeExec(op flow.Op, plain bool) bool {
	m, mask := &d.in.meaning, flow.Operand{Var: exec, Size: d.maskSize()}
	saves, masks := strings.Contains(d.name, "_saveexec_"), []int{exec, exec + 1}[:d.maskSize()]
	switch op.Kind = flow.Logic; {
	case d.among("v_cmpx_*"):
		if op.Defs = append(op.Defs, masks...); !plain || !d.describeCompare(op) {
			m.ops = append(m.ops, op)
		}
		m.narrows = true
		return true
	case saves:
		m.ops = append(m.ops, flow.Op{Kind: flow.Logic, Defs: slices.DeleteFunc(op.Defs, func(reg int) bool { return reg == scc }), Args: []flow.Operand{mask}})
		op.Defs, op.Args = append(masks, scc), append(op.Args, mask)
	case !d.in.kills.has(exec):
		return false
	}
	restores := d.among("s_or_*") && (saves || d.in.uses.has(exec))
	m.narrows, m.widens = !restores, restores || saves && !d.among("s_and_saveexec*")
	for _, o := range d.operands[1:] {
		if o.kind == register && o.reg != exec {
			m.mask = o.reg
		}
	}
	if restores { // the lanes are those from before they parted, whatever parted them
		op.Args = nil
	}
	m.ops = append(m.ops, op)
	return true
}

// describeArithmetic describes what a counter may pass through, and returns false for anything else.
func (d *decoder) describeArithmetic(op flow.Op) bool {
	m, ops := &d.in.meaning, d.operands
	size := ops[0].count
	switch {
	case d.among("s_mov_b32 s_mov_b64 s_movk_i32 v_mov_b32 v_mov_b64 v_accvgpr_*") && ops[0].reg != null:
		for word := range size {
			from := flowOperand(ops[1], 1)
			if d.among("s_movk_i32") {
				from.Const = int64(int16(from.Const))
			}
			from.Var, from.Const = from.Var+word*from.Size, int64(uint32(from.Const>>(32*word)))
			m.ops = append(m.ops, flow.Op{Kind: flow.Copy, Defs: []int{ops[0].reg + word}, Args: []flow.Operand{from}})
		}
		return true
	case d.among("s_cselect_* v_cndmask_b32") && len(ops) == 4:
		op.Kind, op.Args = flow.Select, []flow.Operand{flowOperand(ops[1], size), flowOperand(ops[2], size), flowOperand(ops[3], d.maskSize())}
		m.ops = append(m.ops, op)
		return true
	case d.among("v_lshl_add_u64") && ops[2].kind == integer && ops[2].value == 0:
		ops = []operand{ops[0], ops[1], ops[3]}
	case !d.among(`s_add_u32 s_add_i32 s_addk_* s_addc_u32 s_add_co_* s_add_nc_u64 s_sub_u32 s_sub_i32 s_subb_u32 s_sub_co_* s_sub_nc_u64
		v_add_u32 v_add_i32 v_add_nc_u32 v_add_nc_i32 v_add_nc_u64 v_add_co_* v_addc_co_u32 v_sub_u32 v_sub_i32 v_sub_nc_u32 v_sub_nc_i32
		v_sub_nc_u64 v_sub_co_* v_subb_co_u32 v_subrev_u32 v_subrev_nc_u32 v_subrev_co_* v_subbrev_co_u32`):
		return d.describeCompare(op)
	}
	sum := flow.Op{Kind: choose(d.among("s_sub* v_sub*"), flow.Sub, flow.Add), Bits: uint8(32 * size), Form: "sum"}
	carry := flow.Op{Kind: flow.Carry, Form: "carry"}
	for _, reg := range op.Defs {
		if reg >= ops[0].reg && reg < ops[0].reg+size {
			sum.Defs = append(sum.Defs, reg)
		} else {
			carry.Defs = append(carry.Defs, reg)
		}
	}
	for _, o := range ops[1+bit(d.among("v_*") && strings.Contains(d.name, "_co_")):] {
		sum.Args = append(sum.Args, flowOperand(o, choose(len(sum.Args) < 2, size, 1)))
	}
	if strings.Contains(d.name, "rev_") {
		sum.Args[0], sum.Args[1] = sum.Args[1], sum.Args[0]
	}
	m.ops, carry.Args = append(m.ops, sum), sum.Args
	if len(sum.Args) == 2 && strings.HasSuffix(d.name, "_u32") {
		carry = asComparison(carry, sum.Kind)
	}
	if len(carry.Defs) > 0 {
		m.ops = append(m.ops, carry)
	}
	return true
}

// asComparison says what a carry tells of a term, since a count down may end by it.
func asComparison(carry flow.Op, of flow.Kind) flow.Op {
	x, y := carry.Args[0], carry.Args[1]
	if of == flow.Add && x.Size == 0 {
		x, y = y, x
	}
	switch {
	case y.Size > 0:
	case of == flow.Sub:
		carry.Bits, carry.Holds = 32, flow.Below
	default:
		carry.Bits, carry.Holds, carry.Args = 32, flow.Above, []flow.Operand{x, {Const: ^y.Const}}
	}
	return carry
}

func (d *decoder) describeCompare(op flow.Op) bool {
	parts := strings.Split(d.name, "_")
	if len(parts) != 4 || !d.among("v_cmp_* v_cmpx_* s_cmp_* s_cmpk_*") || !slices.Contains([]string{"u32", "i32", "u64", "i64"}, parts[3]) {
		return false
	}
	// Each name's index is its set of relations.
	holds := slices.Index([]string{"f", "lt", "eq", "le", "gt", "ne", "ge"}, strings.Replace(parts[2], "lg", "ne", 1))
	if holds <= 0 {
		return false
	}
	size, ops := choose(parts[3][1:] == "64", 2, 1), d.operands[len(d.operands)-2:]
	op.Kind, op.Holds, op.Signed, op.Bits = flow.Compare, flow.Relation(holds), parts[3][0] == 'i', uint8(32*size)
	op.Args = []flow.Operand{flowOperand(ops[0], size), flowOperand(ops[1], size)}
	if short := &op.Args[1].Const; parts[1] == "cmpk" {
		*short = choose(op.Signed, int64(int16(*short)), int64(uint16(*short)))
	}
	d.in.meaning.ops = append(d.in.meaning.ops, op)
	return true
}
