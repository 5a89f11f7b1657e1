package proto

import (
	"cmp"

	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Simple sends plain data and announces it with the tail (RCCL, src/device/prims_simple.h).

const simpleFIFOBytes = 4 << 20

func simpleGeometry(c *Collective) geometry {
	g := geometry{steps: fifoSteps, sliceSteps: 1, slices: 1, waveBytes: int64(c.gpus[0].Arch.WaveSize) * laneBytes}
	switch {
	case c.schedule.sliced && c.nodes() == 1 && c.chips[0].wholeChunks:
		g.sliceSteps = 4
	case c.schedule.sliced:
		g.sliceSteps, g.slices = 2, 2
	}
	g.slotBytes = stepBytes(cmp.Or(c.sizes.simple, simpleFIFOBytes)) * g.sliceSteps
	if c.schedule.pointToPoint {
		g.slotBytes = c.sendStepBytes(g.slotBytes)
	}
	g.leastSlice, g.chunkBytes = roundUp(g.slotBytes/32, laneBytes), g.slotBytes*g.slices
	return g
}

func emitSimple(to []script.Instr, s slice) []script.Instr {
	steps := uint64(s.shape.sliceSteps)
	for _, end := range s.sources() {
		to = s.await(to, end.tail, s.recvStep+steps, gpu.System, "wait for the tail")
	}
	to = s.awaitRoom(to, gpu.System)
	to = s.barrier.emit(to, script.Every, "barrier before the data")
	to = s.move(to)
	to = s.barrier.emit(to, script.Every, "barrier after the data")
	to = s.postSendFence(to)
	for _, end := range s.targets() {
		if end.link == gpu.PCIe && s.flushesPeers {
			to = append(to, script.Instr{Kind: script.HDPFlush, Role: script.Last, Unit: end.peer, Step: "flush the peer's HDP"})
		}
		to = post(to, end.tail, s.sendStep+steps, "post the tail")
	}
	return s.postHeads(to)
}

// postSendFence stands between the data and the tail. The cheap one is every wave's, in every call; the others are
// the posting wave's, and only after data was sent.
func (s *slice) postSendFence(to []script.Instr) []script.Instr {
	const step = "post-send fence"
	switch {
	case s.policy.PostSendFence == fenceCheap:
		return s.fence.emit(to, script.Every, step)
	case s.does(sends) && s.bytes > 0:
		return s.fence.emit(to, script.Last, step)
	}
	return to
}
