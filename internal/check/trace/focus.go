package trace

import (
	"slices"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
	"github.com/collsim/collsim/sim/engine"
)

// A large run has millions of events. So it is first surveyed, in a few bytes an access, to find the waves and lines
// that led to its failure; and then run again, for the record of those alone.

// Focus is the part of a run that is worth recording.
type Focus struct {
	suspects   map[int32]bool // waves, by ID: all that they do
	bystanders map[int32]bool // others of their workgroups: how they synchronise
	lines      map[memory.Line]bool
	gpus       map[int]bool
}

func (f *Focus) wants(e *machine.Event) bool {
	switch {
	case f == nil, e.Kind == machine.KernelStarts, e.Kind == machine.KernelEnds:
		return true
	case e.Instr == nil:
		return f.lines[e.Line]
	}
	in, id := e.Instr, e.Instr.Wave.ID
	switch {
	case f.suspects[id], f.bystanders[id] && (!in.Accesses() || in.Updates() || in.Polls() || in.Op.Scope > gpu.Workgroup):
		return true
	case e.Kind == machine.Writes, e.Kind == machine.Posts:
		return f.lines[e.Access.Line]
	case e.Kind == machine.Reads: // it may leave the line that a suspect finds stale
		return f.lines[e.Access.Line] && e.Level == memory.AtHome && e.Access.Fills() && f.gpus[in.Wave.CU.GPU]
	}
	return e.Kind == machine.Passes && in.Writes() && slices.ContainsFunc(in.Pieces, func(p machine.Piece) bool { return f.lines[p.Line] })
}

// Survey is an observer that notes who read and wrote what.
type Survey struct {
	Baseline *Baseline

	writes, odd []access
	waves       map[int32]*machine.Wave
	now         int
	lastOdd     map[uint64]int // by the name of a read
}

type access struct {
	at   int
	wave int32
	line memory.Line
	mask memory.Mask
}

// Observe implements machine.Observer.
func (s *Survey) Observe(e *machine.Event) {
	if s.now++; s.waves == nil {
		s.waves, s.lastOdd = map[int32]*machine.Wave{}, map[uint64]int{}
	}
	switch in := e.Instr; {
	case e.Kind == machine.WaveStarts:
		s.waves[in.Wave.ID] = in.Wave
	case e.Kind == machine.Passes && in.Writes(): // at issue, as it may never land
		for i := range in.Pieces {
			s.writes = append(s.writes, access{s.now, in.Wave.ID, in.Pieces[i].Line, in.Pieces[i].Mask})
		}
	case e.Kind == machine.Reads && !e.Missed:
		name := readName(in, e.Access)
		if i, again := s.lastOdd[name]; again {
			s.odd[i].mask = memory.Mask{} // it was a failed turn of a spin
			delete(s.lastOdd, name)
		}
		if s.Baseline.odd(in, e.Access, e.Data) {
			s.lastOdd[name], s.odd = len(s.odd), append(s.odd, access{s.now, in.Wave.ID, e.Access.Line, e.Access.Mask})
		}
	}
}

func last(all []access, before int, match func(*access) bool) *access {
	for i := len(all) - 1; i >= 0; i-- {
		if a := &all[i]; a.at < before && match(a) {
			return a
		}
	}
	return nil
}

func (a *access) overlaps(b *access) bool { return a.line == b.line && a.mask.Overlaps(b.mask) }

// Focus follows a run that has ended back from its fault, or from the waves that are stuck, along the reads that got
// odd values.
func (s *Survey) Focus(m *machine.Machine) *Focus {
	const mostHops, mostStuck = 4, 6
	f := &Focus{suspects: map[int32]bool{}, bystanders: map[int32]bool{}, lines: map[memory.Line]bool{}, gpus: map[int]bool{}}
	var from *access
	switch fault := m.Fault(); {
	case fault.Instr != nil:
		from = &access{at: s.now + 1, wave: fault.Instr.Wave.ID}
	case fault.Read.Len > 0:
		line, offset := m.Locate(fault.Read.Addr)
		wrong := access{line: line, mask: memory.Range(offset, min(fault.Read.Len, memory.LineSize-offset))}
		s.addWriters(f, &wrong)
		from = last(s.writes, s.now+1, wrong.overlaps)
	}
	if m.Fault().Text != "" && (from == nil || s.cause(from) == nil) { // the check did not say which bytes are wrong
		if i := slices.IndexFunc(s.odd, func(a access) bool { return !a.mask.Empty() }); i >= 0 {
			from = &access{at: s.odd[i].at + 1, wave: s.odd[i].wave}
		}
	}
	for hop := 0; from != nil && hop < mostHops; hop++ {
		s.suspect(f, from.wave)
		read := s.cause(from)
		if read == nil {
			break
		}
		s.suspect(f, read.wave)
		s.addWriters(f, read)
		from = last(s.writes, read.at, read.overlaps)
	}
	s.addSpins(f, m, mostStuck)
	return f
}

// cause returns the last odd read that a wave, or else its workgroup, made before an access.
func (s *Survey) cause(of *access) *access {
	if own := last(s.odd, of.at, func(a *access) bool { return a.wave == of.wave && !a.mask.Empty() }); own != nil {
		return own
	}
	g := s.waves[of.wave].Workgroup
	return last(s.odd, of.at, func(a *access) bool {
		return g != nil && !a.mask.Empty() && a.wave >= g.Waves[0].ID && a.wave <= g.Waves[len(g.Waves)-1].ID
	})
}

// addSpins takes in the lines that stuck waves poll, and the first of those waves that miss a write.
func (s *Survey) addSpins(f *Focus, m *machine.Machine, most int) {
	if m.Status() != engine.Running {
		return
	}
	for actor := range m.Actors {
		in, _, p := Spinning(m, actor)
		if in == nil {
			continue
		}
		f.lines[p.Line] = true
		if seen := m.Memory.Preview(&p.Access); most > 0 && !p.Mask.Equal(&seen, m.Memory.Home(p.Line)) {
			most--
			s.suspect(f, in.Wave.ID)
		}
	}
}

func (s *Survey) addWriters(f *Focus, of *access) {
	const most = 3
	f.lines[of.line] = true
	for before, n := s.now+1, 0; n < most; n++ {
		w := last(s.writes, before, of.overlaps)
		if w == nil {
			return
		}
		s.suspect(f, w.wave)
		before = w.at
	}
}

func (s *Survey) suspect(f *Focus, id int32) {
	w := s.waves[id]
	f.suspects[id], f.gpus[w.CU.GPU] = true, true
	for i := 0; w.Workgroup != nil && i < len(w.Workgroup.Waves); i++ {
		f.bystanders[w.Workgroup.Waves[i].ID] = true
	}
}
