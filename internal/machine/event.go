package machine

import (
	"github.com/collsim/collsim/internal/machine/memory"
)

// EventKind is what happened. Each comment names the fields of Event that are set.
type EventKind uint8

// The events. Those with a Flight also have its Instr and Seq.
const (
	KernelStarts EventKind = iota // Kernel
	KernelEnds                    // Kernel; its write-back follows
	WaveStarts                    // Instr is its first
	Gathers                       // a barrier opens: Instr is one of a wave that shares it
	Passes                        // a wave gets past Instr: Seq; Flight if it has pieces; Taken if it is a wait
	Reads                         // Flight, Piece, Access, Data, Level; Missed
	Writes                        // a piece reaches an L2, an HDP or its home: Flight, Piece, Access, Data
	Posts                         // a store leaves its counter before it lands: Flight, Piece, Access, Data
	WritesBack                    // Flight
	Completes                     // every piece of Flight is done or posted
	Cleans                        // dirty bytes leave an L2: Cache, Line, Mask, Data, HDP
	Drains                        // a write leaves an HDP and lands: HDP, Line, Mask, Data, Tag
	Evicts                        // Cache, Line; Mask is what was dirty
	Changes                       // a byte of Line has a new value somewhere, or a copy of it was evicted
)

// Event is one thing that the machine did. Neither it nor what it points to may be kept.
type Event struct {
	Kind EventKind
	// Missed says that a read was a failed turn of a built-in poll.
	Missed bool
	Level  memory.Level

	Seq    uint32
	Instr  *Instr
	Flight *Flight
	Piece  *Piece
	Access *memory.Access // the piece's own, or that of a source or a sink
	Data   *memory.Bytes
	Taken  []*Flight

	Kernel int
	Cache  memory.Cache
	HDP    memory.HDP
	Line   memory.Line
	Mask   memory.Mask
	Tag    uint64
}

// Observer is told of each event, in the middle of a step. It may read the machine, and must not change it.
type Observer interface{ Observe(*Event) }

// Observe replaces the observers.
func (m *Machine) Observe(observers ...Observer) { m.observers = observers }

func (m *Machine) tell(e Event) {
	m.event = e
	for _, o := range m.observers {
		o.Observe(&m.event)
	}
}

func (m *Machine) tellPiece(kind EventKind, f *Flight, p *Piece, data *memory.Bytes) {
	if m.observers != nil {
		m.tell(Event{Kind: kind, Instr: f.Instr, Seq: f.Seq, Flight: f, Piece: p, Access: &p.Access, Data: data})
	}
}

func (m *Machine) tellFlight(kind EventKind, f *Flight) {
	if m.observers != nil {
		m.tell(Event{Kind: kind, Instr: f.Instr, Seq: f.Seq, Flight: f})
	}
}

// memoryWatcher passes on what the memory does.
type memoryWatcher Machine

func (w *memoryWatcher) Changed(line memory.Line) {
	if m := (*Machine)(w); m.observers != nil {
		m.tell(Event{Kind: Changes, Line: line})
	}
}

func (w *memoryWatcher) Cleaned(line memory.Line, c *memory.Copy, via memory.HDP) {
	if m := (*Machine)(w); m.observers != nil {
		m.tell(Event{Kind: Cleans, Cache: c.Cache, Line: line, Mask: c.Dirty, Data: c.Data, HDP: via})
	}
}

func (w *memoryWatcher) Entered(h memory.HDP, write *memory.Write) {
	m := (*Machine)(w)
	if m.listener != nil && (len(m.Memory.Queued(h)) == 1 || !m.HDPInOrder() && m.Memory.QueuedFor(write.Line) == 1) {
		m.listener.Enabled(drainStep(h, write))
	}
}
