package machine

import (
	"iter"
	"slices"

	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// Flight is an instruction that has been issued, until its pieces are done and its wave has taken its result.
type Flight struct {
	Instr *Instr
	Seq   uint32
	// Slot is its place on its counter now.
	Slot int16
	// Index is a small number that no other flight has at the same time.
	Index int32
	// Data is what it has loaded, or what a NIC has fetched.
	Data []byte

	pieces    []pieceState
	followers []follower

	pending, unfetched, posted int32 // pieces before the phase Posted, in the phase Pending, and in Posted
	behind                     int32 // earlier flights that all of its pieces wait for
	nextOfWave                 int32
	serial                     uint32
	onCounter                  bool
	awaited                    bool // its wave is at a wait that retires it

	sum digest.Sum // its fingerprint, or zero if it has changed since
}

type pieceState struct {
	phase    Phase
	offered  offers
	blockers int32 // earlier pieces of its line
}

// queued is a flight in a queue, with the lines that it lies between.
type queued struct {
	flight    int32
	low, high memory.Line
}

// A follower is a later flight that waits for some of this one.
type follower struct {
	flight int32
	order  Order
	pairs  int32 // of pieces, if it is by line
}

// Phase returns how far a piece has come.
func (f *Flight) Phase(piece int) Phase { return f.pieces[piece].phase }

// Blocked reports whether a piece waits for an earlier one of its queue.
func (f *Flight) Blocked(piece int) bool { return f.behind > 0 || f.pieces[piece].blockers > 0 }

// Passed reports whether all its pieces are done or posted, so that nothing has to follow it.
func (f *Flight) Passed() bool { return f.pending == 0 }

// Followed reports whether a later flight waits for any of this one.
func (f *Flight) Followed() bool { return len(f.followers) > 0 }

// RetiredBy reports whether an instruction of its wave waits for it.
func (f *Flight) RetiredBy(wait *Instr) bool {
	return f.onCounter && int(f.Slot) < wait.Retires[f.Instr.Counter]
}

func (f *Flight) step(a Action, piece int32) Step { return Step{a, f.Index, piece, f.serial} }

// Flight returns the one whose piece a step moves on.
func (m *Machine) Flight(s Step) *Flight { return m.flights[s.Of] }

// PieceStep returns the step that would perform a piece.
func (f *Flight) PieceStep(piece int) Step { return f.step(Perform, int32(piece)) }

// Flights yields them all: those of each queue in order, and then those that hold nothing up in theirs.
func (m *Machine) Flights() iter.Seq[*Flight] {
	return func(yield func(*Flight) bool) {
		for _, queue := range m.queues {
			for _, q := range queue {
				if !yield(m.flights[q.flight]) {
					return
				}
			}
		}
		for _, f := range m.flights {
			if f.Instr != nil && f.pending == 0 && !yield(f) {
				return
			}
		}
	}
}

// FlightsOf yields those on an actor's counters, oldest first.
func (m *Machine) FlightsOf(actor int32) iter.Seq[*Flight] {
	return func(yield func(*Flight) bool) {
		for i := m.actors[actor].first; i != 0 && yield(m.flights[i-1]); {
			i = m.flights[i-1].nextOfWave
		}
	}
}

func (s *state) newFlight() *Flight {
	if n := len(s.free); n > 0 {
		f := s.flights[s.free[n-1]]
		s.free = s.free[:n-1]
		return f
	}
	return s.growFlights()
}

func (s *state) growFlights() *Flight {
	n := len(s.flights)
	if s.flights = slices.Grow(s.flights, 1)[:n+1]; s.flights[n] == nil {
		s.flights[n] = &Flight{Index: int32(n)}
	}
	return s.flights[n]
}

// takeOff puts an instruction's pieces in flight.
func (m *Machine) takeOff(in *Instr, seq uint32) *Flight {
	f, n := m.newFlight(), len(in.Pieces)
	m.serial++
	*f = Flight{
		Instr: in, Seq: seq, Slot: in.Slot, Index: f.Index, serial: m.serial, pending: int32(n), unfetched: int32(n),
		Data: f.Data[:0], pieces: slices.Grow(f.pieces[:0], n)[:n], followers: f.followers[:0],
	}
	if clear(f.pieces); in.Delivers() || in.Op.Kind == gpu.NICWrite {
		f.Data = slices.Grow(f.Data, in.size)[:in.size]
		clear(f.Data)
	}
	m.busy++
	if a := &m.actors[in.Wave.Actor]; in.OnDevice() {
		m.adrift[f.name()] = f.Index
	} else {
		m.putOnCounter(a, f)
		m.hold(in.Wave, 1)
	}
	return f
}

func (f *Flight) name() uint64 { return uint64(f.Instr.Wave.Actor)<<32 | uint64(f.Seq) }

// enqueue puts a flight behind those that it must follow.
func (m *Machine) enqueue(f *Flight) {
	in := f.Instr
	for int(in.Queue) >= len(m.queues) {
		m.queues = append(m.queues, nil)
	}
	byLine := in.followsOnlyByLine()
	for _, q := range m.queues[in.Queue] {
		if byLine && (in.low > q.high || in.high < q.low) {
			continue
		}
		earlier := m.flights[q.flight]
		if order := m.Order(in, earlier.Instr); order != Unordered {
			m.follow(f, earlier, order)
		}
	}
	m.queues[in.Queue] = append(m.queues[in.Queue], queued{f.Index, in.low, in.high})
}

func (m *Machine) follow(f, earlier *Flight, order Order) {
	entry := follower{flight: f.Index, order: order}
	switch {
	case order == AfterFetch && earlier.unfetched == 0:
		return
	case order != ByLine:
		f.behind++
	default:
		for e := range earlier.pieces {
			line := earlier.Instr.Pieces[e].Line
			for i := 0; i < len(f.pieces) && earlier.pieces[e].phase < Posted && line >= f.Instr.low && line <= f.Instr.high; i++ {
				if f.Instr.Pieces[i].Line == line {
					f.pieces[i].blockers++
					entry.pairs++
				}
			}
		}
		if entry.pairs == 0 {
			return
		}
	}
	if earlier.followers = append(earlier.followers, entry); m.listener != nil {
		m.listener.Needed(earlier, f.Instr.Wave)
	}
}

// moveOn takes a piece to its next phase, and frees those that waited for that.
func (m *Machine) moveOn(f *Flight, i int32, to Phase) {
	from := f.pieces[i].phase
	f.sum = digest.Sum{}
	if f.pieces[i].phase = to; from == Pending {
		f.unfetched--
	}
	passes := from < Posted && to >= Posted
	if passes {
		f.pending--
	}
	if from == Posted {
		m.countPosted(f, i, -1)
	} else if to == Posted {
		m.countPosted(f, i, 1)
	}
	var freed []*Flight // markers, whose waves go on
	kept := f.followers[:0]
	for _, later := range f.followers {
		other := m.flights[later.flight]
		switch {
		case later.order == ByLine && passes:
			later.pairs -= m.unblockLine(other, &f.Instr.Pieces[i])
			if later.pairs == 0 {
				continue
			}
		case later.order == AfterAll && f.pending == 0, later.order == AfterFetch && f.unfetched == 0:
			if other.behind--; other.behind == 0 && other.Instr.Marker() {
				freed = append(freed, other)
			} else if other.behind == 0 {
				m.offerFlight(other)
			}
			continue
		}
		kept = append(kept, later)
	}
	f.followers = kept
	if to != Done {
		m.offerPiece(f, i)
	}
	w := f.Instr.Wave
	switch {
	case passes && f.pending == 0:
		m.complete(f)
	case from == Posted:
		m.release(f)
		m.offerLaunch(w.Workgroup.Stream)
	}
	for _, marker := range freed {
		marker.pending = 0
		m.complete(marker)
	}
}

func (m *Machine) unblockLine(f *Flight, done *Piece) (pairs int32) {
	for i := range f.pieces {
		if f.Instr.Pieces[i].Line == done.Line {
			pairs++
			if f.pieces[i].blockers--; f.pieces[i].blockers == 0 {
				m.offerPiece(f, int32(i))
			}
		}
	}
	return pairs
}

func (m *Machine) countPosted(f *Flight, piece int32, by int32) {
	w := f.Instr.Wave
	cu, line := w.CU, gate{lineGate, int32(w.CU.L2), f.Instr.Pieces[piece].Line}
	f.posted += by
	m.streams[w.Workgroup.Stream].posted += by
	m.postedByCU[cu.Index] += by
	m.postedByL2[cu.L2] += by
	if m.postedByLine[line] += by; m.postedByLine[line] == 0 {
		delete(m.postedByLine, line)
		m.open(line)
	}
	if m.postedByCU[cu.Index] == 0 {
		m.open(gate{cuGate, cu.Index, 0})
	}
	if m.postedByL2[cu.L2] == 0 {
		m.open(gate{l2Gate, int32(cu.L2), 0})
	}
}

// complete takes a flight whose pieces are all done or posted out of its queue, and lets its wave go on.
func (m *Machine) complete(f *Flight) {
	in := f.Instr
	w := in.Wave
	a, onDevice, marker, awaited := &m.actors[w.Actor], in.OnDevice(), in.Marker(), f.awaited
	m.dequeue(f)
	if f.onCounter && (!in.Delivers() || a.next == nil) {
		m.leaveCounter(a, f)
	}
	if f.posted > 0 {
		m.adrift[f.name()] = f.Index
	}
	if m.release(f); !onDevice {
		m.hold(w, -1)
	}
	if marker {
		a.queued = false
	}
	if marker || awaited {
		m.settle(w)
	}
}

func (m *Machine) dequeue(f *Flight) {
	queue := &m.queues[f.Instr.Queue]
	at := slices.IndexFunc(*queue, func(q queued) bool { return q.flight == f.Index })
	*queue = slices.Delete(*queue, at, at+1)
	m.tellFlight(Completes, f)
}

// release frees a flight, if nothing more is to come of it.
func (m *Machine) release(f *Flight) {
	if f.pending > 0 || f.posted > 0 || f.onCounter {
		return
	}
	if len(m.adrift) > 0 {
		delete(m.adrift, f.name())
	}
	m.feed.Free(f.Instr)
	f.Instr, f.pieces, m.free = nil, f.pieces[:0], append(m.free, f.Index)
	m.busy--
}

func (m *Machine) putOnCounter(a *actor, f *Flight) {
	if a.last == 0 {
		a.first = f.Index + 1
	} else {
		m.flights[a.last-1].nextOfWave = f.Index + 1
	}
	a.last, f.onCounter = f.Index+1, true
}

func (m *Machine) leaveCounter(a *actor, f *Flight) {
	link, before := &a.first, int32(0)
	for *link != f.Index+1 {
		link, before = &m.flights[*link-1].nextOfWave, *link
	}
	if *link = f.nextOfWave; a.last == f.Index+1 {
		a.last = before
	}
	f.nextOfWave, f.onCounter, f.awaited, f.Slot, f.sum = 0, false, false, 0, digest.Sum{}
}
