package isa

import (
	"fmt"

	"github.com/collsim/collsim/internal/machine/gpu"
)

type registerSet [(allRegisters + 63) / 64]uint64

func (s *registerSet) add(reg int) { s[reg/64] |= 1 << (reg % 64) }

// successors calls f with each instruction that can follow one.
func (k *Kernel) successors(i int, f func(next int)) {
	if in := &k.code[i]; in.target >= 0 {
		f(in.target)
	}
	if !k.code[i].ends {
		f(i + 1)
	}
}

// findLive works out which registers may still be read at each instruction. A state keeps only those, so that a
// spin comes back to the same one.
func (k *Kernel) findLive() {
	for changed := true; changed; {
		changed = false
		for i := len(k.code) - 1; i >= 0; i-- {
			in := &k.code[i]
			live := in.uses
			live.add(exec)
			live.add(exec + 1)
			k.successors(i, func(next int) {
				for w := range live {
					live[w] |= k.code[next].live[w] &^ in.kills[w]
				}
			})
			changed = changed || live != in.live
			in.live = live
		}
	}
}

// checkWritebacks warns of each write-back from which a store can be reached with no wait between.
func (k *Kernel) checkWritebacks() {
	for i := range k.code {
		if k.code[i].kind != gpu.Writeback {
			continue
		}
		seen, todo := map[int]bool{}, []int{i}
		for len(todo) > 0 {
			at := todo[0]
			in := &k.code[at]
			if todo = todo[1:]; in.kind == gpu.Store || in.kind == gpu.Atomic {
				k.Warnings = append(k.Warnings, fmt.Sprintf("%s: no wait stands between `%s` and `%s` (%s), so the store can overtake the write-back. "+
					"clang 22.1.8 drops that wait by a known bug: https://github.com/llvm/llvm-project/pull/178316",
					k.code[i].position(), k.code[i].text, in.text, in.position()))
				break
			}
			k.successors(at, func(next int) {
				if !seen[next] && !k.code[next].drains {
					seen[next], todo = true, append(todo, next)
				}
			})
		}
	}
}
