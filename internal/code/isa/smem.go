package isa

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Scalar memory: CDNA4 ISA guide, 8.2 and 9.1.10.1.

// A dirtyWord is one that a scalar store has left in the scalar cache. It is kept with its wave.
type dirtyWord struct {
	addr  gpu.Addr
	value uint32
}

func addScalarMemory(table map[string]opcode) {
	for suffix, f := range formats() {
		for _, prefix := range []string{"s_", "s_buffer_"} {
			table[prefix+"load_"+suffix] = func(d *decoder) { d.scalarAccess(access{kind: gpu.Load, format: f}) }
			if strings.HasPrefix(suffix, "dword") && f.bytes <= 16 {
				table[prefix+"store_"+suffix] = func(d *decoder) { d.scalarAccess(access{kind: gpu.Store, format: f}) }
			}
		}
	}
	eachAtomic(func(name string, bytes int, op atomic) {
		if !strings.Contains(strings.TrimSuffix(name, "_x2"), "_") {
			define(table, "s_atomic_"+name+" s_buffer_atomic_"+name, func(d *decoder) {
				d.scalarAccess(access{kind: gpu.Atomic, format: format{bytes: bytes}, atomic: op})
			})
		}
	})
	table["s_dcache_inv"] = func(d *decoder) { d.want(0); d.emit(gpu.Op{Kind: gpu.Invalidate, Path: gpu.Scalar}) }
	table["s_dcache_wb"] = func(d *decoder) { d.want(0); d.in.access = (*wave).writeBackScalars }
}

// scalarAccess decodes data, base or resource, [offset].
func (d *decoder) scalarAccess(a access) {
	a.elements, a.template.Path = 1, gpu.Scalar
	switch d.mods.flag("nv"); {
	case !d.gfx9:
		d.mods.take("th")
		a.template.Scope = d.scope()
	case a.kind == gpu.Atomic:
		a.template.Returns, a.template.Scope = d.mods.flag("glc"), gpu.Agent
	case d.mods.flag("glc"):
		a.template.Scope = gpu.Cluster
	}
	if len(d.operands) == 2 {
		d.operands = append(d.operands, operand{})
	}
	ops := d.want(3)
	if ops[0].kind != register || ops[0].vector() || ops[0].reg == null && a.kind != gpu.Load {
		d.refuse("its data must be in scalar registers")
	}
	if a.kind != gpu.Load {
		a.data[0] = d.use(ops[0], a.registers()*int(1+bit(a.rmw == gpu.CompareSwap)))
		a.data[1] = a.data[0]
		a.data[1].reg += a.registers()
	}
	if a.kind == gpu.Load || a.template.Returns {
		a.dst = d.set(ops[0], a.registers())
	}
	d.scalarAddress(&a, ops[1], ops[2])
	d.install(&a)
	d.in.access = func(w *wave, op *gpu.Op) bool { return a.execute(w, op) && w.meetDirty(op) }
}

func (d *decoder) scalarAddress(a *access, base, index operand) {
	offset, scale := uint64(d.mods.number("offset", 0)), uint64(1)
	if d.mods.flag("scale_offset") {
		scale = uint64(a.bytes)
	}
	if d.use(index, 1); index.kind == integer {
		offset, index = offset+index.value, operand{}
	}
	align := uint64(min(a.bytes, 4) - 1)
	if !strings.HasPrefix(d.name, "s_buffer_") {
		d.use(base, 2)
		a.address = func(w *wave, to []uint64, _ int) {
			to[0] = (w.get(&base, 0, 2) + w.get(&index, 0, 1)*scale + offset) &^ align
		}
		return
	}
	if d.use(base, 4); base.kind != register || base.vector() || base.count != 4 {
		d.refuse("it needs a resource in four scalar registers")
	}
	d.usesResources = true
	within := func(w *wave) uint64 { return (w.get(&index, 0, 1) + offset) &^ align }
	a.address = func(w *wave, to []uint64, _ int) {
		for i := range to {
			to[i] = w.resource(base.reg).base + within(w)
		}
	}
	a.inRange = func(w *wave, mask uint64) (inside uint64, unknown string) {
		switch r, at := w.resource(base.reg), within(w); {
		case r.unknown != "":
			return 0, r.unknown
		case r.stride != 0:
			return 0, "a scalar access has a buffer resource with a stride"
		case at >= r.bytes:
			return 0, ""
		case at+uint64(a.bytes) > r.bytes:
			return 0, straddles
		}
		return mask, ""
	}
}

// meetDirty applies the wave's dirty words to a scalar access, and reports whether that still goes to the machine.
func (w *wave) meetDirty(op *gpu.Op) bool {
	cached := op.Kind == gpu.Store && op.Scope == gpu.Wavefront
	if len(op.Spans) == 0 || len(w.dirty) == 0 && !cached {
		return true
	}
	for span, i := op.Spans[0], 0; 4*i < span.Len; i++ {
		addr := span.Addr + gpu.Addr(4*i)
		at, found := slices.BinarySearchFunc(w.dirty, addr, func(d dirtyWord, a gpu.Addr) int { return cmp.Compare(d.addr, a) })
		switch {
		case cached:
			w.dirty = slices.Replace(w.dirty, at, at+int(bit(found)), dirtyWord{addr, binary.LittleEndian.Uint32(op.Data[4*i:])})
		case !found:
		case op.Kind == gpu.Store:
			w.dirty = slices.Delete(w.dirty, at, at+1)
		case op.Kind == gpu.Atomic:
			return issue(op, &gpu.Op{Kind: gpu.Diverge, Text: "a scalar atomic meets a scalar store that is not written back, which is not modelled"})
		case op.Tag >= 0 && span.Len >= 4 && w.instrs[w.pc-1].fills != 0:
			p := &w.pending[op.Tag]
			p.held, p.data = p.held|1<<i, binary.LittleEndian.AppendUint32(p.data, w.dirty[at].value)
		}
	}
	return !cached
}

// writeBackScalars stores the dirty words.
func (w *wave) writeBackScalars(op *gpu.Op) bool {
	if len(w.dirty) == 0 {
		return false
	}
	issue(op, &gpu.Op{Kind: gpu.Store, Path: gpu.Scalar, Scope: gpu.Cluster, Tag: -1})
	for _, d := range w.dirty {
		op.Spans, op.Data = append(op.Spans, gpu.Span{Addr: d.addr, Len: 4}), binary.LittleEndian.AppendUint32(op.Data, d.value)
	}
	w.count(gpu.Scalar, false, false)
	w.dirty = w.dirty[:0]
	return true
}
