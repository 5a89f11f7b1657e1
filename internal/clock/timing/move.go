package timing

import (
	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/engine"
)

// laneBytes is the widest access of one lane.
const laneBytes = 16

// wideLoads is how many loads a lane issues before it looks at the flags of lines that several lanes share.
const wideLoads = 4

// narrow reports whether each lane has a line, and so a poll and a store, of its own.
func narrow(l script.Lines) bool { return l.Size > 0 && l.Size <= laneBytes }

// flagged reports whether a move polls or stores lines that carry flags. A FIFO is its last source or first destination.
func flagged(m *script.Move) bool {
	return m.NSrcs > 0 && m.Srcs[m.NSrcs-1].Lines.Flags > 0 || m.NDsts > 0 && m.Dsts[0].Lines.Flags > 0
}

// bulk runs a move: its polls end, its first loads return, and then it streams as fast as its waves can issue and
// the slowest link or memory can serve. It is over, for the waves, when the last store has been accepted.
func (r *run) bulk(a *actor, in *script.Instr) bool {
	g, m := a.group, &in.Move
	if a.inService || a.trailing {
		return r.endBulk(a, m)
	}
	if !a.prepared && !g.Proxy && flagged(m) {
		a.spend(g.cost.lineSetup, Transfer)
	}
	if a.prepared = !r.arrived(a, m, true); a.prepared {
		return false
	}
	a.spend(g.cost.instruction, Transfer)
	if m.Bytes == 0 {
		return true
	}

	var latency, held, release engine.Time
	var wire, narrowWire, flaggedWire int64
	for i := range m.NSrcs + m.NDsts {
		var ref *script.Ref
		if i < m.NSrcs {
			ref = &m.Srcs[i]
			latency = max(latency, r.loadLatency(g, ref.Addr))
			held = max(held, a.loadsHeldUntil(ref.Scope))
			if g.both {
				held = max(held, g.met.loadsHeldUntil(ref.Scope))
			}
		} else {
			ref = &m.Dsts[i-m.NSrcs]
		}
		bytes := ref.Lines.Wire(m.Bytes)
		wire = max(wire, bytes)
		if ref.Halves {
			wire = max(wire, 2*bytes) // twice the instructions
		}
		if ref.Lines.Flags > 0 {
			flaggedWire = max(flaggedWire, bytes)
		}
		if narrow(ref.Lines) {
			narrowWire = max(narrowWire, bytes)
		}
		home := r.home(ref.Addr)
		a.needMemory(home, bytes)
		if ref.Release {
			release = max(release, 2*r.way(g, g.site, home).latency+g.cost.service+g.cost.l2)
		}
		switch {
		case home == g.site:
		case i < m.NSrcs:
			a.needLinks(r.way(g, home, g.site), float64(bytes))
		case narrow(ref.Lines) || ref.Halves:
			a.needLinks(r.way(g, g.site, home), float64(bytes)/g.cost.narrow)
		default:
			a.needLinks(r.way(g, g.site, home), float64(bytes))
		}
	}
	if flaggedWire == 0 && !g.Proxy {
		a.spend(g.cost.slice, Transfer)
	}
	a.spend(latency, Transfer)
	a.until(held, Transfer)

	if g.Proxy {
		r.submit(a, 0)
		return false
	}
	waves := 1
	if in.Role == script.Every {
		waves = max(1, g.Waves)
	}
	issue := g.cost.wave.of(float64(wire) * g.device.crowding / float64(waves) / max(g.Speedup, 1))
	turn := int64(waves * g.device.Arch.WaveSize * laneBytes)
	var turns, first engine.Time
	switch {
	case narrowWire > 0:
		// A lane finishes one line before it loads the next, so each further turn is a round trip.
		turns = engine.Time((narrowWire + turn - 1) / turn)
		issue = (turns - 1) * (latency + g.cost.lineTurn)
		// A release between a line's halves holds each turn for a write-back and for the first half's arrival.
		a.spend(turns*release, Fence)
	case flaggedWire > 0:
		turns = engine.Time((flaggedWire + wideLoads*turn - 1) / (wideLoads * turn))
		first = issue / turns
		a.spend(g.cost.lineTurn, Transfer) // later turns overlap this work with their loads
	}
	if a.lag = 0; turns > 1 {
		a.lag = latency + first
		r.leadLines(a, m, first)
	}
	r.submit(a, issue)
	return false
}

