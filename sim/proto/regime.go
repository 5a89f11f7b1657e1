package proto

import (
	"github.com/collsim/collsim/internal/timing"
	"github.com/collsim/collsim/sim/gpu"
)

// Regime says what kind of measurement would stand behind the collective's estimate. No rccl-tests log covers GIN.
func (c *Collective) Regime() (timing.Regime, bool) {
	if c.params.Protocol == GIN {
		return 0, false
	}
	if len(c.gpus) == 1 {
		return timing.OneRank, true
	}
	first := map[gpu.Link]timing.Regime{
		gpu.XGMI: timing.XGMILL, gpu.PCIe: timing.PCIeLL, gpu.HostLink: timing.SHMLL, gpu.Network: timing.NetworkLL,
	}
	var slowest timing.Regime
	for rank := 1; rank < len(c.gpus); rank++ {
		slowest = max(slowest, first[c.linkBetween(rank-1, rank)])
	}
	// A network run that is staged in the host, or has slower links than xGMI inside a node, is of no regime.
	unusual := slowest == timing.NetworkLL && (!c.gdr() || c.noLocalTransport || !c.xgmiInNodes())
	return slowest + timing.Regime(c.params.Protocol-LL), !unusual
}
