package gpu

import (
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/sim/engine"
)

// loops tells an engine.Sampler which waves seem to spin.
type loops struct {
	m *machine.Machine
	// Each holds one more than Memory.Changes when a wave was last at a state, or made an access whatever its state.
	visited map[uint32]uint64
	tried   map[attempt]uint64
	// And when it last found that nothing had changed since, by actor.
	spun, retried []uint64
}

type attempt struct {
	wave int32
	site int
	addr Addr
}

func (l *loops) init(m *machine.Machine) {
	*l = loops{m, map[uint32]uint64{}, map[attempt]uint64{}, make([]uint64, m.Actors), make([]uint64, m.Actors)}
}

func (l *loops) forget() {
	clear(l.visited)
	clear(l.tried)
	clear(l.spun)
	clear(l.retried)
}

// Observe implements machine.Observer.
func (l *loops) Observe(e *machine.Event) {
	in, now := e.Instr, l.m.Memory.Changes+1
	if e.Kind != machine.Passes || in.Op.Kind == Wait {
		return
	}
	l.spun[in.Wave.Actor], l.visited[in.ID] = l.visited[in.ID], now
	if (in.Op.Kind == Load || in.Op.Kind == Atomic) && len(in.Op.Spans) > 0 {
		at := attempt{in.Wave.ID, in.Op.Site, in.Op.Spans[0].Addr}
		l.retried[in.Wave.Actor], l.tried[at] = l.tried[at], now
	}
}

func (l *loops) mark(steps []engine.Step) {
	now := l.m.Memory.Changes + 1
	for i := range steps {
		s := &steps[i]
		step, _ := l.m.Find(s.ID)
		if d := l.m.Demand(step); d.Instr != nil && !d.Instr.OnDevice() {
			s.Idle = l.spun[s.Actor] == now && (!step.OnPiece() || l.m.Flight(step).Phase(int(s.Part)) == machine.Pending)
			s.Repeats = step.OnPiece() && (d.Instr.Op.Kind == Load || d.Instr.Op.Kind == Atomic) && l.retried[s.Actor] == now
		}
	}
}
