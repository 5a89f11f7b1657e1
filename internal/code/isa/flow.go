package isa

import (
	"fmt"

	"github.com/collsim/collsim/internal/machine/gpu"
)

type registerSet [(allRegisters + 63) / 64]uint64

func (s *registerSet) add(reg int) { s[reg/64] |= 1 << (reg % 64) }

func (s *registerSet) has(reg int) bool { return s[reg/64]>>(reg%64)&1 != 0 }

func (s *registerSet) each(f func(reg int)) {
	for i, word := range s {
		eachLane(word, func(bit int) { f(64*i + bit) })
	}
}

// successors calls f with each instruction that can follow one.
func (r *routine) successors(i int, f func(next int)) {
	if in := &r.instrs[i]; in.target >= 0 {
		f(in.target)
	}
	if !r.instrs[i].ends {
		f(i + 1)
	}
}

// findLive works out which registers may still be read at each instruction. A state keeps only those, so that a
// spin comes back to the same one.
//
// A caller may keep a value in any register that its callee happens to spare. So what it needs after a call is live at
// the callee's returns, and a callee that is not yet known may read anything.
func (r *routine) findLive(after *need) {
	var all registerSet
	for reg := range allRegisters {
		if reg < firstVGPR+r.usedVGPRs || reg >= firstAGPR && reg < firstAGPR+r.usedAGPRs {
			all.add(reg)
		}
	}
	for changed := true; changed; {
		changed = false
		for i := len(r.instrs) - 1; i >= 0; i-- {
			in := &r.instrs[i]
			live := in.uses
			live.add(exec)
			live.add(exec + 1)
			r.successors(i, func(next int) { live.join(&r.instrs[next].live, &in.kills) })
			switch c := in.call; {
			case c == nil:
			case c.leaves() && c.missing == "":
				live = all
			case c.back() < 0:
				live.join(&after.live, &in.kills)
			}
			if in.call != nil && in.call.kind != plainCall && in.within.framed {
				live.add(stackPointer)
			}
			for w := range live {
				live[w] &= all[w]
			}
			changed = changed || live != in.live
			in.live = live
		}
	}
	for i := range r.instrs {
		if c := r.instrs[i].call; c != nil && c.leaves() {
			if c.live = after.live; c.back() >= 0 {
				c.live = r.instrs[c.back()].live
			}
			c.key = c.digest()
		}
	}
}

func (s *registerSet) join(more, except *registerSet) {
	for w := range s {
		s[w] |= more[w] &^ except[w]
	}
}

// doomed reports whether every path from an instruction fails, as that of a false assertion does.
func (r *routine) doomed(from int) bool {
	seen, fails := map[int]bool{from: true}, false
	for todo := []int{from}; len(todo) > 0; todo = todo[1:] {
		switch in := &r.instrs[todo[0]]; {
		case in.fails:
			fails = true
		case in.ends && in.target < 0:
			return false
		default:
			r.successors(todo[0], func(next int) {
				if !seen[next] {
					seen[next], todo = true, append(todo, next)
				}
			})
		}
	}
	return fails
}

// checkWritebacks warns of each write-back from which a store can be reached with no wait between.
func (r *routine) checkWritebacks() {
	for i := range r.instrs {
		if r.instrs[i].kind != gpu.Writeback || r.doomed(i) {
			continue
		}
		seen, todo := map[int]bool{}, []int{i}
		for len(todo) > 0 {
			at := todo[0]
			in := &r.instrs[at]
			if todo = todo[1:]; in.kind == gpu.Store || in.kind == gpu.Atomic {
				r.instrs[i].warning = fmt.Sprintf("%s: no wait stands between `%s` and `%s` (%s), so the store can overtake the write-back. "+
					"clang 22.1.8 drops that wait by a known bug: https://github.com/llvm/llvm-project/pull/178316",
					r.instrs[i].position(), r.instrs[i].text, in.text, in.position())
				break
			}
			r.successors(at, func(next int) {
				if !seen[next] && !r.instrs[next].drains && (in.call == nil || !in.call.leaves()) {
					seen[next], todo = true, append(todo, next)
				}
			})
		}
	}
}
