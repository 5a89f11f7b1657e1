package isa

import (
	"fmt"
	"strings"
)

// A vectorOp is a decoded instruction of the vector unit, which works on each active lane alike.
type vectorOp struct {
	formula
	in  [3]source
	dst operand
	// keep says that the bits of dst outside its part stay; extend fills those above it with its sign.
	keep, extend bool
	clamp        bool
	scale        float64
	// A lane's bit of maskIn is its third source, and carry says what its bit of maskOut is.
	maskIn, maskOut operand
	carry           func(a, b, c, result uint64) bool
	shuffle         *shuffle
}

// selectSources applies SDWA's and op_sel's choices of bytes and halves.
func (d *decoder) selectSources(ops []operand, high [4]int) {
	for i := range ops {
		if s := d.mods.selector(fmt.Sprintf("src%d_sel", i)); s.bits > 0 {
			ops[i].part = s
		} else if high[i] == 1 {
			ops[i].part = selector{16, 16}
		}
	}
}

func (d *decoder) vectorOp(v vectorOp, takesMask bool) {
	d.implied()
	types, size := v.types, d.maskSize()
	if takesMask && len(d.operands) == len(types)-1 { // v_dual_cndmask
		d.operands = append(d.operands, operand{kind: register, reg: vcc, count: size})
	}
	ops := d.want(len(types) + int(bit(v.carry != nil)))
	v.dst, ops = d.set(ops[0], types[0].registers()), ops[1:]
	if v.carry != nil {
		v.maskOut, ops = d.set(ops[0], size), ops[1:]
	}
	if takesMask {
		v.maskIn, ops = d.use(ops[len(ops)-1], size), ops[:len(ops)-1]
	}
	high := d.mods.list("op_sel", 0)
	d.selectSources(ops, high)
	v.in = d.sources(ops, types[1:1+len(ops)])

	unused, sdwa := d.mods.take("dst_unused")
	switch part := d.mods.selector("dst_sel"); {
	case sdwa:
		v.dst.part, v.keep, v.extend = part, unused == "UNUSED_PRESERVE", unused == "UNUSED_SEXT"
	case v.dst.part.bits > 0:
		v.keep = true
	case types[0].bits() == 16:
		// gfx9 clears the other half, unless it is the low one.
		v.dst.part, v.keep = selector{uint8(16 * high[len(ops)]), 16}, !d.gfx9 || high[len(ops)] == 1
	}
	v.clamp, v.scale = d.mods.flag("clamp"), float64(d.mods.number("mul", 1))/float64(d.mods.number("div", 1))
	v.shuffle = d.shuffle()
	d.in.compute = v.run
}

func (v *vectorOp) run(w *wave) {
	t, active := v.types[0], choose(v.dst.vector(), w.exec(), 1) // a scalar result is computed once, whatever exec is
	maskIn, maskOut := w.get(&v.maskIn, 0, w.width()/32), uint64(0)
	var first [64]uint64
	if v.shuffle != nil {
		active = v.shuffle.gather(w, &v.in[0], &first)
	}
	eachLane(active, func(lane int) {
		a, b, c := first[lane], w.read(&v.in[1], lane), w.read(&v.in[2], lane)
		if v.shuffle == nil {
			a = w.read(&v.in[0], lane)
		}
		if v.maskIn.kind != absent {
			c = maskIn >> lane & 1
		}
		x := v.f(a, b, c)
		if v.carry != nil {
			maskOut |= bit(v.carry(a, b, c, x)) << lane
		}
		if v.scale != 1 {
			x = t.fromFloat(t.float(x) * v.scale)
		}
		if v.clamp {
			x = t.clamp(x)
		}
		var old uint64
		if x &= lowBits(t.bits()); v.keep {
			old = w.get(&v.dst, lane, 1)
		} else if v.extend {
			old = signExtend(x, int(v.dst.part.bits)) << v.dst.part.offset
		}
		w.put(&v.dst, lane, t.registers(), v.dst.part.insert(old, x))
	})
	if v.carry != nil {
		w.put(&v.maskOut, 0, w.width()/32, maskOut)
	}
}

// A vectorRow enters formulas under names that lack the v_.
type vectorRow func(names string, f function, types ...valueType)

func addVector(table map[string]opcode) {
	add := func(names string, v vectorOp, takesMask bool) {
		for name := range strings.FieldsSeq(names) {
			table["v_"+name] = func(d *decoder) { d.vectorOp(v, takesMask) }
		}
	}
	row := func(names string, f function, types ...valueType) {
		add(names, vectorOp{formula: of(f, types...)}, false)
	}
	addIntegers(row)
	addBits(row)
	addFloats(row)

	pick := func(a, b, c uint64) uint64 { return choose(c != 0, b, a) }
	add("cndmask_b32", vectorOp{formula: of(pick, u32, f32, f32, u32)}, true)
	add("cndmask_b16", vectorOp{formula: of(pick, u16, f16, f16, u32)}, true)
	carries := func(_, _, _, x uint64) bool { return x>>32 != 0 }
	for names, f := range map[[2]string]function{
		{"add_co_u32", "addc_co_u32 add_co_ci_u32"}:          func(a, b, c uint64) uint64 { return a + b + c },
		{"sub_co_u32", "subb_co_u32 sub_co_ci_u32"}:          func(a, b, c uint64) uint64 { return a - b - c },
		{"subrev_co_u32", "subbrev_co_u32 subrev_co_ci_u32"}: func(a, b, c uint64) uint64 { return b - a - c },
	} {
		add(names[0], vectorOp{formula: of(f, same(u32, 2)...), carry: carries}, false)
		add(names[1], vectorOp{formula: of(f, same(u32, 3)...), carry: carries}, true)
	}
	mad := func(a, b, c uint64) uint64 { return a*b + c }
	add("mad_u64_u32 mad_co_u64_u32", vectorOp{formula: of(mad, u64, u32, u32, u64), carry: func(_, _, c, x uint64) bool { return x < c }}, false)
	add("mad_i64_i32 mad_co_i64_i32", vectorOp{formula: of(mad, i64, i32, i32, i64), carry: func(_, _, _, x uint64) bool { return int64(x) < 0 }}, false)
	for _, t := range []valueType{f32, f64} {
		// The last step of a division gives the exact quotient here, so the first needs to scale nothing.
		never := func(_, _, _, _ uint64) bool { return false }
		add(t.spell("div_scale_#"), vectorOp{formula: of(func(a, _, _ uint64) uint64 { return a }, same(t, 3)...), carry: never}, false)
	}
	for names, t := range map[string]valueType{"v_bitop3_b32 v_bitop2_b32": u32, "v_bitop3_b16": u16} {
		define(table, names, func(d *decoder) {
			truth := uint64(d.mods.number("bitop3", 0))
			if d.name == "v_bitop2_b32" {
				d.operands = append(d.operands, operand{kind: integer})
			}
			d.vectorOp(vectorOp{formula: of(func(a, b, c uint64) uint64 { return truthTable(truth, a, b, c) }, same(t, 3)...)}, false)
		})
	}
}
