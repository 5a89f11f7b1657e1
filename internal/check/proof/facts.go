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
	stream           int32 // the first, plus one
	streams          bool  // there are others, or their kernel boundaries leave caches as they are
	written, far     bool  // far: from outside the GPU that holds it
	viaHDP, neighbor bool  // neighbor: two waves of one CU touch it
	cached           bool  // some access may use a cache
	crossed          bool  // one CU writes a byte that another touches in the same epoch
	checked          bool  // the check at the end of a kernel may overtake a wave that touches it
}

// direct reports whether caches can make no difference to a line: each of its bytes is constant, or one CU keeps it to
// itself, from one kernel boundary to the next.
func (u *lineUse) direct() bool { return !u.viaHDP && (!u.written || !u.crossed && !u.far) }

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
	s.eachUse(func(u use) {
		line := &f.lines[u.Line]
		line.note(u, s.fencedStream(u.wave))
		key := [2]int32{u.wave.CU.Index, int32(u.Line)}
		if first, ok := firstInCU[key]; !ok {
			firstInCU[key] = u.wave.Actor
		} else if first != u.wave.Actor {
			line.neighbor = true
		}
	})
	owners := s.findOwners()
	for _, p := range s.pieces {
		if !p.node.Accesses() {
			continue
		}
		p.Access, p.turnAt = f.accessFor(p), 0
		p.lone = len(p.sinks) == 0 && f.isDirect(p.path.Line) && !owners.contested(p.node.Wave, &p.path)
		if a := &p.Access; p.fills() {
			f.fills[a.L1], f.fills[a.L2] = true, true
		}
	}
}

// A use is some bytes of a line that a wave's instruction touches.
type use struct {
	*memory.Access
	wave        *machine.Wave
	writes, far bool
	// apart says that it is in no order even with its own wave's accesses, and astray that it passes their caches by too.
	apart, astray bool
}

func (s *System) eachUse(f func(use)) {
	for _, p := range s.pieces {
		if !p.node.Accesses() {
			continue
		}
		w := p.node.Wave
		byDevice := p.node.OnDevice() || w.CU.Host()
		astray := byDevice || p.node.Op.Path == gpu.Scalar
		f(use{
			Access: &p.path, wave: w, writes: p.writes(), apart: astray, astray: astray,
			far: byDevice || s.Program.Link(w.CU.GPU, s.Program.Buffers[p.Addr.Buffer()].Home) != gpu.Local,
		})
		for i := range p.sources {
			f(use{Access: &p.sources[i].Access, wave: w, far: true, apart: true, astray: true})
		}
		for i := range p.sinks {
			f(use{Access: &p.sinks[i].Access, wave: w, writes: true, apart: true})
		}
	}
}

// fencedStream returns a wave's stream plus one, if nothing is left in a cache from one of its kernels to the next that
// the next could tell. Else it returns 0.
func (s *System) fencedStream(w *machine.Wave) int32 {
	if w.Workgroup == nil {
		return 0
	}
	if d := s.deviceOf(w.Workgroup.Stream); !w.CU.ReachesL2(d.Acquire) || !w.CU.ReachesL2(d.Release) {
		return 0
	}
	return w.Workgroup.Stream + 1
}

func (l *lineUse) note(u use, stream int32) {
	l.streams = l.streams || stream == 0 || l.stream != 0 && l.stream != stream
	l.stream, l.written, l.far = stream, l.written || u.writes, l.far || u.far
	l.neighbor = l.neighbor || u.apart && u.writes && !u.astray
	l.cached = l.cached || !u.Bypass || !u.MissL1
	l.viaHDP = l.viaHDP || u.Via != memory.NoHDP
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
