package isa

import (
	"fmt"
	"math/bits"
	"strings"
)

// A laneOp is arithmetic that each active lane does alike.
type laneOp struct {
	formula
	in    [3]feed
	clamp bool
	scale float64
	gfx9  bool
	// takesMask says that a lane's bit of the batch's mask is its third source.
	takesMask bool
	loop      loop
}

// prepare gives it its sources, and the loop of an opcode if there is one and the result needs nothing more.
func (d *decoder) prepare(v *laneOp, in [3]source, opcode string) {
	v.in, v.modal, v.gfx9 = d.feeds(in), d.modal(v.formula, in), d.gfx9
	switch t := v.types[0]; {
	case !v.clamp && v.scale == 1:
		v.loop = d.loops[opcode]
	case d.named("_bf8", "_fp8", "cvt_pk") || t == u64 || t == i64:
		d.refuse("a clamp or a scale of this result")
	case t.isFloat():
		d.watch(clampsNaN | ieee | keepsResults(t))
	}
}

func (v *laneOp) compute(x *batch) {
	unusual := x.mode.differs(v.modal.watches)
	if v.loop != nil && !unusual {
		v.loop(x)
		return
	}
	t := v.types[0]
	eachLane(x.active, func(lane int) {
		a, b, c := x.a.at(lane, &v.in[0]), x.b.at(lane, &v.in[1]), x.c.at(lane, &v.in[2])
		if v.takesMask {
			c = x.maskIn >> lane & 1
		}
		var result uint64
		if unusual {
			result = v.modal.under(x.mode, a, b, c)
		} else {
			result = v.f(a, b, c)
		}
		if v.carry != nil {
			x.maskOut |= bit(v.carry(a, b, c, result)) << lane
		}
		if v.scale != 1 {
			result = scaled(x.mode, v.gfx9, t, result, v.scale)
		}
		if v.clamp && (!t.isFloat() || !v.gfx9 || x.mode&clampsNaN != 0 || !t.isNaN(result)) {
			result = t.clamp(result)
		}
		if x.out.lo[lane] = uint32(result & lowBits(t.bits())); t.bits() == 64 {
			x.out.hi[lane] = uint32(result >> 32)
		}
	})
}

// A vectorOp is a decoded instruction of the vector ALU.
type vectorOp struct {
	laneOp
	dst             destination
	maskIn, maskOut operand
	shuffle         *shuffle
}

// selectSources applies SDWA's and op_sel's choices of bytes and halves.
func (d *decoder) selectSources(ops []operand, high [4]int) {
	for i := range ops {
		if s := d.mods.selector(fmt.Sprintf("src%d_sel", i)); s.bits > 0 {
			ops[i].sel = s
		} else if high[i] == 1 {
			ops[i].sel = selector{16, 16}
		}
	}
}

func (d *decoder) vectorOp(f formula, takesMask bool) {
	d.implied()
	v := &vectorOp{laneOp: laneOp{formula: f, takesMask: takesMask}}
	types, size := v.types, d.maskSize()
	if takesMask && len(d.operands) == len(types)-1 { // v_dual_cndmask
		d.operands = append(d.operands, operand{kind: register, reg: vcc, count: size})
	}
	ops := d.want(len(types) + int(bit(v.carry != nil)))
	v.dst.operand, ops = d.set(ops[0], types[0].registers()), ops[1:]
	if v.carry != nil {
		v.maskOut, ops = d.set(ops[0], size), ops[1:]
	}
	if takesMask {
		v.maskIn, ops = d.use(ops[len(ops)-1], size), ops[:len(ops)-1]
	}
	high := d.mods.list("op_sel", 0)
	d.selectSources(ops, high)
	in := d.sources(ops, types[1:1+len(ops)])

	unused, sdwa := d.mods.take("dst_unused")
	switch sel := d.mods.selector("dst_sel"); {
	case sdwa:
		v.dst.sel, v.dst.keep, v.dst.extend = sel, unused == "UNUSED_PRESERVE", unused == "UNUSED_SEXT"
	case v.dst.sel.bits > 0:
		v.dst.keep = true
	case types[0].bits() == 16:
		v.dst.sel, v.dst.keep = selector{uint8(16 * high[len(ops)]), 16}, d.keepsOtherHalf(len(ops)) || high[len(ops)] == 1
	}
	v.clamp, v.scale = d.mods.flag("clamp"), float64(d.mods.number("mul", 1))/float64(d.mods.number("div", 1))
	if v.shuffle = d.shuffle(); v.shuffle != nil && !v.dst.vector() {
		d.refuse("its destination is no vector register")
	}
	d.prepare(&v.laneOp, in, d.name)
	d.installVector(v)
}

