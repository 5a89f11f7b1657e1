package isa

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// code is one wave of a launch. It implements gpu.Code.
type code struct {
	*dispatch
	workgroup, firstThread int
	lds                    gpu.Addr
}

type lanes [64]uint32

// wave is a state of a code, unpacked.
type wave struct {
	*code
	pc      int
	scalar  [scalars]uint32
	vector  [2 * vgprs]*lanes // nil is all zeros
	scratch []byte
	pending []load // by tag
	// sinceFlat is one more than the instructions that each vector counter has had since a flat one, or 0.
	sinceFlat [2]int
	served    uint64 // the lanes of a flat access that have been to LDS, while the rest have yet to go

	deferring bool
	deferred  []write
}

// A load is an access whose result is on its way. Its site is 0 if the tag is free, and else the instruction's plus one.
type load struct {
	site  int
	lanes uint64
}

type write struct {
	reg, lane int
	value     uint32
}

func (w *wave) exec() uint64 { return w.getScalar(exec, w.arch.WaveSize/32) }

// eachLane calls f for each lane of a mask, lowest first.
func eachLane(mask uint64, f func(lane int)) {
	for ; mask != 0; mask &= mask - 1 {
		f(bits.TrailingZeros64(mask))
	}
}

func (w *wave) lanesOf(reg int) *lanes {
	v := &w.vector[reg-firstVGPR]
	if *v == nil {
		*v = new(lanes)
	}
	return *v
}

func (w *wave) getScalar(reg, count int) uint64 {
	switch {
	case reg == null:
		return 0
	case count == 1:
		return uint64(w.scalar[reg])
	}
	return uint64(w.scalar[reg]) | uint64(w.scalar[reg+1])<<32
}

func (w *wave) setScalar(reg, count int, x uint64) {
	for i := 0; i < count && reg != null; i++ {
		w.scalar[reg+i] = uint32(x >> (32 * i))
	}
}

// get reads one or two registers' worth of an operand, as a lane sees it.
func (w *wave) get(o *operand, lane, count int) uint64 {
	x := o.value
	switch {
	case o.vector():
		if x = uint64(w.lanesOf(o.reg)[lane]); count > 1 {
			x |= uint64(w.lanesOf(o.reg + 1)[lane]) << 32
		}
	case o.kind == register:
		x = w.getScalar(o.reg, count)
	case o.kind == symbol:
		x = (x + w.addresses[o.reg]) >> o.shift
	}
	if count == 1 {
		return uint64(uint32(x))
	}
	return x
}

func (w *wave) put(o *operand, lane, count int, x uint64) {
	if !o.vector() {
		w.setScalar(o.reg, count, x)
		return
	}
	for i := range count {
		if value := uint32(x >> (32 * i)); w.deferring {
			w.deferred = append(w.deferred, write{o.reg + i, lane, value})
		} else {
			w.lanesOf(o.reg + i)[lane] = value
		}
	}
}

// commit does the writes that were deferred.
func (w *wave) commit() {
	for _, d := range w.deferred {
		w.lanesOf(d.reg)[d.lane] = d.value
	}
	w.deferring, w.deferred = false, w.deferred[:0]
}

// expect returns a tag for the result of the instruction that is being run.
func (w *wave) expect(mask uint64) int {
	tag := slices.Index(w.pending, load{})
	if tag < 0 {
		tag, w.pending = len(w.pending), append(w.pending, load{})
	}
	w.pending[tag] = load{w.pc, mask}
	return tag
}

// Next runs registers alone until an instruction concerns the machine.
func (c *code) Next(state string) (gpu.Op, string) {
	const mostSteps, quietSteps = 1 << 21, 1 << 10
	w := c.unpack(state)
	anchor, limit := "", quietSteps
	for steps := range mostSteps {
		site := w.pc
		in := &c.code[site]
		w.pc++
		if in.access != nil {
			if op, ok := in.access(w); ok {
				if op.Site = site; in.ends {
					return op, ""
				}
				return op, w.pack()
			}
		} else if in.compute != nil {
			in.compute(w)
		}
		// Brent's cycle test, on a few turns after each doubling.
		if w.pc <= site && steps >= limit {
			if now := w.pack(); now == anchor {
				return gpu.Op{Kind: gpu.Spin, Site: site}, ""
			} else if anchor == "" {
				anchor = now
			}
			if steps > limit+quietSteps {
				anchor, limit = "", 2*steps
			}
		}
	}
	return gpu.Op{Kind: gpu.Diverge, Site: w.pc, Text: "a loop ran past the step limit"}, ""
}

// Deliver writes a result to its registers.
func (c *code) Deliver(state string, tag int, data []byte) string {
	w := c.unpack(state)
	done := w.pending[tag]
	w.pending[tag] = load{}
	c.code[done.site-1].deliver(w, done.lanes, data)
	return w.pack()
}

// Source describes an instruction.
func (c *code) Source(site int) gpu.Source {
	in := &c.code[min(max(site, 0), len(c.code)-1)]
	return gpu.Source{Pos: in.position(), Text: in.text, Instruction: in.text}
}

// pack writes the live registers, leaving out lanes that repeat the last one written.
func (w *wave) pack() string {
	out := binary.AppendUvarint(make([]byte, 0, 256), uint64(w.pc))
	for len(w.pending) > 0 && w.pending[len(w.pending)-1] == (load{}) {
		w.pending = w.pending[:len(w.pending)-1]
	}
	out = append(out, byte(w.sinceFlat[0]), byte(w.sinceFlat[1]))
	out = binary.AppendUvarint(binary.AppendUvarint(out, w.served), uint64(len(w.pending)))
	for _, p := range w.pending {
		out = binary.AppendUvarint(binary.AppendUvarint(out, uint64(p.site)), p.lanes)
	}
	w.eachLive(func(reg int) {
		if reg < firstVGPR {
			out = binary.AppendUvarint(out, uint64(w.scalar[reg]))
			return
		}
		values := w.lanesOf(reg)[:w.width()]
		for len(values) > 1 && values[len(values)-1] == values[len(values)-2] {
			values = values[:len(values)-1]
		}
		out = append(out, byte(len(values)))
		for _, v := range values {
			out = binary.LittleEndian.AppendUint32(out, v)
		}
	})
	return string(append(out, w.scratch...))
}

func (w *wave) width() int { return w.arch.WaveSize }

func (w *wave) eachLive(f func(reg int)) {
	for i, word := range w.Kernel.code[w.pc].live {
		eachLane(word, func(bit int) { f(64*i + bit) })
	}
}

func (c *code) unpack(state string) *wave {
	w := &wave{code: c}
	if state == "" {
		w.scratch = make([]byte, c.meta.ScratchBytes*c.arch.WaveSize)
		w.start()
		return w
	}
	in := []byte(state)
	number := func() uint64 {
		x, n := binary.Uvarint(in)
		in = in[n:]
		return x
	}
	w.pc = int(number())
	w.sinceFlat, in = [2]int{int(in[0]), int(in[1])}, in[2:]
	w.served = number()
	for range number() {
		w.pending = append(w.pending, load{int(number()), number()})
	}
	w.eachLive(func(reg int) {
		if reg < firstVGPR {
			w.scalar[reg] = uint32(number())
			return
		}
		values, n := w.lanesOf(reg), int(in[0])
		for lane := range w.width() {
			values[lane] = binary.LittleEndian.Uint32(in[1+4*min(lane, n-1):])
		}
		in = in[1+4*n:]
	})
	w.scratch = in
	return w
}
