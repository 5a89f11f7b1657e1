package proof

import (
	"slices"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
	"github.com/collsim/collsim/sim/engine"
)

// A cache may drop any line at any time. But an eviction can always be put off until just before the next step
// that could tell, so only those are offered.

// Options appends the evictions that matter now.
func (s *System) Options(to []engine.Step) []engine.Step { return s.label(to, s.evictions()) }

func (s *System) evictions() []move {
	if s.moves = s.moves[:0]; s.Memory.NextCached(0) < 0 {
		return nil
	}
	if s.Literal {
		s.eachCopy(func(line memory.Line, c *memory.Copy) { s.addEviction(0, line, c) })
		return s.moves
	}
	from := len(s.enabled())
	for i := range from {
		s.addEvictions(from, s.moves[i])
	}
	for f := range s.Flights() { // an eviction may free a load that is parked, or that waits for an HDP
		for i, p := range s.nodeOf(f.Instr).pieces {
			if p.kind == gpu.Load && f.Phase(i) == machine.Pending && !f.Blocked(i) {
				s.addEvictions(from, move{Step: f.PieceStep(i), piece: p})
			}
		}
	}
	for i := from; i < len(s.moves); i++ {
		s.addEvictions(from, s.moves[i])
	}
	return s.moves[from:]
}

// addEviction appends to s.moves, unless the eviction is there after from.
func (s *System) addEviction(from int, line memory.Line, c *memory.Copy) {
	mv := move{Step: machine.Eviction(c.Cache, line)}
	if !slices.Contains(s.moves[from:], mv) {
		s.moves = append(s.moves, mv)
	}
}

// addEvictions appends to s.moves the evictions whose order with a move matters.
func (s *System) addEvictions(from int, mv move) {
	switch mv.Action {
	case machine.Perform, machine.Post, machine.Fetch:
		p := mv.piece
		for i := range p.sources {
			s.evictDirty(from, p.sources[i].Line)
		}
		if p.kind == gpu.Invalidate {
			return
		}
		if p.kind == gpu.Writeback {
			if cu := p.node.Wave.CU; cu.ReachesL2(p.node.Op.Scope) {
				s.evictBeforeWriteback(from, cu.L2)
			}
			return
		}
		s.evictDirty(from, p.Line)
		s.evictClean(from, p)
		if p.writes() || s.dirtyAnywhere(p.Line) {
			s.evictInto(from, p.Via)
		}
	case machine.Drain:
		s.evictDirty(from, s.Draining(mv.Step).Line)
	case machine.Evict:
		if c := s.Memory.Find(memory.Line(mv.Index), memory.Cache(mv.Of)); !c.Dirty.Empty() {
			s.evictDirty(from, memory.Line(mv.Index))
			s.evictInto(from, c.Via)
		}
	case machine.StartKernel:
		if s.Warm() {
			s.eachCopy(func(line memory.Line, c *memory.Copy) {
				if !c.Dirty.Empty() || slices.Contains(s.deviceOf(mv.Of).L2s, c.Cache) {
					s.addEviction(from, line, c)
				}
			})
		}
	case machine.EndKernel:
		for _, l2 := range s.deviceOf(mv.Of).L2s {
			s.evictBeforeWriteback(from, l2)
		}
		s.EachLine(s.Program.Kernels[s.KernelOn(mv.Of)].Output, func(line memory.Line, _, _, _ int) {
			if slices.ContainsFunc(s.Memory.Copies(line), func(c memory.Copy) bool {
				return !c.Dirty.Empty() && !slices.Contains(s.deviceOf(mv.Of).L2s, c.Cache)
			}) {
				s.evictDirty(from, line)
			}
		})
	}
}

func (s *System) dirtyAnywhere(line memory.Line) bool {
	copies := s.Memory.Copies(line)
	for i := range copies {
		if !copies[i].Dirty.Empty() {
			return true
		}
	}
	return false
}

func (s *System) evictDirty(from int, line memory.Line) {
	copies := s.Memory.Copies(line)
	for i := range copies {
		if !copies[i].Dirty.Empty() {
			s.addEviction(from, line, &copies[i])
		}
	}
}

// evictInto adds the evictions that would enter an HDP.
func (s *System) evictInto(from int, h memory.HDP) {
	if h == memory.NoHDP {
		return
	}
	s.eachDirty(func(line memory.Line, c *memory.Copy) {
		if c.Via == h {
			s.addEviction(from, line, c)
		}
	})
}

// evictBeforeWriteback adds the evictions that do not end as the write-back would leave things.
func (s *System) evictBeforeWriteback(from int, l2 memory.Cache) {
	if !s.Memory.Holds(l2) {
		return
	}
	s.eachDirty(func(line memory.Line, c *memory.Copy) {
		rival := func(o memory.Copy) bool { return o.Cache != l2 && o.Dirty.Overlaps(c.Dirty) }
		if c.Cache == l2 && (c.Via != memory.NoHDP || slices.ContainsFunc(s.Memory.Copies(line), rival)) {
			s.evictDirty(from, line)
		}
	})
}

// evictClean adds the evictions of the copies that an access would use, unless it would only fetch them again.
func (s *System) evictClean(from int, p *piece) {
	a := &p.Access
	if a.Bypass {
		return
	}
	first, second := s.Memory.Find(a.Line, a.L1), s.Memory.Find(a.Line, a.L2)
	if p.kind != gpu.Load || a.MissL1 {
		first = nil
	}
	if p.kind == gpu.Load && !s.dirtyAnywhere(a.Line) {
		home := s.Memory.Home(a.Line)
		fresh := func(c *memory.Copy) bool { return c == nil || *c.Data == *home }
		if fresh(first) && fresh(second) && (second != nil || a.Transient) {
			return
		}
	}
	for _, c := range [...]*memory.Copy{first, second} {
		if c != nil {
			s.addEviction(from, a.Line, c)
		}
	}
}
