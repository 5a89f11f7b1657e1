package isa

import (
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

// pack writes the live registers into the workspace.
func (w *wave) pack() []byte {
	out := w.packCalls(binary.AppendUvarint(w.work.state[:0], uint64(w.pc)))
	for _, mask := range [...]uint64{w.counters.inLDS, w.counters.flatVector, w.counters.flatLDS, bit(w.counters.scalar)} {
		out = binary.AppendUvarint(out, mask)
	}
	out = binary.AppendUvarint(binary.AppendUvarint(out, w.served), uint64(len(w.pending)))
	for i := range w.pending {
		p := &w.pending[i]
		for _, x := range [...]uint64{uint64(p.site), p.routineID(), p.lanes, p.held, uint64(p.path)<<1 | bit(p.usedEarly), uint64(len(p.data))} {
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
		out = packLanes(out, w.lanesOf(reg))
	})
	out = w.packScratch(out)
	w.work.state = out
	return out
}

func (p *load) routineID() uint64 {
	if p.site == 0 {
		return 0
	}
	return p.from.id
}

func (w *wave) packCalls(out []byte) []byte {
	out = append(binary.AppendUvarint(binary.AppendUvarint(out, w.id), uint64(len(w.chain))), w.chain...)
	var stale uint64
	for n := 0; w.suspect != 0 && n < len(w.stale); n++ {
		stale |= bit(w.stale[n] != 0) << n
	}
	out = binary.AppendUvarint(out, stale)
	eachLane(stale, func(n int) { out = binary.AppendUvarint(out, w.stale[n]) })
	out = binary.AppendUvarint(out, uint64(len(w.counts)))
	for _, c := range w.counts {
		for _, x := range [...]uint64{uint64(c.offset), uint64(c.cell), c.owner, bit(c.stale)} {
			out = binary.AppendUvarint(out, x)
		}
	}
	return w.packLeftovers(out)
}

// A run of lanes is packed as a byte with its kind and length, and then its words.
const (
	zeroRun     = iota << 6 // none
	sameRun                 // one
	steppingRun             // the first, and what each lane adds
	plainRun                // all
)

// packLanes writes a register as runs. Most hold one value, or an index or address that steps from lane to lane.
func packLanes(out []byte, values []uint32) []byte {
	for len(values) > 0 {
		n, step := 1, uint32(0)
		if len(values) > 1 {
			n, step = 2, values[1]-values[0]
		}
		for next := values[n-1] + step; n < len(values) && values[n] == next; next += step {
			n++
		}
		switch {
		case step == 0 && values[0] == 0:
			out = append(out, zeroRun|byte(n-1))
		case step == 0:
			out = binary.LittleEndian.AppendUint32(append(out, sameRun|byte(n-1)), values[0])
		case n > 2:
			out = binary.LittleEndian.AppendUint64(append(out, steppingRun|byte(n-1)), join(values[0], step))
		default:
			for n = 1; n < len(values) && (n+2 >= len(values) || values[n+1]-values[n] != values[n+2]-values[n+1]); {
				n++
			}
			out = extend(append(out, plainRun|byte(n-1)), 4*n)
			putWords(out[len(out)-4*n:], values[:n])
		}
		values = values[n:]
	}
	return out
}

func unpackLanes(values []uint32, in string) (rest string) {
	for len(values) > 0 {
		kind, run := in[0]&plainRun, values[:in[0]&^plainRun+1]
		switch in, values = in[1:], values[len(run):]; kind {
		case zeroRun:
			clear(run)
		case sameRun:
			fill(run, binary.LittleEndian.Uint32([]byte(in[:4])))
			in = in[4:]
		case steppingRun:
			both := binary.LittleEndian.Uint64([]byte(in[:8]))
			for i := range run {
				run[i] = uint32(both) + uint32(i)*uint32(both>>32)
			}
			in = in[8:]
		default:
			getWords(run, []byte(in[:4*len(run)]))
			in = in[4*len(run):]
		}
	}
	return in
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
	w.routine = c.routineOf(number())
	depth := number()
	w.chain, in = gpu.Chain(in[:depth]), in[depth:]
	if stale := number(); stale != 0 {
		eachLane(stale, func(n int) { w.stale[n] = number() })
		w.noteStale()
	}
	for range number() {
		w.counts = append(w.counts, count{uint32(number()), int(number()), number(), number() != 0})
	}
	for lanes := number(); lanes != 0; lanes = number() {
		w.left = append(w.left, leftover{int(number()), lanes})
	}
	w.counters = counters{number(), number(), number(), number() != 0}
	w.served = number()
	loads := int(number())
	w.pending = slices.Grow(w.pending, loads)[:loads]
	for i := range w.pending {
		p := &w.pending[i]
		p.site, p.from, p.lanes, p.held = int(number()), c.routineOf(number()), number(), number()
		how, size := number(), number()
		p.path, p.usedEarly, p.data, in = gpu.Path(how>>1), how&1 != 0, append(p.data[:0], in[:size]...), in[size:]
		if p.site != 0 {
			w.awaited |= p.instr().fills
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
		in = unpackLanes(w.lanesOf(reg), in)
	})
	w.packedScratch = in
	return w
}
