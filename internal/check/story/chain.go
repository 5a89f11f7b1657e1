package story

import "github.com/collsim/collsim/internal/check/trace"

// A hop is how an actor came to be after the start of a chain.
type hop struct {
	at    int // the event by which it did
	from  int // the other actor's event that led to it, or -1
	prior *hop
}

// chain finds how the event at from came before the one at to, by program order, barriers, kernel boundaries and
// reads of later writes. It returns the last hop, or nil if nothing joins them.
func (t *teller) chain(from, to int) *hop {
	if from < 0 || from >= to {
		return nil
	}
	reached := map[int32]*hop{t.events[from].Actor: {at: from, from: -1}}
	ended := map[int]*hop{} // by GPU: a kernel that was reached has ended
	issued := map[trace.Instr]bool{}
	for i := from + 1; i <= to; i++ {
		e := &t.events[i]
		h := reached[e.Actor]
		switch {
		case e.Kind == trace.Issue && h != nil:
			issued[e.Instr] = true
		case e.Kind == trace.Exit && h != nil:
			ended[e.GPU] = &hop{at: i, from: -1, prior: h}
		case h != nil:
		case e.Kind == trace.Barrier:
			if peer := t.partner(i, reached); peer >= 0 {
				reached[e.Actor] = &hop{i, peer, reached[t.events[peer].Actor]}
			}
		case e.Kind == trace.Read:
			if w := t.writerOf(e, i); w > from && (issued[t.events[w].Instr] || e.Poll && t.events[w].Instr == t.events[from].Instr) {
				reached[e.Actor] = &hop{i, w, reached[t.events[w].Actor]}
			}
		case e.Kind == trace.Issue && ended[e.GPU] != nil:
			start := t.last(i, func(b *trace.Event) bool { return b.Kind == trace.Boundary && b.GPU == e.GPU })
			if start > ended[e.GPU].at {
				reached[e.Actor], issued[e.Instr] = &hop{i, start, ended[e.GPU]}, true
			}
		}
	}
	return reached[t.events[to].Actor]
}

// partner returns the passage of the same barrier by a wave that was reached, or -1.
func (t *teller) partner(i int, reached map[int32]*hop) int {
	for _, by := range []int{-1, 1} {
		for j := i + by; j >= 0 && j < len(t.events); j += by {
			e := &t.events[j]
			if e.Kind != trace.Barrier || e.Unit != t.events[i].Unit || e.Actor == t.events[i].Actor {
				break
			}
			if reached[e.Actor] != nil {
				return j
			}
		}
	}
	return -1
}

// tellChain picks the links of a chain that ends at an event, and the fences along it.
func (t *teller) tellChain(h *hop, to int) {
	for ; h != nil; h = h.prior {
		start := &t.events[h.at]
		waited := false
		for i := h.at + 1; i < to; i++ {
			switch e := &t.events[i]; {
			case e.Actor != start.Actor:
			case e.Kind == trace.Issue:
				waited = waited || e.Site != start.Site
			case e.Kind == trace.Sync && (!e.Waits || waited || start.Kind != trace.Read):
				t.pick(i, context) // but not the wait for the very read that began this stretch
			case e.Kind == trace.Barrier:
				t.pick(i, detail)
			}
		}
		switch {
		case h.from < 0:
			to = h.at
		case start.Kind == trace.Read:
			to = t.issueOf(t.events[h.from].Instr, h.from)
			t.pick(h.at, link)
			t.pick(h.from, link)
			t.pick(to, detail)
		case start.Kind == trace.Barrier:
			t.pick(h.at, link)
			to = h.from
		default:
			t.pick(h.from, link)
		}
	}
}
