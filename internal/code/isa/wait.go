package isa

import (
	"math/bits"
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// counts returns what a wait lets stay on the counters of loads, stores, and LDS and scalar accesses.
func (d *decoder) counts() (loads, stores, lds, scalar uint64) {
	loads, stores, lds, scalar = gpu.AnyCount, gpu.AnyCount, gpu.AnyCount, gpu.AnyCount
	if d.name == "s_wait_idle" {
		return 0, 0, 0, 0
	}
	if d.name == "s_waitcnt" && len(d.operands) == 0 {
		for _, word := range d.words {
			counter, count, _ := strings.Cut(strings.TrimSuffix(word, ")"), "(")
			n, ok := parseInteger(count)
			if into := map[string]*uint64{"vmcnt": &loads, "lgkmcnt": &lds, "expcnt": new(uint64)}[counter]; ok && into != nil {
				*into = n
				delete(d.mods, word)
			}
		}
		return loads, loads, lds, lds
	}
	switch n := d.want(1)[0].value; d.name {
	case "s_waitcnt":
		if loads, lds = n&0xf|n>>10&0x30, n>>8&0xf; lds == 0xf {
			lds = gpu.AnyCount
		}
		return loads, loads, lds, lds
	case "s_wait_loadcnt":
		loads = n
	case "s_wait_storecnt":
		stores = n
	case "s_wait_kmcnt":
		scalar = n
	case "s_wait_dscnt":
		lds = n
	case "s_wait_loadcnt_dscnt":
		loads, lds = n>>8, n&0xff
	case "s_wait_storecnt_dscnt":
		stores, lds = n>>8, n&0xff
	}
	return loads, stores, lds, scalar
}

// wait decodes a wait. Scalar loads return in any order, so only a wait for 0 tells of them.
func wait(d *decoder) {
	loads, stores, lds, scalar := d.counts()
	d.in.drains = stores == 0
	d.in.access = func(w *wave, op *gpu.Op) bool {
		keepLoads, keepStores, keepLDS := uint8(min(loads, gpu.AnyCount)), uint8(min(stores, gpu.AnyCount)), uint8(gpu.AnyCount)
		if w.gfx9 {
			keepLoads = w.counters.passVector(keepLoads)
			keepStores = keepLoads
		}
		if lds < gpu.AnyCount {
			keepLDS = w.counters.passLDS(uint8(lds))
		}
		scalars := scalar == 0 && w.passScalar()
		return (min(keepLoads, keepStores, keepLDS) < gpu.AnyCount || scalars) &&
			issue(op, &gpu.Op{Kind: gpu.Wait, Loads: keepLoads, Stores: keepStores, LDS: keepLDS, Scalars: scalars})
	}
}

// counters holds what the machine does not know of a wave's counters. Bit 0 of a mask is the youngest instruction.
//
// A flat access is on the vector and the LDS counter, whichever memory it reaches. On gfx12 it leaves both in order.
// On gfx9 it may leave either early, so a wait for more than 0 is met without it: hasFlatLgkmVMemCountInOrder in
// LLVM's SIInsertWaitcnts.cpp.
type counters struct {
	// inLDS marks those on the LDS counter that the machine has there too.
	inLDS uint64
	// flatVector and flatLDS mark gfx9's flat accesses.
	flatVector, flatLDS uint64
	// scalar says that the machine may have scalar accesses to wait for.
	scalar bool
}

func (c *counters) addVector(flat bool) { c.flatVector = c.flatVector<<1 | bit(flat) }

func (c *counters) addLDS(inMachine, flat bool) {
	const oldest = 1 << 63 // stands for all that are older still
	c.inLDS, c.flatLDS = c.inLDS&oldest|c.inLDS<<1|bit(inMachine), c.flatLDS<<1|bit(flat)
}

// staying returns how many instructions may still be unfinished after a wait for n.
func staying(n uint8, flat uint64) uint8 {
	if n == 0 || flat == 0 {
		return n
	}
	inOrder := ^flat
	for range n {
		inOrder &= inOrder - 1
	}
	return uint8(min(bits.TrailingZeros64(inOrder), gpu.AnyCount))
}

// passVector takes a wait for n on gfx9's vector counter, and returns the machine's count for it.
func (c *counters) passVector(n uint8) uint8 {
	n = staying(n, c.flatVector)
	c.flatVector &= lowBits(int(n))
	return n
}

// passLDS does so for the LDS counter.
func (c *counters) passLDS(n uint8) uint8 {
	stay := lowBits(int(staying(n, c.flatLDS)))
	if c.inLDS&^stay == 0 {
		return gpu.AnyCount
	}
	c.inLDS, c.flatLDS = c.inLDS&stay, c.flatLDS&stay
	return uint8(bits.OnesCount64(c.inLDS))
}

// count notes an access on its counters. again says that some of its lanes have been to LDS.
func (w *wave) count(path gpu.Path, flat, again bool) {
	switch {
	case path == gpu.LDS:
		w.counters.addLDS(true, flat && w.gfx9)
	case path == gpu.Scalar:
		w.counters.scalar = true
	case w.gfx9:
		w.counters.addVector(flat)
	case flat && !again:
		w.counters.addLDS(false, false)
	}
}

// splitBarrier decodes either half of gfx12's barrier.
func splitBarrier(d *decoder) {
	if id := d.want(1)[0]; id.kind != integer || uint16(id.value) != 0xffff {
		d.refuse("a barrier other than the workgroup's")
	}
	if d.name == "s_barrier_wait" {
		d.emit(gpu.Op{Kind: gpu.Barrier, Split: true})
	} else {
		d.emit(gpu.Op{Kind: gpu.Arrive})
	}
}

// joinBarriers makes one barrier of a signal and its wait, if only arithmetic lies between. That spares the search a state.
func (r *routine) joinBarriers() {
	entered := make([]bool, len(r.instrs)+1)
	for i := range r.instrs {
		if target := r.instrs[i].target; target >= 0 {
			entered[target] = true
		}
	}
	var signal *instr
	for i := range r.instrs {
		switch in := &r.instrs[i]; {
		case in.kind == gpu.Arrive:
			signal = in
		case in.kind == gpu.Barrier && signal != nil && !entered[i]:
			signal.access, signal = nil, nil
			in.access = func(_ *wave, op *gpu.Op) bool { return issue(op, &gpu.Op{Kind: gpu.Barrier}) }
		case entered[i] || in.access != nil || in.target >= 0 || in.ends:
			signal = nil
		}
	}
}
