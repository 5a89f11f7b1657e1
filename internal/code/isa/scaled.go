package isa

import (
	"fmt"
	"strings"
)

// gfx950's conversions with a scale, of which only the exponent counts (CDNA4 ISA guide, V_CVT_SCALEF32_*). A narrow
// value times the scale is the wide one.

// A scaledForm converts so many items of each of its sources. Those of two sources are interleaved.
type scaledForm struct {
	to, from       string
	items, sources int
}

func addScaledConversions(table map[string]opcode) {
	add := func(prefix string, f scaledForm) {
		table[fmt.Sprintf("v_cvt_scalef32_%s%s_%s", prefix, f.to, f.from)] = func(d *decoder) { d.convertScaled(f) }
	}
	for wide := range strings.FieldsSeq("f32 f16 bf16") {
		sources := choose(wide == "f32", 2, 1)
		for narrow := range strings.FieldsSeq("fp8 bf8 fp4") {
			add("pk_", scaledForm{wide, narrow, 2, 1})
			add("pk_", scaledForm{narrow, wide, 2 / sources, sources})
		}
		for narrow := range strings.FieldsSeq("fp6 bf6") {
			add("pk32_", scaledForm{wide, narrow, 32, 1})
			add(choose(sources == 2, "2xpk16_", "pk32_"), scaledForm{narrow, wide, 32 / sources, sources})
		}
	}
	for narrow := range strings.FieldsSeq("fp8 bf8") {
		add("", scaledForm{"f32", narrow, 1, 1})
		add("", scaledForm{"f16", narrow, 1, 1})
	}
}

func (d *decoder) convertScaled(f scaledForm) {
	ops, sel := d.want(f.sources+2), d.mods.list("op_sel", 0)
	to, from, count := d.element(f.to), d.element(f.from), f.items*f.sources
	// op_sel picks the part of a register that narrow items come from, or that the result goes to.
	first, firstOut := 0, 0
	if size := f.items * from.bits; size < 32 {
		first = f.items * choose(size == 8, sel[0]+2*sel[1], sel[0]) % (32 / from.bits)
	}
	if size := count * to.bits; size < 32 {
		firstOut = count * choose(size == 8, sel[2]+2*sel[3], sel[f.sources+1]) % (32 / to.bits)
	}
	var in [2]source
	for i, o := range ops[1 : 1+f.sources] {
		size := registersFor(f.items, from.bits)
		packed := size > 1 || from.bits < 32
		if in[i] = d.source(o, f32); size > 1 && !o.vector() || packed && (o.neg || o.abs || o.kind == decimal) {
			d.refuse("a constant or a sign on a packed source")
		}
		d.use(o, size)
	}
	scale, dst := d.source(ops[1+f.sources], f32), d.setVector(ops[0], registersFor(count, to.bits))
	saturates := d.watch(choose(to.bits == 8, saturatesF16, 0))
	d.in.compute = func(w *wave) {
		eachLane(w.exec(), func(lane int) {
			var out [32]uint64
			by := powerOfTwo(w.read(&scale, lane) >> f32.fraction())
			by = choose(to.bits < from.bits, 1/by, by)
			for n := range count {
				s, nth := &in[n%f.sources], first+n/f.sources
				x := w.read(s, lane) >> (nth * from.bits)
				if (nth+1)*from.bits > 32 {
					x = w.item(s.reg, lane, nth, from.bits)
				}
				out[n] = to.round(from.value(x&lowBits(from.bits))*by, w.mode()&saturates != 0)
			}
			for n, x := range out[:count] {
				w.setItem(dst.reg, lane, firstOut+n, to.bits, x)
			}
		})
	}
}
