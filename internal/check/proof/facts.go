package proof

import (
	"iter"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// facts is what holds of every instruction that the automaton has met. A pass of a search relies on them, and is
// repeated if it meets another. That is sound: up to the first new instruction or loaded value the facts are true,
// so the pass that could reach one does.
type facts struct {
	discoveries int // as many as the automaton had made
	// elide lets accesses skip the caches on direct lines. It needs a system at the start of its program.
	elide bool
	lines []lineUse
	// fills says of each cache whether any access leaves clean bytes in it, or uses them.
	fills []bool
}

// lineUse is who touches a line.
type lineUse struct {
	actor, cu        int32 // the first, plus one
	actors, cus      bool  // there are others; a device or a scalar cache counts as another
	written, far     bool  // far: from outside the GPU that holds it
	viaHDP, neighbor bool  // neighbor: two waves of one CU touch it
	cached           bool  // some access may use a cache
}

// direct reports whether caches can make no difference to a line: it is constant, or one CU keeps it to itself.
func (u *lineUse) direct() bool { return !u.viaHDP && (!u.written || !u.cus && !u.far) }

func (f *facts) isDirect(line memory.Line) bool {
	return f.elide && f.lines != nil && f.lines[line].direct()
}

// warms reports whether a warm start has to fill a line. A clean copy that every access bypasses is never seen.
func (f *facts) warms(line memory.Line) bool {
	return !f.elide || f.lines == nil || f.lines[line].cached && !f.lines[line].direct()
}

// SkipPrivateCaching makes searches leave the caches out for lines on which they cannot matter.
// The system must be at the start of its program, and from then on be used for exhaustive searches alone.
func (s *System) SkipPrivateCaching(on bool) {
	s.facts.elide = on && !s.Literal
	s.Survey()
}

// Learned reports whether the automaton has met anything new since the last Survey.
func (s *System) Learned() bool { return !s.Literal && s.discoveries != s.facts.discoveries }

// Survey brings the facts up to date.
func (s *System) Survey() {
	f := &s.facts
	f.discoveries, f.lines, f.fills = s.discoveries, make([]lineUse, s.Lines()), make([]bool, len(s.Caches))
	s.work += int64(len(s.pieces)/4 + s.Lines()/16)
	firstInCU := map[[2]int32]int32{}
	for _, p := range s.pieces {
		if !p.node.Accesses() {
			continue
		}
		w := p.node.Wave
		byDevice := p.node.OnDevice() || w.CU.Host()
		use := &f.lines[p.path.Line]
		use.note(w, &p.path, byDevice || p.node.Op.Path == gpu.Scalar)
		use.written = use.written || p.writes()
		use.far = use.far || byDevice || s.Program.Link(w.CU.GPU, s.Program.Buffers[p.Addr.Buffer()].Home) != gpu.Local
		for i := range p.sources {
			f.lines[p.sources[i].Line].note(w, &p.sources[i].Access, true)
		}
		for i := range p.sinks {
			lds := &f.lines[p.sinks[i].Line]
			lds.note(w, &p.sinks[i].Access, false)
			lds.written, lds.actors, lds.neighbor = true, true, true // it is in no order even with its own wave's accesses
		}
		key := [2]int32{w.CU.Index, int32(p.path.Line)}
		if first, ok := firstInCU[key]; !ok {
			firstInCU[key] = w.Actor
		} else if first != w.Actor {
			use.neighbor = true
		}
	}
	s.noteOutputs()
	for _, p := range s.pieces {
		if !p.node.Accesses() {
			continue
		}
		use := &f.lines[p.path.Line]
		p.Access, p.turnAt = f.accessFor(p), 0
		p.lone = len(p.sinks) == 0 && f.isDirect(p.path.Line) && (!use.actors || !use.written)
		if a := &p.Access; p.fills() {
			f.fills[a.L1], f.fills[a.L2] = true, true
		}
	}
}

// noteOutputs counts the check at a kernel's end as a reader, for the waves of other streams, which it may overtake.
// It sees the dirty bytes of its own GPU only.
func (s *System) noteOutputs() {
	for k := range s.Program.Kernels {
		kernel := &s.Program.Kernels[k]
		s.EachLine(kernel.Output, func(line memory.Line, _, _, _ int) {
			if use := &s.facts.lines[line]; use.cu != 0 {
				use.cus = use.cus || s.CUs[use.cu-1].GPU != kernel.GPU
				use.actors = use.actors || s.overlaps(s.StreamOf(k))
			}
		})
	}
}

func (u *lineUse) note(w *machine.Wave, a *memory.Access, byDevice bool) {
	if u.actor == 0 {
		u.actor, u.cu = w.Actor+1, w.CU.Index+1
	}
	u.actors = u.actors || byDevice || u.actor != w.Actor+1
	u.cus = u.cus || byDevice || u.cu != w.CU.Index+1
	u.cached = u.cached || !a.Bypass || !a.MissL1
	u.viaHDP = u.viaHDP || a.Via != memory.NoHDP
}

func (f *facts) accessFor(p *piece) memory.Access {
	a := p.path
	if !p.node.Accesses() || !f.isDirect(a.Line) {
		return a
	}
	return memory.Access{
		Line: a.Line, Mask: a.Mask, L1: memory.NoCache, L2: memory.NoCache, Via: a.Via, Bypass: true, MissL1: true,
	}
}

// warmed yields the lines that a warm start has to fill.
func (s *System) warmed(*machine.CU) iter.Seq[memory.Line] {
	return func(yield func(memory.Line) bool) {
		for line := range memory.Line(s.Lines()) {
			if s.facts.warms(line) && !yield(line) {
				return
			}
		}
	}
}
