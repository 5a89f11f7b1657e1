package proto

import (
	"cmp"
	"math"
	"slices"

	"github.com/collsim/collsim/internal/num"
)

// RCCL's tuning model, from src/graph/tuning.cc. Its constants steer a choice, and no reported time comes from them.
// RCCL also scales trees and rings of several nodes by a fitted factor for each size, which we do not have.

// A tuning is one row of the model. Times are in microseconds.
type tuning struct {
	algorithm                      Algorithm
	protocol                       Protocol
	base, xgmiHop, pcieHop, netHop float64
	// ratio is the share of the links' bandwidth, and wideRatio the same above two nodes.
	ratio, wideRatio float64
}

func tunings() []tuning {
	return []tuning{
		{Ring, LL, 12, 0.8, 2.2, 9.5, 0.08, 0.08},
		{Ring, LL128, 12, 0.8, 2.2, 9.5, 0.08, 0.08},
		{Ring, Simple, 17, 2.1, 5.7, 320, 1, 1},
		{Tree, LL, 12, 0.9, 2.2, 10.5, 0.06, 0.06},
		{Tree, LL128, 12, 0.9, 2.2, 10.5, 0.06, 0.06},
		{Tree, Simple, 17, 2.3, 5.7, 25, 0.11, 0.59},
	}
}

const (
	xgmiGBps = 48
	pcieGBps = 24 // assumed
	nicGBps  = 50 // for each rank; assumed

	// netTreeBytes stands in for the missing factors: up to this much a rank, an all-reduce on several nodes takes
	// the tree. It is inferred from published times on two nodes, which are below any ring's (rxsalad/multi-node-solutions).
	netTreeBytes = 2 << 20

	fp8RingRanks   = 8 // above this many, a ring rounds FP8 too often
	fp8RingPenalty = 1024
	wideLL128      = 3.8 // stretches the all-reduce's LL128 limit above two nodes
)

// tune resolves the protocol and the algorithm.
func (c *Collective) tune(env *environment) {
	p := &c.params
	if c.bySendRecv() && p.Protocol != GIN {
		c.tuneSends(env)
		return
	}
	protocols, algorithms := c.allowedProtocols(env), c.allowedAlgorithms(env)
	switch {
	case p.Protocol == GIN:
		p.Algorithm = cmp.Or(p.Algorithm, Ring)
	case len(c.gpus) == 1: // a local copy, whatever is chosen
		p.Protocol, p.Algorithm = protocols[len(protocols)-1], algorithms[0]
	default:
		if p.Protocol == ProtocolAuto && env.protocols[p.Op] == nil {
			// An override gives way if it would leave only the pair that RCCL excludes.
			if forced := c.override(slices.Contains(protocols, LL128)); forced != ProtocolAuto && !c.excludes(algorithms[0], forced) {
				protocols = []Protocol{forced}
			}
		}
		if p.Protocol == ProtocolAuto && c.nodes() > 1 && slices.Contains(algorithms, Tree) && int64(p.Size) <= netTreeBytes*int64(len(c.gpus)) {
			algorithms = []Algorithm{Tree}
		}
		best := c.fastest(algorithms, protocols)
		p.Protocol, p.Algorithm = best.protocol, best.algorithm
		if seen := c.observed(); seen != nil && p.Protocol == LL && p.Size <= seen.treeUpTo && slices.Contains(algorithms, Tree) {
			p.Algorithm = Tree
		}
	}
}

// allowedProtocols lists the candidates in the order LL, LL128, Simple. One that is named alone stands even where
// RCCL would refuse it.
func (c *Collective) allowedProtocols(env *environment) []Protocol {
	p := &c.params
	if p.Protocol != ProtocolAuto {
		return []Protocol{p.Protocol}
	}
	allowed := slices.Clone(env.protocols[p.Op])
	if allowed == nil {
		allowed = []Protocol{LL, LL128, Simple}
	}
	if len(allowed) > 1 && (!c.enablesLL128(env) || !c.allowsLL128()) {
		allowed = slices.DeleteFunc(allowed, func(p Protocol) bool { return p == LL128 })
	}
	return allowed
}

// enablesLL128 assumes that a node with NICs matches a preset that enables LL128, as the tables of limits suggest.
func (c *Collective) enablesLL128(env *environment) bool {
	return env.forceLL128 || c.chips[0].ll128Default || c.nodes() > 1
}

