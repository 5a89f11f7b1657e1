package isa

import "github.com/collsim/collsim/internal/machine/gpu"

// A resource is what four scalar registers say of a buffer.
type resource struct {
	base, bytes uint64
	raw         bool // it has no stride, and is not swizzled
}

// resource decodes one as clang 22 lays it out for __builtin_amdgcn_make_buffer_rsrc.
func (w *wave) resource(reg int) resource {
	low, high := w.getScalar(reg, 2), w.getScalar(reg+2, 2)
	if w.gfx9 {
		const addLaneID = 1 << 55
		return resource{low & lowBits(48), high & lowBits(32), low>>48 == 0 && high&addLaneID == 0}
	}
	return resource{low & lowBits(57), low>>57 | high&lowBits(38)<<7, high>>44&lowBits(14) == 0}
}

// bufferAccess decodes data, offset, resource, scalar offset. Beyond the resource's size a load gives 0 and a store is
// dropped. An access that only its last bytes or its scalar offset take beyond it is not guessed at.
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
	index, from, extra := d.use(ops[1], 1), d.use(ops[2], 4), d.use(ops[3], 1)
	if d.mods.flag("offen") != index.vector() || from.kind != register || from.vector() || from.count != 4 {
		d.refuse("it needs a resource in four scalar registers, and an offset with offen or neither")
	}
	fixed := uint32(d.mods.number("offset", 0))
	a.elements, d.usesResources = 1, true
	a.address = func(w *wave, to []uint64, _ int) {
		base := w.resource(from.reg).base + w.get(&extra, 0, 1)
		for lane, i := range w.offsets(&index, len(to), &w.work.sources[0][0]) {
			to[lane] = base + uint64(i+fixed)
		}
	}
	a.inRange = func(w *wave, mask uint64) (inside uint64, unknown string) {
		r := w.resource(from.reg)
		switch {
		case !r.raw:
			return 0, "a buffer resource has a stride or a swizzle"
		case w.farBuffers:
			return 0, "a buffer resource is used with over 255 buffers"
		}
		offsets, beyond := w.offsets(&index, w.width, &w.work.sources[0][0]), w.get(&extra, 0, 1)+uint64(a.bytes)
		eachLane(mask, func(lane int) {
			if at := uint64(offsets[lane] + fixed); at+beyond <= r.bytes {
				inside |= 1 << lane
			} else if at < r.bytes {
				unknown = "an access straddles the end of its buffer resource"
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
