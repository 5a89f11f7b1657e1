package isa

import (
	"maps"
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Opcodes lists every opcode, for the fuzzer.
func Opcodes() []string { return slices.Sorted(maps.Keys(opcodes())) }

// EachLoad calls f with each access that gives a result.
func (k *Kernel) EachLoad(f func(at gpu.Source, op gpu.Op)) {
	for i := range k.instrs {
		if a := k.instrs[i].meaning.memory; a != nil && a.dst.kind == register {
			f((&code{dispatch: &dispatch{Kernel: k}}).Source(i), a.template)
		}
	}
}
