package machine

import (
	"slices"

	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
	"github.com/collsim/collsim/internal/machine/schedule"
	"github.com/collsim/collsim/sim/engine"
)

// ID returns the name that an enabled step keeps when others are reordered around it, as in a saved schedule.
func (m *Machine) ID(s Step) engine.ID {
	id := engine.ID{Action: uint8(s.Action), Actor: s.Of, Seq: s.serial, Part: s.Index}
	switch s.Action {
	case StartKernel, EndKernel, Dispatch:
		id.Actor = m.StreamActor(s.Of)
	case Perform, Post, Fetch:
		f := m.flights[s.Of]
		id.Actor, id.Seq = f.Instr.Wave.Actor, f.Seq
	case Drain:
		w := m.Draining(s)
		id.Actor, id.Seq, id.Part = m.HDPActor(memory.HDP(s.Of)), uint32(w.Tag), int32(w.Line)
	case Evict, Flush:
		id.Actor = m.CacheActor(memory.Cache(s.Of))
	}
	return id
}

// Find returns the step with a name, if it is enabled. Any ID is safe to ask for.
func (m *Machine) Find(id engine.ID) (Step, bool) {
	s := Step{Action: Action(id.Action), Index: id.Part, serial: id.Seq}
	within := func(first int32, n int) bool {
		s.Of = id.Actor - first
		return s.Of >= 0 && int(s.Of) < n && id.Part >= 0
	}
	exists := false
	switch s.Action {
	case StartKernel, EndKernel, Dispatch:
		exists = within(m.StreamActor(0), len(m.Streams))
	case Issue, Expire:
		exists = within(0, len(m.actors))
	case Perform, Post, Fetch:
		if !within(0, len(m.actors)) {
			break
		}
		if f := m.findFlight(id.Actor, id.Seq); f != nil && int(id.Part) < len(f.pieces) {
			s, exists = f.step(s.Action, id.Part), true
		}
	case Drain:
		if !within(m.HDPActor(0), len(m.Devices)) {
			break
		}
		queue := m.Memory.Queued(memory.HDP(s.Of))
		if i := slices.IndexFunc(queue, func(w *memory.Write) bool { return int32(w.Line) == id.Part }); i >= 0 {
			s, exists = drainStep(memory.HDP(s.Of), queue[i]), true
		}
	case Evict, Flush:
		exists, s.serial = within(m.CacheActor(0), len(m.Caches)) && int(id.Part) < m.Lines(), 0
	}
	return s, exists && m.status == engine.Running && m.Holds(s)
}

func (m *Machine) findFlight(actor int32, seq uint32) *Flight {
	for i := m.actors[actor].first; i != 0; i = m.flights[i-1].nextOfWave {
		if f := m.flights[i-1]; f.Seq == seq {
			return f
		}
	}
	if i, ok := m.adrift[uint64(actor)<<32|uint64(seq)]; ok {
		return m.flights[i]
	}
	return nil
}

// Label describes an enabled step to a chooser that knows no GPU.
func (m *Machine) Label(s Step) engine.Step {
	label := engine.Step{ID: m.ID(s)}
	switch s.Action {
	case StartKernel, EndKernel, Dispatch:
		label.Site = 1<<31 | uint32(s.Action)
	case Issue, Expire:
		label.Site = site(m.actors[s.Of].next, s.Action)
	case Perform, Post, Fetch:
		f := m.flights[s.Of]
		in := f.Instr
		label.Site = site(in, s.Action)
		switch kind := in.Op.Kind; {
		case s.Action == Post:
		case s.Action == Fetch || kind == gpu.Load || kind == gpu.NICRead:
			label.Class = engine.Read
		default:
			label.Class, label.Needed = engine.Write, f.awaited && !in.Pieces[s.Index].Postable || len(f.followers) > 0
		}
		if in.Accesses() && label.Class == engine.Write {
			label.Route = routeName(in.Wave.CU.GPU, m.Program.Buffers[in.Pieces[s.Index].Addr.Buffer()].Home)
		}
	case Drain:
		label.Class, label.Site, label.Route = engine.Write, schedule.Site(int(m.Draining(s).Tag>>32)-2, uint8(Drain)), uint32(s.Of+1)<<1
	case Evict:
		label.Class = engine.Optional
	case Flush:
		label.Class = engine.Write
	}
	return label
}

func site(in *Instr, a Action) uint32 { return schedule.Site(in.Op.Site, uint8(a)) }

// routeName is odd, where an HDP's is even.
func routeName(from int, to gpu.Place) uint32 {
	name := uint32(from+1)<<17 | uint32(to.Index)<<2 | 1
	if to.Host {
		name |= 2
	}
	return name
}

// Tag names a piece's write while it is in an HDP: its site, and a number of its own.
func (f *Flight) Tag(piece int32) uint64 {
	own := digest.Of(uint64(f.Instr.Wave.Actor)<<32|uint64(f.Seq), uint64(piece))
	return uint64(f.Instr.Op.Site+2)<<32 | uint64(uint32(own))
}
