package gpu

import (
	"encoding/binary"
	"slices"

	"github.com/collsim/collsim/internal/check/trace"
	"github.com/collsim/collsim/sim/memmodel"
)

// Waiters lists the unfinished waves of a run that is stuck.
func (m *Machine) Waiters() []trace.Waiter {
	for a := range m.waves {
		m.speculate(m.waves[a].node)
	}
	var waiters []trace.Waiter
	for a := range m.waves {
		n := m.waves[a].node
		if n == nil {
			continue
		}
		w := trace.Waiter{Event: m.event(trace.Sync, n, m.waves[a].seq, m.describe(&n.op))}
		if n.op.Kind == Barrier {
			w.Text = "waits at a barrier"
			for _, r := range n.runner.group {
				if peer := m.waves[r.actor].node; peer != nil && peer.op.Kind != Barrier {
					w.For = append(w.For, r.actor)
				}
			}
		} else if p := m.spinningLoad(n); p != nil {
			w.Event, w.Spins, w.For = m.readEvent(p, p.addr, &p.access), true, m.writersOf(p.part)
		}
		waiters = append(waiters, w)
	}
	return waiters
}

// spinningLoad returns the piece that a stuck wave waits for, or is about to issue.
func (m *Machine) spinningLoad(n *node) *piece {
	var best *piece
	list := m.lists[n.runner.unit]
	for i := range list {
		p := &list[i]
		if p.actor() == n.runner.actor && p.phase == pending && (p.kind == Load || p.kind == Atomic) && best == nil {
			best = p
		}
	}
	for hops := 0; best == nil && n != nil && hops < 8; n, hops = n.next, hops+1 {
		if (n.op.Kind == Load || n.op.Kind == Atomic) && len(n.parts) > 0 {
			best = &piece{part: n.parts[0], seq: m.waves[n.runner.actor].seq}
		}
	}
	return best
}

// writersOf lists the other actors that are known to write the bytes of a load.
func (m *Machine) writersOf(load *part) []int32 {
	var actors []int32
	for _, p := range m.parts {
		if p.writes() && p.path.Line == load.path.Line && p.path.Mask.Overlaps(load.path.Mask) && p.actor() != load.actor() {
			actors = append(actors, p.actor())
		}
	}
	slices.Sort(actors)
	return slices.Compact(actors)
}

// speculate learns what a stuck wave would go on to do if its spins ended, by guessing values that end them.
// That tells whom it keeps waiting, and changes no state.
func (m *Machine) speculate(n *node) {
	const mostNodes = 2000
	if n == nil {
		return
	}
	var loads []result
	for _, p := range m.lists[n.runner.unit] {
		if p.actor() == n.runner.actor && p.phase != posted && p.op().delivers() {
			loads = append(loads, result{part: p.part, slot: p.slot})
		}
	}
	for seen := map[*node]bool{}; n != nil && n.op.Kind > Spin && !seen[n] && len(seen) < mostNodes; {
		seen[n] = true
		for _, p := range n.parts {
			if n.op.delivers() {
				loads = append(loads, result{part: p, slot: m.slotOf(n)})
			}
		}
		var taken, left []result
		for _, load := range loads {
			if retired := int16(n.retire[m.units[n.runner.unit].counter(load.part.op())]); load.slot < retired {
				taken = append(taken, load)
			} else {
				load.slot -= retired
				left = append(left, load)
			}
		}
		if loads = left; n.takes == 0 {
			n = m.successor(n)
		} else {
			n = m.guessOn(n, taken, seen)
		}
	}
}

// guessOn returns a node that a wait could lead to, and that is not on a way back, or nil.
func (m *Machine) guessOn(wait *node, loads []result, seen map[*node]bool) *node {
	const mostGuesses, mostHops = 20, 8
	for guess := range uint32(mostGuesses) {
		for i := range loads {
			p := loads[i].part
			line := *m.mem.Home(p.path.Line)
			for at := 0; at < memmodel.LineSize; at += 4 {
				binary.LittleEndian.PutUint32(line[at:], binary.LittleEndian.Uint32(line[at:])+guess)
			}
			p.flags.Copy(&line, p.data)
			loads[i].value = m.values.pack(p.path.Mask, &line)
		}
		to := m.follow(wait, loads).to
		ahead := to
		for hops := 0; hops < mostHops && ahead.op.Kind > Spin && ahead.takes == 0; hops++ {
			ahead = m.successor(ahead)
		}
		if back := seen[ahead] || ahead.takes > 0 && ahead.op.Site == wait.op.Site; !back && to.op.Kind != Fail {
			return to
		}
	}
	return nil
}
