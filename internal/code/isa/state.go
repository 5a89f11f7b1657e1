package isa

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Waves as strings, which proofs hash and remember.

// Next is that of a wave in a packed state.
func (c *code) Next(state string) (op gpu.Op, after string) {
	w := c.unpack(state)
	defer c.spare.Put(w)
	w.Next(&op)
	return op, w.State()
}

// Deliver is that of a wave in a packed state.
func (c *code) Deliver(state string, tag int, data []byte) string {
	w := c.unpack(state)
	defer c.spare.Put(w)
	w.Deliver(tag, data)
	return w.State()
}

// pack writes the live registers into the workspace. It leaves out lanes that repeat the last one written, and the
// zeros at the end of scratch.
func (w *wave) pack() []byte {
	out := binary.AppendUvarint(w.work.state[:0], uint64(w.pc))
	for _, mask := range [...]uint64{w.counters.inLDS, w.counters.flatVector, w.counters.flatLDS, bit(w.counters.scalar)} {
		out = binary.AppendUvarint(out, mask)
	}
	out = binary.AppendUvarint(binary.AppendUvarint(out, w.served), uint64(len(w.pending)))
	for i := range w.pending {
		p := &w.pending[i]
		for _, x := range [...]uint64{uint64(p.site), p.lanes, p.held, uint64(p.path)<<1 | bit(p.usedEarly), uint64(len(p.data))} {
			out = binary.AppendUvarint(out, x)
		}
		out = append(out, p.data...)
	}
	out = binary.AppendUvarint(out, uint64(len(w.dirty)))
	for _, d := range w.dirty {
		out = binary.AppendUvarint(binary.AppendUvarint(out, uint64(d.addr)), uint64(d.value))
	}
	w.instrs[w.pc].live.each(func(reg int) {
		if reg < firstVGPR {
			out = binary.AppendUvarint(out, uint64(w.scalar[reg]))
			return
		}
		values := w.lanesOf(reg)
		n := len(values)
		for last := values[n-1]; n > 1 && values[n-2] == last; {
			n--
		}
		out = extend(append(out, byte(n)), 4*n)
		putWords(out[len(out)-4*n:], values[:n])
	})
	out = append(append(out, w.packedScratch...), bytes.TrimRight(w.scratch, "\x00")...)
	w.work.state = out
	return out
}

func (c *code) unpack(in string) *wave {
	w := c.spare.Get().(*wave)
	if in == "" {
		w.start(c)
		return w
	}
	number := func() uint64 {
		x, n := binary.Uvarint([]byte(in[:min(len(in), binary.MaxVarintLen64)]))
		in = in[n:]
		return x
	}
	w.reset(c)
	w.pc, w.atRest = int(number()), false
	w.counters = counters{number(), number(), number(), number() != 0}
	w.served = number()
	loads := int(number())
	w.pending = slices.Grow(w.pending, loads)[:loads]
	for i := range w.pending {
		p := &w.pending[i]
		p.site, p.lanes, p.held = int(number()), number(), number()
		how, size := number(), number()
		p.path, p.usedEarly, p.data, in = gpu.Path(how>>1), how&1 != 0, append(p.data[:0], in[:size]...), in[size:]
		if p.site != 0 {
			w.awaited |= w.instrs[p.site-1].fills
		}
	}
	for range number() {
		w.dirty = append(w.dirty, dirtyWord{gpu.Addr(number()), uint32(number())})
	}
	w.instrs[w.pc].live.each(func(reg int) {
		if reg < firstVGPR {
			w.scalar[reg] = uint32(number())
			return
		}
		values, n := w.lanesOf(reg), int(in[0])
		getWords(values[:n], []byte(in[1:1+4*n]))
		fill(values[n:], values[n-1])
		in = in[1+4*n:]
	})
	w.packedScratch = in
	return w
}
