// Package topo describes nodes, reads them from YAML and deals ranks to them.
package topo

import "github.com/collsim/collsim/internal/timing"

// Topology is one node.
type Topology struct {
	Version     int    `key:"version"`
	Name        string `key:"name"`
	Description string `key:"description"`
	Arch        string `key:"arch"`
	GPUs        int    `key:"gpus"`
	// CUs counts the compute units of one GPU.
	CUs    int           `key:"cus"`
	XGMI   XGMI          `key:"xgmi"`
	PCIe   PCIe          `key:"pcie"`
	NICs   int           `key:"nics"`
	Timing timing.Params `key:"timing"`
}

// XGMI is the direct links among a node's GPUs. Two GPUs that share no hive are PCIe peers.
type XGMI struct {
	// Hives lists the groups of GPUs in which every pair is joined.
	Hives [][]int `key:"hives"`
	// Links is how many links join each such pair.
	Links int `key:"links"`
}

// PCIe is each GPU's link to the host.
type PCIe struct {
	Gen   int `key:"gen"`
	Lanes int `key:"lanes"`
}
