package isa

import (
	"fmt"
	"math/bits"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Memory that a wave reaches without the machine lies in apertures far above every buffer.
const (
	apertureSize = 1 << 32
	ldsBase      = 0x7f03 << 48
	scratchBase  = 0x7000 << 48 // gfx1250 takes all that shares its top 6 bits for scratch, and puts the lane at bit 52
	tableBase    = 0x7c00 << 48 // the global offset table
	functionBase = 0x7d00 << 48
	returnBase   = 0x7d01 << 48 // plus the site of the call
	missingBase  = 0x7d02 << 48 // the symbols with no code or data
	hostBase     = 0x7f04 << 48 // the buffer of host calls
	hostZeros    = hostBase + 1<<12
	constantBase = 0x7f05 << 48 // each constant has an aperture, from here on
)

// Assembly kernels cut these pointers to the 48 bits that real ones have, so they lie below the first buffer.
const (
	argumentBase = 0xf0 << 32
	packetBase   = argumentBase + apertureSize
)

func inAperture(address uint64) bool {
	return address >= scratchBase || address-argumentBase < 2*apertureSize
}

// mayBeInAperture is a quick test that most accesses fail.
func mayBeInAperture(at []uint64) bool {
	var all uint64
	for ; len(at) >= 4; at = at[4:] {
		all |= at[0] | at[1] | at[2] | at[3]
	}
	for _, address := range at {
		all |= address
	}
	return all >= scratchBase || all&argumentBase == argumentBase
}

func lanesInLDS(at []uint64, mask uint64) (inLDS uint64) {
	eachLane(mask, func(lane int) { inLDS |= bit(at[lane]&^(apertureSize-1) == ldsBase) << lane })
	return inLDS
}

// placeInLDS turns addresses in LDS's aperture into those of the workgroup's buffer.
func (w *wave) placeInLDS(at []uint64) {
	base := uint64(w.lds)
	for i := range at {
		at[i] = base + at[i]%apertureSize
	}
}

// serveOwn performs the access for the lanes that need no machine, and returns the rest. What they load goes to w.own.
// If it cannot, it overwrites op with the reason.
func (a *access) serveOwn(w *wave, at []uint64, mask uint64, op *gpu.Op) (rest uint64, stops bool) {
	w.own = w.own[:0]
	watches := len(w.counts) > 0 || len(w.instrs[w.pc-1].counts) > 0
	for ; mask != 0; mask &= mask - 1 {
		lane := bits.TrailingZeros64(mask)
		address, fault := at[lane], ""
		switch memory, isOwn := w.ownMemory(address); {
		case inScratch(address, lane):
			if watches && w.meetsCount(a, uint32(address)) {
				return 0, w.instrs[w.pc-1].refuseStale(op)
			}
			fault = a.serveScratch(w, address%apertureSize, lane)
		case w.module.missingAt(address) != "":
			return 0, w.instrs[w.pc-1].refusal(op, w.module.unusable(w.module.missingAt(address)))
		case !isOwn:
			rest |= 1 << lane
		case len(memory) < a.bytes || a.kind != gpu.Load && address>>48 != hostBase>>48:
			fault = outOfBounds(lane)
		case a.dst.kind == register:
			w.own = append(w.own, memory[:a.bytes]...)
		}
		if fault != "" {
			return 0, issue(op, &gpu.Op{Kind: gpu.Fail, Text: fault})
		}
	}
	return rest, false
}

func outOfBounds(lane int) string {
	return fmt.Sprintf("access out of bounds: lane %d reaches outside its arguments, constants or scratch, or writes a constant", lane)
}

// ownMemory returns the bytes from an address on, if that is in an aperture which needs no machine and is not scratch.
func (w *wave) ownMemory(address uint64) ([]byte, bool) {
	var memory []byte
	switch base := address &^ (apertureSize - 1); {
	case base == argumentBase:
		memory = w.arguments
	case base == packetBase:
		memory = w.packet
	case base == hostBase:
		return w.hostBytes(address - base), true
	case address>>48 == tableBase>>48:
		return w.tableEntry(address - tableBase), true
	default:
		return w.constantAt(address)
	}
	return memory[min(address%apertureSize, uint64(len(memory))):], true
}
