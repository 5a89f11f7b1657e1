package machine

import (
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Arrival is how a wave stands with a split barrier.
type Arrival uint8

// The stands.
const (
	Absent   Arrival = iota
	Arrived          // it has signalled
	Released         // and so have the others, but it has yet to pass its wait
)

// Arrival returns how an actor's wave stands.
func (m *Machine) Arrival(actor int32) Arrival { return m.actors[actor].barrier }

// gathered reports whether every unfinished wave of a barrier has arrived at it.
func (m *Machine) gathered(w *Wave) bool {
	return !slices.ContainsFunc(w.Peers, func(peer *Wave) bool { return m.Late(peer) })
}

// Late reports whether a wave keeps its barrier from opening.
func (m *Machine) Late(w *Wave) bool {
	a := &m.actors[w.Actor]
	return a.next != nil && a.barrier != Arrived && (a.queued || a.next.Op.Kind != gpu.Barrier || a.next.Op.Split || a.barrier == Released)
}

// leader returns the first wave that waits at a barrier, whose step opens it.
func (m *Machine) leader(w *Wave) *Wave {
	return w.Peers[slices.IndexFunc(w.Peers, func(peer *Wave) bool {
		in := m.actors[peer.Actor].next
		return in != nil && in.Op.Kind == gpu.Barrier
	})]
}

// passBarrier takes a wave past the barrier that it is at, if that is open and the step has room for it.
func (m *Machine) passBarrier(a *actor, budget *int) bool {
	switch w := a.next.Wave; {
	case a.barrier == Released && *budget > 0:
		*budget--
		m.issue(a, nil)
	case a.barrier == Released:
		m.offerIssue(w.Actor)
		return false
	case !m.gathered(w):
		return false
	case *budget <= 0:
		m.offerIssue(m.leader(w).Actor)
		return false
	default:
		m.openBarrier(w, budget)
	}
	return true
}

// gatherSplit opens a barrier that a wave's arrival or end completes, if any wave has signalled it.
func (m *Machine) gatherSplit(by *Instr) {
	w := by.Wave
	if slices.ContainsFunc(w.Peers, func(peer *Wave) bool { return m.actors[peer.Actor].barrier == Arrived }) && m.gathered(w) {
		m.releasePeers(by)
	}
}

func (m *Machine) releasePeers(by *Instr) {
	if m.observers != nil {
		m.tell(Event{Kind: Gathers, Instr: by})
	}
	for _, peer := range by.Wave.Peers {
		if a := &m.actors[peer.Actor]; a.next != nil {
			a.barrier = Released
		}
	}
}

func (m *Machine) openBarrier(w *Wave, budget *int) {
	*budget--
	m.releasePeers(m.actors[w.Actor].next)
	for _, peer := range w.Peers {
		if a := &m.actors[peer.Actor]; a.next != nil && a.next.Op.Kind == gpu.Barrier {
			m.issue(a, nil)
		}
	}
	m.runPeers(w, budget)
}
