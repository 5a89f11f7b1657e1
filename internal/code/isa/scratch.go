package isa

import (
	"encoding/binary"
	"fmt"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// A wave's scratch is rows of one word for each lane, like its registers. It has only those up to the last it wrote.

// dynamicStack is the bytes that a lane has beyond the fixed size, if the compiler could not bound its stack.
const dynamicStack = 16 << 10

func (k *Kernel) scratchBytes() uint64 {
	return uint64(k.meta.ScratchBytes + choose(k.meta.DynamicStack, dynamicStack, 0))
}

func inScratch(address uint64, lane int) bool {
	base := address &^ (apertureSize - 1)
	return base == scratchBase || base == scratchBase+uint64(lane)<<52
}

// serveScratch performs one lane's access.
func (a *access) serveScratch(w *wave, offset uint64, lane int) (fault string) {
	switch size := w.scratchBytes(); {
	case a.kind == gpu.Atomic:
		return outOfBounds(lane)
	case offset+uint64(a.bytes) <= size:
	case w.chain != "" && offset < uint64(w.scalar[stackPointer])+dynamicStack && w.meta.DynamicStack:
		return fmt.Sprintf("stack overflow: lane %d needs more than its %d bytes of stack, %d calls deep", lane, size, len(w.chain)/frameBytes)
	case uint64(w.scalar[stackPointer]) > size && (w.chain != "" || w.meta.DynamicStack):
		return fmt.Sprintf("stack overflow: lane %d needs more than its %d bytes of stack", lane, size)
	default:
		return outOfBounds(lane)
	}
	first, end := int(offset/4), int(offset+uint64(a.bytes)+3)/4
	w.unpackScratch()
	room := w.bytes[:0]
	for row := first; row < end; row++ {
		var word uint32
		if at := row*w.width + lane; at < len(w.scratch) {
			word = w.scratch[at]
		}
		room = binary.LittleEndian.AppendUint32(room, word)
	}
	if a.kind == gpu.Load {
		w.own = append(w.own, room[offset%4:][:a.bytes]...)
		return ""
	}
	a.gather(w, room[offset%4:][:0], 1<<lane)
	w.growScratch(end)
	for row := first; row < end; row++ {
		w.scratch[row*w.width+lane] = binary.LittleEndian.Uint32(room[4*(row-first):])
	}
	return ""
}

func (w *wave) growScratch(rows int) {
	if more := rows*w.width - len(w.scratch); more > 0 {
		w.scratch = append(w.scratch, make([]uint32, more)...)
	}
}

// unpackScratch is put off until a wave touches its scratch.
func (w *wave) unpackScratch() {
	for w.packedScratch != "" {
		w.growScratch(len(w.scratch)/w.width + 1)
		w.packedScratch = unpackLanes(w.scratch[len(w.scratch)-w.width:], w.packedScratch)
	}
}

// packScratch leaves out the zeros at the end.
func (w *wave) packScratch(out []byte) []byte {
	end := len(w.scratch)
	for end > 0 && w.scratch[end-1] == 0 {
		end--
	}
	for at := 0; at < end; at += w.width {
		out = packLanes(out, w.scratch[at:at+w.width])
	}
	return append(out, w.packedScratch...)
}

// dropStack forgets the frame of a function that returns, which must not tell two states apart.
func (w *wave) dropStack() {
	top := w.scalar[stackPointer]
	w.unpackScratch()
	w.scratch = w.scratch[:min(len(w.scratch), int((uint64(top)+3)/4)*w.width)]
	w.forgetCounts(top, 1<<32-1)
}
