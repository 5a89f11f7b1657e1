package timing

import "gonum.org/v1/gonum/graph"

// foldRails makes one ring bear the load of all its turns. Whatever the turns map onto each other, they load alike,
// so each such set of links, memories or L2s becomes one queue.
func (r *run) foldRails(places []int) {
	for i := range r.hosts {
		r.hosts[i].fabric.foldRails(places)
	}
	for i := range r.devices {
		d, first := &r.devices[i], &r.devices[i-r.devices[i].vertex]
		d.memory, d.l2, d.proxy, d.rails = first.memory, first.l2, first.proxy, len(places)
	}
}

func (f *fabric) foldRails(places []int) {
	// A vertex is the i-th of its sort: GPUs, PCIe switches and NICs come one for each GPU.
	sort := func(v graph.Node) (kind, i int) {
		if id := int(v.ID()); id >= f.host() {
			return id, -1
		}
		return int(v.ID()) / f.gpus, int(v.ID()) % f.gpus
	}
	queues := map[[3]int]*server{}
	for _, edge := range graph.WeightedEdgesOf(f.graph.WeightedEdges()) {
		l := edge.(link)
		from, i := sort(l.From())
		to, j := sort(l.To())
		key := [3]int{from, to}
		if from == to {
			if i >= len(places) || j >= len(places) {
				continue // a GPU with no rank
			}
			key[2] = (places[j] - places[i] + len(places)) % len(places)
		}
		if queues[key] == nil {
			queues[key] = l.server
		}
		l.server = queues[key]
		f.graph.SetWeightedEdge(l)
	}
	for i := range f.send {
		f.send[i], f.receive[i] = f.send[0], f.receive[0]
	}
}

// Symmetric reports whether turning a node's GPUs round, in any order, changes nothing.
func (n Node) Symmetric() bool {
	for a, row := range n.XGMI {
		for b, links := range row {
			if a != b && links != n.XGMI[0][len(row)-1] {
				return false
			}
		}
	}
	return n.NICs == 0 || n.NICs == n.GPUs
}
