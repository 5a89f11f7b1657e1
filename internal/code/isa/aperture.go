package isa

import (
	"fmt"
	"math/bits"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Memory that a wave reaches without the machine lies in apertures far above every buffer.
const (
	apertureSize = 1 << 32
	argumentBase = 0x7f01 << 48
	packetBase   = 0x7f02 << 48
	ldsBase      = 0x7f03 << 48
	scratchBase  = 0x7000 << 48 // gfx1250 takes all that shares its top 6 bits for scratch, and puts the lane at bit 52
	constantBase = 0x7f05 << 48 // each constant has an aperture, from here on
)

// mayBeInAperture is a quick test that most accesses fail.
func mayBeInAperture(at []uint64) bool {
	var all uint64
	for ; len(at) >= 4; at = at[4:] {
		all |= at[0] | at[1] | at[2] | at[3]
	}
	for _, address := range at {
		all |= address
	}
	return all >= scratchBase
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
func (a *access) serveOwn(w *wave, at []uint64, mask uint64) (rest uint64, fault string) {
	w.own = w.own[:0]
	for ; mask != 0; mask &= mask - 1 {
		lane := bits.TrailingZeros64(mask)
		switch memory, isOwn := w.ownMemory(at[lane], lane, a.kind); {
		case !isOwn:
			rest |= 1 << lane
		case len(memory) < a.bytes:
			return 0, fmt.Sprintf("access out of bounds: lane %d reaches outside its arguments, constants or scratch, or writes a constant", lane)
		case a.kind == gpu.Store:
			a.gather(w, memory[:0], 1<<lane)
		default:
			w.own = append(w.own, memory[:a.bytes]...)
		}
	}
	return rest, ""
}

// ownMemory returns the bytes from an address on, if that is in an aperture which needs no machine.
func (w *wave) ownMemory(address uint64, lane int, kind gpu.OpKind) ([]byte, bool) {
	var memory []byte
	base, offset := address&^(apertureSize-1), address%apertureSize
	switch constant := (base - constantBase) / apertureSize; {
	case base == scratchBase || base == scratchBase+uint64(lane)<<52:
		if kind == gpu.Atomic {
			return nil, true
		}
		size := w.meta.ScratchBytes
		return w.touchScratch()[lane*size : (lane+1)*size][min(offset, uint64(size)):], true
	case base == argumentBase:
		memory = w.arguments
	case base == packetBase:
		memory = w.packet
	case base >= constantBase && constant < uint64(len(w.variables)):
		memory = w.module.variables[w.variables[constant]].data
	default:
		return nil, false
	}
	if kind != gpu.Load {
		return nil, true
	}
	return memory[min(offset, uint64(len(memory))):], true
}

// touchScratch returns all lanes' scratch, which a wave has no memory for until it asks.
func (w *wave) touchScratch() []byte {
	if len(w.scratch) == 0 {
		w.scratch = extend(w.scratch, w.meta.ScratchBytes*w.width)
		clear(w.scratch[copy(w.scratch, w.packedScratch):])
		w.packedScratch = ""
	}
	return w.scratch
}
