package proto

import (
	"cmp"
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// A chip is what RCCL ships or tunes for one architecture. Code asks it for a choice, and never tests a name or a family.
type chip struct {
	barrierScope gpu.Scope
	ll128Line    int32
	// ll128 says that RCCL can enable LL128 at all, and ll128Default that it does so unasked on one node.
	ll128, ll128Default bool
	// llSends says that sends and receives may use LL, and not only Simple.
	llSends bool
	// wholeChunks says that on one node a ring's chunk is a single slice.
	wholeChunks bool
	// peerChannels is the channels for each xGMI peer. RCCL's figures are for its preset of 8 GPUs.
	peerChannels, mostChannels int
	// searchedChannels replaces it, if set, on fewer GPUs.
	searchedChannels int
	// p2pChannels is the channels per peer for sends, on one node with xGMI.
	p2pChannels int
	// netSteps lists the steps of sends on several nodes, most ranks first: rcclSetP2pNetChunkSize, src/rccl_wrap.cc.
	netSteps []netStep
	// sendSpeedup is how much faster a wave copies in a send on one node than in a collective, whose loop is unrolled
	// less (src/device/sendrecv.h; commSetUnrollFactor in src/rccl_wrap.cc).
	sendSpeedup float64
	// flushesPeers says that Simple's sender flushes the HDP of a PCIe peer: src/transport/p2p.cc.
	flushesPeers bool
	// netChannels is the channels for each rank of a node, when there are several nodes.
	netChannels int
	// nodeLimits and netLimits overrule the tuning model, on one node and on several.
	nodeLimits, netLimits map[Op]limits
	seen                  *observation
	// ll128FenceSwitch says that the fence switch governs LL128 too.
	ll128FenceSwitch bool

	shipped map[Protocol]Policy
	// registeredLL128 is LL128's user access with registered buffers.
	registeredLL128 userAccess
}

// limits are the largest sizes that get each protocol, in bytes: of the whole buffer for an all-reduce, and else of
// a rank's share. Simple is used above them.
type limits struct {
	ll, ll128 float64
	llAlone   float64 // replaces ll, if set, where LL128 is not enabled
	thenModel bool    // above ll, the tuning model decides
}

// An observation is a rule fitted to what RCCL logged for an all-reduce on one node, where that differs from what we
// can derive from its source (github.com/ylerman-dn/amd-dev, results-tuning: RCCL 2.28.3 on MI355X).
type observation struct {
	ranks    int
	treeUpTo Size // in LL
	// flaggedBytes and simpleBytes are the least work of a channel, and cellBytes the granule in which it is dealt.
	flaggedBytes, simpleBytes, cellBytes int64
	mostChannels                         int64
	// From wideFrom bytes RCCL's WarpSpeed mode has wideChannels. We give each of them a workgroup.
	wideFrom, wideChannels int64
}

func chips() map[string]*chip {
	row := func(fence sendFence, acquire toggle, store fifoStoreKind, load fifoLoadKind, user userAccess) Policy {
		return Policy{PostSendFence: fence, PollAcquire: acquire, FIFOStore: store, FIFOLoad: load, UserAccess: user}
	}
	gfx120xLimits := map[Op]limits{
		AllReduce: {ll: 16384}, AllGather: {ll: 98304}, ReduceScatter: {ll: 98304}, Reduce: {ll: 8192}, Broadcast: {ll: 1536},
	}
	return map[string]*chip{
		"gfx942": {
			barrierScope: gpu.Workgroup, ll128Line: 64, ll128: true, llSends: true, wholeChunks: true, peerChannels: 8, mostChannels: 128,
			netChannels: 8, p2pChannels: 8, netSteps: []netStep{{64, 512 << 10}},
			nodeLimits: map[Op]limits{ReduceScatter: {ll: 352128, thenModel: true}},
			netLimits: map[Op]limits{
				AllReduce:     {ll: 524288, ll128: 4415057},
				AllGather:     {ll: 98304, ll128: 5046272},
				ReduceScatter: {ll: 131072, ll128: 3211264, llAlone: 655360},
				Reduce:        {ll: 4096, ll128: 16 << 20},
				Broadcast:     {ll: 8192, ll128: 32 << 20},
			},
			shipped: map[Protocol]Policy{
				Simple: row(fenceCheap, toggleOff, storeSystem, loadSystem, userSystem),
				LL:     row(fenceNone, toggleOff, storePlain, loadNT, userSystem),
				LL128:  row(fenceSystem, toggleOff, storePlain, loadNT, userNTLoad),
			},
			registeredLL128: userSystem,
		},
		"gfx950": {
			barrierScope: gpu.Workgroup, ll128Line: 64, ll128: true, llSends: true, wholeChunks: true, peerChannels: 16, mostChannels: 128,
			// Inferred from published times: two GPUs reach the rate of four workgroups, and an all-to-all leaves LL
			// above 64 KiB a peer.
			searchedChannels: 4, p2pChannels: 8, netSteps: []netStep{{32, 512 << 10}, {16, 256 << 10}},
			sendSpeedup: 1.4, // inferred from the published all-to-all
			netChannels: 6,   // the published runs on two nodes of eight used at most 48
			nodeLimits:  map[Op]limits{AllGather: {ll: 88448, thenModel: true}, ReduceScatter: {ll: 1 << 20, thenModel: true}},
			netLimits: map[Op]limits{
				AllReduce:     {ll: 262144, ll128: 70640910},
				AllGather:     {ll: 65536, ll128: 8 << 20},
				ReduceScatter: {ll: 65536, ll128: 8 << 20},
				Reduce:        {ll: 16383, ll128: 16 << 20},
				Broadcast:     {ll: 2048, ll128: 16 << 20},
			},
			seen: &observation{
				ranks: 8, treeUpTo: 256 << 10, flaggedBytes: 16 << 10, simpleBytes: 32 << 10, cellBytes: 8 << 10,
				mostChannels: 56, wideFrom: 64 << 20, wideChannels: 224,
			},
			shipped: map[Protocol]Policy{
				Simple: row(fenceSystem, toggleOn, storeSystem, loadSystem, userSystem), // ROCm/rocm-systems#10339, #6497
				LL:     row(fenceNone, toggleOff, storePlain, loadNT, userSystem),
				LL128:  row(fenceSystem, toggleOff, storePlain, loadNT, userNTLoad),
			},
			registeredLL128: userSystem,
		},
		"gfx1250": {
			barrierScope: gpu.Workgroup, ll128Line: 128, ll128: true, ll128Default: true, peerChannels: 37, mostChannels: 256,
			netChannels: 8, ll128FenceSwitch: true, // its tuning table is not public, so the model alone decides
			p2pChannels:  32, // assumed: its channels, shared among eight ranks
			flushesPeers: true,
			shipped: map[Protocol]Policy{
				Simple: row(fenceCheap, toggleOn, storeSystem, loadSystem, userSystem),
				LL:     row(fenceNone, toggleOff, storeSystem, loadSystem, userSystem), // ROCm/rocm-systems#10969, #11152
				LL128:  row(fenceCheap, toggleOff, storeSystem, loadSystem, userSystemLoad),
			},
			registeredLL128: userSystem,
		},
		"gfx1201": {
			barrierScope: gpu.Agent, ll128Line: 64, peerChannels: 8, mostChannels: 32,
			netChannels: 4, p2pChannels: 4, flushesPeers: true, nodeLimits: gfx120xLimits, netLimits: gfx120xLimits,
			shipped: map[Protocol]Policy{
				Simple: row(fenceSystem, toggleOn, storeNT, loadNT, userNT),
				LL:     row(fenceNone, toggleOff, storeReleasePair, loadNT, userNT), // ROCm/rocm-systems#7183
				LL128:  row(fenceSystem, toggleOff, storePlain, loadNT, userNTLoad),
			},
			registeredLL128: userNTLoad,
		},
	}
}

// withoutLL128 names the architectures on which RCCL never enables LL128.
func withoutLL128() []string {
	var names []string
	for name, c := range chips() {
		if !c.ll128 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// resolve replaces each auto. It looks at the chip, the protocol and registration alone: never at the memory, the
// assumptions or another policy.
func (c *chip) resolve(p Policy, protocol Protocol, registered bool) Policy {
	shipped := c.shipped[protocol]
	if protocol == GIN { // it has no FIFO, and reads its window with plain loads
		shipped = Policy{
			PostSendFence: fenceNone, PollAcquire: toggleOn, FIFOStore: storePlain, FIFOLoad: loadPlain, UserAccess: userPlain,
		}
	}
	if protocol == LL128 && registered {
		shipped.UserAccess = c.registeredLL128
	}
	return Policy{
		PostSendFence: cmp.Or(p.PostSendFence, shipped.PostSendFence),
		PollAcquire:   cmp.Or(p.PollAcquire, shipped.PollAcquire),
		FIFOStore:     cmp.Or(p.FIFOStore, shipped.FIFOStore),
		FIFOLoad:      cmp.Or(p.FIFOLoad, shipped.FIFOLoad),
		UserAccess:    cmp.Or(p.UserAccess, shipped.UserAccess),
		AccessWidth:   cmp.Or(p.AccessWidth, width16),
		LLCleanup:     cmp.Or(p.LLCleanup, toggleOn),

		HDPFlush:        cmp.Or(p.HDPFlush, toggleOff),
		NetFlush:        cmp.Or(p.NetFlush, netFlushWriteRead),
		RelaxedOrdering: cmp.Or(p.RelaxedOrdering, toggleOn),

		GINSync:         cmp.Or(p.GINSync, syncBarrier),
		GINBarrierFence: cmp.Or(p.GINBarrierFence, barrierFenceBoth),
		GINSignalFence:  cmp.Or(p.GINSignalFence, signalFenceBefore),
		GINFlush:        cmp.Or(p.GINFlush, flushOwnedBits),
		GINTransfer:     cmp.Or(p.GINTransfer, transferPut),

		FP8Saturate:     cmp.Or(p.FP8Saturate, toggleOn),
		FP8HostEncoding: cmp.Or(p.FP8HostEncoding, encodingDevice),
		FP8AvgScale:     cmp.Or(p.FP8AvgScale, scaleF32),
		FP8Header:       cmp.Or(p.FP8Header, headerHIP),
	}
}
