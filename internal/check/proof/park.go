package proof

import (
	"slices"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/memory"
	"github.com/collsim/collsim/sim/engine"
)

// parked reports whether a piece is a turn of a spin that would change nothing.
func (s *System) parked(f *machine.Flight, p *piece) bool {
	if p.Flags.Empty() && (!p.node.polls || s.Literal) {
		return false
	}
	line := s.Memory.Peek(&p.Access)
	if line == nil {
		return false
	}
	if !p.Flags.Empty() {
		return !p.Flags.Equal(line, p.data)
	}
	if version := s.Memory.Version(p.Line); p.turnAt != version {
		s.polled++
		p.turn, p.turnAt = s.outcome(p, line), version
	}
	// A failed turn would let those behind it through.
	return p.turn.again && !s.Invalidates(p.node.Wave.CU, p.turn.invalidate) && !f.Followed()
}

// outcome is where a wave goes if its poll reads this line.
func (s *System) outcome(poll *piece, line *memory.Bytes) *edge {
	n := poll.node
	s.turn[0] = machine.Result{Instr: &n.Instr, Slot: n.Slot, Data: slices.Grow(s.turn[0].Data[:0], n.Size())[:n.Size()]}
	n.Gather(poll.Piece, line, s.turn[0].Data)
	return s.follow(n.next, s.turn[:])
}

// Spins reports whether a load is known to decide whether a spin goes on.
func (s *System) Spins(in *machine.Instr) bool {
	n := s.nodeOf(in)
	return n.polls && slices.ContainsFunc(n.next.edges, func(e *edge) bool { return e.again })
}

// WithoutSpins returns a schedule of a single run as this system would name it, with the failed turns of its polls
// left out. That renumbers what follows them, so steps are matched by their instructions. The system is left as it was.
func (s *System) WithoutSpins(path []engine.ID) (short []engine.ID) {
	type name struct {
		engine.ID
		op [2]uint64
	}
	nameOf := func(step machine.Step) name {
		n := name{ID: s.ID(step)}
		var in *machine.Instr
		switch {
		case step.OnPiece():
			in = s.Flight(step).Instr
		case step.OfWave():
			in, _ = s.Next(step.Of)
		case step.Action == machine.Drain:
			n.Seq = 0
		}
		if in != nil {
			sum := s.nodeOf(in).opSum
			n.Seq, n.op = 0, [2]uint64{sum.Lo, sum.Hi}
		}
		return n
	}
	s.Push()
	defer s.Pop()
	names := make([]name, 0, len(path))
	for _, id := range path {
		if step, ok := s.Find(id); ok {
			names = append(names, nameOf(step))
			s.Machine.Apply(step)
		}
	}
	s.Rewind()
	defer s.Rewind()
	for _, want := range names {
		step, ok := s.Find(want.ID)
		if machine.Action(want.Action) != machine.Evict && s.Status() == engine.Running {
			i := slices.IndexFunc(s.enabled(), func(mv move) bool { return nameOf(mv.Step) == want })
			if ok = i >= 0; ok {
				step = s.moves[i].Step
			}
		}
		if ok {
			short = append(short, s.ID(step))
			s.Machine.Apply(step)
		}
	}
	return short
}