// keepsOtherHalf reports whether a 16-bit result leaves the high half of its register alone. gfx9 clears it, but for
// the opcodes that have only the long encoding and are not "legacy" (zeroesHigh16BitsOfDest in LLVM's GCNSubtarget.cpp).
func (d *decoder) keepsOtherHalf(sources int) bool {
	if !d.gfx9 {
		return !strings.HasPrefix(d.name, "v_s_")
	}
	return sources == 3 && !d.named("legacy") || d.name == "v_add_i16" || d.name == "v_sub_i16"
}

func (d *decoder) installVector(v *vectorOp) {
	dst := &v.dst
	if !dst.keep && !dst.extend && dst.sel.offset == 0 && int(dst.sel.bits) >= v.types[0].bits() {
		dst.sel = selector{} // a result has zeros above it already
	}
	if dst.keep && !dst.vector() {
		d.use(dst.operand, 1)
	}
	d.in.compute = v.execute
}

func (v *vectorOp) execute(w *wave) {
	work, count := w.work, v.types[0].registers()
	active := choose(v.dst.vector(), w.exec(), 1) // a scalar result is computed once, whatever exec is
	if v.shuffle != nil {
		active = v.shuffle.gather(w, &v.in[0].source, &work.result)
	}
	x, n := w.begin(&v.in, active), bits.Len64(active)
	if x.maskIn = 0; v.takesMask {
		x.maskIn = w.get(&v.maskIn, 0, w.width/32)
	}
	inPlace := v.dst.vector() && v.dst.sel.bits == 0 && dense(active)
	if !inPlace {
		x.out.lo, x.out.hi = work.result[0][:n], work.result[1][:n]
	} else if x.out.lo = w.lanesOf(v.dst.reg)[:n]; count > 1 {
		x.out.hi = w.lanesOf(v.dst.reg + 1)[:n]
	}
	if v.shuffle != nil {
		x.a.lo, x.a.hi = work.result[0][:n], work.result[1][:n]
	}
	if v.compute(x); !inPlace {
		w.merge(&v.dst, count, active)
	}
	if v.carry != nil {
		w.put(&v.maskOut, 0, w.width/32, x.maskOut&active)
	}
}

// A vectorRow enters formulas under names that lack the v_.
type vectorRow func(names string, f function, types ...valueType)

func addVector(table map[string]opcode) {
	add := func(names string, f formula, takesMask bool) {
		for name := range strings.FieldsSeq(names) {
			table["v_"+name] = func(d *decoder) { d.vectorOp(f, takesMask) }
		}
	}
	row := func(names string, f function, types ...valueType) {
		add(names, of(f, types...), false)
	}
	addIntegers(row)
	addBits(row)
	addFloats(row)

	pick := func(a, b, c uint64) uint64 { return choose(c != 0, b, a) }
	add("cndmask_b32", of(pick, u32, f32, f32, u32), true)
	add("cndmask_b16", of(pick, u16, f16, f16, u32), true)
	carries := func(_, _, _, x uint64) bool { return x>>32 != 0 }
	for names, f := range map[[2]string]function{
		{"add_co_u32", "addc_co_u32 add_co_ci_u32"}:          func(a, b, c uint64) uint64 { return a + b + c },
		{"sub_co_u32", "subb_co_u32 sub_co_ci_u32"}:          func(a, b, c uint64) uint64 { return a - b - c },
		{"subrev_co_u32", "subbrev_co_u32 subrev_co_ci_u32"}: func(a, b, c uint64) uint64 { return b - a - c },
	} {
		add(names[0], of(f, same(u32, 2)...).withCarry(carries), false)
		add(names[1], of(f, same(u32, 3)...).withCarry(carries), true)
	}
	mad := func(a, b, c uint64) uint64 { return a*b + c }
	add("mad_u64_u32 mad_co_u64_u32", of(mad, u64, u32, u32, u64).withCarry(func(_, _, c, x uint64) bool { return x < c }), false)
	// The second result is the sign of a 65-bit sum.
	negative := func(a, b, c, x uint64) bool { return int64(choose(int64(a*b^c) < 0, x, c)) < 0 }
	add("mad_i64_i32 mad_co_i64_i32", of(mad, i64, i32, i32, i64).withCarry(negative), false)
	for _, t := range []valueType{f32, f64} {
		// The last step of a division gives the exact quotient here, so the first needs to scale nothing.
		never := func(_, _, _, _ uint64) bool { return false }
		add(t.spell("div_scale_#"), of(func(a, _, _ uint64) uint64 { return a }, same(t, 3)...).withCarry(never), false)
	}
	for names, t := range map[string]valueType{"v_bitop3_b32 v_bitop2_b32": u32, "v_bitop3_b16": u16} {
		define(table, names, func(d *decoder) {
			truth := uint64(d.mods.number("bitop3", 0))
			if d.name == "v_bitop2_b32" {
				d.operands = append(d.operands, operand{kind: integer})
			}
			d.vectorOp(of(func(a, b, c uint64) uint64 { return truthTable(truth, a, b, c) }, same(t, 3)...), false)
		})
	}
}
