package machine

import (
	"slices"

	"github.com/collsim/collsim/internal/machine/memory"
)

func drainStep(h memory.HDP, w *memory.Write) Step {
	return Step{Action: Drain, Of: int32(h), Index: memory.Ticket(w)}
}

// mayDrain reports whether the i-th write of an HDP may land. The writes to one line always keep their order.
func (m *Machine) mayDrain(h memory.HDP, i int) bool {
	queue := m.Memory.Queued(h)
	if i == 0 || m.HDPInOrder() {
		return i == 0
	}
	line := queue[i].Line
	return m.Memory.QueuedFor(line) == 1 || !slices.ContainsFunc(queue[:i], func(w *memory.Write) bool { return w.Line == line })
}

// Draining returns the write that a Drain lands.
func (m *Machine) Draining(s Step) *memory.Write {
	i, _ := m.Memory.FindQueued(memory.HDP(s.Of), s.Index)
	return m.Memory.Queued(memory.HDP(s.Of))[i]
}

func (m *Machine) drain(h memory.HDP, ticket int32) {
	i, _ := m.Memory.FindQueued(h, ticket)
	w := m.Memory.Queued(h)[i]
	if m.observers != nil {
		m.tell(Event{Kind: Drains, HDP: h, Line: w.Line, Mask: w.Mask, Data: &w.Data, Tag: w.Tag})
	}
	m.Memory.Drain(h, i)
	switch queue := m.Memory.Queued(h); {
	case m.listener == nil:
	case len(queue) == 0:
		m.open(gate{hdpGate, int32(h), 0})
	case m.HDPInOrder():
		m.listener.Enabled(drainStep(h, queue[0]))
	case m.Memory.QueuedFor(w.Line) > 0:
		next := i + slices.IndexFunc(queue[i:], func(o *memory.Write) bool { return o.Line == w.Line })
		m.listener.Enabled(drainStep(h, queue[next]))
	}
}
