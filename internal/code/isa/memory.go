package isa

import (
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// A format is how a lane's bytes map to its registers.
type format struct {
	bytes  int
	signed bool
	half   selector // of the register, for a d16 access
}

func (f format) registers() int { return (f.bytes + 3) / 4 }

// formats lists the suffixes of loads and stores, in both families' spellings.
func formats() map[string]format {
	all := map[string]format{}
	for names, f := range map[string]format{
		"ubyte byte u8 b8": {bytes: 1}, "sbyte i8": {bytes: 1, signed: true},
		"ushort short u16 b16": {bytes: 2}, "sshort i16": {bytes: 2, signed: true},
		"dword b32": {bytes: 4}, "dwordx2 b64": {bytes: 8}, "dwordx3 b96": {bytes: 12}, "dwordx4 b128": {bytes: 16},
		"dwordx8 b256": {bytes: 32}, "dwordx16 b512": {bytes: 64},
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = f
			if low, high := f, f; f.bytes <= 2 {
				low.half, high.half = selector{0, 16}, selector{16, 16}
				all[name+"_d16"], all["d16_"+name], all[name+"_d16_hi"], all["d16_hi_"+name] = low, low, high, high
			}
		}
	}
	return all
}

func addMemory(table map[string]opcode) {
	for suffix, f := range formats() {
		table["buffer_load_"+suffix] = func(d *decoder) { d.bufferAccess(access{kind: gpu.Load, format: f}) }
		table["buffer_store_"+suffix] = func(d *decoder) { d.bufferAccess(access{kind: gpu.Store, format: f}) }
		for _, space := range []string{"global", "flat", "scratch"} {
			table[space+"_load_"+suffix] = func(d *decoder) { d.vectorAccess(space, access{kind: gpu.Load, format: f}) }
			table[space+"_store_"+suffix] = func(d *decoder) { d.vectorAccess(space, access{kind: gpu.Store, format: f}) }
		}
	}
	addAtomics(table)
	addLDS(table)
	addScalarMemory(table)
	addDirectLoads(table)
	define(table, "buffer_wbl2 global_wb buffer_inv global_inv", func(d *decoder) {
		op := gpu.Op{Kind: gpu.Invalidate, Scope: d.scope()}
		if d.want(0); strings.Contains(d.name, "_wb") {
			op.Kind = gpu.Writeback
		}
		d.in.kind, d.in.access = op.Kind, func(w *wave, out *gpu.Op) bool {
			if op.Kind == gpu.Writeback {
				w.count(gpu.Vector, false, false)
			}
			return issue(out, &op)
		}
	})
}

// scope reads the cache bits of anything but a gfx9 atomic (CDNA4 ISA guide, 9.1.10; LLVM AMDGPUUsage).
func (d *decoder) scope() gpu.Scope {
	if d.gfx9 {
		return []gpu.Scope{gpu.Wavefront, gpu.Workgroup, gpu.Agent, gpu.System}[bit(d.mods.flag("sc0"))|bit(d.mods.flag("sc1"))<<1]
	}
	s, known := map[string]gpu.Scope{"SCOPE_CU": gpu.Wavefront, "SCOPE_SE": gpu.Cluster, "SCOPE_DEV": gpu.Agent, "SCOPE_SYS": gpu.System}[d.mods["scope"]]
	if known {
		delete(d.mods, "scope")
	}
	return s
}

func (d *decoder) cacheBits(a *access) {
	op := &a.template
	hint, _ := d.mods.take("th")
	op.NT = d.mods.flag("nt") || strings.Contains(hint, "_NT")
	if d.mods.flag("nv"); a.kind == gpu.Atomic && d.gfx9 {
		op.Returns, op.Scope = d.mods.flag("sc0"), []gpu.Scope{gpu.Agent, gpu.System}[bit(d.mods.flag("sc1"))]
		return
	}
	op.Returns, op.Scope = a.kind == gpu.Atomic && strings.Contains(hint, "RETURN"), d.scope()
	if strings.Contains(hint, "CASCADE") {
		d.refuse("an atomic whose scope is deferred")
	}
}

// vectorAccess decodes [destination,] address, [data,] [scalar base].
func (d *decoder) vectorAccess(space string, a access) {
	d.cacheBits(&a)
	returns, stores := a.kind == gpu.Load && !a.direct || a.template.Returns, a.kind != gpu.Load
	count := int(1 + bit(returns) + bit(stores))
	if len(d.operands) == count {
		d.operands = append(d.operands, operand{})
	}
	rest := d.want(count + 1)
	if returns {
		a.dst, rest = d.set(rest[0], a.registers()), rest[1:]
	}
	index, base := rest[0], rest[len(rest)-1]
	if stores {
		a.data[0] = d.use(rest[1], a.registers()*int(1+bit(a.rmw == gpu.CompareSwap)))
		a.data[1] = a.data[0]
		a.data[1].reg += a.registers()
	}
	offset, scale := uint64(d.mods.number("offset", 0)), uint64(1)
	if d.mods.flag("scale_offset") {
		scale = uint64(a.bytes)
	}
	sign := bit(!d.gfx9) << 31 // of the offset from a base
	switch a.flat, a.elements = space == "flat", 1; {
	case space == "scratch":
		d.use(index, 1)
		d.use(base, 1)
		a.address = func(w *wave, to []uint64, _ int) {
			bases := w.offsets(&base, len(to), &w.work.sources[1][0])
			for lane, i := range w.offsets(&index, len(to), &w.work.sources[0][0]) {
				to[lane] = scratchBase + uint64(i*uint32(scale)+bases[lane]+uint32(offset))
			}
		}
	case base.kind == absent:
		d.use(index, 2)
		a.address = func(w *wave, to []uint64, _ int) { w.pointers(to, &index, offset) }
	default:
		d.use(index, 1)
		d.use(base, 2)
		a.address = func(w *wave, to []uint64, _ int) {
			w.pointers(to, &base, offset)
			for lane, i := range w.offsets(&index, len(to), &w.work.sources[0][0])[:len(to)] {
				to[lane] += (uint64(i) ^ sign - sign) * scale
			}
		}
	}
	if a.direct {
		d.installDirect(&a, offset)
	} else {
		d.install(&a)
	}
}

func (d *decoder) install(a *access) {
	d.in.meaning.memory = a
	for _, o := range a.data[:a.values()] {
		if !o.vector() && a.template.Path != gpu.Scalar {
			d.refuse("its data must be in vector registers")
		}
	}
	if a.template.Path != gpu.Scalar && a.dst.kind != absent && !a.dst.vector() {
		d.refuse("its data must be in vector registers")
	}
	a.template.Kind, a.template.RMW, a.template.Modify, a.template.Tag = a.kind, a.rmw, a.modify, -1
	if a.dst.sel.bits > 0 {
		a.half = a.dst.sel
	} else if a.data[0].sel.bits > 0 {
		a.half = a.data[0].sel
	}
	if d.noteResult(a); a.half.bits > 0 && !a.dst.vector() {
		d.use(a.dst, a.registers()) // its other half stays
	}
	if d.in.access, d.in.deliver = a.execute, a.deliver; a.template.Path == gpu.Vector {
		d.in.kind = a.kind
	}
}
