package isa

import (
	"math/bits"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Loads that go straight into LDS: CDNA4 ISA guide, 9.1.9 and 10.3.

func addDirectLoads(table map[string]opcode) {
	all := formats()
	for _, suffix := range []string{"ubyte", "sbyte", "ushort", "sshort", "dword", "dwordx3", "dwordx4"} {
		a := access{kind: gpu.Load, format: all[suffix], direct: true}
		table["global_load_lds_"+suffix] = func(d *decoder) { d.vectorAccess("global", a) }
	}
	asynchronous := func(d *decoder) {
		clear(d.mods)
		d.refuse("an asynchronous copy to or from LDS, whose counter is not modelled")
	}
	define(table, "tensor_load_to_lds tensor_store_from_lds", asynchronous)
	for _, size := range []string{"b8", "b32", "b64", "b128"} {
		define(table, "global_load_async_to_lds_"+size+" cluster_load_async_to_lds_"+size+" global_store_async_from_lds_"+size, asynchronous)
	}
	define(table, "s_wait_asynccnt s_wait_tensorcnt", func(d *decoder) { d.want(1) })
}

// installDirect is install for a load into LDS. Its offset applies to both addresses.
func (d *decoder) installDirect(a *access, offset uint64) {
	if a.signed || a.half.bits > 0 || a.bytes == 8 || a.bytes > 16 || !d.gfx9 {
		d.refuse("this form of a load into LDS")
	}
	d.use(operand{kind: register, reg: m0, count: 1}, 1)
	d.install(a)
	d.in.access = func(w *wave, op *gpu.Op) bool { return a.loadDirect(w, op, offset) }
}

// loadDirect gives each lane 4 or 16 bytes of LDS, from m0 on. The zeros that widen a narrow value, or stand for one
// beyond a buffer resource, are a store that is done first.
func (a *access) loadDirect(w *wave, op *gpu.Op, offset uint64) bool {
	const m0Bits = 18
	active, again := w.exec(), w.served != 0
	inside, unknown := active, ""
	if w.served = 0; a.inRange != nil {
		inside, unknown = a.inRange(w, active)
	}
	at := w.work.addresses[0][:bits.Len64(inside)]
	if a.address(w, at, 0); mayBeInAperture(at) {
		eachLane(inside, func(lane int) {
			if inAperture(at[lane]) {
				unknown = "a load into LDS reads an argument or a constant"
			}
		})
	}
	if unknown != "" {
		return issue(op, &gpu.Op{Kind: gpu.Diverge, Text: unknown + ", which is not modelled"})
	}
	first, stride := uint64(w.scalar[m0])&lowBits(m0Bits)+offset, choose(a.bytes > 4, 16, 4)
	slot := func(lane int) gpu.Addr { return w.lds + gpu.Addr((first+uint64(lane*stride))%apertureSize) }
	if zeroed := choose(a.bytes < 4, active, active&^inside); zeroed != 0 && !again {
		issue(op, &gpu.Op{Kind: gpu.Store, Path: gpu.LDS, Tag: -1})
		eachLane(zeroed, func(lane int) {
			loaded := choose(inside>>lane&1 != 0, a.bytes, 0)
			zeros := gpu.Span{Addr: slot(lane) + gpu.Addr(loaded), Len: max(a.bytes, 4) - loaded}
			op.Spans, op.Data = append(op.Spans, zeros), append(op.Data, make([]byte, zeros.Len)...)
		})
		w.served = zeroed
		w.pc--
		return true
	}
	issue(op, &a.template)
	w.count(gpu.Vector, false, false)
	op.Spans = a.coalesce(op.Spans, &w.work.addresses, inside)
	for lane := range at {
		at[lane] = uint64(slot(lane))
	}
	// Into borrows the room behind Spans, which the machine reuses.
	n := len(op.Spans)
	both := a.coalesce(op.Spans, &w.work.addresses, inside)
	op.Spans, op.Into = both[:n], both[n:]
	return true
}
