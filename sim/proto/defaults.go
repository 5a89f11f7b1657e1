package proto

import (
	"cmp"

	"github.com/collsim/collsim/sim/gpu"
)

// A chip is what RCCL ships for one architecture.
type chip struct {
	barrierScope gpu.Scope
	ll128Line    int32
	// ll128 says that RCCL can enable LL128 at all, and ll128Default that it does so unasked on one node.
	ll128, ll128Default bool
	// wholeChunks says that on one node a ring's chunk is a single slice.
	wholeChunks bool
	// peerChannels is the channels for each xGMI peer. RCCL's figures are for 8 GPUs; we assume that fewer get a share.
	peerChannels, mostChannels int
	// llUpTo, if set, is the size up to which an all-reduce uses LL whatever the tuning model says.
	llUpTo Size

	shipped map[Protocol]Policy
	// registeredLL128 is LL128's user access with registered buffers.
	registeredLL128 UserAccess
}

func chips() map[string]*chip {
	row := func(fence Fence, acquire Switch, store FIFOStore, load FIFOLoad, user UserAccess) Policy {
		return Policy{PostSendFence: fence, PollAcquire: acquire, FIFOStore: store, FIFOLoad: load, UserAccess: user}
	}
	return map[string]*chip{
		"gfx942": {
			barrierScope: gpu.Workgroup, ll128Line: 64, ll128: true, wholeChunks: true, peerChannels: 8, mostChannels: 128,
			shipped: map[Protocol]Policy{
				Simple: row(FenceCheap, False, StoreSystem, LoadSystem, UserSystem),
				LL:     row(FenceNone, False, StorePlain, LoadNT, UserSystem),
				LL128:  row(FenceSystem, False, StorePlain, LoadNT, UserNTLoad),
			},
			registeredLL128: UserSystem,
		},
		"gfx950": {
			barrierScope: gpu.Workgroup, ll128Line: 64, ll128: true, wholeChunks: true, peerChannels: 16, mostChannels: 128,
			shipped: map[Protocol]Policy{
				Simple: row(FenceSystem, True, StoreSystem, LoadSystem, UserSystem), // ROCm/rocm-systems#10339, #6497
				LL:     row(FenceNone, False, StorePlain, LoadNT, UserSystem),
				LL128:  row(FenceSystem, False, StorePlain, LoadNT, UserNTLoad),
			},
			registeredLL128: UserSystem,
		},
		"gfx1250": {
			barrierScope: gpu.Workgroup, ll128Line: 128, ll128: true, ll128Default: true, peerChannels: 37, mostChannels: 256,
			shipped: map[Protocol]Policy{
				Simple: row(FenceCheap, True, StoreSystem, LoadSystem, UserSystem),
				LL:     row(FenceNone, False, StoreSystem, LoadSystem, UserSystem), // ROCm/rocm-systems#10969, #11152
				LL128:  row(FenceCheap, False, StoreSystem, LoadSystem, UserSystemLoad),
			},
			registeredLL128: UserSystem,
		},
		"gfx1201": {
			barrierScope: gpu.Agent, ll128Line: 64, peerChannels: 8, mostChannels: 32, llUpTo: 16384,
			shipped: map[Protocol]Policy{
				Simple: row(FenceSystem, True, StoreNT, LoadNT, UserNT),
				LL:     row(FenceNone, False, StoreReleasePair, LoadNT, UserNT), // ROCm/rocm-systems#7183
				LL128:  row(FenceSystem, False, StorePlain, LoadNT, UserNTLoad),
			},
			registeredLL128: UserNTLoad,
		},
	}
}

// resolve replaces each auto. It looks at the chip, the protocol and registration alone: never at the memory, the
// assumptions or another policy.
func (c *chip) resolve(p Policy, protocol Protocol, registered bool) Policy {
	shipped := c.shipped[protocol]
	if protocol == LL128 && registered {
		shipped.UserAccess = c.registeredLL128
	}
	return Policy{
		PostSendFence: cmp.Or(p.PostSendFence, shipped.PostSendFence),
		PollAcquire:   cmp.Or(p.PollAcquire, shipped.PollAcquire),
		FIFOStore:     cmp.Or(p.FIFOStore, shipped.FIFOStore),
		FIFOLoad:      cmp.Or(p.FIFOLoad, shipped.FIFOLoad),
		UserAccess:    cmp.Or(p.UserAccess, shipped.UserAccess),
		AccessWidth:   cmp.Or(p.AccessWidth, Width16),
		LLCleanup:     cmp.Or(p.LLCleanup, True),

		HDPFlush:        cmp.Or(p.HDPFlush, False),
		NetFlush:        cmp.Or(p.NetFlush, NetFlushWriteRead),
		RelaxedOrdering: cmp.Or(p.RelaxedOrdering, True),

		GINSync:         cmp.Or(p.GINSync, SyncBarrier),
		GINBarrierFence: cmp.Or(p.GINBarrierFence, BarrierFenceBoth),
		GINSignalFence:  cmp.Or(p.GINSignalFence, SignalFenceBefore),
		GINFlush:        cmp.Or(p.GINFlush, FlushOwnedBits),
		GINTransfer:     cmp.Or(p.GINTransfer, TransferPut),

		FP8Saturate:     cmp.Or(p.FP8Saturate, True),
		FP8HostEncoding: cmp.Or(p.FP8HostEncoding, EncodingDevice),
		FP8AvgScale:     cmp.Or(p.FP8AvgScale, ScaleF32),
		FP8Header:       cmp.Or(p.FP8Header, HeaderHIP),
	}
}
