package proto

import (
	"cmp"
	"math"
	"slices"
)

// RCCL's tuning model, from src/graph/tuning.cc. Its constants steer a choice, and no reported time comes from them.

// A tuning is one protocol's row of the model, for a ring. Times are in microseconds.
type tuning struct {
	protocol               Protocol
	base, xgmiHop, pcieHop float64
	ratio                  float64 // of the links' bandwidth
	threadBytes            int64   // the least work for which a thread is launched
}

func tunings() []tuning {
	return []tuning{{LL, 12, 0.8, 2.2, 0.08, 8}, {LL128, 12, 0.8, 2.2, 0.08, 8}, {Simple, 17, 2.1, 5.7, 1, 64}}
}

const (
	xgmiGBps       = 48
	blockThreads   = 256
	leastWaves     = 3
	pcieGBps       = 24 // assumed
	unmeshedCopies = 4  // channels on the one ring of ranks that are not a mesh; assumed
)

// chooseProtocol returns the allowed protocol that the model finds fastest.
func (c *Collective) chooseProtocol(allowed []Protocol) Protocol {
	if len(allowed) == 1 {
		return allowed[0]
	}
	chip, n := c.chips[0], len(c.gpus)
	if allowed == nil && chip.llUpTo > 0 {
		if c.params.Size <= chip.llUpTo {
			return LL
		}
		return Simple
	}
	best, least := Simple, math.Inf(1)
	for _, t := range tunings() {
		usable := t.protocol != LL128 || c.runsLL128() && (chip.ll128Default || allowed != nil)
		if !usable || allowed != nil && !slices.Contains(allowed, t.protocol) {
			continue
		}
		hops, hop, links := float64(c.schedule.hops(n)), t.pcieHop, float64(pcieGBps)
		if c.meshed() {
			hop, links = t.xgmiHop, xgmiGBps*float64(n-1)
		}
		bandwidth := links * t.ratio * float64(n) / hops
		if time := t.base + hops*hop + float64(c.params.Size)/(1000*bandwidth); time < least {
			best, least = t.protocol, time
		}
	}
	return best
}

// runsLL128 reports whether RCCL could enable LL128 here.
func (c *Collective) runsLL128() bool {
	return c.meshed() && !slices.ContainsFunc(c.chips, func(chip *chip) bool { return !chip.ll128 })
}

// chooseLaunch resolves channels and waves. A small operation gives up channels first, and then threads.
func (c *Collective) chooseLaunch(env *environment) {
	p, chip, n := &c.params, c.chips[0], len(c.gpus)
	rows := tunings()
	work := rows[slices.IndexFunc(rows, func(t tuning) bool { return t.protocol == p.Protocol })].threadBytes
	if p.Protocol == LL && p.Algorithm == Ring {
		work *= int64(n)
	}
	waveSize := c.gpus[0].Arch.WaveSize
	threads := cmp.Or(p.Waves*waveSize, blockThreads)
	if p.Channels == 0 {
		most := unmeshedCopies
		if c.meshed() {
			most = chip.peerChannels * (n - 1)
		}
		most = min(max(most, env.leastChannels), chip.mostChannels, cmp.Or(env.mostChannels, math.MaxInt))
		p.Channels = int(max(min(int64(most), int64(p.Size)/(int64(threads)*work)), 1))
	}
	if p.Waves == 0 {
		for threads > waveSize && int64(p.Size) < int64(threads)*work {
			threads /= 2
		}
		p.Waves = max(threads/waveSize, leastWaves)
	}
}