// allowedAlgorithms lists the candidates, the ring first.
func (c *Collective) allowedAlgorithms(env *environment) []Algorithm {
	p := &c.params
	allowed := env.algorithms[p.Op]
	switch {
	case p.Algorithm != AlgorithmAuto:
		return []Algorithm{p.Algorithm}
	case p.Op != AllReduce || p.Protocol == GIN:
		if allowed != nil && !slices.Contains(allowed, Ring) {
			c.warn("env.NCCL_ALGO was ignored: only an allreduce in LL, LL128 or Simple has a tree")
		}
		return []Algorithm{Ring}
	case allowed == nil:
		return []Algorithm{Ring, Tree}
	}
	return allowed
}

// override returns the protocol that RCCL's tables of limits impose, or auto if they leave it to the model.
func (c *Collective) override(ll128 bool) Protocol {
	p, chip := &c.params, c.chips[0]
	size := float64(p.Size)
	if p.Op != AllReduce {
		size /= float64(len(c.gpus))
	}
	table := chip.nodeLimits
	if c.nodes() > 1 {
		table = chip.netLimits
	}
	l, ok := table[p.Op]
	if !ll128 {
		l.ll, l.ll128 = cmp.Or(l.llAlone, l.ll), 0
	}
	if p.Op == AllReduce && c.nodes() > 2 {
		l.ll128 *= wideLL128
	}
	switch {
	case ok && size <= l.ll:
		return LL
	case !ok || l.thenModel:
		return ProtocolAuto
	case size <= l.ll128:
		return LL128
	}
	return Simple
}

// excludes reports whether RCCL's tuner leaves a pair out.
func (c *Collective) excludes(a Algorithm, p Protocol) bool {
	return a == Tree && p == Simple && c.nodes() == 1
}

// fastest returns the candidate with the least modelled time. An excluded one wins only if it is alone.
func (c *Collective) fastest(algorithms []Algorithm, protocols []Protocol) tuning {
	rows := slices.DeleteFunc(tunings(), func(t tuning) bool {
		return !slices.Contains(algorithms, t.algorithm) || !slices.Contains(protocols, t.protocol)
	})
	return slices.MinFunc(rows, func(a, b tuning) int { return cmp.Compare(c.modelledTime(a), c.modelledTime(b)) })
}

func (c *Collective) modelledTime(t tuning) float64 {
	if c.excludes(t.algorithm, t.protocol) {
		return math.Inf(1)
	}
	p, n, nodes := &c.params, float64(len(c.gpus)), float64(c.nodes())
	local := n / nodes
	hop, bandwidth := t.pcieHop, float64(pcieGBps)
	if c.xgmiInNodes() {
		hop, bandwidth = t.xgmiHop, xgmiGBps*max(local-1, 1)
	}
	if nodes > 1 {
		bandwidth = min(bandwidth, nicGBps*local)
	}
	if nodes > 2 {
		t.ratio = t.wideRatio
	}
	transfer := float64(p.Size) / (1000 * bandwidth * t.ratio)
	if t.algorithm == Tree {
		return t.base + 2*((local-1)*hop+math.Log2(nodes)*t.netHop) + 2*transfer
	}

	steps, netSteps := n, nodes-1 // the network's share is assumed for broadcast and reduce
	switch p.Op {
	case AllReduce:
		steps, netSteps = 2*(n-1), 2*(nodes-1)
	case AllGather, ReduceScatter:
		steps = n - 1
	}
	time := t.base + (steps-netSteps)*hop + netSteps*t.netHop + transfer*steps/n
	if (p.DType == num.FP8E4M3 || p.DType == num.FP8E5M2) && n > fp8RingRanks {
		time *= fp8RingPenalty
	}
	return time
}

// xgmiInNodes reports whether every two ranks that share a node talk over xGMI.
func (c *Collective) xgmiInNodes() bool {
	for i, d := range c.gpus[1:] {
		if prev := c.gpus[i]; d.Node == prev.Node && (d.Hive != prev.Hive || c.params.Transport != TransportP2P) {
			return false
		}
	}
	return true
}

// allowsLL128 reports whether RCCL could enable LL128 here.
func (c *Collective) allowsLL128() bool {
	return c.xgmiInNodes() && !slices.ContainsFunc(c.chips, func(chip *chip) bool { return !chip.ll128 })
}

// observed returns what RCCL was seen to choose, if this is the setting in which it was seen.
func (c *Collective) observed() *observation {
	seen := c.chips[0].seen
	if seen == nil || c.params.Op != AllReduce || len(c.gpus) != seen.ranks || c.nodes() > 1 || !c.xgmiInNodes() {
		return nil
	}
	return seen
}
