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
func (k *Kernel) successors(i int, f func(next int)) {
	if in := &k.instrs[i]; in.target >= 0 {
		f(in.target)
	}
	if !k.instrs[i].ends {
		f(i + 1)
	}
}

// findLive works out which registers may still be read at each instruction. A state keeps only those, so that a
// spin comes back to the same one.
func (k *Kernel) findLive() {
	for changed := true; changed; {
		changed = false
		for i := len(k.instrs) - 1; i >= 0; i-- {
			in := &k.instrs[i]
			live := in.uses
			live.add(exec)
			live.add(exec + 1)
			k.successors(i, func(next int) {
				for w := range live {
					live[w] |= k.instrs[next].live[w] &^ in.kills[w]
				}
			})
			changed = changed || live != in.live
			in.live = live
		}
	}
}

// checkWritebacks warns of each write-back from which a store can be reached with no wait between.
func (k *Kernel) checkWritebacks() {
	for i := range k.instrs {
		if k.instrs[i].kind != gpu.Writeback {
			continue
		}
		seen, todo := map[int]bool{}, []int{i}
		for len(todo) > 0 {
			at := todo[0]
			in := &k.instrs[at]
			if todo = todo[1:]; in.kind == gpu.Store || in.kind == gpu.Atomic {
				k.Warnings = append(k.Warnings, fmt.Sprintf("%s: no wait stands between `%s` and `%s` (%s), so the store can overtake the write-back. "+
					"clang 22.1.8 drops that wait by a known bug: https://github.com/llvm/llvm-project/pull/178316",
					k.instrs[i].position(), k.instrs[i].text, in.text, in.position()))
				break
			}
			k.successors(at, func(next int) {
				if !seen[next] && !k.instrs[next].drains {
					seen[next], todo = true, append(todo, next)
				}
			})
		}
	}
}
