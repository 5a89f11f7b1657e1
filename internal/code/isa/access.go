package isa

import (
	"math/bits"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// An access is a decoded load, store or atomic.
type access struct {
	kind gpu.OpKind
	format
	atomic
	template gpu.Op
	flat     bool
	direct   bool // it loads into LDS
	// address writes that of the first lanes' nth element; only LDS's paired accesses have two.
	address  func(w *wave, to []uint64, nth int)
	elements int
	// inRange returns the lanes that pass a buffer resource's range check, or what stops it from telling.
	inRange func(w *wave, mask uint64) (inside uint64, unknown string)
	data    [2]operand // by element; a compare-and-swap has the new and the expected value
	dst     operand
}

// values is how many operands hold data to store.
func (a *access) values() int {
	if a.kind == gpu.Load {
		return 0
	}
	return choose(a.rmw == gpu.CompareSwap, 2, a.elements)
}

// execute gathers the lanes' addresses and data into one instruction of the machine. A flat access that reaches LDS
// is executed twice: for those lanes, and then for the rest.
func (a *access) execute(w *wave, op *gpu.Op) bool {
	mask, again := w.exec()&^w.served, w.served != 0
	if w.served = 0; a.template.Path == gpu.Scalar {
		mask = 1
	}
	if a.inRange != nil {
		inside, unknown := a.inRange(w, mask)
		if unknown != "" {
			return issue(op, &gpu.Op{Kind: gpu.Diverge, Text: unknown + ", which is not modelled"})
		}
		a.clear(w, mask&^inside)
		mask = inside
	}
	at := w.work.addresses[0][:bits.Len64(mask)]
	for nth := range a.elements {
		a.address(w, w.work.addresses[nth][:len(at)], nth)
	}
	path, own := a.template.Path, uint64(0)
	if path != gpu.LDS && mayBeInAperture(at) {
		if a.flat {
			w.served = lanesInLDS(at, mask)
		}
		if w.served != 0 {
			mask, path = w.served, gpu.LDS
		} else if rest, stops := a.serveOwn(w, at, mask, op); stops {
			return true
		} else {
			mask, own = rest, mask&^rest
		}
	}
	// Even with nothing for the machine to do, a vector or LDS access holds a place on its counter.
	if mask == 0 && path == gpu.Scalar {
		if own != 0 {
			a.await(w, path, 0, own)
		}
		return false
	}
	issue(op, &a.template)
	if w.count(path, a.flat, again); path == gpu.LDS {
		op.Path, op.Scope, op.NT, op.InFlight = gpu.LDS, gpu.Wavefront, false, true
		for nth := range a.elements {
			w.placeInLDS(w.work.addresses[nth][:len(at)])
		}
	}
	if op.Spans = a.coalesce(op.Spans, &w.work.addresses, mask); a.kind != gpu.Load {
		op.Data = a.gather(w, op.Data, mask)
	}
	if a.dst.kind == register && mask|own != 0 {
		op.Tag = a.await(w, path, mask, own)
	}
	if w.served != 0 {
		w.pc--
	}
	return true
}

// coalesce appends the lanes' bytes as spans, and joins neighbours unless the access is atomic.
func (a *access) coalesce(spans []gpu.Span, at *[2][mostLanes]uint64, mask uint64) []gpu.Span {
	joins := a.kind != gpu.Atomic
	if n := bits.Len64(mask); joins && n > 0 && dense(mask) && a.elements == 1 && consecutive(at[0][:n], uint64(a.bytes)) {
		return append(spans, gpu.Span{Addr: gpu.Addr(at[0][0]), Len: n * a.bytes})
	}
	var end uint64
	first := len(spans)
	eachLane(mask, func(lane int) {
		for nth := range a.elements {
			address := at[nth][lane]
			if joins && address == end && len(spans) > first {
				spans[len(spans)-1].Len += a.bytes
			} else {
				spans = append(spans, gpu.Span{Addr: gpu.Addr(address), Len: a.bytes})
			}
			end = address + uint64(a.bytes)
		}
	})
	return spans
}

func consecutive(at []uint64, step uint64) bool {
	next := at[0]
	for _, address := range at {
		if address != next {
			return false
		}
		next += step
	}
	return true
}

// offsets returns the first n lanes of a 32-bit operand of an address.
func (w *wave) offsets(o *operand, n int, room *lanes) []uint32 {
	if o.vector() {
		return w.lanesOf(o.reg)[:n]
	}
	fill(room[:n], uint32(w.get(o, 0, 1)))
	return room[:n]
}

// pointers writes a 64-bit operand plus an offset, for the first lanes.
func (w *wave) pointers(to []uint64, o *operand, offset uint64) {
	if !o.vector() {
		x := w.get(o, 0, 2) + offset
		for i := range to {
			to[i] = x
		}
		return
	}
	lo, hi := w.lanesOf(o.reg)[:len(to)], w.lanesOf(o.reg + 1)[:len(to)]
	for i := range to {
		to[i] = join(lo[i], hi[i]) + offset
	}
}
