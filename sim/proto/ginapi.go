package proto

import (
	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// GIN's calls over SDMA, after RCCL's src/include/nccl_device/gin/anvil_sdma/gin_anvil_sdma.h. The first wave makes
// them. Queue and dirty bit are both numbered by the peer.

// transfer is a put or a get. A copy is marked only once it is in the queue.
func (k *ginKernel) transfer(to []script.Instr, peer int, dst, src script.Ref) []script.Instr {
	step := k.policy.GINTransfer.String()
	move := script.Instr{Kind: script.Bulk, Role: script.First, Move: script.Move{Bytes: k.ch.bytes, NSrcs: 1, NDsts: 1}, Step: step}
	move.Move.Srcs[0], move.Move.Dsts[0] = src, dst
	switch {
	case k.ch.bytes == 0:
		return to
	case k.ch.bytes <= k.sdmaAbove:
		return append(to, move)
	}
	move.Kind, move.Unit = script.SDMACopy, peer
	to = append(k.agentRelease.emit(to, script.First, step), move)
	if k.policy.GINFlush == flushCounter {
		return to
	}
	return append(to, k.onDirty(script.Mark, 1<<peer, 0, "mark the queue"))
}

func (k *ginKernel) onDirty(kind script.Kind, value, when uint64, step string) script.Instr {
	return script.Instr{Kind: kind, Role: script.First, Cell: k.ranks[k.rank].dirty, Scope: gpu.Agent, Value: value, When: when, Step: step}
}

func quiet(peer int, when uint64, step string) script.Instr {
	return script.Instr{Kind: script.SDMAQuiet, Role: script.First, Unit: peer, When: when, Step: step}
}

// flush waits for the queues that are marked, or with a counter for all that they hold.
func (k *ginKernel) flush(to []script.Instr) []script.Instr {
	const step, anyBit = "flush", ^uint64(0)
	how := k.policy.GINFlush
	unmark := k.onDirty(script.Unmark, 0, anyBit, "flush: clear the marks")
	if how != flushCounter {
		to = append(to, k.onDirty(script.Read, 0, 0, "flush: read the marks"))
	}
	if how == flushClearFirst {
		to = append(to, unmark)
	}
	for peer := range k.ranks {
		switch {
		case peer == k.rank:
		case how == flushCounter:
			to = append(to, quiet(peer, 0, step))
		default:
			to = append(to, quiet(peer, 1<<peer, step))
		}
	}
	switch how {
	case flushOwnedBits:
		to = append(to, unmark)
	case flushClearAll:
		unmark.Kind = script.Post
		to = append(to, unmark)
	}
	return k.systemFence.emit(k.barrier.emit(to, script.Every, step), script.Every, step)
}

// signal adds to the cells of some peers, with the fence where the policy puts it.
func (k *ginKernel) signal(to []script.Instr, peers []int, phase ginPhase) []script.Instr {
	if k.policy.GINSignalFence == signalFenceBefore {
		to = k.systemFence.emit(to, script.First, "signal")
	}
	for _, peer := range peers {
		to = append(to, script.Instr{
			Kind: script.Signal, Role: script.First, Cell: k.ranks[peer].signals[k.ch.index][k.rank][phase], Scope: gpu.System,
			Value: uint64(k.launch + 1), Step: "signal",
		})
	}
	if k.policy.GINSignalFence == signalFenceAfter {
		to = k.systemFence.emit(to, script.First, "signal")
	}
	return to
}

func (k *ginKernel) awaitSignals(to []script.Instr, peers []int, phase ginPhase) []script.Instr {
	const step = "wait for the signals"
	for _, peer := range peers {
		to = append(to, script.Instr{
			Kind: script.Await, Role: script.First, Cell: k.ranks[k.rank].signals[k.ch.index][peer][phase], Scope: gpu.System,
			Value: uint64(k.launch + 1), Step: step,
		})
	}
	return k.acquire.emit(to, script.First, step)
}

func (k *ginKernel) peers(self bool) []int {
	var all []int
	for peer := range k.ranks {
		if self || peer != k.rank {
			all = append(all, peer)
		}
	}
	return all
}

// meet is GIN's barrier.
func (k *ginKernel) meet(to []script.Instr, fence ginBarrierFence, phase ginPhase) []script.Instr {
	puts := fence == barrierFencePut || fence == barrierFenceBoth
	to = k.barrier.emit(to, script.Every, "barrier")
	if puts {
		to = k.flush(to)
	}
	to = k.awaitSignals(k.signal(to, k.peers(puts), phase), k.peers(puts), phase)
	if fence == barrierFenceGet || fence == barrierFenceBoth {
		to = k.flush(to)
	}
	return k.barrier.emit(to, script.Every, "barrier")
}

// announce sends each peer a signal of its own. A strong one first drains the queue, whatever its mark says.
func (k *ginKernel) announce(to []script.Instr, phase ginPhase) []script.Instr {
	for _, peer := range k.peers(false) {
		if k.policy.GINSync == syncStrongSignal {
			to = append(to, quiet(peer, 0, "signal"))
		}
		to = k.signal(to, []int{peer}, phase)
	}
	return k.barrier.emit(k.awaitSignals(to, k.peers(false), phase), script.Every, "sync the group")
}
