package gpu

import (
	"slices"

	"github.com/collsim/collsim/internal/digest"
)

// The machine remembers each wave's behaviour as an automaton: a node is a wave about to do one instruction, and
// only a wait that takes loaded values has more than one way on. A wave in a state is then just a pointer, no code
// runs twice, and a search can look ahead along the nodes without running any.

// A node is a state of a wave's code, with its next instruction.
type node struct {
	id     uint32
	runner *runner
	op     Op
	opSum  digest.Sum
	after  string // the code's state once op is done
	queue  counters
	retire [counterKinds]int // how many instructions a wait takes off each counter
	takes  int               // how many of those have a result

	parts []*part
	list  int32
	size  int // of the result

	next    *node   // nil until first needed
	edges   []*edge // of a wait that takes results
	awaited bool    // a load that the next instruction waits for
	polls   bool    // and it is one piece, and all that the wait takes

	visited visit  // for spotting spins
	tried   *visit // the same, whatever the registers hold
	seen    sighting
	gotBy   uint32 // the look-ahead in which it could pass an HDP
}

// counters holds a tag for each instruction on a wave's counters, oldest first.
type counters [counterKinds][]int

// The counters. gfx9 keeps its stores on that of the loads.
const (
	loadCounter = iota
	storeCounter
	scalarCounter
	ldsCounter
	counterKinds
)

// noResult is the tag of an instruction that delivers nothing.
const noResult = -1

// An edge leaves a wait for one combination of loaded values.
type edge struct {
	results []result
	to      *node
	// again says that the wave comes straight back to the same load, invalidating at this scope on the way.
	again      bool
	invalidate Scope
}

type result struct {
	part  *part
	value uint64
	slot  int16
}

// Rough sizes, for the memory budget.
const (
	nodeBytes = 480
	partBytes = 400
	edgeBytes = 96
)

// counter is where an instruction of a wave counts: gfx12 keeps loads and returning atomics apart from the rest.
func (u *unit) counter(op *Op) int {
	switch {
	case op.Path == Scalar:
		return scalarCounter
	case op.Path == LDS:
		return ldsCounter
	case u.gpu < 0 || u.arch.Family == GFX9 || op.Kind == Load || op.Kind == Invalidate || op.Kind == Atomic && op.Returns:
		return loadCounter
	}
	return storeCounter
}

// counts reports whether an instruction takes a place on a counter, as it does even with no lane active.
func (op *Op) counts() bool {
	return op.Kind == Load || op.Kind == Store || op.Kind == Atomic || op.Kind == Writeback
}

func (op *Op) delivers() bool {
	return (op.Kind == Load || op.Kind == Atomic && op.Returns) && op.Tag >= 0
}

func (m *Machine) entry(r *runner) *node {
	if r.entry == nil {
		r.entry = m.advance(r, "", counters{})
		m.lessons++
	}
	return r.entry
}

// successor returns the node after one that takes no results.
func (m *Machine) successor(n *node) *node {
	if n.next != nil {
		return n.next
	}
	u, q := &m.units[n.runner.unit], n.remaining()
	c, tag := u.counter(&n.op), noResult
	if n.op.delivers() {
		tag = n.op.Tag
	}
	// gfx12's invalidate is done at once, but holds a place on its counter behind older loads.
	holdsPlace := n.op.Kind == Invalidate && u.gpu >= 0 && u.arch.Family == GFX12 && len(q[c]) > 0
	if holdsPlace || n.op.counts() {
		q[c] = append(slices.Clip(q[c]), tag)
	}
	n.next = m.advance(n.runner, n.after, q)
	n.awaited = n.op.Kind == Load && n.next.op.Kind == Wait && n.next.retire[c] == len(q[c])
	n.polls = n.awaited && tag != noResult && len(n.parts) == 1 && n.next.takes == 1 && n.op.Flags == nil
	m.lessons++
	return n.next
}

func (n *node) remaining() counters {
	q := n.queue
	for c := range q {
		q[c] = q[c][n.retire[c]:]
	}
	return q
}

// follow returns the edge that a wait takes with these results, which are in order of issue.
func (m *Machine) follow(n *node, results []result) *edge {
	for _, e := range n.edges {
		if slices.Equal(e.results, results) {
			return e
		}
	}
	state := n.after
	for rest := results; len(rest) > 0; {
		load, slot := rest[0].part.node, rest[0].slot
		data := make([]byte, load.size)
		for ; len(rest) > 0 && rest[0].slot == slot && rest[0].part.node == load; rest = rest[1:] {
			m.values.scatter(rest[0], data)
		}
		state = n.runner.code.Deliver(state, load.op.Tag, data)
	}
	for _, tag := range n.queue[loadCounter][:n.retire[loadCounter]] {
		if tag != noResult && !slices.ContainsFunc(results, func(r result) bool { return r.part.op().Tag == tag }) {
			state = n.runner.code.Deliver(state, tag, nil) // no lane was active
		}
	}
	e := &edge{results: slices.Clone(results), to: m.advance(n.runner, state, n.remaining())}
	if len(results) == 1 && results[0].part.node.polls {
		m.findLoop(e, results[0].part.node, n)
	}
	n.edges = append(n.edges, e)
	m.lessons++
	m.learnedBytes += edgeBytes + 24*int64(len(results))
	return e
}

