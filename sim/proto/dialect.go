package proto

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// A dialect is a policy lowered for one architecture: the instructions and access bits that protocols emit.
type dialect struct {
	policy Policy
	// flushesPeers says that a sender flushes the HDP of a PCIe peer.
	flushesPeers bool

	barrier sequence
	fence   sequence // after a send
	acquire sequence // after a poll
	release sequence // before the second store of a pair
	// gin's fences: __threadfence_system, and the release before a copy.
	systemFence, agentRelease sequence

	fifoLoad, fifoStore, userLoad, userStore script.Ref
}

// A sequence is lowered waits, barriers, write-backs and invalidates.
type sequence []gpu.Op

func newDialect(arch *gpu.Arch, chip *chip, p Policy) *dialect {
	d := &dialect{policy: p, barrier: arch.SyncThreads(chip.barrierScope)}
	load := lower(arch, gpu.PrimLoad, gpu.Acquire, gpu.System)
	d.acquire = load[slices.IndexFunc(load, func(op gpu.Op) bool { return op.Kind == gpu.Load })+1:]
	store := lower(arch, gpu.PrimStore, gpu.Release, gpu.System)
	d.release = store[:len(store)-1]

	d.systemFence = lower(arch, gpu.PrimFence, gpu.SeqCst, gpu.System)
	d.agentRelease = lower(arch, gpu.PrimFence, gpu.Release, gpu.Agent)

	switch p.PostSendFence {
	case fenceOneWave: // ROCm/rccl#1766
		d.fence = sequence{{Kind: gpu.Wait}, {Kind: gpu.Invalidate, Scope: gpu.System}}
	case fenceCheap: // ROCm/rccl#1830
		d.fence = append(sequence{{Kind: gpu.Wait}}, d.barrier...)
	case fenceAgent:
		d.fence = lower(arch, gpu.PrimFence, gpu.SeqCst, gpu.Agent)
	case fenceSystem:
		d.fence = d.systemFence
	}

	pair, halves := p.FIFOStore == storeReleasePair, p.AccessWidth == width8
	d.fifoLoad = access(p.FIFOLoad == loadSystem, p.FIFOLoad == loadNT)
	d.fifoStore = access(p.FIFOStore == storeSystem || pair, p.FIFOStore == storeNT)
	d.fifoLoad.Halves, d.fifoStore.Halves, d.fifoStore.Release = halves, halves || pair, pair
	u := p.UserAccess
	d.userLoad = access(u == userSystem || u == userSystemLoad, u == userNT || u == userNTLoad)
	d.userStore = access(u == userSystem, u == userNT)
	return d
}

func access(system, nt bool) script.Ref {
	if system {
		return script.Ref{Scope: gpu.System}
	}
	return script.Ref{NT: nt}
}

// lower is for combinations that every architecture has.
func lower(arch *gpu.Arch, p gpu.Primitive, order gpu.Order, scope gpu.Scope) sequence {
	ops, err := arch.Lower(p, order, scope)
	if err != nil {
		panic(fmt.Sprintf("proto: lowering for %s: %v", arch.Name, err))
	}
	return ops
}

func (q sequence) emit(to []script.Instr, role script.Role, step string) []script.Instr {
	for i := range q {
		op, kind := &q[i], script.Wait
		switch op.Kind {
		case gpu.Barrier:
			kind = script.Barrier
		case gpu.Writeback:
			kind = script.Writeback
		case gpu.Invalidate:
			kind = script.Invalidate
		}
		to = append(to, script.Instr{Kind: kind, Role: role, Scope: op.Scope, Loads: op.Loads, Stores: op.Stores, Step: step})
	}
	return to
}
