package isa

import (
	"math"
	"strings"
)

// Two values stand in one of four relations, and a comparison is the set of those that make it true.
const (
	below = 1 << iota
	equal
	above
	unordered
)

func relation(t valueType, a, b uint64) int {
	if !t.isFloat() {
		return choose(a == b, equal, choose(less(t, a, b), below, above))
	}
	x, y := t.float(a), t.float(b)
	return choose(math.IsNaN(x) || math.IsNaN(y), unordered, choose(x == y, equal, choose(x < y, below, above)))
}

type test func(a, b uint64) bool

func addCompares(table map[string]opcode) {
	add := func(suffix string, holds test, all loop, first, second valueType) {
		table["v_cmp_"+suffix] = func(d *decoder) { d.vectorCompare(holds, all, first, second, false) }
		table["v_cmpx_"+suffix] = func(d *decoder) { d.vectorCompare(holds, all, first, second, true) }
		table["s_cmp_"+suffix] = func(d *decoder) { d.scalarCompare(holds, first, second) }
	}
	for _, t := range []valueType{u16, i16, u32, i32, u64, i64, f16, bf16, f32, f64} {
		// Each name's index is its set of relations.
		for set, names := range strings.Split("f,lt,eq,le,gt,lg ne,ge,o,u,nge,nlg,ngt,nle,neq,nlt,t tru", ",") {
			holds := func(a, b uint64) bool { return relation(t, a, b)&set != 0 }
			for name := range strings.FieldsSeq(names) {
				add(name+"_"+t.String(), holds, compareLoop(t, set), t, t)
				if t.bits() == 32 && !t.isFloat() {
					table["s_cmpk_"+name+"_"+t.String()] = func(d *decoder) { d.scalarCompare(holds, t, choose(t.signed(), i16, u16)) }
				}
			}
		}
		if t.isFloat() {
			add(t.spell("class_#"), func(a, b uint64) bool { return b>>classOf(t, a)&1 != 0 }, nil, t, u32)
		}
	}
	for size, t := range map[string]valueType{"32": u32, "64": u64} {
		for want, name := range []string{"s_bitcmp0_b", "s_bitcmp1_b"} {
			holds := func(a, b uint64) bool { return a>>(b%uint64(t.bits()))&1 == uint64(want) }
			table[name+size] = func(d *decoder) { d.scalarCompare(holds, t, u32) }
		}
	}
}

func (d *decoder) scalarCompare(holds test, first, second valueType) {
	in := d.sources(d.want(2), []valueType{first, second})
	d.in.kills.add(scc)
	watches := d.watch(keepsInputs(second))
	d.in.compute = func(w *wave) {
		a, b := w.read(&in[0], 0), w.read(&in[1], 0)
		if w.mode().differs(watches) {
			a, b = first.flush(a), second.flush(b)
		}
		w.scalar[scc] = uint32(bit(holds(a, b)))
	}
}

// vectorCompare sets a bit for each active lane. gfx12's v_cmpx has no destination but exec.
func (d *decoder) vectorCompare(holds test, all loop, first, second valueType, setsExec bool) {
	if setsExec && len(d.operands) == 2 {
		d.operands = append([]operand{{kind: register, reg: null}}, d.operands...)
	}
	ops, size := d.want(3), d.maskSize()
	d.selectSources(ops[1:], d.mods.list("op_sel", 0))
	in, dst := d.feeds(d.sources(ops[1:], []valueType{first, second})), d.set(ops[0], size)
	// The second source of v_cmp_class is no float, and so it sees denormals in every mode.
	watches, hasLoop := d.watch(keepsInputs(second)), all != nil && d.loops != nil
	d.in.compute = func(w *wave) {
		x := w.begin(&in, w.exec())
		if flushes := x.mode.differs(watches); hasLoop && !flushes {
			all(x)
		} else {
			eachLane(x.active, func(lane int) {
				a, b := x.a.at(lane, &in[0]), x.b.at(lane, &in[1])
				if flushes {
					a, b = first.flush(a), second.flush(b)
				}
				x.maskOut |= bit(holds(a, b)) << lane
			})
		}
		mask := x.maskOut & x.active
		if w.put(&dst, 0, size, mask); setsExec {
			w.setScalar(exec, size, mask)
		}
	}
}
