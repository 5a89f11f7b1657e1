package isa

import (
	"math/bits"
	"strings"
)

// Instructions that work on the halves or bytes of a register.

func addPacked(table map[string]opcode) {
	row := func(names string, f function, types ...valueType) {
		if t := types[0]; t.bits() != 16 && t != f32 {
			return
		}
		for name := range strings.FieldsSeq(names) {
			table["v_pk_"+name] = func(d *decoder) { d.packed(of(f, types...)) }
		}
	}
	addIntegers(row)
	addBits(row)
	addFloats(row)
	table["v_pk_mov_b32"] = func(d *decoder) {
		ops, high := d.want(3), d.mods.list("op_sel", 0)
		d.mods.list("op_sel_hi", 1)
		low, top, dst := d.half(ops[1], f32, high[0]), d.half(ops[2], f32, high[1]), d.setVector(ops[0], 2)
		d.in.compute = func(w *wave) {
			eachLane(w.exec(), func(lane int) { w.put(&dst, lane, 2, w.read(&low, lane)|w.read(&top, lane)<<32) })
		}
	}
	for suffix, t := range map[string]valueType{"": f16, "_bf16": bf16} {
		table["v_fma_mix_f32"+suffix] = func(d *decoder) { d.mixed(t, f32, 0) }
		table[t.spell("v_fma_mixlo_#")] = func(d *decoder) { d.mixed(t, t, 0) }
		table[t.spell("v_fma_mixhi_#")] = func(d *decoder) { d.mixed(t, t, 16) }
	}
	addFP8(table)
}

// half returns the low or the high element of a packed operand.
func (d *decoder) half(o operand, t valueType, high int) source {
	if t.bits() > 16 {
		if d.checkRange(o, 1+high); o.kind == register {
			o.reg, o.count = o.reg+high, 1
		} else if high == 1 {
			o = operand{kind: integer, value: o.value >> 32 * bit(o.kind == integer)}
		}
		return d.source(o, t)
	}
	if o.kind == decimal && !t.isFloat() {
		o = d.source(o, f32).operand
	}
	o.sel = selector{uint8(16 * high), 16}
	return d.source(o, t)
}

func (d *decoder) packed(f formula) {
	d.implied()
	ops, t := d.want(len(f.types)), f.types[0]
	selects := [2][4]int{d.mods.list("op_sel", 0), d.mods.list("op_sel_hi", 1)}
	negates := [2][4]int{d.mods.list("neg_lo", 0), d.mods.list("neg_hi", 0)}
	count, clamp := t.bits()/16, d.mods.flag("clamp")
	var halves [2]laneOp
	for half := range halves {
		var in [3]source
		for i, o := range ops[1:] {
			in[i] = d.half(o, choose(t.bits() == 16 && f.types[1+i].bits() > 16, u16, f.types[1+i]), selects[half][i])
			in[i].neg = negates[half][i] == 1
		}
		halves[half] = laneOp{formula: f, clamp: clamp, scale: 1}
		d.prepare(&halves[half], in, choose(in[0].valueType == f.types[1], strings.Replace(d.name, "v_pk_", "v_", 1), ""))
	}
	dst := destination{operand: d.setVector(ops[0], count)}
	dst.sel = selector{}
	d.in.compute = func(w *wave) {
		active, result := w.exec(), &w.work.result
		n := bits.Len64(active)
		for half := range halves {
			x := w.begin(&halves[half].in, active)
			x.out.lo = result[half][:n]
			halves[half].compute(x)
		}
		if count == 1 {
			for lane, high := range result[1][:n] {
				result[0][lane] |= high << 16
			}
		}
		w.merge(&dst, count, active)
	}
}

// mixed is a fused multiply-add in f32 whose sources may each be a narrow half.
func (d *decoder) mixed(narrow, result valueType, offset uint8) {
	ops, high, isNarrow := d.want(4), d.mods.list("op_sel", 0), d.mods.list("op_sel_hi", 0)
	v := &vectorOp{laneOp: laneOp{clamp: d.mods.flag("clamp"), scale: 1}, dst: destination{operand: d.set(ops[0], 1)}}
	var in [3]source
	for i := range in {
		if in[i] = d.source(ops[1+i], f32); isNarrow[i] == 1 {
			in[i] = d.half(ops[1+i], narrow, high[i])
		}
	}
	if result != f32 {
		v.dst.sel, v.dst.keep = selector{offset, 16}, true
	}
	v.formula = of(func(a, b, c uint64) uint64 {
		return result.fromFloat(f32.float(f32.fromFloat(fused(f32, in[0].float(a), in[1].float(b), in[2].float(c)))))
	}, result)
	d.prepare(&v.laneOp, in, "")
	d.installVector(v)
}

// addFP8 adds the conversions of E4M3 (fp8) and E5M2 (bf8). They saturate only if the mode says so, and then an
// infinity too (CDNA3 ISA guide, 7.2).
func addFP8(table map[string]opcode) {
	for _, name := range []string{"fp8", "bf8"} {
		for _, wide := range []valueType{f16, f32} {
			table[wide.spell("v_cvt_#_"+name)] = func(d *decoder) {
				t, shift := d.element(name), 8*d.mods.number("byte_sel", 0)&24
				d.vectorOp(of(func(a, _, _ uint64) uint64 { return wide.fromFloat(t.value(a >> shift)) }, wide, u32), false)
			}
			table[wide.spell("v_cvt_pk_#_"+name)] = func(d *decoder) {
				t := d.element(name)
				d.vectorOp(of(func(a, _, _ uint64) uint64 {
					return wide.fromFloat(t.value(a)) | wide.fromFloat(t.value(a>>8))<<wide.bits()
				}, choose(wide == f32, u64, u32), u32), false)
			}
		}
		table["v_cvt_pk_"+name+"_f32"] = func(d *decoder) {
			t := d.element(name)
			if high := d.mods.list("op_sel", 0); len(d.operands) > 0 && d.operands[0].sel.bits == 0 {
				d.operands[0].sel = selector{uint8(16 * high[2]), 16}
			}
			narrow := func(m mode, x uint64) uint64 { return t.round(f32.float(x), m&saturatesF16 != 0) }
			both := func(m mode, a, b, _ uint64) uint64 { return narrow(m, a) | narrow(m, b)<<8 }
			f := of(func(a, b, _ uint64) uint64 { return both(usualMode, a, b, 0) }, u16, f32, f32)
			f.modal = modal{saturatesF16, both}
			d.vectorOp(f, false)
		}
	}
}
