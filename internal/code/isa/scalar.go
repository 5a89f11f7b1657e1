package isa

import (
	"math/bits"
	"strings"
)

// A flag is how a scalar instruction sets SCC, from its sources and its result before that is cut to size.
type flag func(t valueType, a, b, result uint64) bool

func nonzero(t valueType, _, _, x uint64) bool { return t.normalize(x) != 0 }

// overflows is a carry or a borrow for an unsigned type.
func overflows(t valueType, _, _, x uint64) bool { return t.normalize(x) != x }

func addScalar(table map[string]opcode) {
	row := func(names string, set flag, f function, types ...valueType) {
		for name := range strings.FieldsSeq(names) {
			table["s_"+name] = func(d *decoder) { d.scalarOp(of(f, types...), set) }
		}
	}
	addScalarBits(table, row)
	// For those that read SCC, it is the third source.
	row("add_u32 add_co_u32", overflows, func(a, b, _ uint64) uint64 { return a + b }, u32, u32, u32)
	row("sub_u32 sub_co_u32", overflows, func(a, b, _ uint64) uint64 { return a - b }, u32, u32, u32)
	row("add_i32 add_co_i32 addk_i32 addk_co_i32", overflows, func(a, b, _ uint64) uint64 { return a + b }, i32, i32, i32)
	row("sub_i32 sub_co_i32", overflows, func(a, b, _ uint64) uint64 { return a - b }, i32, i32, i32)
	row("addc_u32 add_co_ci_u32", overflows, func(a, b, c uint64) uint64 { return a + b + c }, same(u32, 3)...)
	row("subb_u32 sub_co_ci_u32", overflows, func(a, b, c uint64) uint64 { return a - b - c }, same(u32, 3)...)
	row("add_nc_u64", nil, func(a, b, _ uint64) uint64 { return a + b }, u64, u64, u64)
	row("sub_nc_u64", nil, func(a, b, _ uint64) uint64 { return a - b }, u64, u64, u64)
	row("mul_u64", nil, func(a, b, _ uint64) uint64 { return a * b }, u64, u64, u64)
	row("mul_i32 mulk_i32", nil, func(a, b, _ uint64) uint64 { return a * b }, i32, i32, i32)
	row("movk_i32", nil, func(a, _, _ uint64) uint64 { return a }, i32, i16)
	row("abs_i32", nonzero, func(a, _, _ uint64) uint64 { return choose(int64(a) < 0, -a, a) }, i32, i32)
	row("absdiff_i32", nonzero, func(a, b, _ uint64) uint64 { return choose(int32(a-b) < 0, b-a, a-b) }, i32, i32, i32)
	row("sext_i32_i8", nil, func(a, _, _ uint64) uint64 { return signExtend(a, 8) }, i32, u32)
	row("sext_i32_i16", nil, func(a, _, _ uint64) uint64 { return a }, i32, i16)
	for _, t := range []valueType{u32, i32} {
		row(t.spell("mul_hi_#"), nil, func(a, b, _ uint64) uint64 { return a * b >> 32 }, t, t, t)
		row(t.spell("min_#"), func(_ valueType, a, b, _ uint64) bool { return less(t, a, b) },
			func(a, b, _ uint64) uint64 { return choose(less(t, a, b), a, b) }, t, t, t)
		row(t.spell("max_#"), func(_ valueType, a, b, _ uint64) bool { return !less(t, a, b) },
			func(a, b, _ uint64) uint64 { return choose(less(t, a, b), b, a) }, t, t, t)
	}
	for n := range 4 {
		row("lshl"+string(rune('1'+n))+"_add_u32", overflows, func(a, b, _ uint64) uint64 { return a<<(n+1) + b }, u32, u32, u32)
	}
	row("cvt_pk_rtz_f16_f32", nil, func(a, b, _ uint64) uint64 { return truncatedHalf(a) | truncatedHalf(b)<<16 }, u32, f32, f32)
	for halves, shifts := range map[string][2]int{"ll": {0, 0}, "lh": {0, 16}, "hl": {16, 0}, "hh": {16, 16}} {
		row("pack_"+halves+"_b32_b16", nil, func(a, b, _ uint64) uint64 { return a>>shifts[0]&0xffff | b>>shifts[1]<<16 }, u32, u32, u32)
	}
	for _, t := range []valueType{f16, f32} {
		for names, f := range floatFormulas(t) {
			row(t.spell(names), nil, f.f, f.types...)
		}
	}
	for name, f := range conversions() {
		row(name, nil, f.f, f.types...)
	}
	table["s_cvt_hi_f32_f16"] = func(d *decoder) {
		d.want(2)[1].sel = selector{16, 16}
		d.scalarOp(convert(f32, f16), nil)
	}
}

