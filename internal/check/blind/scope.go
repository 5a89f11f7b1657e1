package blind

import (
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// With several L2s, agent scope does all that system scope does, so a kernel that uses it between devices passes.

// bytes is some of one line.
type bytes struct {
	buffer int
	line   memory.Line
	mask   memory.Mask
}

func bytesOf(p *machine.Piece) bytes { return bytes{p.Addr.Buffer(), p.Line, p.Mask} }

// flags holds, by buffer, the lines that synchronising accesses reached.
type flags []map[memory.Line]flagLine

// mostFlagLines bounds those of a buffer. One that has more holds payload.
const mostFlagLines = 1024

type flagLine struct {
	// Agent scope was relied on for the bytes in agent, last at a place. Those in foreign were accessed by a device
	// that is not their home.
	agent, foreign memory.Mask
	at             place
}

// noteFlags follows an access that may synchronise.
func (w *Watcher) noteFlags(in *machine.Instr, state *wave) {
	cu := in.Wave.CU
	scope := cu.ScopeOf(&in.Op)
	if state.polled = (bytes{}); in.OnDevice() || scope < gpu.Agent && !in.Polls() {
		return
	}
	if in.Polls() {
		state.polled = bytesOf(&in.Pieces[0])
	}
	for i := range in.Pieces {
		p := &in.Pieces[i]
		at := place{}
		switch {
		case state.released != 0 && in.Writes():
			at = place{in.Wave.Code, int(state.released - 1), p.Addr.Buffer()}
		case scope == gpu.Agent && cu.ReachesL2(scope) && (p.MType == memory.RW || p.MType == memory.NC):
			at = placeOf(in, p.Addr.Buffer())
		}
		w.mark(bytesOf(p), cu, at)
	}
	if in.Writes() {
		state.released = 0
	}
}

// noteFence follows a write-back or an invalidate. It serves the flag that is stored after it, or was polled before.
func (w *Watcher) noteFence(in *machine.Instr, state *wave) {
	relied := in.Op.Scope == gpu.Agent && in.Wave.CU.ReachesL2(gpu.Agent)
	switch {
	case in.Op.Kind == gpu.Writeback:
		if state.released = 0; relied {
			state.released = int32(in.Op.Site) + 1
		}
	case !relied:
		state.polled = bytes{}
	case !state.polled.mask.Empty():
		w.mark(state.polled, in.Wave.CU, placeOf(in, state.polled.buffer))
	}
}

// mark notes that a CU accessed some bytes, and where it relied on agent scope for them, if it did.
func (w *Watcher) mark(b bytes, cu *machine.CU, relied place) {
	home := w.program.Buffers[b.buffer].Home
	foreign := cu.Host() != home.Host || !home.Host && cu.GPU != home.Index
	if !foreign && relied.code == nil || w.first[agentScope].code != nil {
		return
	}
	if w.flags[b.buffer] == nil {
		w.flags[b.buffer] = map[memory.Line]flagLine{}
	}
	lines := w.flags[b.buffer]
	l, known := lines[b.line]
	if foreign {
		l.foreign = l.foreign.Or(b.mask)
	}
	if relied.code != nil {
		l.agent, l.at = l.agent.Or(b.mask), relied
	}
	if l.agent.Overlaps(l.foreign) {
		w.note(agentScope, l.at)
	}
	if known || len(lines) < mostFlagLines {
		lines[b.line] = l
	}
}
