package race

import (
	"sort"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// An access is one execution of an instruction that touches memory, or that acts on others which did.
type access struct {
	view // at its issue
	// done is when its wave came to know that it was done: the wait that took it off its counter.
	done moment

	calls gpu.Chain
	site  int32
	seq   uint32
	kind  gpu.OpKind
	scope gpu.Scope
	path  gpu.Path
	// As the machine's rules have it: whose earlier accesses a write-back follows; whether a load follows the scoped
	// stores of its CU; which posted stores it waits for.
	coversOwn, coversCU, followsStores bool
	awaits                             machine.Landings
	via                                memory.HDP // that it empties or passes through

	request   *request
	sightings []sighting
	// acquired is what the writes that it has read knew, and published all that it knows, once someone asks.
	acquired, published *clock
}

func (a *access) updates() bool { return a.kind == gpu.Atomic || a.kind == gpu.SDMAAdd }

// A waiting access is on a counter.
type waiting struct {
	*access
	counter machine.Counter
	slot    int
	buffer  int32
}

// retire notes that a wait has taken accesses off their counters, and that the wave now knows what they read.
func (w *wave) retire(wait *machine.Instr) {
	kept := w.waiting[:0]
	for _, a := range w.waiting {
		if a.slot -= wait.Retires[a.counter]; a.slot >= 0 {
			kept = append(kept, a)
			continue
		}
		a.done, w.now.clock, a.acquired = w.now.moment, join(w.now.clock, a.acquired), nil
	}
	w.waiting = kept
}

// A sighting is proof that some bytes of a write were performed: a read that synchronises has seen them.
type sighting struct {
	// Whoever knows that reader is done has the proof, or else whoever knows so much of a chain.
	reader          *access
	chain, position uint32
	line            memory.Line
	atHome          bool // and not only in an L2 that the two share
	mask            memory.Mask
}

func (v *view) hasSeen(s *sighting) bool {
	if s.reader == nil {
		return v.clock.get(s.chain) >= s.position
	}
	return v.knows(s.reader.done)
}

// sighted reports whether a view has proof that any of a write was performed.
func (a *access) sighted(v *view, atHome bool) bool {
	for i := len(a.sightings) - 1; i >= 0; i-- {
		if s := &a.sightings[i]; (s.atHome || !atHome) && v.hasSeen(s) {
			return true
		}
	}
	return false
}

// A log is the accesses of one sort that a wave has issued, which may have acted on others.
type log uint8

const (
	writebacks log = iota
	invalidates
	scopedReads // which wait for posted stores
	throughHDP
	requests
	logs
)

// note adds an access to its wave's log, and reports whether it is the first.
func (a *access) note(in log) (first bool) {
	w := a.wave
	if w.logs == nil {
		w.logs = new([logs][]*access)
	}
	w.logs[in] = append(w.logs[in], a)
	return len(w.logs[in]) == 1
}

// latest reports whether one of the last accesses in some waves' logs that a view knows passes a test. If after is
// set, only those count that come after it.
func latest(waves []*wave, in log, v *view, after *access, test func(*access) bool) bool {
	const mostTried = 64
	for _, w := range waves {
		if w.logs == nil || len(w.logs[in]) == 0 || !v.knows(w.logs[in][0].moment) {
			continue
		}
		all := w.logs[in]
		known := sort.Search(len(all), func(i int) bool { return !v.knows(all[i].moment) })
		for i := known - 1; i >= max(0, known-mostTried) && (after == nil || all[i] != after && all[i].knows(after.moment)); i-- {
			if test(all[i]) {
				return true
			}
		}
	}
	return false
}
