package isa

import (
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// counts returns what a wait lets stay on the counters of loads, stores, and LDS and scalar accesses.
func (d *decoder) counts() (loads, stores, lds, scalar uint64) {
	loads, stores, lds, scalar = gpu.AnyCount, gpu.AnyCount, gpu.AnyCount, gpu.AnyCount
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
		loads, lds = n&0xf|n>>10&0x30, n>>8&0xf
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

// wait decodes a wait. Scalar loads return in any order, so only a wait for 0 tells of them; and as a flat access is
// on LDS's counter too, such a wait there also covers the last of those.
func wait(d *decoder) {
	loads, stores, lds, scalar := d.counts()
	d.in.drains = stores == 0
	d.in.access = func(w *wave, op *gpu.Op) bool {
		keep := [2]uint64{min(loads, gpu.AnyCount), min(stores, gpu.AnyCount)}
		for c, since := range w.sinceFlat {
			if since > 0 && lds == 0 {
				keep[c] = min(keep[c], uint64(since-1))
			}
			if since > 0 && keep[c] < uint64(since) {
				w.sinceFlat[c] = 0
			}
		}
		waits := min(keep[0], keep[1]) < gpu.AnyCount || scalar == 0 && len(w.pending) > 0
		return waits && issue(op, &gpu.Op{Kind: gpu.Wait, Loads: uint8(keep[0]), Stores: uint8(keep[1]), Scalars: scalar == 0})
	}
}

// count notes an instruction on a vector counter.
func (w *wave) count(op *gpu.Op, flat bool) {
	c := 0
	if !gpu.ChipOf(w.arch).OneCounter && op.Kind != gpu.Load && !op.Returns {
		c = 1
	}
	if flat {
		w.sinceFlat[c] = 1
	} else if w.sinceFlat[c] > 0 {
		w.sinceFlat[c] = (w.sinceFlat[c] + 1) % (gpu.AnyCount + 1)
	}
}
