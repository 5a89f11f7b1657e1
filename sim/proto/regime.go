package proto

import (
	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Regime says what kind of measurement would stand behind the collective's estimate. No rccl-tests log covers GIN.
func (c *Collective) Regime() (script.Regime, bool) {
	byLink := map[Protocol]map[gpu.Link]script.Regime{
		LL:     {gpu.XGMI: script.XGMILL, gpu.PCIe: script.PCIeLL, gpu.HostLink: script.SHMLL, gpu.Network: script.NetworkLL},
		LL128:  {gpu.XGMI: script.XGMILL128, gpu.PCIe: script.PCIeLL128, gpu.HostLink: script.SHMLL128, gpu.Network: script.NetworkLL128},
		Simple: {gpu.XGMI: script.XGMISimple, gpu.PCIe: script.PCIeSimple, gpu.HostLink: script.SHMSimple, gpu.Network: script.NetworkSimple},
	}[c.params.Protocol]
	if byLink == nil {
		return 0, false
	}
	slowest := script.OneRank
	for rank := 1; rank < len(c.gpus); rank++ {
		slowest = max(slowest, byLink[c.linkBetween(rank-1, rank)])
	}
	// A network run that is staged in the host, or has slower links than xGMI inside a node, is of no regime.
	unusual := slowest == byLink[gpu.Network] && (!c.gdr() || c.noLocalTransport || !c.xgmiInNodes())
	return slowest, !unusual
}
