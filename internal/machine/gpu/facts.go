package gpu

import "github.com/collsim/collsim/sim/memmodel"

// facts is what holds of every instruction that the machine has met. A pass of a search relies on them, and is
// repeated if it meets another. That is sound: up to the first new instruction or loaded value the facts are true,
// so the pass that could reach one does.
type facts struct {
	lessons int
	// elide lets accesses skip the caches on direct lines. It needs a machine that has not begun.
	elide bool
	lines []lineUse
	// fills says of each cache whether anything leaves clean bytes in it.
	fills []bool
}

// lineUse is who touches a line.
type lineUse struct {
	actor, unit      int32 // the first, plus one
	actors, units    bool  // there are others; a device or a scalar cache counts as another
	written, far     bool  // far: from outside the GPU that holds it
	viaHDP, neighbor bool  // neighbor: two waves of one CU touch it
	cached           bool  // some access may use a cache
}

// direct reports whether caches can make no difference to a line: it is constant, or one CU keeps it to itself.
func (u *lineUse) direct() bool { return !u.viaHDP && (!u.written || !u.units && !u.far) }

func (f *facts) isDirect(line memmodel.Line) bool {
	return f.elide && f.lines != nil && f.lines[line].direct()
}

// warms reports whether a warm start has to fill a line. A clean copy that every access bypasses is never seen.
func (f *facts) warms(line memmodel.Line) bool {
	return !f.elide || f.lines == nil || f.lines[line].cached && !f.lines[line].direct()
}

// SkipPrivateCaching makes searches leave the caches out for lines on which they cannot matter.
// The machine must be at the start of its program, and from then on be used for exhaustive searches alone.
func (m *Machine) SkipPrivateCaching(on bool) {
	m.facts.elide = on && !m.opts.Literal
	m.Survey()
}

// Learned reports whether the machine has met anything new since the last Survey.
func (m *Machine) Learned() bool { return !m.opts.Literal && m.lessons != m.facts.lessons }

// Survey brings the facts up to date.
func (m *Machine) Survey() {
	f := &m.facts
	f.lessons, f.lines, f.fills = m.lessons, make([]lineUse, m.lines()), make([]bool, len(m.caches))
	m.work += int64(len(m.parts)/4 + m.lines()/16)
	firstInUnit := map[[2]int32]int32{}
	for _, p := range m.parts {
		if !p.touchesMemory() {
			continue
		}
		r := p.node.runner
		byDevice := p.node.list != r.unit || m.units[r.unit].gpu < 0
		use := &f.lines[p.path.Line]
		use.note(r, &p.path, byDevice || p.op().Path == Scalar)
		use.written = use.written || p.writes()
		use.far = use.far || byDevice || m.prog.Link(m.units[r.unit].gpu, m.prog.Buffers[p.addr.Buffer()].Home) != Local
		for i := range p.sources {
			f.lines[p.sources[i].access.Line].note(r, &p.sources[i].access, true)
		}
		key := [2]int32{r.unit, int32(p.path.Line)}
		if first, ok := firstInUnit[key]; !ok {
			firstInUnit[key] = r.actor
		} else if first != r.actor {
			use.neighbor = true
		}
	}
	for _, p := range m.parts {
		if !p.touchesMemory() {
			continue
		}
		use := &f.lines[p.path.Line]
		p.access = m.accessFor(p)
		p.lone = f.isDirect(p.path.Line) && (!use.actors || !use.written)
		if a := &p.access; p.fills() {
			f.fills[a.L1], f.fills[a.L2] = true, true
		}
	}
	for i := range f.fills {
		f.fills[i] = f.fills[i] || m.warm()
	}
}

func (u *lineUse) note(r *runner, a *memmodel.Access, byDevice bool) {
	if u.actor == 0 {
		u.actor, u.unit = r.actor+1, r.unit+1
	}
	u.actors = u.actors || byDevice || u.actor != r.actor+1
	u.units = u.units || byDevice || u.unit != r.unit+1
	u.cached = u.cached || !a.Bypass || !a.MissL1
	u.viaHDP = u.viaHDP || a.Via != memmodel.NoHDP
}

func (m *Machine) accessFor(p *part) memmodel.Access {
	a := p.path
	if !p.touchesMemory() || !m.facts.isDirect(a.Line) {
		return a
	}
	return memmodel.Access{
		Line: a.Line, Mask: a.Mask, L1: memmodel.NoCache, L2: memmodel.NoCache, Via: a.Via, Bypass: true, MissL1: true,
	}
}

// fills reports whether a part may leave clean bytes in a cache that an invalidate drops, or use them.
// A dirty NC line counts, as a write-back makes it clean.
func (p *part) fills() bool {
	if p.kind == Load {
		return p.access.Fills()
	}
	return p.dirties() && !p.access.Transient
}

func (p *part) dirties() bool { return (p.kind == Store || p.kind == Atomic) && p.access.Dirties() }
