package isa

import (
	"maps"
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Opcodes lists every opcode, for the fuzzer.
func Opcodes() []string { return slices.Sorted(maps.Keys(opcodes())) }

// Refused returns why the first instruction that could not be decoded is refused, or nil.
func (k *Kernel) Refused() error {
	for i := range k.instrs {
		if in, op := &k.instrs[i], new(gpu.Op); in.refused != nil && in.refusal(op, in.refused) {
			return op.Refusal
		}
	}
	return nil
}

// Warnings lists those of all instructions.
func (k *Kernel) Warnings() (all []string) {
	for i := range k.instrs {
		if w := k.instrs[i].warning; w != "" {
			all = append(all, w)
		}
	}
	return all
}

// EachLoad calls f with each access that gives a result.
func (k *Kernel) EachLoad(f func(at gpu.Source, op gpu.Op)) {
	for i := range k.instrs {
		if a := k.instrs[i].meaning.memory; a != nil && a.dst.kind == register {
			f(k.bareCode().Source(k.instrs[i].site), a.template)
		}
	}
}
