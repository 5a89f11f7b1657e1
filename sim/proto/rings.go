package proto

import (
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// A ring is an order of all ranks.
type ring struct {
	order    []int // rank by position
	position []int // by rank
	// nodes holds the position at which each node's ranks begin, and then the number of ranks.
	nodes []int
}

func newRing(order []int) *ring {
	r := &ring{order: order, position: make([]int, len(order))}
	for i, rank := range order {
		r.position[rank] = i
	}
	return r
}

// ringOverNodes makes a ring that has each node's ranks side by side.
func (c *Collective) ringOverNodes(order []int) *ring {
	r := newRing(order)
	for i, rank := range order {
		if i == 0 || c.gpus[rank].Node != c.gpus[order[i-1]].Node {
			r.nodes = append(r.nodes, i)
		}
	}
	r.nodes = append(r.nodes, len(order))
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
	if !c.meshed() || n <= 2 {
		return c.railRings()
	}
	var rings []*ring
	for _, order := range meshCycles(n) {
		back := slices.Clone(order)
		slices.Reverse(back[1:])
		rings = append(rings, c.ringOverNodes(order), c.ringOverNodes(back))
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
	cycles := make([][]int, n-1)
	for turn := range cycles {
		cycles[turn] = []int{0}
		for _, point := range zigzag(n-1, turn) {
			cycles[turn] = append(cycles[turn], point+1)
		}
	}
	return cycles
}

// zigzag returns one of m paths through m points, of which the first is in order. Each point begins one and ends
// one and, if m is even, each ordered pair is adjacent in one.
func zigzag(m, turn int) []int {
	path, name := make([]int, m), make([]int, m)
	for i := range path {
		if path[i] = (i + 1) / 2; i%2 == 0 {
			path[i] = (m - i/2) % m
		}
		name[path[i]] = i
	}
	for i := range path {
		path[i] = name[(path[i]+turn)%m]
	}
	return path
}

// railRings returns rings that go through one node after another. Where xGMI joins a node's GPUs, each ring enters
// and leaves it by a different one, so that all NICs and links are used. RCCL searches for such rings; these are ours.
func (c *Collective) railRings() []*ring {
	inOrder := make([]int, len(c.gpus))
	for i := range inOrder {
		inOrder[i] = i
	}
	rings := []*ring{c.ringOverNodes(inOrder)}
	starts := rings[0].nodes
	for rail := 1; rail < starts[1] && c.nodes() > 1 && c.params.Transport == TransportP2P; rail++ {
		var order []int
		for node, first := range starts[:len(starts)-1] {
			gpus := c.gpus[first:starts[node+1]]
			if slices.ContainsFunc(gpus, func(d gpu.Device) bool { return d.Hive != gpus[0].Hive }) {
				return rings
			}
			for _, point := range zigzag(len(gpus), rail) {
				order = append(order, first+point)
			}
		}
		rings = append(rings, c.ringOverNodes(order))
	}
	return rings
}
