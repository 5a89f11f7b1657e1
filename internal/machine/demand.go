package machine

import (
	"iter"
	"sort"

	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// Activity is the sort of thing that a step does.
type Activity uint8

// The activities.
const (
	Launching Activity = iota
	Ending
	Issuing
	Reading
	Writing
	Posting
	WritingBack
	Invalidating
	Flushing
	Draining // an HDP
	Copying  // by SDMA
	Sending  // by a NIC
	Evicting
	Dispatching
)

// Demand is what an enabled step asks of the hardware: all that its time depends on.
type Demand struct {
	Activity
	Instr *Instr // nil for the work of a stream, a cache or an HDP
	Seq   uint32
	GPU   int // -1 for a host thread
	// Level is how far it goes, with so many Bytes. Buffer is what it accesses, and Source what a copy reads.
	Level          memory.Level
	Bytes          int
	Buffer, Source int
}

// Demand describes an enabled step.
func (m *Machine) Demand(s Step) Demand {
	switch s.Action {
	case StartKernel:
		return Demand{Activity: Launching, GPU: m.Streams[s.Of].GPU}
	case EndKernel:
		return Demand{Activity: Ending, GPU: m.Streams[s.Of].GPU}
	case Dispatch:
		return Demand{Activity: Dispatching, GPU: m.Streams[s.Of].GPU}
	case Drain:
		return Demand{Activity: Draining, GPU: int(s.Of)}
	case Evict, Flush:
		return Demand{Activity: Evicting, GPU: -1}
	case Issue, Expire:
		in, seq := m.Next(s.Of)
		d := Demand{Activity: Issuing, Instr: in, Seq: seq, GPU: in.Wave.CU.GPU, Level: reach(in)}
		if in.Op.Kind == gpu.HDPFlush {
			d.Activity = Flushing
		} else if in.Op.Kind == gpu.Invalidate && d.GPU >= 0 && in.Op.Scope > gpu.Workgroup && !in.Counts() {
			d.Activity = Invalidating
		}
		return d
	}
	return m.pieceDemand(s)
}

// reach is the last cache that a write-back or an invalidate acts on.
func reach(in *Instr) memory.Level {
	if in.Wave.CU.ReachesL2(in.Op.Scope) {
		return memory.InL2
	}
	return memory.InL1
}

func (m *Machine) pieceDemand(s Step) Demand {
	f := m.flights[s.Of]
	in := f.Instr
	d := Demand{Activity: WritingBack, Instr: in, Seq: f.Seq, GPU: in.Wave.CU.GPU}
	if !in.Accesses() {
		if d.Level = reach(in); in.Op.Kind == gpu.Invalidate {
			d.Activity = Invalidating
		}
		return d
	}
	p := &in.Pieces[s.Index]
	d.Activity, d.Level, d.Bytes = Reading, memory.AtHome, p.Mask.Count()
	if d.Buffer, d.Source = p.Addr.Buffer(), p.Addr.Buffer(); in.Copies() {
		d.Source = in.Op.Spans[1].Addr.Buffer()
	}
	switch {
	case s.Action == Post:
		d.Activity = Posting
	case in.Op.Path == gpu.LDS:
		d.Level = memory.InL1
	case in.Op.Kind == gpu.SDMACopy || in.Op.Kind == gpu.SDMAAdd:
		d.Activity = Copying
	case in.OnDevice():
		d.Activity = Sending
	case in.Op.Kind == gpu.Load:
		d.Level = m.Memory.Level(&p.Access)
	case p.Dirties():
		d.Activity, d.Level = Writing, memory.InL2
	default:
		d.Activity = Writing
	}
	return d
}

// DirtyBuffers yields the buffers of which an L2 has dirty lines.
func (m *Machine) DirtyBuffers(l2 memory.Cache) iter.Seq[int] {
	return func(yield func(int) bool) {
		for lines := m.Memory.Dirty(l2); len(lines) > 0; {
			b := m.Address(lines[0]).Buffer()
			if !yield(b) {
				return
			}
			lines = lines[sort.Search(len(lines), func(i int) bool { return lines[i] >= m.firstLine[b+1] }):]
		}
	}
}
