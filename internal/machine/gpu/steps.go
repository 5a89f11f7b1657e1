package gpu

import (
	"math"
	"slices"

	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/memmodel"
)

// action is the kind of a step. Saved schedules hold these numbers.
type action uint8

const (
	startKernel action = iota
	endKernel
	issue   // a wave's next instruction
	perform // a piece, or land it if it was posted
	post    // a store leaves its L2 and its counter
	fetch   // a NIC reads a piece of its source
	drain   // a write leaves an HDP
	evict
	flush // a dirty line is written back after the end, for Program.Final
)

// A move is a step, with where to find what it acts on: a piece in a list, a write in an HDP, a line in a cache,
// a wave or a GPU.
type move struct {
	engine.Step
	of, index int32
}

func (mv *move) action() action { return action(mv.Action) }

func site(n *node, a action) uint32 { return uint32(n.op.Site+2)<<4 | uint32(a) }

// Steps appends the enabled steps, evictions aside.
func (m *Machine) Steps(to []engine.Step) []engine.Step {
	return appendSteps(to, m.enabled())
}

// Some appends the enabled steps, but only a few pieces of each instruction.
func (m *Machine) Some(to []engine.Step) []engine.Step {
	const window = 8
	moves := m.enabledWithin(window)
	for i := range moves {
		if mv := &moves[i]; mv.action() == perform && mv.Class == engine.Write {
			mv.Needed = m.needed(m.lists[mv.of][mv.index:])
		}
	}
	return appendSteps(to, moves)
}

// needed reports whether a wave waits for the first of some pieces, as far as the last few show.
func (m *Machine) needed(pieces []piece) bool {
	const mostLooked = 12
	p := &pieces[0]
	if n := m.waves[p.actor()].node; p.node.list == p.node.runner.unit && n != nil && m.retiredBy(p, n) {
		return !p.postable
	}
	for i := len(pieces) - 1; i > max(0, len(pieces)-mostLooked); i-- {
		if later := &pieces[i]; later.blockers > 0 && !later.sibling(p) && m.follows(later.part, p.part, p.phase) {
			return true
		}
	}
	return false
}

func appendSteps(to []engine.Step, moves []move) []engine.Step {
	for i := range moves {
		to = append(to, moves[i].Step)
	}
	return to
}

// enabled fills m.moves.
func (m *Machine) enabled() []move { return m.enabledWithin(math.MaxInt) }

func (m *Machine) enabledWithin(window int) []move {
	m.moves = m.moves[:0]
	scanned := 4 * len(m.waves)
	for g := range m.launches {
		m.offerDrains(g)
	}
	for a := range m.waves {
		if w := &m.waves[a]; m.canIssue(w) {
			id := engine.ID{Action: uint8(issue), Actor: int32(a), Seq: w.seq}
			m.moves = append(m.moves, move{Step: engine.Step{ID: id, Idle: m.idle(w), Site: site(w.node, issue)}, of: int32(a)})
		}
	}
	for l, list := range m.lists {
		scanned += len(list)
		for i, first := 0, 0; i < len(list); i++ {
			p := &list[i]
			if i == 0 || !p.sibling(&list[i-1]) {
				first = len(m.moves)
			}
			switch {
			case len(m.moves)-first >= window, p.phase == loaded, p.blockers > 0 && p.kind != NICWrite:
			case p.parkedOn == 0 || p.parkedOn != m.mem.Version(p.path.Line) || p.invalidate > Workgroup && m.invalidates(&m.units[l], p.invalidate):
				m.offerPiece(int32(l), int32(i))
			}
		}
	}
	for g := range m.launches {
		m.offerBoundary(g)
	}
	m.work += int64(scanned/32 + len(m.moves)/8 + m.polled/4)
	m.polled = 0
	if len(m.moves) == 0 && m.status == engine.Running && m.quiescent() {
		m.eachDirty(func(line memmodel.Line, c *memmodel.Copy) {
			m.moves = append(m.moves, m.eviction(flush, line, c.Cache))
		})
	}
	return m.moves
}

func (m *Machine) idle(w *wave) bool { return w.spunAt == m.mem.Changes+1 }

func (m *Machine) canIssue(w *wave) bool {
	if w.node == nil || w.queued {
		return false
	}
	switch op := &w.node.op; op.Kind {
	case Wait, Spin, End, Fail, Diverge:
		return false
	case Barrier:
		first := slices.IndexFunc(w.node.runner.group, func(r *runner) bool { return m.waves[r.actor].node != nil })
		return w.node.runner.group[first] == w.node.runner && m.gathered(w.node.runner)
	case HDPFlush:
		return len(m.mem.Queued(memmodel.HDP(op.Unit))) == 0
	}
	return true
}

