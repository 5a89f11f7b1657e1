package gpu

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/check/trace"
	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/memmodel"
)

// journal records a run. A machine without one does none of this work.
type journal struct{ events []trace.Event }

// Events returns what has happened, since a Restart that asked for a record.
func (m *Machine) Events() []trace.Event { return m.journal.events }

// StopRecording ends the record.
func (m *Machine) StopRecording() { m.journal = nil }

func (m *Machine) event(kind trace.Kind, n *node, seq uint32, text string) trace.Event {
	r := n.runner
	e := trace.Event{
		Kind: kind, Instr: trace.Instr{Actor: r.actor, Seq: seq}, Who: r.name, GPU: m.units[r.unit].gpu, Unit: r.unit,
		Site: n.op.Site, Text: text, Line: -1,
	}
	if n.op.Site >= 0 && n.op.Kind != End {
		source := r.code.Source(n.op.Site)
		e.Source, e.Instruction = source.Pos, source.Instruction
	}
	return e
}

// note records that a wave passes an instruction.
func (j *journal) note(m *Machine, n *node) {
	if j == nil || n.op.Site < 0 && n.op.Kind == Wait || n.op.counts() && len(n.parts) == 0 {
		return
	}
	e := m.event(trace.Issue, n, m.waves[n.runner.actor].seq, m.describe(&n.op))
	switch n.op.Kind {
	case End:
		e.Kind = trace.Exit
	case Barrier:
		e.Kind = trace.Barrier
	case Wait, SDMAQuiet, NICWait:
		e.Kind, e.Waits = trace.Sync, true
	case Writeback, Invalidate, HDPFlush:
		e.Kind = trace.Sync
	}
	j.events = append(j.events, e)
}

// before records a step that is about to be taken.
func (j *journal) before(m *Machine, id engine.ID) {
	if j == nil {
		return
	}
	e := trace.Event{Kind: trace.Move, Instr: trace.Instr{Actor: id.Actor}, GPU: -1, Line: memmodel.Line(id.Part)}
	switch a := action(id.Action); a {
	case issue:
		return
	case perform, post, fetch:
		l, i := m.findPiece(id)
		j.piece(m, a, &m.lists[l][i])
		return
	case startKernel, endKernel:
		e.Kind, e.GPU, e.Line = trace.Boundary, int(id.Actor-m.gpuActor(0)), -1
		e.Who, e.Text = fmt.Sprintf("gpu%d", e.GPU), fmt.Sprintf("starts kernel %d", id.Seq)
		if a == endKernel {
			e.Text = fmt.Sprintf("ends kernel %d", id.Seq)
		}
	case drain:
		e.GPU = int(id.Actor - m.hdpActor(0))
		queue := m.mem.Queued(memmodel.HDP(e.GPU))
		e.Mask = queue[slices.IndexFunc(queue, func(w memmodel.Write) bool { return w.Line == e.Line })].Mask
		e.Who, e.Text = fmt.Sprintf("gpu%d.hdp", e.GPU), "lands "+m.placeIn(m.lineAddr(e.Line), e.Mask)
	case evict, flush:
		c, at := m.mem.Find(e.Line, memmodel.Cache(id.Actor-m.cacheActor(0))), m.lineAddr(e.Line)
		e.GPU, e.Mask = m.units[m.sharing[c.Cache][0]].gpu, memmodel.Whole()
		e.Who = fmt.Sprintf("gpu%d", e.GPU)
		e.Text = fmt.Sprintf("%s evicts its line of %s", m.caches[c.Cache], m.prog.Buffers[at.Buffer()].Name)
		if !c.Dirty.Empty() {
			e.Text += ", writing back " + m.placeIn(at, c.Dirty)
		}
	}
	j.events = append(j.events, e)
}

func (m *Machine) bytesEvent(kind trace.Kind, p *piece, at Addr, a *memmodel.Access, data memmodel.Bytes) trace.Event {
	e := m.event(kind, p.node, p.seq, "")
	e.Line, e.Mask, e.Data = a.Line, a.Mask, &data
	e.Place, e.Value = m.placeIn(at, a.Mask), m.showIn(at, a.Mask, &data)
	return e
}

