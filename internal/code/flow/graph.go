package flow

import "slices"

// A graph is the code with its loops, and an entry and an exit after its last instruction.
type graph struct {
	code        []Instr
	entry, exit int
	next, prev  [][]int // of the instructions that can be reached
	doomed      []bool  // every path from it fails
	loops       []*loop // inner ones first

	parent  []int   // the nearest dominator
	control [][]int // the branches that decide whether an instruction runs
	phis    [][]*value
	values  [][]value // parallel to Ops
}

// A loop is a set of instructions that can all reach each other.
type loop struct {
	header int
	body   []int // ascending
	outer  *loop
	// latch is -1, or the one jump to the header that is part of it, where several loops share that header.
	latch int
	waits bool  // it has polls
	gates Gates // that it and the loops within it use
}

func (l *loop) has(i int) bool {
	_, found := slices.BinarySearch(l.body, i)
	return found
}

func newGraph(code []Instr) *graph {
	n := len(code)
	g := &graph{code: append(code[:n:n], Instr{Next: []int{0}}, Instr{}), entry: n, exit: n + 1}
	g.next, g.prev, g.doomed = make([][]int, n+2), make([][]int, n+2), make([]bool, n+2)
	for i := range g.code {
		g.next[i] = g.code[i].Next
	}
	order := postorder(g.next, g.entry)
	for _, i := range order {
		for _, to := range g.next[i] {
			g.prev[to] = append(g.prev[to], i)
		}
		g.doomed[i] = g.code[i].Fails || len(g.next[i]) > 0 && !slices.ContainsFunc(g.next[i], func(to int) bool { return !g.doomed[to] })
	}
	slices.Reverse(order)
	g.findLoops(order, nil, make([]int, n+2))
	return g
}

func postorder(next [][]int, root int) (order []int) {
	seen := make([]bool, len(next))
	var visit func(int)
	visit = func(i int) {
		if !seen[i] {
			seen[i] = true
			for _, to := range next[i] {
				visit(to)
			}
			order = append(order, i)
		}
	}
	visit(root)
	return order
}

// cycles calls found with each strongly connected set that has a cycle, of the nodes below n (Tarjan).
func cycles(n int, edges func(from int, to func(int)), found func(set []int)) {
	number, stack, count := make([]int, n), []int(nil), 0
	var visit func(int) int
	visit = func(i int) int {
		count++
		number[i] = count
		low, bottom, loops := count, len(stack), false
		stack = append(stack, i)
		edges(i, func(to int) {
			if loops = loops || to == i; number[to] == 0 {
				low = min(low, visit(to))
			} else {
				low = min(low, number[to])
			}
		})
		if low == number[i] {
			set := stack[bottom:]
			for _, member := range set {
				number[member] = n + 1
			}
			if stack = stack[:bottom]; loops || len(set) > 1 {
				found(slices.Clone(set))
			}
		}
		return low
	}
	for i := range n {
		if number[i] == 0 {
			visit(i)
		}
	}
}

// findLoops finds those among some instructions, which are in reverse postorder. place is scratch, and all zeros.
func (g *graph) findLoops(among []int, outer *loop, place []int) {
	const mostDepth = 32 // keeps the time linear for code that is all jumps
	depth := 0
	for l := outer; l != nil; l = l.outer {
		if depth++; depth == mostDepth {
			return
		}
	}
	for at, i := range among {
		place[i] = at + 1
	}
	var sets [][]int
	cycles(len(among), func(from int, to func(int)) {
		for _, i := range g.next[among[from]] {
			if place[i] > 0 {
				to(place[i] - 1)
			}
		}
	}, func(set []int) { sets = append(sets, set) })
	for _, i := range among {
		place[i] = 0
	}
	for _, set := range sets {
		slices.Sort(set)
		for k, at := range set {
			set[k] = among[at]
		}
		l := &loop{header: set[0], body: slices.Sorted(slices.Values(set)), outer: outer, latch: -1}
		g.findLoops(set[1:], l, place)
		g.splitLatches(l)
		g.loops = append(g.loops, l)
	}
}

// splitLatches finds a spin that begins the body of another loop, and so has the same header.
func (g *graph) splitLatches(l *loop) {
	const mostLatches = 8
	latches := slices.DeleteFunc(slices.Clone(g.prev[l.header]), func(i int) bool { return !l.has(i) })
	if len(latches) < 2 || len(latches) > mostLatches {
		return
	}
	for _, latch := range latches {
		body, seen := []int{l.header}, map[int]bool{l.header: true}
		for todo := []int{latch}; len(todo) > 0; todo = todo[1:] {
			if i := todo[0]; !seen[i] && l.has(i) {
				seen[i], body, todo = true, append(body, i), append(todo, g.prev[i]...)
			}
		}
		if slices.Sort(body); len(body) < len(l.body) && !slices.ContainsFunc(body, g.writes) {
			g.loops = append(g.loops, &loop{header: l.header, body: body, outer: l, latch: latch})
		}
	}
}

func (g *graph) writes(i int) bool {
	return slices.ContainsFunc(g.code[i].Ops, func(op Op) bool { return op.Kind == Store && !op.Idempotent })
}

// exits lists the branches that leave a loop. Those that lead only to a failure count if there is no other.
func (g *graph) exits(l *loop) (branches []int, fail bool) {
	var failing []int
	for _, i := range l.body {
		for _, to := range g.next[i] {
			if !l.has(to) && g.doomed[to] {
				failing = append(failing, i)
			} else if !l.has(to) {
				branches = append(branches, i)
			}
		}
	}
	if len(branches) == 0 {
		return failing, true
	}
	return branches, false
}

// dominators returns each node's nearest dominator, or -1, and its dominance frontier
// (Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm").
func dominators(next, prev [][]int, root int) (parent []int, frontier [][]int) {
	order, number := postorder(next, root), make([]int, len(next))
	for n, i := range order {
		number[i] = n
	}
	parent = slices.Repeat([]int{-1}, len(next))
	parent[root] = root
	for changed := true; changed; {
		changed = false
		for _, i := range slices.Backward(order[:len(order)-1]) {
			common := -1
			for _, p := range prev[i] {
				if parent[p] >= 0 && common < 0 {
					common = p
				}
				for parent[p] >= 0 && p != common {
					if number[p] < number[common] {
						p = parent[p]
					} else {
						common = parent[common]
					}
				}
			}
			changed, parent[i] = changed || parent[i] != common, common
		}
	}
	frontier = make([][]int, len(next))
	for _, i := range order {
		for _, p := range prev[i] {
			for ; parent[p] >= 0 && p != parent[i] && (len(frontier[p]) == 0 || frontier[p][len(frontier[p])-1] != i); p = parent[p] {
				frontier[p] = append(frontier[p], i)
			}
		}
	}
	return parent, frontier
}

// findControl finds control dependence: the dominance frontiers of the reversed graph. An assertion controls nothing.
func (g *graph) findControl() {
	next, prev := slices.Clone(g.next), slices.Clone(g.prev)
	end := func(i int) { next[i], prev[g.exit] = append(slices.Clip(next[i]), g.exit), append(prev[g.exit], i) }
	for i := range g.entry {
		if len(next[i]) == 0 && len(prev[i]) > 0 && !g.doomed[i] {
			end(i)
		}
	}
	for _, l := range g.loops {
		if _, endless := g.exits(l); endless {
			end(l.header)
		}
	}
	_, g.control = dominators(prev, next, g.exit)
}
