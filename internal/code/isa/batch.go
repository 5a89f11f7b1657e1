package isa

import "math/bits"

// A vector instruction works in three stages, each over all its lanes: it resolves its sources into arrays, computes,
// and merges the result into its destination. A register that needs no change is read or written where it lies.

type lanes [mostLanes]uint32

// A column is a value for each lane. Only a 64-bit one has hi, and a narrow one may have anything above its bits.
type column struct{ lo, hi []uint32 }

// A batch is the operands of one instruction, up to its highest active lane.
type batch struct {
	a, b, c, out            column
	active, maskIn, maskOut uint64
	mode                    mode
}

// A workspace is what a wave needs only while it executes. Waves borrow one, so that they stay small.
type workspace struct {
	batch
	sources      [3][2]lanes
	result, held [2]lanes
	addresses    [2][mostLanes]uint64 // by element
	state        []byte
	matrices     *matrixRoom // made when first needed
}

// A feed is a source that is read for all lanes at once.
type feed struct {
	source
	// constant has the lanes of one whose value decoding knows.
	constant [2]*lanes
	// verbatim says that it is vector registers as they stand.
	verbatim bool
}

func (d *decoder) feed(s source) feed {
	f := feed{source: s}
	whole := s.sel.bits == 0 || s.sel.offset == 0 && int(s.sel.bits) >= s.bits()
	f.verbatim = s.vector() && whole && !s.abs && !s.neg
	if s.kind == integer {
		x := s.modify(s.value & lowBits(32*s.registers()))
		f.constant = [2]*lanes{d.repeated(uint32(x)), d.repeated(uint32(x >> 32))}
	}
	return f
}

func (d *decoder) feeds(in [3]source) [3]feed {
	return [3]feed{d.feed(in[0]), d.feed(in[1]), d.feed(in[2])}
}

// repeated returns a word in every lane, which a kernel's instructions share.
func (d *decoder) repeated(x uint32) *lanes {
	if d.constants[x] == nil {
		d.constants[x] = new(lanes)
		fill(d.constants[x][:], x)
	}
	return d.constants[x]
}

func fill(to []uint32, x uint32) {
	for ; len(to) >= 8; to = to[8:] {
		to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = x, x, x, x, x, x, x, x
	}
	for i := range to {
		to[i] = x
	}
}

// resolve makes a column of the first n lanes of a source, in room if they must be computed.
func (w *wave) resolve(to *column, f *feed, n int, room *[2]lanes) {
	switch wide := f.bits() == 64; {
	case f.constant[0] != nil:
		to.lo, to.hi = f.constant[0][:n], f.constant[1][:n]
	case f.verbatim:
		if to.lo = w.lanesOf(f.reg)[:n]; wide {
			to.hi = w.lanesOf(f.reg + 1)[:n]
		}
	case !f.vector():
		x := w.read(&f.source, 0)
		to.lo, to.hi = room[0][:n], room[1][:n]
		if fill(to.lo, uint32(x)); wide {
			fill(to.hi, uint32(x>>32))
		}
	case !wide && !f.sext:
		sign := uint32(1) << (f.bits() - 1)
		keep, flip := uint32(f.sel.extract(1<<32-1, false))&^(sign*uint32(bit(f.abs))), sign*uint32(bit(f.neg))
		out, shift := room[0][:n], f.sel.offset&31
		for i, x := range w.lanesOf(f.reg)[:len(out)] {
			out[i] = x>>shift&keep ^ flip
		}
		to.lo = out
	default:
		to.lo, to.hi = room[0][:n], room[1][:n]
		for lane := range n {
			to.set(lane, w.read(&f.source, lane))
		}
	}
}

// begin resolves the sources of an instruction for some lanes.
func (w *wave) begin(in *[3]feed, active uint64) *batch {
	x, room, n := &w.work.batch, &w.work.sources, bits.Len64(active)
	x.active, x.maskOut, x.mode = active, 0, w.mode()
	w.resolve(&x.a, &in[0], n, &room[0])
	if in[1].kind != absent {
		w.resolve(&x.b, &in[1], n, &room[1])
	}
	if in[2].kind != absent {
		w.resolve(&x.c, &in[2], n, &room[2])
	}
	return x
}

// at returns a lane's value as a formula takes it.
func (c *column) at(lane int, f *feed) uint64 {
	switch {
	case f.kind == absent:
		return 0
	case f.bits() == 64:
		return c.wide(lane)
	}
	return f.normalize(uint64(c.lo[lane]))
}

func (c *column) wide(lane int) uint64 { return join(c.lo[lane], c.hi[lane]) }

func (c *column) set(lane int, x uint64) { c.lo[lane], c.hi[lane] = uint32(x), uint32(x>>32) }

// A destination is where a result goes.
type destination struct {
	operand
	// keep says that the bits outside its selection stay; extend fills those above it with its sign.
	keep, extend bool
}

// merge writes the workspace's result to the active lanes of so many registers.
func (w *wave) merge(dst *destination, count int, active uint64) {
	result := &w.work.result
	if dst.sel.bits > 0 {
		eachLane(active, func(lane int) {
			x, old := uint64(result[0][lane]), uint64(0)
			if dst.keep {
				old = w.get(&dst.operand, lane, 1)
			} else if dst.extend {
				old = signExtend(x, int(dst.sel.bits)) << dst.sel.offset
			}
			result[0][lane] = uint32(dst.sel.insert(old, x))
		})
	}
	if !dst.vector() {
		w.setScalar(dst.reg, count, join(result[0][0], result[1][0]))
		return
	}
	for i := range count {
		to, from := w.lanesOf(dst.reg+i), &result[i]
		if dense(active) {
			copy(to, from[:bits.Len64(active)])
		} else {
			eachLane(active, func(lane int) { to[lane] = from[lane] })
		}
	}
}
