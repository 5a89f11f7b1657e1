package gpu

import (
	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/sim/engine"
)

// visit is when a wave last issued a node's instruction.
type visit struct {
	changes uint64 // plus one
	rewinds uint32
}

// settle moves a wave on for as long as nobody else could tell the difference.
func (m *Machine) settle(r *runner) {
	// A loop of nothing but barriers or invalidates must still end its step.
	const mostAtOnce = 256
	budget := mostAtOnce
	m.run(r, &budget)
}

func (m *Machine) run(r *runner, budget *int) {
	for w := &m.waves[r.actor]; w.node != nil && !w.queued && m.status == engine.Running; {
		n := w.node
		switch n.op.Kind {
		case End:
			m.end(r, budget)
		case Fail:
			m.status, m.fault = engine.Failed, fault{text: n.op.Text, node: n}
		case Diverge:
			m.status, m.fault = engine.Diverged, fault{text: n.op.Text, node: n}
		case Wait:
			if !m.retire(w) {
				return
			}
		case Barrier:
			if *budget <= 0 || !m.gathered(r) {
				return
			}
			m.release(r, budget)
		default:
			if *budget <= 0 || m.opts.Literal || !n.op.counts() || !r.alone && n.op.Path == Vector && len(n.parts) > 0 {
				return
			}
			*budget--
			m.issue(w)
		}
	}
}

func (m *Machine) end(r *runner, budget *int) {
	w := &m.waves[r.actor]
	for _, o := range w.node.op.Observed {
		m.observed[o.Register] = o.Value
	}
	m.journal.note(m, w.node)
	w.node = nil
	m.take(r, nil)
	for _, peer := range r.group {
		if peer != r {
			m.run(peer, budget) // it may have waited at a barrier for this one
		}
	}
}

// gathered reports whether every unfinished wave of a group is at a barrier.
func (m *Machine) gathered(r *runner) bool {
	for _, peer := range r.group {
		if n := m.waves[peer.actor].node; n != nil && n.op.Kind != Barrier {
			return false
		}
	}
	return true
}

func (m *Machine) release(r *runner, budget *int) {
	*budget--
	for _, peer := range r.group {
		if w := &m.waves[peer.actor]; w.node != nil {
			m.step(w)
		}
	}
	for _, peer := range r.group {
		if peer != r {
			m.run(peer, budget)
		}
	}
}

// step takes a wave past an instruction that takes no results.
func (m *Machine) step(w *wave) {
	n := w.node
	m.journal.note(m, n)
	now := visit{m.mem.Changes + 1, m.rewinds}
	if w.spunAt = 0; n.visited == now {
		w.spunAt = now.changes
	}
	if n.op.Kind == Load || n.op.Kind == Atomic {
		if n.tried == nil {
			n.tried = m.triesOf(n)
		}
		if w.triedAt = 0; *n.tried == now {
			w.triedAt = now.changes
		}
		*n.tried = now
	}
	n.visited, w.node = now, m.successor(n)
	w.seq++
}

// triesOf returns the record that a wave's nodes with the same access share.
func (m *Machine) triesOf(n *node) *visit {
	key := n.opSum.Word(uint64(n.runner.id))
	if m.tries[key] == nil {
		m.tries[key] = new(visit)
	}
	return m.tries[key]
}

// retire passes a wait if all that it waits for is done.
func (m *Machine) retire(w *wave) bool {
	n := w.node
	r := n.runner
	list := m.lists[r.unit]
	for i := range list {
		if p := &list[i]; p.phase == pending && p.actor() == r.actor && m.retiredBy(p, n) {
			return false
		}
	}
	m.journal.note(m, n)
	m.take(r, n)
	list = m.lists[r.unit]
	for i := range list {
		if p := &list[i]; p.actor() == r.actor && p.phase != posted {
			p.slot -= int16(n.retire[m.units[r.unit].counter(p.op())])
		}
	}
	if n.takes == 0 {
		w.node = m.successor(n)
	} else {
		w.node = m.follow(n, m.results).to
	}
	return true
}

func (m *Machine) retiredBy(p *piece, wait *node) bool {
	return int(p.slot) < wait.retire[m.units[wait.runner.unit].counter(p.op())]
}

// take moves the results that a wait retires, or with nil all of a wave's, from its list to m.results.
func (m *Machine) take(r *runner, wait *node) {
	m.results = m.results[:0]
	list, kept := m.lists[r.unit], 0
	for i := range list {
		if p := &list[i]; p.phase == loaded && p.actor() == r.actor && (wait == nil || m.retiredBy(p, wait)) {
			m.results = append(m.results, result{p.part, p.value, p.slot})
		} else {
			list[kept] = *p
			kept++
		}
	}
	m.lists[r.unit] = list[:kept]
}

// slotOf returns the place that a node's instruction takes on its counter.
func (m *Machine) slotOf(n *node) int16 {
	if !n.op.counts() {
		return 0
	}
	return int16(len(n.queue[m.units[n.runner.unit].counter(&n.op)]))
}

// issue starts a wave's next instruction.
func (m *Machine) issue(w *wave) {
	n, seq := w.node, w.seq
	u := &m.units[n.runner.unit]
	m.step(w)
	if n.op.Kind == Invalidate {
		m.invalidate(u, n.op.Scope)
	}
	older, slot := len(m.lists[n.list]), m.slotOf(n)
	for _, pt := range n.parts {
		p := piece{part: pt, seq: seq, slot: slot}
		for i := range older {
			if e := &m.lists[n.list][i]; m.follows(pt, e.part, e.phase) {
				e.parkedOn = 0
				p.blockers++
				p.ahead += e.name()
			}
		}
		m.work += int64(older / 32)
		if pt.marker() {
			if w.queued = p.blockers > 0; !w.queued {
				return
			}
		}
		m.lists[n.list] = append(m.lists[n.list], p)
	}
}

func (p *part) name() uint64 { return digest.Of(1, uint64(p.id)) }

// invalidate acts at issue.
func (m *Machine) invalidate(u *unit, s Scope) {
	if s > Workgroup {
		m.mem.Invalidate(u.l1)
	}
	if u.reachesL2(s) {
		m.mem.Invalidate(u.l2)
	}
}

func (m *Machine) invalidates(u *unit, s Scope) bool {
	return s > Workgroup && m.mem.Invalidates(u.l1) || u.reachesL2(s) && m.mem.Invalidates(u.l2)
}
