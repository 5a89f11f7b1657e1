package proto

import "cmp"

const (
	blockThreads = 256
	leastWaves   = 3
	// leastAskedWaves is what NCCL_NTHREADS is raised to.
	leastAskedWaves = 4
	// The least work for which RCCL launches a thread, in bytes.
	flaggedThreadBytes, simpleThreadBytes = 8, 64

	mostNetChannels = 64
	// unmeshedChannels is for ranks that xGMI does not join; assumed.
	unmeshedChannels = 4

	presetRanks = 8
	// leastPeers gives two or three GPUs the channels of four; assumed.
	leastPeers = 3
	// copyWaves is the workgroup of a rank on its own, whose plain copy fills the GPU; assumed.
	copyWaves = 16
)

// chooseLaunch resolves channels and waves. A small operation gives up channels first, and then threads.
func (c *Collective) chooseLaunch(env *environment) {
	p, waveSize := &c.params, c.gpus[0].Arch.WaveSize
	p.Waves = cmp.Or(p.Waves, c.askedWaves(env))
	threads := int64(cmp.Or(p.Waves*waveSize, blockThreads))
	most := c.mostChannels(env)

	var channels int64
	switch {
	case p.Protocol == GIN:
		channels = 1
	case c.bySendRecv():
		channels = c.channelsOfSends(env)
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

// askedWaves is the workgroup that the thread variables give, or 0 if they leave it alone. RCCL bounds both, so that
// neither hides a failure that needs several waves (src/graph/tuning.cc; rcclOptThreadBlockSize in src/rccl_wrap.cc).
func (c *Collective) askedWaves(env *environment) int {
	name, asked, least, waveSize := "RCCL_THREADS_PER_BLOCK", env.blockThreads, leastWaves, c.gpus[0].Arch.WaveSize
	if asked == 0 {
		name, asked, least = "NCCL_NTHREADS", env.threads, leastAskedWaves
	}
	switch {
	case asked == 0 || c.params.Waves != 0:
		return 0
	case c.bySendRecv() && c.params.Protocol != GIN:
		c.warn("env.%s was ignored: it does not reach the sends and receives that %s is made of", name, c.params.Op)
		return 0
	case env.blockThreads == 0 && c.nodes() == 1:
		least = blockThreads / waveSize
	}
	waves := min(max(int(ceilDiv(int64(asked), int64(waveSize))), least), blockThreads/waveSize)
	if waves*waveSize != asked {
		c.warn("env.%s asks for %d threads, but RCCL would launch %d here; collective.waves sets any number of waves", name, asked, waves*waveSize)
	}
	return waves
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