func (m *Machine) offerPiece(l, i int32) {
	p := &m.lists[l][i]
	switch {
	case p.phase == posted:
		m.offer(perform, engine.Write, l, i)
	case p.kind == NICWrite && p.phase == pending:
		if !m.sourceWaits(p.part) {
			m.offer(fetch, engine.Read, l, i)
		}
	case p.blockers > 0 || m.landingAhead(p.part) != nil:
	case p.kind == Load || p.kind == NICRead:
		if !m.mem.Waits(&p.access) && !m.parked(l, i) {
			m.offer(perform, engine.Read, l, i)
		}
	case p.updates() && m.mem.Waits(&p.access), p.kind == SDMACopy && m.sourceWaits(p.part):
	default:
		m.offer(perform, engine.Write, l, i)
		// Posting does nothing for a store but hold others up, until its own wave waits for it.
		if n := m.waves[p.actor()].node; p.postable && (m.opts.Literal || n != nil && m.retiredBy(p, n)) {
			m.offer(post, engine.Control, l, i)
		}
	}
}

func (m *Machine) offer(a action, class engine.Class, l, i int32) {
	p := &m.lists[l][i]
	w := &m.waves[p.actor()]
	m.moves = append(m.moves, move{engine.Step{
		ID:    engine.ID{Action: uint8(a), Actor: p.actor(), Seq: p.seq, Part: p.index},
		Class: class, Site: site(p.node, a), Route: p.route,
		Idle:    l == p.node.runner.unit && p.phase == pending && m.idle(w),
		Repeats: (p.kind == Load || p.kind == Atomic) && w.triedAt == m.mem.Changes+1,
	}, l, i})
}

func (m *Machine) sourceWaits(p *part) bool {
	return slices.ContainsFunc(p.sources, func(s source) bool { return m.mem.Waits(&s.access) })
}

// landingAhead returns a posted store that a piece must wait for, or nil.
func (m *Machine) landingAhead(p *part) *piece {
	l2 := m.units[p.node.runner.unit].l2
	if l2 == memmodel.NoCache || m.posted[l2] == 0 {
		return nil
	}
	for _, u := range m.sharing[l2] {
		for i := range m.lists[u] {
			if e := &m.lists[u][i]; e.phase == posted && m.awaitsLanding(p, e.part) {
				return e
			}
		}
	}
	return nil
}

// parked reports whether a load is a turn of a spin that would change nothing.
func (m *Machine) parked(l, i int32) bool {
	p := &m.lists[l][i]
	if p.flags.Empty() && (!p.node.polls || m.opts.Literal) {
		return false
	}
	m.polled++
	line := m.mem.Peek(&p.access)
	if line == nil {
		return false
	}
	if !p.flags.Empty() {
		if p.flags.Equal(line, p.data) {
			return false
		}
		p.parkedOn = m.mem.Version(p.path.Line)
		return true
	}
	e := m.outcome(p.part, line)
	// A failed turn would let those behind it through.
	if !e.again || m.invalidates(&m.units[l], e.invalidate) || slices.ContainsFunc(m.lists[l][i+1:], func(later piece) bool {
		return later.blockers > 0 && m.follows(later.part, p.part, pending)
	}) {
		return false
	}
	p.parkedOn, p.invalidate = m.mem.Version(p.path.Line), e.invalidate
	return true
}

// outcome is where a wave goes if its poll reads this line.
func (m *Machine) outcome(poll *part, line *memmodel.Bytes) *edge {
	only := [1]result{{poll, m.values.pack(poll.path.Mask, line), m.slotOf(poll.node)}}
	return m.follow(poll.node.next, only[:])
}

func (m *Machine) offerDrains(g int) {
	queue := m.mem.Queued(memmodel.HDP(g))
	for i := range queue {
		w := &queue[i]
		if i > 0 && m.hdpInOrder() {
			return
		}
		if !slices.ContainsFunc(queue[:i], func(e memmodel.Write) bool { return e.Line == w.Line }) {
			id := engine.ID{Action: uint8(drain), Actor: m.hdpActor(g), Seq: uint32(w.Tag), Part: int32(w.Line)}
			step := engine.Step{ID: id, Class: engine.Write, Site: uint32(w.Tag>>32)<<4 | uint32(drain), Route: uint32(g+1) << 1}
			m.moves = append(m.moves, move{step, int32(g), int32(i)})
		}
	}
}

// The actors after the waves: one for each GPU, one for each HDP, one for each cache.
func (l *layout) gpuActor(g int) int32 { return l.actors + int32(g) }
func (l *layout) hdpActor(g int) int32 { return l.gpuActor(len(l.devices) + g) }
func (l *layout) cacheActor(c memmodel.Cache) int32 {
	return l.hdpActor(len(l.devices)) + int32(c)
}

func (m *Machine) eviction(a action, line memmodel.Line, c memmodel.Cache) move {
	class := engine.Optional
	if a == flush {
		class = engine.Write
	}
	id := engine.ID{Action: uint8(a), Actor: m.cacheActor(c), Part: int32(line)}
	return move{engine.Step{ID: id, Class: class}, int32(c), int32(line)}
}

func (m *Machine) eachCopy(f func(memmodel.Line, *memmodel.Copy)) {
	for line := m.mem.NextCached(0); line >= 0; line = m.mem.NextCached(line + 1) {
		copies := m.mem.Copies(line)
		for i := range copies {
			f(line, &copies[i])
		}
	}
}

func (m *Machine) eachDirty(f func(memmodel.Line, *memmodel.Copy)) {
	m.eachCopy(func(line memmodel.Line, c *memmodel.Copy) {
		if !c.Dirty.Empty() {
			f(line, c)
		}
	})
}