// findLoop marks an edge that leads back to the same load and wait, with the same registers.
func (m *Machine) findLoop(e *edge, load, wait *node) {
	const mostInvalidates = 4
	n, scope := e.to, Wavefront
	for i := 0; n.op.Kind == Invalidate && i < mostInvalidates; i++ {
		n, scope = m.successor(n), max(scope, n.op.Scope)
	}
	if n.opSum == load.opSum && m.successor(n).after == wait.after && n.polls {
		e.again, e.invalidate = true, scope
	}
}

// advance runs code up to the next instruction that the machine must act on.
func (m *Machine) advance(r *runner, state string, q counters) *node {
	const mostIdleWaits = 1 << 20
	u := &m.units[r.unit]
	keep := AnyCount - 1
	if u.gpu < 0 || m.opts.Sequential {
		keep = 0
	}
	wait := Op{Kind: Wait, Loads: uint8(keep), Stores: uint8(keep), Scalars: len(q[scalarCounter]) > keep, Site: -1}
	if u.retired(&wait, q) != [counterKinds]int{} {
		return m.intern(r, wait, state, q)
	}
	for turn, anchor := 1, state; turn < mostIdleWaits; turn++ {
		op, after := r.code.Next(state)
		if op.Kind == Use {
			op.Kind, op.Loads, op.Stores = Wait, AnyCount, AnyCount
			for i, tag := range q[loadCounter] {
				if tag == op.Tag {
					op.Loads = uint8(len(q[loadCounter]) - i - 1)
				}
			}
		}
		if op.Kind != Wait || u.retired(&op, q) != [counterKinds]int{} {
			return m.intern(r, op, after, q)
		}
		// Brent's cycle test, for a loop of waits that have nothing to wait for.
		if state = after; state == anchor {
			return m.intern(r, Op{Kind: Spin, Site: op.Site}, "", q)
		} else if turn&(turn-1) == 0 {
			anchor = state
		}
	}
	return m.intern(r, Op{Kind: Diverge, Site: -1, Text: "a loop ran past the step limit"}, "", q)
}

func (u *unit) retired(wait *Op, q counters) [counterKinds]int {
	loads := int(wait.Loads)
	if u.gpu < 0 || u.arch.Family == GFX9 {
		loads = min(loads, int(wait.Stores))
	}
	return [counterKinds]int{
		loadCounter: max(0, len(q[loadCounter])-loads), storeCounter: max(0, len(q[storeCounter])-int(wait.Stores)),
		scalarCounter: len(q[scalarCounter]) * int(one(wait.Scalars)), ldsCounter: len(q[ldsCounter]),
	}
}

func (m *Machine) intern(r *runner, op Op, after string, q counters) *node {
	u := &m.units[r.unit]
	if fault := m.stray(u, &op); fault != "" {
		op = Op{Kind: Fail, Text: fault, Site: op.Site}
	}
	if op.Kind <= Spin {
		after, q = "", counters{}
	}
	opSum := op.digest()
	key := opSum.Word(uint64(r.id)).Bytes([]byte(after))
	for _, tags := range q {
		key = key.Word(uint64(len(tags)))
		for _, tag := range tags {
			key = key.Word(uint64(tag))
		}
	}
	if n := m.nodes[key]; n != nil {
		return n
	}
	n := &node{id: uint32(len(m.nodes) + 1), runner: r, op: op, opSum: opSum, after: after, queue: q, list: m.listOf(r, &op)}
	m.nodes[key] = n
	m.learnedBytes += nodeBytes + int64(len(after)+len(op.Data)+16*len(op.Spans)+8*len(q[loadCounter]))
	m.work += int64(16 + len(after)/128)
	if op.Kind == Wait {
		n.retire = u.retired(&op, q)
		for c := range q {
			for _, tag := range q[c][:n.retire[c]] {
				n.takes += int(one(tag != noResult))
			}
		}
	}
	m.split(n)
	return n
}

func (op *Op) digest() digest.Sum {
	s := digest.Sum{}.Bytes([]byte{
		byte(op.Kind), byte(op.Scope), byte(op.RMW), byte(op.Path), byte(one(op.Scalars)), op.Loads, op.Stores,
		byte(one(op.NT)), byte(one(op.Relaxed)), byte(one(op.Returns)),
	}).Word(uint64(op.Tag)).Word(uint64(op.Unit)).Word(uint64(op.Site)).Bytes(op.Data).Bytes([]byte(op.Text))
	for _, span := range op.Spans {
		s = s.Word(uint64(span.Addr)).Word(uint64(span.Len))
	}
	for _, o := range op.Observed {
		s = s.Word(uint64(o.Register)).Word(uint64(o.Value))
	}
	return s.Word(uint64(len(op.Flags)))
}
