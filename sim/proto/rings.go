package proto

import (
	"slices"

	"github.com/collsim/collsim/sim/gpu"
)

// A ring is an order of all ranks.
type ring struct {
	order    []int // rank by position
	position []int // by rank
}

func newRing(order []int) *ring {
	r := &ring{order: order, position: make([]int, len(order))}
	for i, rank := range order {
		r.position[rank] = i
	}
	return r
}

// after returns the rank that is some hops downstream of another.
func (r *ring) after(rank, hops int) int { return r.order[(r.position[rank]+hops)%len(r.order)] }

// meshed reports whether every pair of ranks talks over an xGMI link of its own.
func (c *Collective) meshed() bool {
	return c.params.Transport == TransportP2P && !slices.ContainsFunc(c.gpus, func(d gpu.Device) bool {
		return d.Node != c.gpus[0].Node || d.Hive != c.gpus[0].Hive
	})
}

// findRings returns the rings that channels take in turn. The first is in rank order. On a mesh they cross every
// directed link equally often.
func (c *Collective) findRings() []*ring {
	n := len(c.gpus)
	if !c.meshed() || n == 2 {
		order := make([]int, n)
		for i := range order {
			order[i] = i
		}
		return []*ring{newRing(order)}
	}
	var rings []*ring
	for _, order := range meshCycles(n) {
		back := slices.Clone(order)
		slices.Reverse(back[1:])
		rings = append(rings, newRing(order), newRing(back))
	}
	return rings
}

// meshCycles returns n-1 cycles through n ranks that use each pair twice.
func meshCycles(n int) [][]int {
	if n == 8 { // RCCL's preset for 8 x MI300X, src/graph/rome_models.cc
		return [][]int{
			{0, 1, 2, 3, 4, 5, 6, 7}, {0, 1, 2, 3, 4, 5, 7, 6}, {0, 2, 4, 1, 3, 6, 5, 7}, {0, 2, 4, 6, 1, 7, 3, 5},
			{0, 3, 1, 5, 2, 7, 4, 6}, {0, 3, 5, 1, 6, 2, 7, 4}, {0, 4, 1, 7, 3, 6, 2, 5},
		}
	}
	// RCCL searches for the others. We take Walecki's construction: rank 0 is a hub, and a zigzag through the rest
	// is rotated round it.
	m := n - 1
	zigzag, rankAt := make([]int, m), make([]int, m)
	for i := range zigzag {
		if zigzag[i] = (i + 1) / 2; i%2 == 0 {
			zigzag[i] = (m - i/2) % m
		}
		rankAt[zigzag[i]] = i + 1
	}
	cycles := make([][]int, m)
	for turn := range cycles {
		cycles[turn] = []int{0}
		for _, point := range zigzag {
			cycles[turn] = append(cycles[turn], rankAt[(point+turn)%m])
		}
	}
	return cycles
}
