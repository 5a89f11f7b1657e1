package gpu

import (
	"slices"
	"unsafe"

	"github.com/collsim/collsim/internal/check/trace"
	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/memmodel"
)

// Options change how a machine runs a program.
type Options struct {
	// Literal turns off every reduction: each issue, post, turn of a spin and eviction is a step of its own.
	Literal bool
	// Sequential makes memory sequentially consistent: no caches, no HDP, no tearing within a line, and each access
	// done before the next. SDMA engines and NICs still work in the background.
	Sequential bool
}

// Machine runs a program one chosen step at a time. It is an engine.System.
type Machine struct {
	*layout
	state
	opts Options
	mem  *memmodel.Memory

	saved      []state
	savedBytes int64
	rewinds    uint32

	// What the machine has learned of the program; lessons counts the additions.
	nodes        map[digest.Sum]*node
	tries        map[digest.Sum]*visit
	parts        []*part
	queues       map[queueKey]int32
	values       values
	lessons      int
	learnedBytes int64
	facts        facts

	work    int64
	polled  int // since work was last counted
	reducer *reducer
	journal *journal
	opening []trace.Event // what host threads do before the first step
	moves   []move
	results []result
	line    memmodel.Bytes
}

// state is all of a machine's state but its memory.
type state struct {
	waves    []wave
	lists    [][]piece // of each unit, then of each device queue; oldest first
	launches []launch
	posted   []int32 // how many stores each L2 has posted
	observed []int64
	status   engine.Status
	fault    fault
}

type wave struct {
	node    *node // nil between kernels, and at the end
	queued  bool  // waits for its marker in a device's queue
	seq     uint32
	spunAt  uint64 // one more than Memory.Changes when the wave last came round unchanged
	triedAt uint64 // the same, when it last repeated an access
}

// A piece is a part in flight.
type piece struct {
	*part
	value      uint64
	ahead      uint64 // fingerprints the pieces that it follows
	blockers   int32  // and counts them
	seq        uint32
	slot       int16 // on its counter
	phase      phase
	parkedOn   uint64 // the version of its line on which a poll was last found parked
	invalidate Scope  // what a turn of that poll does
	scratch    pieceScratch
}

// launch is how far a GPU is through its kernels.
type launch struct {
	next    int
	running bool
}

// fault is why a run ended badly.
type fault struct {
	text   string
	node   *node // if a wave is to blame
	kernel int   // plus one, if its output is
}

// NewMachine returns a machine at the start of a program.
func NewMachine(p *Program, opts Options) *Machine {
	l := newLayout(p)
	m := &Machine{
		layout: l, opts: opts, mem: memmodel.New(l.content(), len(l.caches), len(p.GPUs)),
		nodes: map[digest.Sum]*node{}, tries: map[digest.Sum]*visit{},
		queues: map[queueKey]int32{}, values: values{index: map[string]uint64{}},
		state: state{
			waves: make([]wave, l.actors), lists: make([][]piece, len(l.units)), launches: make([]launch, len(p.GPUs)),
			posted: make([]int32, len(l.caches)), observed: make([]int64, len(p.Observe)),
		},
	}
	m.journal = &journal{}
	for _, r := range l.threads {
		m.waves[r.actor].node = m.entry(r)
		m.settle(r)
	}
	m.finish()
	m.opening, m.journal = m.journal.events, nil
	m.Push()
	return m
}

// Restart goes back to the start of the program, keeping what the machine has learned. Nothing may be pushed.
// With record set, it keeps the Events of the run that follows.
func (m *Machine) Restart(record bool) {
	m.Rewind()
	if m.journal = nil; record {
		m.journal = &journal{events: slices.Clone(m.opening)}
	}
}

// Status is how the run stands.
func (m *Machine) Status() engine.Status { return m.status }

// Observed returns the last value of each of Program.Observe.
func (m *Machine) Observed() []int64 { return slices.Clone(m.observed) }

// Work counts the effort spent so far.
func (m *Machine) Work() int64 { return m.work }

// Bytes estimates the memory in use.
func (m *Machine) Bytes() int64 {
	return m.learnedBytes + m.values.bytes + m.savedBytes + m.mem.Bytes()
}

// Push saves the state on a stack.
func (m *Machine) Push() {
	n := len(m.saved)
	if n < cap(m.saved) {
		m.saved = m.saved[:n+1]
	} else {
		m.saved = append(m.saved, state{})
	}
	top := &m.saved[n]
	before := top.bytes()
	top.copyFrom(&m.state)
	m.savedBytes += top.bytes() - before
	m.mem.Push()
}

// Rewind returns to the state on top of the stack.
func (m *Machine) Rewind() {
	m.copyFrom(&m.saved[len(m.saved)-1])
	m.mem.Rewind()
	m.rewinds++
}

// Pop forgets the state on top of the stack.
func (m *Machine) Pop() {
	m.saved = m.saved[:len(m.saved)-1]
	m.mem.Pop()
}

func (s *state) copyFrom(from *state) {
	s.waves = append(s.waves[:0], from.waves...)
	s.launches = append(s.launches[:0], from.launches...)
	s.posted = append(s.posted[:0], from.posted...)
	s.observed = append(s.observed[:0], from.observed...)
	s.status, s.fault = from.status, from.fault
	// Queues are made on first use, so the two may have different numbers of them.
	for len(s.lists) < len(from.lists) {
		s.lists = append(s.lists, nil)
	}
	for i := range s.lists {
		s.lists[i] = s.lists[i][:0]
		if i < len(from.lists) {
			s.lists[i] = append(s.lists[i], from.lists[i]...)
		}
	}
}

func (s *state) bytes() int64 {
	n := cap(s.waves)*int(unsafe.Sizeof(wave{})) + 16*cap(s.launches) + 4*cap(s.posted) + 24*cap(s.lists)
	for _, list := range s.lists {
		n += cap(list) * int(unsafe.Sizeof(piece{}))
	}
	return int64(n)
}

// Hash fingerprints the state. Pieces count with what they follow, not with their place in a list.
func (m *Machine) Hash() digest.Sum {
	sum := digest.Sum{}.Word(uint64(m.status))
	for i := range m.waves {
		var id uint64
		if w := &m.waves[i]; w.node != nil {
			id = uint64(w.node.id)<<1 | one(w.queued)
		}
		sum = sum.Word(id)
	}
	for _, l := range m.launches {
		sum = sum.Word(uint64(l.next)<<1 | one(l.running))
	}
	for _, v := range m.observed {
		sum = sum.Word(uint64(v))
	}
	for _, list := range m.lists {
		for i := range list {
			p := &list[i]
			sum = sum.Add(digest.Sum{Hi: p.ahead}.Word(uint64(p.id)<<32 | uint64(uint16(p.slot))<<8 | uint64(p.phase)).Word(p.value))
		}
	}
	return sum.Add(m.mem.Hash(m.hdpInOrder()))
}

func (m *Machine) hdpInOrder() bool { return m.prog.Assume.HDPOrder != HDPAny }
