package trace

import (
	"slices"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// A run is first surveyed, in a few bytes an access, to find the waves and lines that led to its failure, and then run
// again for the record. A large one has millions of events, so its record is of those alone.

// Focus is the part of a run that led to its failure.
type Focus struct {
	// Whole has the rest recorded too.
	Whole bool

	chain      map[int32]uint32 // waves that the wrong value passed through, by ID, with the instruction that passed it on
	racy       map[racyRead]Instr
	suspects   map[int32]bool // waves, by ID: all that they do
	bystanders map[int32]bool // others of their workgroups: how they synchronise
	lines      map[memory.Line]bool
	gpus       map[int]bool
}

func (f *Focus) wants(e *machine.Event) bool {
	switch {
	case f == nil, f.Whole, e.Kind == machine.KernelStarts, e.Kind == machine.KernelEnds:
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

// mark says what the survey found of a read.
func (f *Focus) mark(e *Event, w *machine.Wave) {
	if f == nil {
		return
	}
	if until, ok := f.chain[w.ID]; ok && e.Seq <= until {
		e.Suspect = true
	}
	if write, ok := f.racy[racyRead{w.ID, e.Seq, e.Line}]; ok {
		e.RacesWith = &write
	}
}
