package gpu

import (
	"slices"

	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/memmodel"
)

func (m *Machine) offerBoundary(g int) {
	l, d := m.launches[g], &m.devices[g]
	a := startKernel
	switch {
	case l.next == len(d.kernels):
		return
	case l.running:
		if slices.ContainsFunc(m.kernels[d.kernels[l.next]], func(r *runner) bool { return m.waves[r.actor].node != nil }) ||
			slices.ContainsFunc(d.units, func(u int32) bool { return len(m.lists[u]) > 0 }) {
			return
		}
		a = endKernel
	}
	id := engine.ID{Action: uint8(a), Actor: m.gpuActor(g), Seq: uint32(l.next)}
	m.moves = append(m.moves, move{Step: engine.Step{ID: id, Site: 1<<31 | uint32(a)}, of: int32(g)})
}

func (m *Machine) kernelOn(g int) int { return m.devices[g].kernels[m.launches[g].next] }

func (m *Machine) warm() bool { return m.prog.Assume.Caches == Warm }

func (m *Machine) startKernel(g int) {
	d, runners := &m.devices[g], m.kernels[m.kernelOn(g)]
	m.launches[g].running = true
	for _, u := range d.units {
		m.invalidate(&m.units[u], d.acquire)
	}
	for i, r := range runners {
		if m.warm() && (i == 0 || runners[i-1].unit != r.unit) {
			m.warmUp(&m.units[r.unit])
		}
		m.waves[r.actor].node = m.entry(r)
	}
	for _, r := range runners {
		m.settle(r)
	}
}

// warmUp fills a CU's caches with every line that they could hold. Evictions then give every subset.
func (m *Machine) warmUp(u *unit) {
	for b := range m.prog.Buffers {
		if m.prog.Buffers[b].LDS || m.prog.Link(u.gpu, m.prog.Buffers[b].Home) == Network {
			continue
		}
		a := m.waveRoute(u, &m.prog.Buffers[b], &Op{Kind: Load}).access
		for a.Line = m.firstLine[b]; a.Line < m.firstLine[b+1]; a.Line++ {
			if m.facts.warms(a.Line) {
				m.mem.Warm(&a)
				m.work++
			}
		}
	}
}

func (m *Machine) endKernel(g int) {
	d, k := &m.devices[g], m.kernelOn(g)
	for _, i := range d.units {
		u := &m.units[i]
		m.mem.Invalidate(u.l1) // the next start would empty both
		m.mem.Invalidate(u.scalar)
		if u.reachesL2(d.release) {
			m.mem.Writeback(u.l2)
		}
	}
	m.launches[g] = launch{next: m.launches[g].next + 1}
	if kernel := &m.prog.Kernels[k]; kernel.Check != nil {
		if wrong := kernel.Check(m.read(kernel.Output, d.l2s)); wrong != "" {
			m.status, m.fault = engine.Failed, fault{text: wrong, kernel: k + 1}
		}
	}
}

// read returns bytes as their home has them, under the dirty bytes of some L2s.
func (m *Machine) read(s Span, l2s []memmodel.Cache) []byte {
	data := make([]byte, s.Len)
	m.eachLine(s, func(line memmodel.Line, offset, n, at int) {
		content := *m.mem.Home(line)
		for _, l2 := range l2s {
			if c := m.mem.Find(line, l2); c != nil {
				c.Dirty.Copy(&content, &c.Data)
			}
		}
		copy(data[at:at+n], content[offset:])
	})
	return data
}

// quiescent reports whether all code has ended and all that it started has landed.
func (m *Machine) quiescent() bool {
	for g, l := range m.launches {
		if l.next < len(m.devices[g].kernels) || len(m.mem.Queued(memmodel.HDP(g))) > 0 {
			return false
		}
	}
	return !slices.ContainsFunc(m.waves, func(w wave) bool { return w.node != nil }) &&
		!slices.ContainsFunc(m.lists, func(list []piece) bool { return len(list) > 0 })
}

// finish ends a run that has nothing left to do.
func (m *Machine) finish() {
	if m.status != engine.Running || !m.quiescent() {
		return
	}
	if m.prog.Final != nil {
		dirty := false
		m.eachDirty(func(memmodel.Line, *memmodel.Copy) { dirty = true })
		if dirty {
			return
		}
		if wrong := m.prog.Final(func(s Span) []byte { return m.read(s, nil) }, m.observed); wrong != "" {
			m.status, m.fault = engine.Failed, fault{text: wrong}
			return
		}
	}
	m.status = engine.Finished
}
