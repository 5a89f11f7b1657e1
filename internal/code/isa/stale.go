package isa

import (
	"math/bits"
	"slices"

	"github.com/collsim/collsim/internal/code/flow"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// A count of turns stands still because its routine has no use for it. But it stays behind in a register or in scratch,
// where another routine, or an access that could not be placed, might read it. So a wave remembers those places, and
// such a read ends the run with no verdict, where it would have gone on with a wrong number.

func (in *instr) refuseStale(op *gpu.Op) bool {
	return in.refusal(op, diag.Errorf(diag.Pos{}, "it reads a spin's count of turns through a call or a pointer that cannot be followed").
		WithHint("call the function that takes the count directly, or inline it"))
}

// A count is a word of scratch that a spin's count passes through.
type count struct {
	offset uint32
	cell   int
	owner  uint64 // the routine
	stale  bool
}

// A countWord says what a store puts into one word of a cell that counts pass through.
type countWord struct {
	word, cell int
	stale      bool
}

// findStale follows the counts to the calls, returns and stores that they reach.
func (r *routine) findStale(code []flow.Instr, counters []flow.Counter) {
	if len(r.cells) == 0 && !r.callsOut && r.id == 0 {
		return
	}
	type place struct{ at, variable int } // after the instruction
	seen, cells := map[place]bool{}, map[int]bool{}
	var todo []place
	add := func(at int, variables ...int) {
		for _, v := range variables {
			if p := (place{at, v}); !seen[p] {
				seen[p], cells[v], todo = true, true, append(todo, p)
			}
		}
	}
	for _, c := range counters {
		for n := 0; n < len(c.Steps) && !c.Clock; n++ {
			add(c.Steps[n].Instr, c.Steps[n].Op.Defs...)
		}
	}
	for ; len(todo) > 0; todo = todo[1:] {
		v := todo[0].variable
		for _, i := range code[todo[0].at].Next {
			if c := r.instrs[i].call; c != nil && (c.leaves() || c.back() < 0) {
				c.stale |= argumentMask(v, 1)
			}
			stays := true
			for _, op := range code[i].Ops {
				stays = stays && !slices.Contains(op.Defs, v)
				if r.instrs[i].passesOn(&op, v) {
					add(i, op.Defs...)
				}
			}
			if stays {
				add(i, v)
			}
		}
	}
	for i := range code {
		for word, op := range code[i].Ops {
			if r.instrs[i].placed && op.Kind == flow.Copy && op.Defs[0] >= allRegisters && cells[op.Defs[0]] {
				r.instrs[i].counts = append(r.instrs[i].counts, countWord{word, op.Defs[0], seen[place{i, op.Defs[0]}]})
			}
		}
	}
}

// passesOn reports whether an operation's result is made of a variable, and is not only the outcome of a test.
func (in *instr) passesOn(op *flow.Op, variable int) bool {
	if in.call != nil || op.Kind == flow.Compare || op.Kind == flow.Carry || in.meaning.slot != 0 && op.Kind != flow.Copy {
		return false
	}
	return slices.ContainsFunc(op.Args, func(o flow.Operand) bool { return o.Var <= variable && variable < o.Var+o.Size })
}

func (w *wave) markStale(registers uint32) {
	eachLane(uint64(registers), func(n int) { w.stale[n] |= w.exec() })
	w.noteStale()
}

func (w *wave) noteStale() {
	w.suspect = 0
	for n, lanes := range w.stale {
		if lanes != 0 {
			w.suspect |= touch{reg: int16(firstVGPR + n), count: 1}.digest()
		}
	}
}

// readsStale ends the run if an instruction reads a stale count, and forgets those that it overwrites.
func (w *wave) readsStale(in *instr, op *gpu.Op) bool {
	if in.wholeWave && in.meaning.memory != nil { // it saves or restores what its caller has
		return false
	}
	var reads, writes uint32
	for _, t := range in.touches {
		if mask := argumentMask(int(t.reg), int(t.count)); t.writes {
			writes |= mask
		} else {
			reads |= mask
		}
	}
	lanes := choose(in.meaning.slot != 0, 1<<64-1, w.exec())
	for ; reads != 0 && in.meaning.slot == 0; reads &= reads - 1 {
		if w.stale[bits.TrailingZeros32(reads)]&lanes != 0 {
			return in.refuseStale(op)
		}
	}
	eachLane(uint64(writes), func(n int) { w.stale[n] &^= lanes })
	w.noteStale()
	return false
}

// meetsCount keeps track of the counts in scratch, and reports whether an access reads a stale one unforeseen.
func (w *wave) meetsCount(a *access, offset uint32) bool {
	in, end := &w.instrs[w.pc-1], offset+uint32(a.bytes)
	if a.kind == gpu.Load {
		return slices.ContainsFunc(w.counts, func(c count) bool {
			return c.stale && c.offset+4 > offset && c.offset < end && (!in.placed || c.owner != w.id)
		})
	}
	w.forgetCounts(offset&^3, end)
	for _, c := range in.counts {
		at := offset + 4*uint32(c.word)
		n, _ := slices.BinarySearchFunc(w.counts, at, func(c count, at uint32) int { return int(c.offset) - int(at) })
		w.counts = slices.Insert(w.counts, n, count{at, c.cell, w.id, c.stale})
	}
	return false
}

func (w *wave) forgetCounts(from, to uint32) {
	w.counts = slices.DeleteFunc(w.counts, func(c count) bool { return from <= c.offset && c.offset < to })
}

// wordOf returns where a lane keeps a variable of the analyses, or nil. shared says that all lanes have the one word.
func (w *wave) wordOf(variable, lane int) (word *uint32, shared bool) {
	switch {
	case variable < firstVGPR:
		return &w.scalar[variable], true
	case variable < allRegisters:
		return &w.lanesOf(variable)[lane], false
	}
	if c := w.cells[variable-allRegisters]; c.within != nil {
		return &w.lanesOf(c.reg)[c.lane%w.width], true
	}
	for _, c := range slices.Backward(w.counts) {
		if c.cell == variable && c.owner == w.id {
			w.unpackScratch()
			w.growScratch(int(c.offset/4) + 1)
			return &w.scratch[int(c.offset/4)*w.width+lane], false
		}
	}
	return nil, false
}
