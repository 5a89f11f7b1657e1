package proto

import "cmp"

const (
	blockThreads = 256
	leastWaves   = 3
	// The least work for which RCCL launches a thread, in bytes.
	flaggedThreadBytes, simpleThreadBytes = 8, 64

	mostNetChannels = 64
	// unmeshedChannels is for ranks that xGMI does not join; assumed.
	unmeshedChannels = 4
	// p2pLLBytes is the default of NCCL_P2P_LL_THRESHOLD.
	p2pLLBytes = 8192
	// p2pLeastBytes is the least work that gets a point-to-point channel; assumed.
	p2pLeastBytes = 2048

	presetRanks = 8
	// leastPeers gives two or three GPUs the channels of four; assumed.
	leastPeers = 3
	// copyWaves is the workgroup of a rank on its own, whose plain copy fills the GPU; assumed.
	copyWaves = 16
)

// chooseLaunch resolves channels and waves. A small operation gives up channels first, and then threads.
func (c *Collective) chooseLaunch(env *environment) {
	p, waveSize := &c.params, c.gpus[0].Arch.WaveSize
	p.Waves = cmp.Or(p.Waves, cmp.Or(env.blockThreads, env.threads)/waveSize)
	threads := int64(cmp.Or(p.Waves*waveSize, blockThreads))
	most := c.mostChannels(env)

	var channels int64
	switch {
	case p.Protocol == GIN:
		channels = 1
	case p.Op == AllToAll: // each peer's send brings channels of its own
		n := int64(len(c.gpus))
		if c.meshed() && env.mostChannels == 0 {
			most = min(max(n*int64(c.channelsPerPeer()), int64(env.leastChannels)), int64(c.chips[0].mostChannels))
		}
		channels = min(most, n*max(ceilDiv(c.peerBytes(), p2pLeastBytes), 1))
	case p.Op == SendRecv:
		channels = min(most, ceilDiv(c.peerBytes(), p2pLeastBytes))
	default:
		work := c.threadBytes()
		channels = min(most, int64(p.Size)/(threads*work))
		if seen := c.chips[0].seen; seen != nil && len(c.gpus) > 1 && p.Protocol == Simple {
			channels = min(channels, int64(p.Size)/seen.simpleBytes)
		} else if seen != nil && c.nodes() > 1 && p.Protocol == LL128 {
			channels = min(channels, int64(p.Size)/seen.flaggedBytes)
		}
		if len(c.gpus) == 1 && channels == most {
			threads = copyWaves * int64(waveSize)
		}
		if seen := c.observed(); seen != nil && env.leastChannels == 0 && env.mostChannels == 0 {
			channels = seen.channels(p.Protocol, int64(p.Size))
		}
		for threads > int64(waveSize) && int64(p.Size) < threads*work {
			threads /= 2
		}
	}
	p.Channels = cmp.Or(p.Channels, int(max(channels, 1)))
	p.Waves = cmp.Or(p.Waves, max(int(threads)/waveSize, leastWaves))
}

func (c *Collective) threadBytes() int64 {
	switch p := &c.params; {
	case p.Protocol == Simple:
		return simpleThreadBytes
	case p.Protocol == LL && p.Algorithm == Ring:
		return flaggedThreadBytes * int64(len(c.gpus))
	}
	return flaggedThreadBytes
}

// mostChannels is how many channels the communicator has. A large operation uses them all.
func (c *Collective) mostChannels(env *environment) int64 {
	chip, n := c.chips[0], len(c.gpus)
	most, limit := unmeshedChannels, chip.mostChannels
	if c.nodes() > 1 {
		limit = min(limit, mostNetChannels)
	}
	switch {
	case n == 1:
		most = limit
	case c.params.Op == SendRecv:
		most = c.channelsPerPeer()
	case !c.xgmiInNodes():
	case c.nodes() > 1:
		most = chip.netChannels * n / c.nodes()
	case n < presetRanks && chip.searchedChannels > 0:
		most = chip.searchedChannels * (n - 1)
	default:
		most = chip.peerChannels * max(n-1, leastPeers)
	}
	return int64(min(max(most, env.leastChannels, len(env.rings)), limit, cmp.Or(env.mostChannels, limit)))
}

// channelsPerPeer is how many channels a send is spread over. We assume that it gets its link's share of the rings.
func (c *Collective) channelsPerPeer() int {
	if c.nodes() == 1 && c.xgmiInNodes() {
		return cmp.Or(c.chips[0].p2pChannels, c.chips[0].peerChannels)
	}
	return unmeshedChannels
}

// peerBytes is the length of one send of a point-to-point operation.
func (c *Collective) peerBytes() int64 {
	if c.params.Op == AllToAll {
		return int64(c.params.Size) / int64(len(c.gpus))
	}
	return int64(c.params.Size)
}

// channels deals a buffer out in whole cells, which may leave the last few channels with none.
func (o *observation) channels(protocol Protocol, size int64) int64 {
	most, least := o.mostChannels, o.flaggedBytes
	if size >= o.wideFrom {
		most = o.wideChannels
	}
	if protocol == Simple {
		least = o.simpleBytes
	}
	share := ceilDiv(max(size, 1), max(min(most, size/least), 1))
	return ceilDiv(size, roundUp(share, o.cellBytes))
}
