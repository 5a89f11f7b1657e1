package isa

import (
	"encoding/binary"
	"fmt"
	"math/bits"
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
		table["s_load_"+suffix] = func(d *decoder) { d.scalarLoad(f) }
		table["buffer_load_"+suffix] = func(d *decoder) { d.bufferAccess(access{kind: gpu.Load, format: f}) }
		table["buffer_store_"+suffix] = func(d *decoder) { d.bufferAccess(access{kind: gpu.Store, format: f}) }
		for _, space := range []string{"global", "flat", "scratch"} {
			table[space+"_load_"+suffix] = func(d *decoder) { d.vectorAccess(space, access{kind: gpu.Load, format: f}) }
			table[space+"_store_"+suffix] = func(d *decoder) { d.vectorAccess(space, access{kind: gpu.Store, format: f}) }
		}
	}
	addAtomics(table)
	addLDS(table)
	define(table, "buffer_wbl2 global_wb buffer_inv global_inv", func(d *decoder) {
		op := gpu.Op{Kind: gpu.Invalidate, Scope: d.scope()}
		if d.want(0); strings.Contains(d.name, "_wb") {
			op.Kind = gpu.Writeback
		}
		d.in.kind, d.in.access = op.Kind, func(w *wave) (gpu.Op, bool) {
			if op.Kind == gpu.Writeback {
				w.count(&op, false)
			}
			return op, true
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

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// An access is a decoded load, store or atomic.
type access struct {
	kind gpu.OpKind
	format
	atomic
	template gpu.Op
	flat     bool
	// address returns that of a lane's nth element; only LDS's paired accesses have two.
	address  func(w *wave, lane, nth int) uint64
	elements int
	// inRange returns the lanes that pass a buffer resource's range check, or what stops it from telling.
	inRange func(w *wave, mask uint64) (inside uint64, unknown string)
	data    [2]operand // by element; a compare-and-swap has the new and the expected value
	dst     operand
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
	returns, stores := a.kind == gpu.Load || a.template.Returns, a.kind != gpu.Load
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
	signed := !d.gfx9 // the offset from a base
	switch a.flat, a.elements = space == "flat", 1; {
	case space == "scratch":
		d.use(index, 1)
		d.use(base, 1)
		a.address = func(w *wave, lane, _ int) uint64 {
			return scratchBase + uint64(uint32(w.get(&index, lane, 1)*scale+w.get(&base, lane, 1)+offset))
		}
	case base.kind == absent:
		d.use(index, 2)
		a.address = func(w *wave, lane, _ int) uint64 { return w.get(&index, lane, 2) + offset }
	default:
		d.use(index, 1)
		d.use(base, 2)
		a.address = func(w *wave, lane, _ int) uint64 {
			i := w.get(&index, lane, 1)
			if signed {
				i = uint64(int32(i))
			}
			return w.get(&base, lane, 2) + i*scale + offset
		}
	}
	d.install(&a)
}

func (d *decoder) scalarLoad(f format) {
	if d.mods.flag("nv"); len(d.operands) == 2 {
		d.operands = append(d.operands, operand{})
	}
	ops := d.want(3)
	a := &access{kind: gpu.Load, format: f, elements: 1, template: gpu.Op{Path: gpu.Scalar}, dst: d.set(ops[0], f.registers())}
	base, index := d.use(ops[1], 2), d.use(ops[2], 1)
	offset, scale := uint64(d.mods.number("offset", 0)), uint64(1)
	if d.mods.flag("scale_offset") {
		scale = uint64(f.bytes)
	}
	if index.kind == integer {
		offset, index = offset+index.value, operand{}
	}
	if a.dst.vector() {
		d.refuse("its destination is no scalar register")
	}
	a.address = func(w *wave, _, _ int) uint64 {
		return (w.get(&base, 0, 2) + w.get(&index, 0, 1)*scale + offset) &^ uint64(min(f.bytes, 4)-1)
	}
	d.install(a)
}

func (d *decoder) install(a *access) {
	for _, o := range []operand{a.data[0], a.data[1], a.dst} {
		if a.template.Path != gpu.Scalar && o.kind != absent && !o.vector() {
			d.refuse("its data must be in vector registers")
		}
	}
	a.template.Kind, a.template.RMW, a.template.Modify, a.template.Tag = a.kind, a.rmw, a.modify, -1
	if a.dst.part.bits > 0 {
		a.half = a.dst.part
	} else if a.data[0].part.bits > 0 {
		a.half = a.data[0].part
	}
	if d.in.access, d.in.deliver = a.run, a.deliver; a.template.Path == gpu.Vector {
		d.in.kind = a.kind
	}
}

// run gathers the lanes' addresses and data into one instruction of the machine. A flat access that reaches LDS
// runs twice: for those lanes, and then for the rest.
func (a *access) run(w *wave) (gpu.Op, bool) {
	op, mask := a.template, w.exec()&^w.served
	if w.served = 0; op.Path == gpu.Scalar {
		mask = 1
	}
	if a.inRange != nil {
		inside, unknown := a.inRange(w, mask)
		if unknown != "" {
			return gpu.Op{Kind: gpu.Diverge, Text: unknown + ", which is not modelled"}, true
		}
		a.clear(w, mask&^inside)
		mask = inside
	}
	if a.flat {
		if inLDS := a.lanesInLDS(w, mask); inLDS != 0 {
			mask, w.served, op.Path, op.Scope, op.NT = inLDS, inLDS, gpu.LDS, gpu.Wavefront, false
		}
	}
	for rest := mask; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros64(rest)
		for nth := range a.elements {
			address := a.address(w, lane, nth)
			memory, isOwn := w.ownMemory(address, lane, a.kind)
			switch {
			case op.Path == gpu.LDS:
				a.addLane(w, &op, w.lds+gpu.Addr(address%apertureSize), lane, nth)
			case !isOwn:
				a.addLane(w, &op, gpu.Addr(address), lane, nth)
			case len(memory) < a.bytes:
				return gpu.Op{Kind: gpu.Fail, Text: fmt.Sprintf(
					"access out of bounds: lane %d reaches outside its arguments, constants or scratch, or writes a constant", lane)}, true
			case a.kind == gpu.Store:
				copy(memory, a.gather(w, nil, lane, nth))
			default:
				a.deliver(w, 1<<lane, memory)
				mask &^= 1 << lane
			}
		}
	}
	if op.Path == gpu.Vector {
		w.count(&op, a.flat)
	}
	if a.dst.kind == register && mask != 0 {
		a.clear(w, mask) // what the registers held until now must not tell two turns of a spin apart
		op.Tag = w.expect(mask)
	}
	if w.served != 0 {
		w.pc--
	}
	// Even with nothing for the machine to do, a vector access holds a place on its counter.
	return op, len(op.Spans) > 0 || op.Path == gpu.Vector
}

func (a *access) lanesInLDS(w *wave, mask uint64) (inLDS uint64) {
	eachLane(mask, func(lane int) { inLDS |= bit(a.address(w, lane, 0)&^(apertureSize-1) == ldsBase) << lane })
	return inLDS
}

// clear gives some lanes a result of zero.
func (a *access) clear(w *wave, mask uint64) {
	if a.dst.kind == register {
		a.deliver(w, mask, make([]byte, bits.OnesCount64(mask)*a.elements*a.bytes))
	}
}

func (a *access) addLane(w *wave, op *gpu.Op, at gpu.Addr, lane, nth int) {
	if last := len(op.Spans) - 1; last >= 0 && a.kind != gpu.Atomic && op.Spans[last].Addr+gpu.Addr(op.Spans[last].Len) == at {
		op.Spans[last].Len += a.bytes
	} else {
		op.Spans = append(op.Spans, gpu.Span{Addr: at, Len: a.bytes})
	}
	if a.kind != gpu.Load {
		op.Data = a.gather(w, op.Data, lane, nth)
	}
	if a.rmw == gpu.CompareSwap {
		op.Data = a.gather(w, op.Data, lane, 1)
	}
}

// gather appends the bytes that a lane stores.
func (a *access) gather(w *wave, to []byte, lane, nth int) []byte {
	end, o := len(to)+a.bytes, a.data[nth]
	for ; len(to) < end; o.reg++ {
		to = binary.LittleEndian.AppendUint32(to, uint32(w.get(&o, lane, 1))>>a.half.offset)
	}
	return to[:end]
}

func (a *access) deliver(w *wave, mask uint64, data []byte) {
	eachLane(mask, func(lane int) {
		o := a.dst
		for range a.elements * a.registers() {
			var word [4]byte
			data = data[copy(word[:min(a.bytes, 4)], data):]
			x := uint64(binary.LittleEndian.Uint32(word[:]))
			if a.signed {
				x = signExtend(x, 8*a.bytes)
			}
			w.put(&o, lane, 1, a.half.insert(w.get(&o, lane, 1), x))
			o.reg++
		}
	})
}

// ownMemory returns the bytes from an address on, if that is in an aperture which needs no machine.
func (w *wave) ownMemory(address uint64, lane int, kind gpu.OpKind) ([]byte, bool) {
	var memory []byte
	base, offset := address&^(apertureSize-1), address%apertureSize
	switch constant := (base - constantBase) / apertureSize; {
	case base == scratchBase || base == scratchBase+uint64(lane)<<52:
		if kind == gpu.Atomic {
			return nil, true
		}
		size := w.meta.ScratchBytes
		return w.scratch[lane*size : (lane+1)*size][min(offset, uint64(size)):], true
	case base == argumentBase:
		memory = w.arguments
	case base == packetBase:
		memory = w.packet
	case base >= constantBase && constant < uint64(len(w.variables)):
		memory = w.module.variables[w.variables[constant]].data
	default:
		return nil, false
	}
	if kind != gpu.Load {
		return nil, true
	}
	return memory[min(offset, uint64(len(memory))):], true
}
