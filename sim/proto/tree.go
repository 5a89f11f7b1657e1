package proto

import (
	"math/bits"
	"slices"
)

// A tree is a chain inside each node, whose first ranks form a binary tree across the nodes
// (RCCL, src/device/all_reduce.h and src/graph/trees.cc).

func treeAllReduce() schedule {
	s := ringAllReduce()
	s.algorithm, s.sliced, s.chunks, s.teams = Tree, false, oneChunk, treeTeams
	s.expect = func(_ *shape, ch *channel, _ int, offset int64, f *folder) value {
		root := ch.ring.order[ch.ring.nodes[ch.treeNode(0)]]
		return f.finish(foldTree(ch, root, offset, f))
	}
	return s
}

// foldTree reduces a rank's own element, and then those of its children in turn.
func foldTree(ch *channel, rank int, offset int64, f *folder) value {
	acc := f.term(rank, offset)
	_, children := ch.relatives(rank)
	for _, child := range children {
		acc = f.fold(acc, foldTree(ch, child, offset, f))
	}
	return acc
}

func treeTeams(s *shape, ch *channel, rank int) []team {
	const upShare = 70 // per cent of the waves
	parent, children := ch.relatives(rank)
	up := repeat(s, ch, children, parent, recvReduceSend, 0, 0)
	down := repeat(s, ch, parent, children, recvCopySend, 0, 0)
	switch {
	case parent == nil && s.twoPass:
		up, down = repeat(s, ch, children, nil, recvReduceCopy, 0, 0), repeat(s, ch, nil, children, send|rereads, 0, 0)
	case parent == nil:
		return []team{{s.waves, []stage{repeat(s, ch, children, children, recvReduceCopySend, 0, 0)}}}
	case !s.twoPass:
		climbing := s.waves * upShare / 100
		return []team{{climbing, []stage{up}}, {s.waves - climbing, []stage{down}}}
	}
	return []team{{s.waves, []stage{up, down}}}
}

// relatives returns a rank's parent, if it has one, and its children.
func (ch *channel) relatives(rank int) (parent, children []int) {
	r, at := ch.ring, ch.ring.position[rank]
	node, first := slices.BinarySearch(r.nodes, at)
	if !first {
		node--
		parent = []int{r.order[at-1]}
	}
	if at+1 < r.nodes[node+1] {
		children = []int{r.order[at+1]}
	}
	if !first {
		return parent, children
	}
	above, below := binaryTree(len(r.nodes)-1, ch.treePlace(node))
	if above >= 0 {
		parent = []int{r.order[r.nodes[ch.treeNode(above)]]}
	}
	for _, place := range below {
		children = append(children, r.order[r.nodes[ch.treeNode(place)]])
	}
	return parent, children
}

// treeNode returns the node at a place in the binary tree. The second tree mirrors the first over an even number of
// nodes, and shifts it by one over an odd number.
func (ch *channel) treeNode(place int) int {
	switch n := len(ch.ring.nodes) - 1; {
	case !ch.mirrored:
		return place
	case n%2 == 0:
		return n - 1 - place
	default:
		return (place + 1) % n
	}
}

// treePlace undoes treeNode.
func (ch *channel) treePlace(node int) int {
	if n := len(ch.ring.nodes) - 1; ch.mirrored && n%2 == 1 {
		return (node + n - 1) % n
	}
	return ch.treeNode(node)
}

// binaryTree returns the parent of a place, or -1, and its children.
func binaryTree(n, x int) (parent int, children []int) {
	if x == 0 {
		if n > 1 {
			children = []int{1 << (bits.Len(uint(n-1)) - 1)}
		}
		return -1, children
	}
	low := x & -x
	if parent = x ^ low | 2*low; parent >= n {
		parent = x ^ low
	}
	if low > 1 {
		children = []int{x - low/2}
	}
	for offset := low / 2; offset > 0; offset /= 2 {
		if x+offset < n {
			return parent, append(children, x+offset)
		}
	}
	return parent, children
}
