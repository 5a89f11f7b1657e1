package isa

import (
	"encoding/binary"
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

func addLDS(table map[string]opcode) {
	for suffix, f := range formats() {
		for verb, kind := range map[string]gpu.OpKind{"read": gpu.Load, "load": gpu.Load, "write": gpu.Store, "store": gpu.Store} {
			a := access{kind: kind, format: f}
			table["ds_"+verb+"_"+suffix] = func(d *decoder) { d.ldsAccess(a, 1, 1) }
			if suffix != "b32" && suffix != "b64" {
				continue
			}
			for infix, stride := range map[string]int{"2_": 1, "_2addr_": 1, "2st64_": 64, "_2addr_stride64_": 64} {
				table["ds_"+verb+infix+suffix] = func(d *decoder) { d.ldsAccess(a, 2, stride*f.bytes) }
			}
		}
	}
}

// ldsAccess decodes [destination,] address, [data...]. The offsets of a pair count in steps of so many bytes.
func (d *decoder) ldsAccess(a access, elements, step int) {
	a.template.Path, a.elements = gpu.LDS, elements
	returns, values := a.kind == gpu.Load || a.template.Returns, a.values()
	rest := d.want(int(bit(returns)) + 1 + values)
	if returns {
		a.dst, rest = d.set(rest[0], elements*a.registers()), rest[1:]
	}
	index := d.use(rest[0], 1)
	for i := range values {
		a.data[i] = d.use(rest[1+i], a.registers())
	}
	if strings.Contains(d.name, "cmpst_") { // gfx9 has the expected value first
		a.data[0], a.data[1] = a.data[1], a.data[0]
	}
	offsets := [2]int64{d.mods.number("offset", 0)}
	if elements == 2 {
		offsets = [2]int64{d.mods.number("offset0", 0) * int64(step), d.mods.number("offset1", 0) * int64(step)}
	}
	a.address = func(w *wave, to []uint64, nth int) {
		offset := uint32(offsets[nth])
		for lane, i := range w.offsets(&index, len(to), &w.work.sources[0][0])[:len(to)] {
			to[lane] = ldsBase + uint64(i+offset)
		}
	}
	d.install(&a)
}

// throughLDS decodes an exchange between lanes. It touches no memory, but returns on the LDS counter.
func (d *decoder) throughLDS(sources int, value func(w *wave, in *[3]source, lane int) uint64) {
	ops := d.want(1 + sources)
	in := d.sources(ops[1:], same(u32, sources)[1:])
	a := &access{kind: gpu.Load, format: format{bytes: 4}, elements: 1, template: gpu.Op{Path: gpu.LDS, InFlight: true}, dst: d.setVector(ops[0], 1)}
	d.install(a)
	d.in.meaning.memory = nil
	d.in.access = func(w *wave, op *gpu.Op) bool {
		active := w.exec()
		w.own = w.own[:0]
		eachLane(active, func(lane int) { w.own = binary.LittleEndian.AppendUint32(w.own, uint32(value(w, &in, lane))) })
		issue(op, &a.template)
		if w.count(gpu.LDS, false, false); active != 0 {
			op.Tag = a.await(w, gpu.LDS, 0, active)
		}
		return true
	}
}
