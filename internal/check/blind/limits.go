package blind

import (
	"regexp"
	"slices"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// A spot is a row of the page of limits that a run can meet, and that a user can do something about.
type spot uint8

const (
	agentScope spot = iota
	widePoll
	plainPoll
	pcieAtomic
	spinLimit
	spots
)

// text has a verb for the name of the buffer.
func (s spot) text() string {
	return [...]string{
		agentScope: "agent scope synchronises with another device through %s, which may work only because the GPU has several L2s; " +
			"use system scope, or try --set xcds=1",
		widePoll: "a poll of %s is wider than the 8 bytes that are promised not to tear; " +
			"unless each 8 bytes have a flag, try --set assume.tear=8",
		plainPoll: "an unscoped load polls %s, and is assumed to miss L1 because that memory is uncached; use an atomic load",
		pcieAtomic: "an atomic reaches %s over PCIe, and is assumed to be atomic there; " +
			"check that your platform has this one, or use a store and a load",
		spinLimit: "the spin on %s is assumed never to reach its limit; to see what happens if it does, try --set assume.timeouts=expire",
	}[s]
}

func (w *Watcher) note(s spot, at place) {
	if w.first[s].code == nil {
		w.first[s] = at
	}
}

type pollSite struct{ wave, site int32 }

// noteLimits looks for the spots that one instruction shows.
func (w *Watcher) noteLimits(in *machine.Instr) {
	cu, first := in.Wave.CU, &in.Pieces[0]
	if in.Op.Kind == gpu.Atomic && !cu.Host() {
		for i := range in.Pieces {
			buffer := in.Pieces[i].Addr.Buffer()
			if link := w.program.Link(cu.GPU, w.program.Buffers[buffer].Home); link == gpu.PCIe || link == gpu.HostLink {
				w.note(pcieAtomic, placeOf(in, buffer))
			}
		}
	}
	key := pollSite{in.Wave.ID, int32(in.Op.Site)}
	if !in.Op.Polls || w.polls[key] {
		return
	}
	w.polls[key] = true
	at, source := placeOf(in, first.Addr.Buffer()), in.Wave.Code.Source(in.Op.Site)
	if w.Limit = w.Limit || source.Limit != ""; source.Limit != "" && w.program.Assume.Timeouts != gpu.TimeoutsExpire {
		w.note(spinLimit, at)
	}
	if cu.Host() || in.Op.Kind != gpu.Load {
		return
	}
	if first.MType == memory.UC && in.Op.Scope <= gpu.Workgroup && (!in.Op.NT || cu.Chip.NT == gpu.NTIgnored) {
		w.note(plainPoll, at)
	}
	if tearsUnpromised(in) && (source.Instruction == "" || wideLoad.MatchString(source.Instruction)) {
		w.note(widePoll, at)
	}
}

// wideLoad matches a compiled load of more than 8 bytes a lane. Narrower ones only share a piece with their neighbours.
var wideLoad = regexp.MustCompile(`^\S*_(dwordx(3|4|8|16)|b(96|128|256|512))\b`)

// tearsUnpromised reports whether a load has a piece that hardware need not keep whole. Only 8 bytes are promised, and
// a line on gfx1250 from agent scope (LLVM, AMDGPUUsage).
func tearsUnpromised(in *machine.Instr) bool {
	const promised = 8
	if in.Op.Scope >= gpu.Agent && in.Wave.CU.Chip.WideTear == memory.LineSize {
		return false
	}
	return slices.ContainsFunc(in.Pieces, func(p machine.Piece) bool { return p.Mask.Count() > promised })
}