func addScalarBits(table map[string]opcode, row func(string, flag, function, ...valueType)) {
	for _, size := range []struct {
		t, signed valueType
		name      string
	}{{u32, i32, "32"}, {u64, i64, "64"}} {
		t, width := size.t, size.t.bits()
		amount, named := uint64(width-1), func(names string) string { return strings.ReplaceAll(names, "#", size.name) }
		for names, truth := range map[string]uint64{
			"and": 0xc0, "or": 0xfc, "xor": 0x3c, "nand": 0x3f, "nor": 0x03, "xnor": 0xc3,
			"andn2 and_not1": 0x30, "orn2 or_not1": 0xf3, "andn1 and_not0": 0x0c, "orn1 or_not0": 0xcf,
		} {
			f := func(a, b, _ uint64) uint64 { return truthTable(truth, a, b, 0) }
			for name := range strings.FieldsSeq(names) {
				row(named(name+"_b#"), nonzero, f, t, t, t)
				table[named("s_"+name+"_saveexec_b#")] = func(d *decoder) { d.saveExec(t, f) }
			}
		}
		row(named("mov_b#"), nil, func(a, _, _ uint64) uint64 { return a }, t, t)
		row(named("not_b#"), nonzero, func(a, _, _ uint64) uint64 { return ^a }, t, t)
		row(named("cselect_b#"), nil, func(a, b, c uint64) uint64 { return choose(c != 0, a, b) }, t, t, t, u32)
		row(named("lshl_b#"), nonzero, func(a, b, _ uint64) uint64 { return a << (b & amount) }, t, t, u32)
		row(named("lshr_b#"), nonzero, func(a, b, _ uint64) uint64 { return a >> (b & amount) }, t, t, u32)
		row(named("ashr_i#"), nonzero, func(a, b, _ uint64) uint64 { return uint64(int64(a) >> (b & amount)) }, t, size.signed, u32)
		row(named("bfm_b#"), nil, func(a, b, _ uint64) uint64 { return lowBits(int(a&amount)) << (b & amount) }, t, u32, u32)
		row(named("brev_b#"), nil, func(a, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - width) }, t, t)
		row(named("bcnt1_i32_b#"), nonzero, func(a, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }, u32, t)
		row(named("bcnt0_i32_b#"), nonzero, func(a, _, _ uint64) uint64 { return uint64(width - bits.OnesCount64(a)) }, u32, t)
		row(named("ff1_i32_b# ctz_i32_b#"), nil, func(a, _, _ uint64) uint64 { return trailing(a) }, u32, t)
		row(named("flbit_i32_b# clz_i32_u#"), nil, func(a, _, _ uint64) uint64 { return leading(a, width) }, u32, t)
		row(choose(t == u32, "flbit_i32 cls_i32", "flbit_i32_i64 cls_i32_i64"), nil,
			func(a, _, _ uint64) uint64 { return leadingSigns(a, width) }, u32, size.signed)
		row(named("bitset0_b#"), nil, func(a, b, _ uint64) uint64 { return a &^ (1 << (b & amount)) }, t, t, u32)
		row(named("bitset1_b#"), nil, func(a, b, _ uint64) uint64 { return a | 1<<(b&amount) }, t, t, u32)
		for _, t := range []valueType{t, size.signed} {
			row(t.spell("bfe_#"), nonzero, func(a, b, _ uint64) uint64 { return field(t, a, b&amount, b>>16&0x7f) }, t, t, u32)
		}
	}
}

// implied writes out the operands that a name implies.
func (d *decoder) implied() {
	ops, has := d.operands, d.named
	switch {
	case len(ops) < 2:
	case has("s_addk_", "s_mulk_"):
		ops[1].value = signExtend(ops[1].value, 16)
		fallthrough
	case has("s_bitset"):
		d.operands = []operand{ops[0], ops[0], ops[1]}
	case has("_fmac_", "_dot2c_", "_dot2acc_", "_dot4c_", "_dot8c_"):
		d.operands = append(ops, ops[0])
	case has("s_addc_", "s_subb_", "s_add_co_ci_", "s_sub_co_ci_", "s_cselect_"):
		d.operands = append(ops, operand{kind: register, reg: scc, count: 1})
	}
}

func (d *decoder) scalarOp(f formula, set flag) {
	d.implied()
	ops, t := d.want(len(f.types)), f.types[0]
	in, dst := d.sources(ops[1:], f.types[1:]), d.set(ops[0], t.registers())
	if set != nil {
		d.in.kills.add(scc)
	}
	modal := d.modal(f, in)
	d.in.compute = func(w *wave) {
		a, b := w.read(&in[0], 0), w.read(&in[1], 0)
		var c uint64
		if in[2].kind != absent {
			c = w.read(&in[2], 0)
		}
		x := f.f(a, b, c)
		if m := w.mode(); m.differs(modal.watches) {
			x = modal.under(m, a, b, c)
		}
		if w.put(&dst, 0, t.registers(), t.normalize(x)); set != nil {
			w.scalar[scc] = uint32(bit(set(t, a, b, x)))
		}
	}
}

func (d *decoder) saveExec(t valueType, f function) {
	ops := d.want(2)
	in, dst := d.source(ops[1], t), d.set(ops[0], t.registers())
	d.in.kills.add(scc)
	d.in.compute = func(w *wave) {
		old := w.getScalar(exec, t.registers())
		x := t.normalize(f(w.read(&in, 0), old, 0))
		w.put(&dst, 0, t.registers(), old)
		w.setScalar(exec, t.registers(), x)
		w.scalar[scc] = uint32(bit(x != 0))
	}
}