func (j *journal) piece(m *Machine, a action, p *piece) {
	var data memmodel.Bytes
	if p.kind == SDMACopy || a == fetch {
		for i := range p.sources {
			s := &p.sources[i]
			e := m.readEvent(p, m.lineAddr(s.access.Line), &s.access)
			copy(data[s.at:], e.Data[s.offset:s.offset+s.n])
			j.events = append(j.events, e)
		}
	}
	switch {
	case a == fetch:
		return
	case p.kind == Writeback:
		j.events = append(j.events, m.event(trace.Move, p.node, p.seq, "its write-back is performed"))
		return
	case p.kind == Store:
		data = *p.data
	case p.kind == NICWrite:
		m.values.unpack(p.path.Mask, p.value, &data)
	case p.kind != SDMACopy:
		e := m.readEvent(p, p.addr, &p.access)
		j.events = append(j.events, e)
		if !p.updates() {
			return
		}
		data = *e.Data
		for _, c := range p.chunks {
			p.op().modify(data[c.offset:c.offset+c.n], c.at)
		}
	}
	e := m.bytesEvent(trace.Write, p, p.addr, &p.access, data)
	e.Text = e.Place + " = " + e.Value
	switch {
	case a == post:
		e.Kind, e.Text = trace.Post, "the store to "+e.Place+" counts as done, but has not landed"
	case p.dirties():
		e.Text += " stays dirty in " + m.caches[p.access.L2]
	case p.access.Via != memmodel.NoHDP && !p.updates():
		e.Text += fmt.Sprintf(" enters gpu%d's HDP", p.access.Via)
	default:
		e.Text += " lands in " + m.homeName(p.addr)
	}
	j.events = append(j.events, e)
}

// readEvent describes the read that a piece would make now.
func (m *Machine) readEvent(p *piece, at Addr, a *memmodel.Access) trace.Event {
	level, from := m.mem.Level(a), m.homeName(at)
	var data memmodel.Bytes
	m.mem.Push()
	m.mem.Load(a, &data)
	m.mem.Rewind()
	m.mem.Pop()

	e := m.bytesEvent(trace.Read, p, at, a, data)
	if level != memmodel.AtHome {
		from = m.caches[[]memmodel.Cache{a.L1, a.L2}[level]]
	}
	verb := "reads"
	if len(p.sources) > 0 {
		verb = "its copy reads"
	}
	e.Text = fmt.Sprintf("%s %s = %s from %s", verb, e.Place, e.Value, from)
	e.Cached, e.Fills = level != memmodel.AtHome, a.Fills()
	e.Poll = p.spins()
	e.Newer = m.newer(p, at, a, &data)
	return e
}

// newer finds a write that differs from what a read gets, and is on its way or hidden from it.
func (m *Machine) newer(reader *piece, at Addr, a *memmodel.Access, got *memmodel.Bytes) *trace.Newer {
	var found *trace.Newer
	consider := func(where string, mask memmodel.Mask, data *memmodel.Bytes, by *trace.Instr) {
		if mask = mask.And(a.Mask); found == nil && !mask.Equal(data, got) {
			found = &trace.Newer{Where: where, Mask: mask.Differing(data, got), Value: m.showIn(at, mask, data), Instr: by}
		}
	}
	own := memmodel.Mask{}
	if c := m.mem.Find(a.Line, a.L2); c != nil {
		own = c.Dirty
	}
	if m.mem.Level(a) != memmodel.AtHome {
		consider("already in "+m.homeName(at), memmodel.Whole().Without(own), m.mem.Home(a.Line), nil)
	}
	for _, c := range m.mem.Copies(a.Line) {
		consider("dirty in "+m.caches[c.Cache], c.Dirty, &c.Data, nil)
	}
	for g := range m.devices {
		for _, w := range m.mem.Queued(memmodel.HDP(g)) {
			if w.Line == a.Line {
				consider(fmt.Sprintf("still in gpu%d's HDP", g), w.Mask, &w.Data, nil)
			}
		}
	}
	for _, list := range m.lists {
		for i := range list {
			later := list[i].actor() == reader.actor() && list[i].seq >= reader.seq
			if p := &list[i]; p.writes() && !p.updates() && p.path.Line == a.Line && !later {
				where, data := m.whereabouts(p)
				consider(where, p.path.Mask, &data, &trace.Instr{Actor: p.actor(), Seq: p.seq})
			}
		}
	}
	return found
}

// whereabouts says where a write in flight is, and what it carries.
func (m *Machine) whereabouts(p *piece) (where string, data memmodel.Bytes) {
	switch {
	case p.phase == posted:
		return "posted: done for its wave, but not landed", *p.data
	case p.kind == Store:
		return "still in flight", *p.data
	case p.phase == fetched:
		m.values.unpack(p.path.Mask, p.value, &data)
		return "still on its way from the NIC", data
	}
	for _, s := range p.sources {
		copy(data[s.at:], m.mem.Home(s.access.Line)[s.offset:s.offset+s.n])
	}
	if p.kind == NICWrite {
		return "still in the NIC's queue", data
	}
	return fmt.Sprintf("still in SDMA queue %d", p.op().Unit), data
}

// Fault says why the run failed, or what ran into a limit.
func (m *Machine) Fault() trace.Fault {
	if n := m.fault.node; n != nil {
		return trace.Fault{Event: m.event(trace.Exit, n, m.waves[n.runner.actor].seq, m.fault.text), InWave: true}
	}
	e := trace.Event{Kind: trace.Boundary, Who: "final", GPU: -1, Text: m.fault.text, Line: -1}
	if m.fault.kernel > 0 {
		e.GPU = m.prog.Kernels[m.fault.kernel-1].GPU
		e.Who = fmt.Sprintf("gpu%d", e.GPU)
	}
	return trace.Fault{Event: e}
}
