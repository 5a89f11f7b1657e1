package gpu

import (
	"slices"

	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/memmodel"
)

// A cache may drop any line at any time. But an eviction can always be put off until just before the next step
// that could tell, so only those are offered.

// Options appends the evictions that matter now.
func (m *Machine) Options(to []engine.Step) []engine.Step {
	if m.mem.NextCached(0) < 0 {
		return to
	}
	m.moves = m.moves[:0]
	if m.opts.Literal {
		m.eachCopy(func(line memmodel.Line, c *memmodel.Copy) { m.addEviction(0, line, c) })
		return appendSteps(to, m.moves)
	}
	from := len(m.enabled())
	for i := range from {
		m.addEvictions(from, m.moves[i])
	}
	for l, list := range m.lists {
		for i := range list {
			if p := &list[i]; p.kind == Load && p.phase == pending && p.blockers == 0 {
				m.addEvictions(from, move{Step: engine.Step{ID: engine.ID{Action: uint8(perform)}}, of: int32(l), index: int32(i)})
			}
		}
	}
	for i := from; i < len(m.moves); i++ {
		m.addEvictions(from, m.moves[i])
	}
	return appendSteps(to, m.moves[from:])
}

// addEviction appends to m.moves, unless the eviction is there after from.
func (m *Machine) addEviction(from int, line memmodel.Line, c *memmodel.Copy) {
	mv := m.eviction(evict, line, c.Cache)
	if !slices.Contains(m.moves[from:], mv) {
		m.moves = append(m.moves, mv)
	}
}

// addEvictions appends to m.moves the evictions whose order with a move matters.
func (m *Machine) addEvictions(from int, mv move) {
	switch mv.action() {
	case perform, post, fetch:
		p := &m.lists[mv.of][mv.index]
		for i := range p.sources {
			m.evictDirty(from, p.sources[i].access.Line)
		}
		if p.kind == Writeback {
			if u := &m.units[mv.of]; u.reachesL2(p.op().Scope) {
				m.evictBeforeWriteback(from, u.l2)
			}
			return
		}
		m.evictDirty(from, p.access.Line)
		m.evictClean(from, p.part)
		if p.writes() || m.dirtyAnywhere(p.access.Line) {
			m.evictInto(from, p.access.Via)
		}
	case drain:
		m.evictDirty(from, m.mem.Queued(memmodel.HDP(mv.of))[mv.index].Line)
	case evict:
		if c := m.mem.Find(memmodel.Line(mv.index), memmodel.Cache(mv.of)); !c.Dirty.Empty() {
			m.evictDirty(from, memmodel.Line(mv.index))
			m.evictInto(from, c.Via)
		}
	case startKernel:
		if m.warm() {
			m.eachCopy(func(line memmodel.Line, c *memmodel.Copy) {
				if !c.Dirty.Empty() || slices.Contains(m.devices[mv.of].l2s, c.Cache) {
					m.addEviction(from, line, c)
				}
			})
		}
	case endKernel:
		for _, l2 := range m.devices[mv.of].l2s {
			m.evictBeforeWriteback(from, l2)
		}
		m.eachLine(m.prog.Kernels[m.kernelOn(int(mv.of))].Output, func(line memmodel.Line, _, _, _ int) {
			if slices.ContainsFunc(m.mem.Copies(line), func(c memmodel.Copy) bool {
				return !c.Dirty.Empty() && !slices.Contains(m.devices[mv.of].l2s, c.Cache)
			}) {
				m.evictDirty(from, line)
			}
		})
	}
}

func (m *Machine) dirtyAnywhere(line memmodel.Line) bool {
	copies := m.mem.Copies(line)
	for i := range copies {
		if !copies[i].Dirty.Empty() {
			return true
		}
	}
	return false
}

func (m *Machine) evictDirty(from int, line memmodel.Line) {
	copies := m.mem.Copies(line)
	for i := range copies {
		if !copies[i].Dirty.Empty() {
			m.addEviction(from, line, &copies[i])
		}
	}
}

// evictInto adds the evictions that would enter an HDP.
func (m *Machine) evictInto(from int, h memmodel.HDP) {
	if h == memmodel.NoHDP {
		return
	}
	m.eachDirty(func(line memmodel.Line, c *memmodel.Copy) {
		if c.Via == h {
			m.addEviction(from, line, c)
		}
	})
}

// evictBeforeWriteback adds the evictions that do not end as the write-back would leave things.
func (m *Machine) evictBeforeWriteback(from int, l2 memmodel.Cache) {
	if !m.mem.Holds(l2) {
		return
	}
	m.eachDirty(func(line memmodel.Line, c *memmodel.Copy) {
		rival := func(o memmodel.Copy) bool { return o.Cache != l2 && o.Dirty.Overlaps(c.Dirty) }
		if c.Cache == l2 && (c.Via != memmodel.NoHDP || slices.ContainsFunc(m.mem.Copies(line), rival)) {
			m.evictDirty(from, line)
		}
	})
}

// evictClean adds the evictions of the copies that an access would use, unless it would only fetch them again.
func (m *Machine) evictClean(from int, p *part) {
	a := &p.access
	if a.Bypass {
		return
	}
	first, second := m.mem.Find(a.Line, a.L1), m.mem.Find(a.Line, a.L2)
	if p.kind != Load || a.MissL1 {
		first = nil
	}
	if p.kind == Load && !m.dirtyAnywhere(a.Line) {
		home := m.mem.Home(a.Line)
		fresh := func(c *memmodel.Copy) bool { return c == nil || c.Data == *home }
		if fresh(first) && fresh(second) && (second != nil || a.Transient) {
			return
		}
	}
	for _, c := range [...]*memmodel.Copy{first, second} {
		if c != nil {
			m.addEviction(from, a.Line, c)
		}
	}
}
