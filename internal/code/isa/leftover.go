package isa

import (
	"encoding/binary"
	"slices"

	"github.com/collsim/collsim/internal/code/flow"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// A leftover is the lanes in which a variable of the analyses holds a count that stood still: see flow.Leftover.
type leftover struct {
	variable int
	lanes    uint64
}

// watchLeftovers makes a wave keep track of such counts, and ends the run with no verdict if it reads one.
func (r *routine) watchLeftovers(code []flow.Instr, counters []flow.Counter) {
	sets, moves, watched, reads := map[flow.Place]bool{}, map[flow.Place]bool{}, map[int]bool{}, []flow.Place(nil)
	for _, c := range counters {
		if len(c.Leftover.Reads) == 0 {
			continue
		}
		reads = append(reads, c.Leftover.Reads...)
		for _, p := range c.Leftover.Sets {
			sets[p], watched[p.Variable] = true, true
		}
		for _, p := range c.Leftover.Moves {
			moves[p], watched[p.Variable] = true, true
		}
	}
	for i := 0; i < len(code) && len(reads) > 0; i++ {
		in := &r.instrs[i]
		for nth, op := range code[i].Ops {
			for _, variable := range op.Defs {
				switch p := (flow.Place{Instr: i, Nth: nth, Variable: variable}); {
				case !watched[variable]:
				case sets[p]:
					in.precede(func(w *wave) { w.noteLeft(in, variable, 1<<64-1) })
				case moves[p]:
					from := op.Args[0].Var
					in.precede(func(w *wave) { w.noteLeft(in, variable, w.leftIn(from)) })
				default:
					in.precede(func(w *wave) { w.noteLeft(in, variable, 0) })
				}
			}
		}
	}
	for _, p := range reads {
		r.instrs[p.Instr].guard(p.Variable, code[p.Instr].Ops[p.Nth].OneLane)
	}
}

// reach returns the lanes of a variable that an instruction writes or reads.
func (w *wave) reach(in *instr, variable int) uint64 {
	return choose(variable < firstVGPR || in.meaning.slot != 0, 1<<64-1, w.exec())
}

func (w *wave) leftIn(variable int) uint64 {
	for _, l := range w.left {
		if l.variable == variable {
			return l.lanes
		}
	}
	return 0
}

// noteLeft notes that an instruction writes a variable, and in which lanes it would be a count that it writes.
func (w *wave) noteLeft(in *instr, variable int, counts uint64) {
	if counts == 0 && len(w.left) == 0 {
		return
	}
	written := w.reach(in, variable)
	lanes := w.leftIn(variable)&^written | counts&written
	switch n, found := slices.BinarySearchFunc(w.left, variable, func(l leftover, v int) int { return l.variable - v }); {
	case found && lanes == 0:
		w.left = slices.Delete(w.left, n, n+1)
	case found:
		w.left[n].lanes = lanes
	case lanes != 0:
		w.left = slices.Insert(w.left, n, leftover{variable, lanes})
	}
}

// guard makes an instruction end the run if it reads a count from a variable.
func (in *instr) guard(variable int, oneLane bool) {
	compute, access := in.compute, in.access
	in.compute, in.access = nil, func(w *wave, op *gpu.Op) bool {
		lanes := w.reach(in, variable)
		if oneLane {
			lanes &= -lanes
		}
		if w.leftIn(variable)&lanes != 0 {
			return in.refusal(op, &diag.Error{
				Cause: "it reads a spin's count of turns, which other paths replace and which was therefore not counted",
				Hint:  "store the count straight after its loop, so that it is run turn by turn",
			})
		}
		if compute != nil {
			compute(w)
		}
		return compute == nil && access != nil && access(w, op)
	}
}

// packLeftovers leaves out the registers that are dead, and ends in a zero.
func (w *wave) packLeftovers(out []byte) []byte {
	for _, l := range w.left {
		if l.variable >= allRegisters || w.instrs[w.pc].live.has(l.variable) {
			out = binary.AppendUvarint(binary.AppendUvarint(out, l.lanes), uint64(l.variable))
		}
	}
	return append(out, 0)
}
