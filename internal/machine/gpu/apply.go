package gpu

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/memmodel"
)

// Apply takes a step, which must be enabled.
func (m *Machine) Apply(id engine.ID) {
	m.work++
	m.journal.before(m, id)
	switch a := action(id.Action); a {
	case startKernel:
		m.startKernel(int(id.Actor - m.gpuActor(0)))
	case endKernel:
		m.endKernel(int(id.Actor - m.gpuActor(0)))
	case issue:
		w := &m.waves[id.Actor]
		r := w.node.runner
		if w.node.op.Kind == Barrier {
			m.release(r, new(1))
		} else {
			m.issue(w)
		}
		m.settle(r)
	case perform, post, fetch:
		m.advancePiece(a, id)
	case drain:
		h := memmodel.HDP(id.Actor - m.hdpActor(0))
		m.mem.Drain(h, slices.IndexFunc(m.mem.Queued(h), func(w memmodel.Write) bool { return int32(w.Line) == id.Part }))
	case evict, flush:
		m.mem.Evict(memmodel.Line(id.Part), memmodel.Cache(id.Actor-m.cacheActor(0)))
	}
	m.finish()
}

// findPiece returns the list and the index of the piece that a step names.
func (m *Machine) findPiece(id engine.ID) (int32, int) {
	search := func(l int32) int {
		for i := range m.lists[l] {
			if p := &m.lists[l][i]; p.seq == id.Seq && p.index == id.Part && p.actor() == id.Actor {
				return i
			}
		}
		return -1
	}
	if n := m.waves[id.Actor].node; n != nil {
		if i := search(n.runner.unit); i >= 0 {
			return n.runner.unit, i
		}
	}
	for l := int32(len(m.lists)) - 1; l >= 0; l-- {
		if i := search(l); i >= 0 {
			return l, i
		}
	}
	panic(fmt.Sprintf("gpu: step %+v names no piece in flight", id))
}

func (m *Machine) advancePiece(a action, id engine.ID) {
	l, i := m.findPiece(id)
	p := &m.lists[l][i]
	r := p.node.runner
	u := &m.units[r.unit]
	next, stays := loaded, false
	switch {
	case a == fetch:
		m.readSources(p.part)
		p.value, next, stays = m.values.pack(p.path.Mask, &m.line), fetched, true
	case a == post:
		m.mem.Store(&p.access, p.data)
		m.posted[u.l2]++
		p.slot, next, stays = 0, posted, true
	case p.phase == posted:
		m.mem.Send(&p.access, p.data, p.tag())
		m.posted[u.l2]--
	case !m.perform(p, u):
		m.waves[r.actor].spunAt = m.mem.Changes + 1
		return
	default:
		stays = p.op().delivers() && m.waves[r.actor].node != nil
	}
	m.unblock(l, i, next)
	if !stays {
		m.lists[l] = slices.Delete(m.lists[l], i, i+1)
	}
	if l == r.unit {
		m.settle(r)
		return
	}
	for {
		at := slices.IndexFunc(m.lists[l], func(p piece) bool { return p.marker() && p.blockers == 0 })
		if at < 0 {
			return
		}
		waiter := m.lists[l][at].node.runner
		m.lists[l] = slices.Delete(m.lists[l], at, at+1)
		m.waves[waiter.actor].queued = false
		m.settle(waiter)
	}
}

// unblock moves a piece to its next phase, and frees those that waited for that.
func (m *Machine) unblock(l int32, i int, next phase) {
	list := m.lists[l]
	p := &list[i]
	for j := i + 1; j < len(list); j++ {
		later := &list[j]
		if later.blockers > 0 && !later.sibling(p) && m.follows(later.part, p.part, p.phase) && !m.follows(later.part, p.part, next) {
			later.blockers--
			later.ahead -= p.name()
		}
	}
	p.phase = next
}

// sibling reports whether two pieces are of one instruction.
func (p *piece) sibling(q *piece) bool { return p.seq == q.seq && p.node == q.node }

// tag names a write in an HDP: its site, and a number of its own.
func (p *piece) tag() uint64 {
	return uint64(p.op().Site+2)<<32 | uint64(uint32(digest.Of(uint64(p.actor())<<32|uint64(p.seq), uint64(p.index))))
}

// perform does a piece's work on memory. It returns false for a failed turn of a poll.
func (m *Machine) perform(p *piece, u *unit) bool {
	switch p.kind {
	case Load, NICRead:
		m.mem.Load(&p.access, &m.line)
		if !p.flags.Empty() && !p.flags.Equal(&m.line, p.data) {
			return false
		}
		p.value = m.values.pack(p.path.Mask, &m.line)
	case Store:
		m.store(p, p.data)
	case Atomic, SDMAAdd:
		m.mem.Load(&p.access, &m.line)
		p.value = m.values.pack(p.path.Mask, &m.line)
		for _, c := range p.chunks {
			p.op().modify(m.line[c.offset:c.offset+c.n], c.at)
		}
		m.mem.Update(&p.access, &m.line)
	case SDMACopy:
		m.readSources(p.part)
		m.store(p, &m.line)
	case NICWrite:
		m.values.unpack(p.path.Mask, p.value, &m.line)
		m.store(p, &m.line)
	case Writeback:
		if u.reachesL2(p.op().Scope) {
			m.mem.Writeback(u.l2)
		}
	}
	return true
}

func (m *Machine) store(p *piece, data *memmodel.Bytes) {
	if m.mem.Store(&p.access, data) {
		m.mem.Send(&p.access, data, p.tag())
	}
}

// readSources gathers a copy's bytes in m.line.
func (m *Machine) readSources(p *part) {
	var from memmodel.Bytes
	for i := range p.sources {
		s := &p.sources[i]
		m.mem.Load(&s.access, &from)
		copy(m.line[s.at:], from[s.offset:s.offset+s.n])
	}
}
