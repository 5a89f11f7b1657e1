package isa

import (
	"math"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// A resource is what four scalar registers say of a buffer.
type resource struct {
	base, bytes uint64
	// stride is that of a gfx9 resource with no swizzle. With an index, bytes counts records.
	stride uint64
	// unbound says that its last word puts every vector access out of range.
	unbound bool
	unknown string // what is not modelled about it
}

const straddles = "an access straddles the end of its buffer resource"

// resource decodes one as clang 22 lays it out for __builtin_amdgcn_make_buffer_rsrc. The fields of the last word are
// listed in LLVM's mlir/lib/Conversion/AMDGPUToROCDL/AMDGPUToROCDL.cpp.
func (w *wave) resource(reg int) (r resource) {
	const dataFormat, addLaneID, checkShift, checkStride, checkOffset = 0xf << 15, 1 << 23, 28, 0, 3
	low, high, raw := w.getScalar(reg, 2), w.getScalar(reg+2, 2), false
	if gpu.ChipOf(w.arch).WideResources {
		r.base, r.bytes, raw = low&lowBits(57), low>>57|high&lowBits(38)<<7, high>>44&lowBits(14) == 0
	} else {
		last := high >> 32
		r.base, r.bytes, raw = low&lowBits(48), high&lowBits(32), low>>48 == 0 && last&addLaneID == 0
		if w.gfx9 { // bit 62 swizzles only within the cache
			r.stride, raw = low>>48&lowBits(14), low>>63 == 0 && last&addLaneID == 0
		}
		r.unbound = w.gfx9 && last&dataFormat == 0
		// RDNA has a choice of range checks (OOB_SELECT in its ISA guides). With no stride the first passes nothing.
		switch check := last >> checkShift & 3; {
		case w.gfx9 || check == checkOffset:
		case check == checkStride:
			r.unbound = true
		case r.bytes > 0:
			r.bytes = math.MaxUint64
		}
	}
	switch {
	case !raw:
		r.unknown = "a buffer resource has a stride or a swizzle"
	case w.farBuffers:
		r.unknown = "a buffer resource is used with over 255 buffers"
	}
	return r
}

// bufferAccess decodes data, index and offset, resource, scalar offset. Beyond the resource's size a load gives 0 and a store is
// dropped. An access that only its last bytes or its scalar offset take beyond it is not guessed at. With an index,
// only that is checked (CDNA3 ISA guide, 9.1.5.1).
func (d *decoder) bufferAccess(a access) {
	d.cacheBits(&a)
	if a.direct = a.kind == gpu.Load && d.mods.flag("lds"); a.direct && len(d.operands) == 3 {
		d.operands = append([]operand{{}}, d.operands...)
	}
	ops := d.want(4)
	if a.kind == gpu.Load && !a.direct || a.template.Returns {
		a.dst = d.set(ops[0], a.registers())
	}
	if a.kind != gpu.Load {
		a.data[0] = d.use(ops[0], a.registers()*int(1+bit(a.rmw == gpu.CompareSwap)))
		a.data[1] = a.data[0]
		a.data[1].reg += a.registers()
	}
	record, index := d.bufferPlace(ops[1])
	from, extra := d.use(ops[2], 4), d.use(ops[3], 1)
	if from.kind != register || from.vector() || from.count != 4 {
		d.refuse("it needs a resource in four scalar registers")
	}
	fixed := uint32(d.mods.number("offset", 0))
	a.elements, d.usesResources = 1, true
	a.address = func(w *wave, to []uint64, _ int) {
		r := w.resource(from.reg)
		base := r.base + w.get(&extra, 0, 1)
		for lane, i := range w.offsets(&index, len(to), &w.work.sources[0][0]) {
			to[lane] = base + uint64(i+fixed)
		}
		if record.vector() {
			for lane, n := range w.lanesOf(record.reg)[:len(to)] {
				to[lane] += uint64(n) * r.stride
			}
		}
	}
	a.inRange = func(w *wave, mask uint64) (inside uint64, unknown string) {
		r := w.resource(from.reg)
		if r.unknown != "" || r.unbound {
			return 0, r.unknown
		}
		if record.vector() {
			eachLane(mask, func(lane int) { inside |= bit(w.get(&record, lane, 1) < r.bytes) << lane })
			return inside, choose(r.stride == 0 && mask != 0, "a buffer resource with no stride is indexed", "")
		}
		offsets, beyond := w.offsets(&index, w.width, &w.work.sources[0][0]), w.get(&extra, 0, 1)+uint64(a.bytes)
		eachLane(mask, func(lane int) {
			if at := uint64(offsets[lane] + fixed); at+beyond <= r.bytes {
				inside |= 1 << lane
			} else if at < r.bytes {
				unknown = straddles
			}
		})
		return inside, unknown
	}
	if a.direct {
		d.installDirect(&a, uint64(fixed))
	} else {
		d.install(&a)
	}
}

// bufferPlace splits an access's vector registers into its record's index and its offset, either of which may be absent.
func (d *decoder) bufferPlace(o operand) (record, offset operand) {
	indexed, offsetted := d.gfx9 && d.mods.flag("idxen"), d.mods.flag("offen")
	if d.use(o, int(1+bit(indexed && offsetted))); (indexed || offsetted) != o.vector() {
		d.refuse("it needs a vector register with offen or idxen, or neither")
	}
	if indexed {
		record = o
		o.reg++
	}
	return record, choose(offsetted, o, operand{})
}