// leadLines lets receivers start on a move's first turn: each line carries its own flag, so lines stream through a
// chain of ranks without waiting for the rest of their slice.
func (r *run) leadLines(a *actor, m *script.Move, first engine.Time) {
	for i := range m.NDsts {
		if dst := &m.Dsts[i]; dst.Lines.Flags > 0 {
			at := a.clock
			at.spend(first+r.way(a.group, a.group.site, r.home(dst.Addr)).latency, Transfer)
			r.lead(r.slot(dst.Addr), dst.Flag, at)
		}
	}
}

// endBulk ends a move that has been served, once the last of its lines has come and been passed on.
func (r *run) endBulk(a *actor, m *script.Move) bool {
	if a.inService {
		r.served(a, Transfer)
	}
	served := a.clock
	a.clock = clock{}
	a.trailing = !r.arrived(a, m, false)
	last := a.clock
	if a.clock = served; a.trailing {
		return false
	}
	if last.at > 0 {
		last.spend(a.lag, Transfer)
		a.follow(&last)
	}
	r.stored(a, m)
	return true
}

func (a *actor) needMemory(home *site, bytes int64) {
	if home.memory != nil {
		a.need(home.memory, home.memory.pace.of(float64(bytes)))
	}
}

func (a *actor) needLinks(way *route, bytes float64) {
	for _, l := range way.links {
		a.need(l, l.pace.of(bytes))
	}
}

// stored sends the last stores of a move on their way.
func (r *run) stored(a *actor, m *script.Move) {
	other := a
	if g := a.group; g.both {
		other = g.met
	}
	for i := range m.NDsts {
		dst := &m.Dsts[i]
		flight := r.store(a, other, dst.Addr, dst.Scope)
		if dst.Lines.Size > 0 {
			at := a.clock
			at.spend(flight, Transfer)
			r.deliver(r.slot(dst.Addr), dst.Flag, at)
		}
	}
}

// store puts a store that two waves issue now on their counters, and returns how long it takes to reach its home.
func (r *run) store(a, b *actor, addr gpu.Addr, scope gpu.Scope) engine.Time {
	g, home := a.group, r.home(addr)
	if g.Proxy {
		return r.way(g, g.site, home).latency
	}
	buffer := &r.memory.Buffers[addr.Buffer()]
	var flight, ack, settle engine.Time
	if home == g.site {
		flight, ack = g.cost.memory/2, g.cost.memory
		if scope < gpu.Agent && buffer.Kind <= gpu.Fine {
			ack = g.cost.l2
		}
		settle = ack
	} else {
		flight = r.way(g, g.site, home).latency
		settle = 2 * flight
		ack = settle
		if g.device.assume.StoreAck == gpu.AckPosted && r.memory.Link(g.GPU, buffer.Home) != gpu.PCIe {
			ack = min(settle, g.cost.l2)
			g.landed = max(g.landed, a.at+flight)
		}
	}
	for _, w := range [...]*actor{a, b} {
		w.acked, w.settled = max(w.acked, a.at+ack), max(w.settled, a.at+settle)
	}
	g.settled = max(g.settled, a.at+settle)
	return flight
}

// loadLatency is the round trip of a load that no cache serves. Polls must miss, and payload is read only once.
func (r *run) loadLatency(g *group, addr gpu.Addr) engine.Time {
	latency := g.cost.memory
	if g.Proxy {
		latency = g.cost.proxy
	}
	if home := r.home(addr); home != g.site {
		latency += 2 * r.way(g, g.site, home).latency
	}
	return latency
}

// loadsHeldUntil is the earliest that a wave can use a load, given the stores before it: some chips have one counter
// for both, and a load from agent scope up waits for its CU's posted stores.
func (a *actor) loadsHeldUntil(scope gpu.Scope) engine.Time {
	var t engine.Time
	if gpu.ChipOf(a.group.device.Arch).OneCounter {
		t = a.acked
	}
	if scope >= gpu.Agent {
		t = max(t, a.group.landed)
	}
	return t
}
