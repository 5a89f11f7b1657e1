package engine

import (
	"slices"
	"unsafe"

	"github.com/collsim/collsim/internal/digest"
)

// graph is the states of one pass, as fingerprints, with the steps between them.
type graph struct {
	states []vertex
	edges  []edge
	table  []int32 // open addressing: a state's index plus one
}

type vertex struct {
	sum    digest.Sum
	step   ID // from parent
	parent int32
	ends   bool // the run is over here
	whole  bool // no step was left out
}

type edge struct {
	from, to int32
	optional bool
}

func (g *graph) reset() {
	g.states, g.edges = g.states[:0], g.edges[:0]
	if g.table == nil {
		g.table = make([]int32, 1<<8)
	}
	clear(g.table)
}

// add returns the index of a state, and whether it is new.
func (g *graph) add(v vertex) (int32, bool) {
	slot := g.find(v.sum)
	if *slot != 0 {
		return *slot - 1, false
	}
	g.states = append(g.states, v)
	*slot = int32(len(g.states))
	if 2*len(g.states) > len(g.table) {
		g.table = make([]int32, 2*len(g.table))
		for i := range g.states {
			*g.find(g.states[i].sum) = int32(i + 1)
		}
	}
	return int32(len(g.states) - 1), true
}

func (g *graph) find(sum digest.Sum) *int32 {
	mask := uint64(len(g.table) - 1)
	for i := sum.Lo & mask; ; i = (i + 1) & mask {
		if at := g.table[i]; at == 0 || g.states[at-1].sum == sum {
			return &g.table[i]
		}
	}
}

// bytes allows for the copy that growing a slice makes, and for the index that reaching builds.
func (g *graph) bytes() int64 {
	const vertexBytes, edgeBytes = int(unsafe.Sizeof(vertex{})), int(unsafe.Sizeof(edge{}))
	return int64(2*(cap(g.states)*vertexBytes+cap(g.edges)*edgeBytes) + 4*len(g.table))
}

func (g *graph) path(to int32) []ID {
	var path []ID
	for ; to > 0; to = g.states[to].parent {
		path = append(path, g.states[to].step)
	}
	slices.Reverse(path)
	return path
}

// reaching marks the states from which a goal can be reached.
func (g *graph) reaching(goal func(*vertex) bool, withOptional bool) []bool {
	first, next := make([]int32, len(g.states)), make([]int32, len(g.edges))
	for i, e := range g.edges {
		if withOptional || !e.optional {
			next[i], first[e.to] = first[e.to], int32(i+1)
		}
	}
	marked := make([]bool, len(g.states))
	var todo []int32
	for i := range g.states {
		if marked[i] = goal(&g.states[i]); marked[i] {
			todo = append(todo, int32(i))
		}
	}
	g.markAncestors(marked, todo, first, next)
	return marked
}

// traps returns one state from each cycle or dead end among the unmarked states that none of them leads out of.
func (g *graph) traps(marked []bool, withOptional bool) []int32 {
	if !slices.Contains(marked, false) {
		return nil
	}
	// Searches along reversed edges claim every state; the root of one lies in a closed component unless it leaks.
	first, next := make([]int32, len(g.states)), make([]int32, len(g.edges))
	for i, e := range g.edges {
		if (withOptional || !e.optional) && !marked[e.from] && !marked[e.to] {
			next[i], first[e.to] = first[e.to], int32(i+1)
		}
	}
	root := make([]int32, len(g.states)) // of the search that reached a state, plus one
	leaks := make([]bool, len(g.states))
	var roots, todo []int32
	for r := range int32(len(g.states)) {
		if marked[r] || root[r] != 0 {
			continue
		}
		roots, root[r], todo = append(roots, r), r+1, append(todo, r)
		for len(todo) > 0 {
			at := todo[len(todo)-1]
			todo = todo[:len(todo)-1]
			for i := first[at]; i != 0; i = next[i-1] {
				switch from := g.edges[i-1].from; root[from] {
				case 0:
					root[from], todo = r+1, append(todo, from)
				case r + 1:
				default:
					leaks[from] = true
				}
			}
		}
	}
	// An earlier root is no trap if it can reach a state that a later search claimed.
	for i, leak := range leaks {
		if leak {
			todo = append(todo, int32(i))
		}
	}
	g.markAncestors(leaks, todo, first, next)
	return slices.DeleteFunc(roots, func(r int32) bool { return leaks[r] })
}

// markAncestors marks every state that can reach one in todo. first and next chain the edges into each state.
func (g *graph) markAncestors(marked []bool, todo, first, next []int32) {
	for len(todo) > 0 {
		at := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for i := first[at]; i != 0; i = next[i-1] {
			if from := g.edges[i-1].from; !marked[from] {
				marked[from] = true
				todo = append(todo, from)
			}
		}
	}
}
