package proto

import (
	"cmp"

	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// LL puts a 32-bit flag beside every 4 bytes of data, and needs no tail and no fence (RCCL, src/device/prims_ll.h).

const (
	llFIFOBytes = 256 << 10
	// llCleanMask picks the eight steps in every 2^31 that also refill a slot's unused lines.
	llCleanMask = 0x7ffffff8
)

func llGeometry(c *Collective) geometry {
	lines := script.Lines{Size: 16, Payload: 8, Flags: 2}
	return flaggedGeometry(lines, cmp.Or(c.sizes.ll, llFIFOBytes), int64(c.gpus[0].Arch.WaveSize))
}

// flaggedGeometry is that of a protocol whose calls are one step each.
func flaggedGeometry(lines script.Lines, fifoBytes, waveLines int64) geometry {
	slot := stepBytes(fifoBytes) / int64(lines.Size) * int64(lines.Payload)
	return geometry{
		lines: lines, steps: fifoSteps, sliceSteps: 1, slices: 1,
		slotBytes: slot, leastSlice: slot, chunkBytes: slot, waveBytes: waveLines * int64(lines.Payload),
	}
}

func emitLL(to []script.Instr, s slice) []script.Instr {
	to = s.move(s.openFlagged(to))
	if s.cleans() {
		to = s.cleanUp(to)
	}
	return s.closeFlagged(to)
}

func (s *slice) cleans() bool {
	return s.policy.LLCleanup == toggleOn && nextCleanup(s.sendStep) == s.sendStep
}

// openFlagged waits for room. The poll is an atomic add of 0, which LLVM 22 turns into an agent-scope load.
func (s *slice) openFlagged(to []script.Instr) []script.Instr {
	if !s.does(sends) {
		return to
	}
	return s.barrier.emit(s.awaitRoom(to, gpu.Agent), script.Every, "barrier before the data")
}

func (s *slice) closeFlagged(to []script.Instr) []script.Instr {
	if !s.does(receives) {
		return to
	}
	return s.postHeads(s.barrier.emit(to, script.Every, "barrier after the data"))
}

// cleanUp gives the lines that the slice left alone its flag, so that no old flag lives to see the count wrap.
func (s *slice) cleanUp(to []script.Instr) []script.Instr {
	lines := s.shape.lines
	m := script.Move{Bytes: s.shape.slotBytes - roundUp(s.bytes, int64(lines.Payload))}
	for _, end := range s.targets() {
		m.Dsts[m.NDsts] = s.fifoRef(s.fifoStore, end, s.sendStep)
		m.Dsts[m.NDsts].Addr += gpu.Addr(lines.Wire(s.bytes))
		m.NDsts++
	}
	if m.Bytes == 0 || m.NDsts == 0 {
		return to
	}
	return append(to, script.Instr{Kind: script.Bulk, Move: m, Step: "clean up the unused lines"})
}

// llHistory performs the last eight clean-up steps before the first step, with no payload.
func llHistory(s *shape, sender *Policy) []byte {
	const period = 1 << 31
	if sender.LLCleanup != toggleOn || s.firstStep <= llCleanMask {
		return nil
	}
	fifo := make([]byte, s.fifoBytes())
	// Eight in a row cover every slot, so anything earlier than the last eight is overwritten.
	step := nextCleanup(s.firstStep - min(s.firstStep, period))
	for ; step < s.firstStep; step = nextCleanup(step + 1) {
		copy(fifo[s.slot(step):], blank(nil, s.lines, s.slotBytes, step+1))
	}
	return fifo
}

// nextCleanup returns the first clean-up step from this one on.
func nextCleanup(step uint64) uint64 {
	if step&llCleanMask == llCleanMask {
		return step
	}
	return step&^7 | llCleanMask
}

// nextWrap returns the first step from this one on whose flag is 0.
func nextWrap(step uint64) uint64 { return step | 0xffffffff }
